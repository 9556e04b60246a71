"""Reads a program's --help, which apps/common/arguments.c prints from the table that it parses."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

PATH_NAMES = re.compile(r"(SOURCE|WORLD|FILE|SCRIPT|IN|OUT)(\.\w+)?")


@dataclass
class Argument:
    names: list[str]  # An option's spellings. An operand has none.
    values: list[str]  # What the help calls the words that it takes.
    help: str
    words: list[str]  # Those that a shell should offer for it.

    @property
    def is_path(self) -> bool:
        return any(PATH_NAMES.fullmatch(value) for value in self.values)


@dataclass
class Help:
    name: str  # As it is typed, such as "karst info".
    usage: str  # What follows the name.
    summary: str = ""
    arguments: list[Argument] = field(default_factory=list)
    details: list[str] = field(default_factory=list)  # Paragraphs.
    examples: list[str] = field(default_factory=list)
    commands: list["Help"] = field(default_factory=list)

    @property
    def word(self) -> str:
        return self.name.split()[-1]

    @property
    def operands(self) -> list[Argument]:
        return [argument for argument in self.arguments if not argument.names]

    @property
    def options(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.names]


# The parser answers these itself, so no table lists them.
STANDARD = [
    Argument(["-h", "--help"], [], "Print the help", []),
    Argument(["--version"], [], "Print the version", []),
]


def ask(program: Path, *words: str) -> str:
    return subprocess.check_output([program, *words], encoding="utf-8")


def built_in_worlds(text: str) -> list[str]:
    listed = re.search(r"built-in world:([^.]*)\.", text)
    names = re.sub(r"\(.*?\)|\bor\b|,", " ", listed[1]) if listed else ""
    return names.replace("SEED", "1").split()


def read_argument(program: Path, line: str, text: str) -> Argument:
    form, description = re.split(r"  +", line.strip(), maxsplit=1)
    names = [word.rstrip(",") for word in form.split() if word.startswith("-")]
    values = form.split()[len(names) :]
    choices = re.search(r": ([\w-]+(?:, [\w-]+)+)$", description)
    words: list[str] = []
    if values == ["NAME"] and choices:
        words = choices[1].split(", ")
    elif values == ["SOURCE"]:
        words = built_in_worlds(text)
    elif names == ["--scene"]:
        words = [scene.split()[0] for scene in ask(program, "--list-scenes").splitlines()]
    return Argument(names, values, description, words)


def read_help(program: Path, *command: str) -> Help:
    text = ask(program, *command, "--help")
    name = " ".join([program.stem, *command])
    usage, *paragraphs = text.rstrip("\n").split("\n\n")
    about = Help(name, usage.removeprefix(f"Usage: {name} "))
    for paragraph in paragraphs:
        lines = paragraph.splitlines()
        if lines[0].startswith("Example"):
            about.examples += [line.strip() for line in lines[1:]]
        elif about.commands or about.arguments:
            about.details.append(paragraph)
        elif not paragraph.startswith("  "):
            about.summary = paragraph.removesuffix(".")
        elif about.usage.startswith("COMMAND"):
            about.commands = [read_help(program, line.split()[0]) for line in lines]
        else:
            about.arguments = [read_argument(program, line, text) for line in lines]
    return about

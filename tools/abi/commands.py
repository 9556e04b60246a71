"""The programs' commands, operands and options, from the --help that their parser prints."""

import re
from collections.abc import Iterator
from pathlib import Path

from program_help import Help, read_help
from tables import Form, Table

COMMAND = "a command"
NEEDS = " that needs "


def describe(about: Help) -> str:
    """The usage line has in brackets all that may be left out."""
    given = re.sub(r"\[.*?\]", "", about.usage).split()
    options = [option for option in about.options if set(option.names) & set(given)]
    operands = len(given) - sum(1 + len(option.values) for option in options)
    needs = [f"operand {place + 1}" for place in range(operands)]
    needs += [max(option.names, key=len) for option in options]
    return COMMAND + NEEDS + ", ".join(needs) if needs else COMMAND


def entries(about: Help) -> Iterator[tuple[str, str]]:
    path = about.name.replace(" ", "/")
    yield path, describe(about)
    for place in range(len(about.operands)):
        yield f"{path}/operand{place + 1}", "an operand"
    for option in about.options:
        count = len(option.values)
        kind = f"an option with {count} value{'s' * (count > 1)}" if count else "a flag"
        yield from ((f"{path}/{name}", kind) for name in option.names)
        yield from ((f"{path}/{max(option.names, key=len)}={w}", "a choice") for w in option.words)
    for command in about.commands:
        yield from entries(command)


def read(programs: list[Path]) -> Table:
    return dict(entry for program in programs for entry in entries(read_help(program)))


def keeps(old: str, new: str) -> bool:
    """A command may come to need less."""
    (kind, _, needed), (new_kind, _, needs) = old.partition(NEEDS), new.partition(NEEDS)
    return kind == new_kind and set(needs.split(", ")) <= {"", *needed.split(", ")}


FORM = Form("Each command, operand, option and choice of the programs", keeps)

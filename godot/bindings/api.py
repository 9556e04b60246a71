"""Reads the files in api/, each of which declares one of the addon's classes.

They read like GDScript without bodies, and each declaration follows its help, in ## lines:

    class KarstThing extends Node3D
    hooks init release changed notification    C functions that hear of those events
    enum Mode, and then const MODE_ONE ...     Numbered from 0
    group Name                                 A heading in the inspector
    var name: Type = default @hint(text)       The hints are in classes.py
    func name(a: Type, b: Type = default) -> Type
    signal name(a: Type)

A func may be `static`, `virtual` (for scripts to define) or an `override` of one of Godot's.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

VALUE = re.compile(r"(\w+): ([\w.\[\]]+)(?: = (.+?))?(?: @(\w+)(?:\((.*)\))?)?")
ROUTINE = re.compile(r"(?:(\w+) )?(func|signal) (\w+)\((.*)\)(?: -> ([\w.\[\]]+))?")


@dataclass
class Value:
    """A property, an argument or a constant, whose type is then its enum."""

    name: str
    type: str
    default: str | None = None
    hint: str = ""
    hint_text: str = ""
    help: str = ""
    group: str = ""


@dataclass
class Routine:
    kind: str  # func, static, virtual, override or signal.
    name: str
    arguments: list[Value]
    result: str | None
    help: str


@dataclass
class Class:
    name: str = ""
    parent: str = ""
    help: str = ""
    hooks: list[str] = field(default_factory=list)
    constants: list[Value] = field(default_factory=list)
    properties: list[Value] = field(default_factory=list)
    routines: list[Routine] = field(default_factory=list)

    def members(self, enum: str) -> list[Value]:
        return [constant for constant in self.constants if constant.type == enum]


def parse_value(text: str) -> Value:
    match = VALUE.fullmatch(text)
    if not match:
        raise ValueError(f"'{text}' is not NAME: TYPE")
    return Value(match[1], match[2], match[3], match[4] or "", match[5] or "")


def parse_routine(line: str, help_text: str) -> Routine:
    match = ROUTINE.fullmatch(line)
    if not match:
        raise ValueError("this is no declaration")
    arguments = [parse_value(each) for each in re.split(r", (?=\w+:)", match[4]) if each]
    return Routine(match[1] or match[2], match[3], arguments, match[5], help_text)


class Reader:
    def __init__(self) -> None:
        self.made = Class()
        self.enum = self.group = ""

    def declare(self, line: str, help_text: str) -> None:
        keyword, _, rest = line.partition(" ")
        if not help_text and keyword not in ("hooks", "enum", "group", "override"):
            raise ValueError("this needs its help, in ## lines above it")
        if keyword == "class":
            self.made.name, self.made.parent = rest.split(" extends ")
            self.made.help = help_text
        elif keyword == "hooks":
            self.made.hooks = rest.split()
        elif keyword == "enum":
            self.enum = f"{self.made.name}.{rest}"
        elif keyword == "group":
            self.group = rest
        elif keyword == "const":
            number = str(len(self.made.members(self.enum)))
            self.made.constants.append(Value(rest, self.enum, number, help=help_text))
        elif keyword == "var":
            value = parse_value(rest)
            value.help, value.group = help_text, self.group
            self.made.properties.append(value)
        else:
            self.made.routines.append(parse_routine(line, help_text))


def read(path: Path) -> Class:
    reader, help_lines = Reader(), list[str]()
    for number, line in enumerate(path.read_text(encoding="ascii").splitlines(), 1):
        if line.startswith("##"):
            help_lines.append(line[3:])
        elif line and not line.startswith("#"):
            try:
                reader.declare(line, "\n".join(help_lines))
            except ValueError as error:
                raise SystemExit(f"{path}:{number}: {error}") from None
            help_lines = []
    return reader.made

"""Finds the pins, which are the C tests with "pinned" in their names, and judges a run of them."""

import re
from dataclasses import dataclass
from pathlib import Path

FILTER = {"KARST_TESTS": "*pinned*"}


@dataclass(frozen=True)
class Program:
    module: str
    target: str
    pins: tuple[str, ...]


def find_programs(tests: Path) -> list[Program]:
    programs = []
    for file in sorted(tests.glob("*/*_test.c")):
        if pins := re.findall(r"^TEST\(\s*(\w*pinned\w*)\)", file.read_text(), re.MULTILINE):
            module = file.parent.name
            programs.append(Program(module, f"{module}_{file.stem}", tuple(pins)))
    return programs


def broken_pins(program: Program, status: int, output: str) -> list[str]:
    """A pin holds only if cmocka says that it ran and passed, and the program ended well."""
    passed = set(re.findall(r"^\[ +OK \] (\w+)", output, re.MULTILINE))
    broken = [pin for pin in program.pins if pin not in passed]
    return broken or (list(program.pins) if status != 0 else [])

"""Finds what is defined and never used, and types that share a name: names.py ROOT

It reads the text, and needs no build. A use of one of two namesakes counts for both.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

# A use in a test or a benchmark keeps nothing alive.
FOLDERS = ["include", "src", "apps", "examples", "godot/src", "godot/bindings"]
SOURCES = {".c", ".h", ".cpp", ".glsl", ".comp", ".vert", ".frag", ".mesh", ".task"}

# Called by name from outside, or by the code that godot/bindings writes for Godot's classes.
ENTRY_POINTS = re.compile(r"main|karst_godot_init|kg_\w+")

COMMENT_OR_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|//.*""")
WORD = re.compile(r"\w+")
FUNCTION = re.compile(r"^[A-Za-z_][\w *]*[ *](\w+)\([^;{}]*\)\s*[;{]", re.MULTILINE)
MACRO = re.compile(r"^#define (\w+)[ (]", re.MULTILINE)
# The members of an enum that have no value written hold the places of others.
CONSTANT = re.compile(r"(?:^enum \{|^   |,) ([A-Z][A-Z0-9_]+) = ", re.MULTILINE)
TYPE = re.compile(r"^(?:typedef (?!struct \w+ \w+;).*[ *]|\} )(karst_\w+);", re.MULTILINE)


def read_code(root: Path) -> dict[Path, str]:
    code = {}
    for folder in FOLDERS:
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in SOURCES:
                text = COMMENT_OR_STRING.sub("", path.read_text(encoding="utf-8"))
                code[path.relative_to(root)] = text
            elif path.suffix == ".py":
                code[path.relative_to(root)] = path.read_text(encoding="utf-8")
    return code


def unused_faults(code: Mapping[Path, str]) -> Iterator[str]:
    mentions = Counter(word for text in code.values() for word in WORD.findall(text))
    definitions = defaultdict(list)
    for file, text in code.items():
        if file.suffix in SOURCES and file.parts[0] != "include":
            for name in FUNCTION.findall(text) + MACRO.findall(text) + CONSTANT.findall(text):
                definitions[name].append(file)
    for name, files in definitions.items():
        if mentions[name] == len(files) and not ENTRY_POINTS.fullmatch(name):
            yield f"{files[0]}: nothing uses {name}"


def namesake_faults(code: Mapping[Path, str]) -> Iterator[str]:
    """Debuggers and the tools that compare ABIs know a type by its name alone."""
    homes: dict[str, Path] = {}
    for file, text in code.items():
        for name in TYPE.findall(text):
            if homes.setdefault(name, file) != file:
                yield f"{file}: the type {name} is also defined in {homes[name]}"


def faults(root: Path) -> Iterator[str]:
    code = read_code(root)
    yield from unused_faults(code)
    yield from namesake_faults(code)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)

#!/usr/bin/env python3
"""Checks that the public headers keep the rules that let a later release grow without a break.

Usage: api_rules.py ROOT. It reads the headers as clang-format leaves them, and asks the C compiler
that CC names for the layouts.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from headers import Header, read_headers

# The type and the name of a member or a parameter, or the first name if it declares several.
VALUE = re.compile(r"\s*(?:const )?(\w+) (\**)(\w+)")


@dataclass
class Struct:
    header: str
    name: str
    comment: str
    members: list[str]

    @property
    def grows(self) -> bool:
        return self.members[0] == "uint32_t size"

    @property
    def last_name(self) -> str:
        last = re.sub(r"\[.*?\]", "", self.members[-1])
        callback = re.search(r"\(\*(\w+)\)", last)
        return callback[1] if callback else str(re.findall(r"\w+", last)[-1])


def code_of(text: str) -> str:
    return re.sub(r"//.*", "", text)


def words_of(text: str) -> str:
    return " ".join(text.replace("//", " ").split())


def structs_of(header: Header) -> Iterator[Struct]:
    for entry in header.entries:
        for declaration in entry.declarations:
            code = code_of(declaration.text)
            if struct := re.fullmatch(r"typedef struct (\w+) \{(.*)\} \1;\s*", code, re.S):
                members = [words_of(member) for member in struct[2].split(";")[:-1]]
                yield Struct(f"{header.stem}.h", struct[1], words_of(entry.comment), members)


def exports_of(header: Header) -> Iterator[str]:
    for entry in header.entries:
        for declaration in entry.declarations:
            if declaration.is_exported:
                yield words_of(code_of(declaration.text)).removesuffix(";")


def uncommented(header: Header) -> Iterator[str]:
    for entry in header.entries:
        if not entry.comment and not any("//" in d.text for d in entry.declarations):
            names = (d.names[0] for d in entry.declarations if d.is_exported)
            # karst/base.h describes all that fill in defaults.
            yield from (name for name in names if not name.endswith("_init"))


def by_value(declarations: list[str], growing: set[str]) -> Iterator[str]:
    """The growing structs that some of these members or parameters hold whole."""
    for declaration in declarations:
        value = VALUE.match(declaration)
        if value and value[1] in growing and not value[2]:
            yield value[1]


def arrays(declarations: list[str], growing: set[str]) -> Iterator[str]:
    """The pointers to growing structs that a count or a capacity follows."""
    for declaration, following in pairwise(declarations):
        value = VALUE.match(declaration)
        if value and value[1] in growing and re.search(r"[ _](count|capacity)$", following):
            yield value[3]


def struct_faults(struct: Struct, growing: set[str]) -> Iterator[str]:
    if struct.grows == ("will not grow" in struct.comment):
        yield 'must either start with `uint32_t size`, or say above that it "will not grow"'
    for name in by_value(struct.members, growing):
        yield f"embeds {name}, which may grow: point to it"
    for member in struct.members:
        if callback := re.fullmatch(r"(.*)\(\*(\w+)\)\((.*)\)", member):
            signature = [callback[1] + callback[2], *callback[3].split(",")]
            for name in by_value(signature, growing):
                yield f"`{callback[2]}` passes {name} by value, and that may grow"


def export_faults(export: str, growing: set[str], roomy: set[str]) -> Iterator[str]:
    head, is_function, parameters = export.removesuffix(")").partition("(")
    name = re.findall(r"\w+", head)[-1]
    signature = [head, *parameters.split(",")]
    for held in by_value(signature, growing):
        if is_function:
            yield f"{name} passes {held} by value, and that may grow"
        elif held not in roomy:  # A program's loader copies the object, at the size that it knew.
            yield f"{name} is an object, so {held} must grow within a `reserved` array"
    if "stride" not in parameters:
        for array in arrays(signature[1:], growing):
            yield f"{name} needs a stride for `{array}`"


def pointed_to(declarations: Iterable[str]) -> set[str]:
    return set(re.findall(r"const (\w+) \*", ";".join(declarations)))


def handed_back(structs: list[Struct], exports: list[str], code: str) -> set[str]:
    """The structs that Karst gives a pointer to, and also takes."""
    functions = [export.partition("(") for export in exports if "(" in export]
    given = pointed_to(head for head, _, _ in functions)
    taken = pointed_to(parameters for _, _, parameters in functions)
    for struct in structs:
        if re.search(rf"\(\*\w+\)\([^)]*const {struct.name} \*", code):
            given.add(struct.name)
        if struct.name in given:
            given |= pointed_to(struct.members)
        if struct.name in taken:
            taken |= pointed_to(struct.members)
    return given & taken


def text_faults(text: str, everything: str) -> Iterator[str]:
    code = code_of(text)
    for name in re.findall(r"^ +(KARST_\w*_(?:COUNT|LAST))\b", code, re.M):
        yield f"{name} would change with each new enumerator"
    for name in sorted(set(re.findall(r"\w\[(KARST_\w+)", code))):
        if not re.search(rf"^#define {name} .*will not change", everything, re.M):
            yield f'{name} sizes an array, so its line must say that it "will not change"'
    for name in sorted(set(re.findall(r"(?<!typedef )\bstruct (karst_\w+)", code))):
        yield f"`struct {name}` should be its typedef"


def padded(root: Path, structs: list[Struct]) -> set[str]:
    """The structs that end in padding. A member added there would leave `size` as it was."""
    source = "#include <stddef.h>\n#include <stdio.h>\n"
    source += "".join(f"#include <karst/{s.header}>\n" for s in structs)
    for s in structs:
        end = f"offsetof({s.name}, {s.last_name}) + sizeof((({s.name} *)0)->{s.last_name})"
        source += f"typedef char ends_{s.name}[sizeof({s.name}) == {end} ? 1 : -1];\n"
    command = [os.environ.get("CC", "cc"), "-fsyntax-only", f"-I{root}/include", "-xc", "-"]
    run = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    errors = re.findall(r"error: .*", run.stderr)
    names = set(re.findall(r"ends_(\w+)", "\n".join(errors)))
    if len(names) != len(errors) or bool(errors) != bool(run.returncode):
        raise RuntimeError(run.stderr)
    return names


def faults(root: Path) -> Iterator[str]:
    headers = read_headers(root)
    texts = {h.stem: (root / f"include/karst/{h.stem}.h").read_text("utf-8") for h in headers}
    everything = "".join(texts.values())
    structs = [struct for header in headers for struct in structs_of(header)]
    exports = [export for header in headers for export in exports_of(header)]
    growing = {struct.name for struct in structs if struct.grows}
    roomy = {s.name for s in structs if re.search(r"\breserved\[\d+\]$", s.members[-1])}
    copied = handed_back(structs, exports, code_of(everything)) & growing
    ends_in_padding = padded(root, [struct for struct in structs if struct.grows])
    for struct in structs:
        found = list(struct_faults(struct, growing))
        if struct.name in ends_in_padding:
            found.append("ends in padding: put a wider member last, or add `reserved` bytes")
        if struct.name in copied - roomy:  # A copy would have the library's `size`, not its own.
            found.append("is handed out and taken back, so it must grow within a `reserved` array")
        yield from (f"{struct.header}: {struct.name} {fault}" for fault in found)
    for header in headers:
        text = texts[header.stem]
        found = list(text_faults(text, everything))
        found += (f"{name} has no comment" for name in uncommented(header))
        for export in exports_of(header):
            found += export_faults(export, growing, roomy)
        bodies = re.findall(r"\b(?:struct|union)\b[^;()]*\{", code_of(text))
        if len(bodies) != len(list(structs_of(header))):
            found.append("has a union, or a struct that is not `typedef struct x {...} x;`")
        yield from (f"{header.stem}.h: {fault}" for fault in found)


if __name__ == "__main__":
    all_faults = list(faults(Path(sys.argv[1])))
    print(*all_faults, sep="\n", end="\n" if all_faults else "")
    sys.exit(1 if all_faults else 0)

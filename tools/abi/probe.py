"""Reads the ABI from the public headers, by compiling a probe that names all that they declare.

The libraries' own debugging data would miss what only inline functions and void pointers reach, and
would show the insides of opaque types.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ABIDW = "abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-architecture"
ABIDW += " --no-elf-needed --no-parameter-names --type-id-style hash"

PRINTER = r"""
#include <stdio.h>
static void show_signed(const char *name, long long n) { printf("%s %lld\n", name, n); }
static void show_unsigned(const char *name, unsigned long long n) { printf("%s %llu\n", name, n); }
static void show_float(const char *name, float n) { printf("%s %.9g\n", name, n); }
static void show_double(const char *name, double n) { printf("%s %.17g\n", name, n); }
static void show_text(const char *name, const char *text) { printf("%s \"%s\"\n", name, text); }
#define SHOW(name) _Generic((name), float: show_float, double: show_double, char *: show_text, \
    unsigned long: show_unsigned, unsigned long long: show_unsigned, \
    default: show_signed)(#name, name)
"""

TYPES = [
    r"\} *(karst_\w+);",
    r"\btypedef [^{};()]*\b(karst_\w+)(?:\[[^;]*\])?;",
    r"\btypedef [^{};()]*\(\*(karst_\w+)\)",
]


@dataclass
class Declarations:
    exported: set[str]  # Functions and variables.
    inline: set[str]
    types: set[str]
    values: set[str]  # Enumerators, and macros that stand for a value.
    macros: dict[str, str]  # Those with parameters, and their text.


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, encoding="utf-8")


def own_lines(preprocessed: str, include: Path) -> list[str]:
    lines, is_ours = [], False
    for line in preprocessed.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_ours = Path(marker[1]).is_relative_to(include)
        elif is_ours:
            lines.append(line)
    return lines


def find_declarations(lines: list[str]) -> Declarations:
    code = " ".join(" ".join(line for line in lines if not line.startswith("#")).split())
    found = Declarations(
        exported=set(re.findall(r"\bextern [^;]*?\b(karst_\w+) ?[(;[]", code)),
        inline=set(re.findall(r"\bstatic inline [^;(]*?\b(karst_\w+)\(", code)),
        types={name for pattern in TYPES for name in re.findall(pattern, code)},
        values=set(re.findall(r"\bKARST_\w+", code)),
        macros={},
    )
    for line in lines:
        macro = re.fullmatch(r"#define (KARST_\w*[^_\W])(\([^)]*\))? (.+)", line.strip())
        if macro and macro[2]:
            found.macros[macro[1]] = f"{macro[2]} {macro[3]}"
        elif macro and not re.search(r"extern|__attribute__", macro[3]):
            found.values.add(macro[1])
    return found


class Probe:
    def __init__(self, include: Path, scratch: Path) -> None:
        self.include = include.resolve()
        self.scratch = scratch
        self.headers = "".join(
            f"#include <karst/{header.name}>\n" for header in sorted(include.glob("karst/*.h"))
        )
        preprocessed = self.compile("", "-E", "-dD").read_text(encoding="utf-8")
        self.declared = find_declarations(own_lines(preprocessed, self.include))

    def compile(self, code: str, *options: str) -> Path:
        source, output = self.scratch / "probe.c", self.scratch / "probe"
        source.write_text(self.headers + code, encoding="utf-8")
        run("gcc", "-std=c17", f"-I{self.include}", *options, source, "-o", output)
        return output

    def types(self) -> str:
        """abidw's XML of a library that has a pointer to each function, variable and type."""
        names = sorted(self.declared.exported | self.declared.inline | self.declared.types)
        code = "".join(f"__typeof__({name}) *{name}_;\n" for name in names)
        return run(*ABIDW.split(), self.compile(code, "-g", "-shared", "-fPIC"))

    def constants(self) -> dict[str, str]:
        calls = "".join(f"SHOW({name});\n" for name in self.declared.values)
        printed = run(self.compile(f"{PRINTER}int main(void) {{\n{calls}}}\n"))
        return dict(line.split(" ", 1) for line in printed.splitlines()) | self.declared.macros

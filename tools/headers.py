"""Reads the public headers as their reader does: comments, and the declarations under them.

It is no C parser. It relies on clang-format, which starts each declaration in the first column.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

PLUMBING = {"KARST_API", "KARST_VISIBLE", "KARST_HOST_CALL"}  # They only mark declarations.
CONVENTIONAL = re.compile(r"_(init|defaults)$")  # Each struct of options has such a pair.

# What can start in the first column. The first that fits counts.
ITEM = re.compile(
    r"^(?:(?P<blank>\n)"
    r"|// NOLINT.*\n"
    r"|// (?P<section>.*?) -{3,}\n(?://\n)?"
    r"|// ?(?P<comment>.*)\n"
    r"|#include <karst/(?P<include>\w+)\.h>\n"
    r"|(?P<macro>#define (?:.*\\\n)*.*\n(?: +//.*\n)*)"
    r"|#.*\n"
    r"|static inline (?P<inline>[^{]*?) \{\n(?:.*\n)*?\}\n"
    r"|(?P<braces>[^\n;]*\{(?: *//.*)?\n(?:.*\n)*?\}.*\n)"
    r"|(?P<plain>(?:.*\n)*?[^/\n]*;(?: *//.*)?\n(?: +//.*\n)*))",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Declaration:
    line: int
    text: str  # Without a function's body.
    names: list[str]  # Its own, and then an enum's values.
    is_exported: bool


@dataclass
class Entry:
    """All that stands between two blank lines, or from one comment to the next."""

    section: str = ""
    comment: str = ""
    declarations: list[Declaration] = field(default_factory=list)

    @property
    def is_forward(self) -> bool:
        """It only says that some structs exist."""
        pattern = r"typedef struct \w+ \w+;( *// See .*)?"
        texts = [declaration.text for declaration in self.declarations]
        says_more = self.comment and not self.comment.startswith("See ")
        return bool(texts) and not says_more and all(re.fullmatch(pattern, t) for t in texts)

    @property
    def is_conventional(self) -> bool:
        """It has only the functions that fill a struct with its defaults."""
        names = [declaration.names[0] for declaration in self.declarations]
        return bool(names) and all(map(CONVENTIONAL.search, names))


@dataclass(frozen=True)
class Header:
    stem: str
    comment: str
    includes: list[str]
    entries: list[Entry]


def names_in(text: str) -> list[str]:
    code = re.sub(r"//.*", "", text)
    if match := re.match(r"#define (\w+)", code):
        return [match[1]]
    if "{" in code:
        values = (
            re.findall(r"[{,]\s*(KARST_\w+)", code) if re.match("(typedef )?enum", code) else []
        )
        return re.findall(r"\} (\w+);", code) + values or re.findall(r"^struct (\w+)", code)
    return (re.findall(r"^typedef .*?\(\*(\w+)\)", code) or re.findall(r"(\w+)[(;]", code))[:1]


def shown(match: re.Match[str]) -> str:
    """A declaration without what only a compiler needs."""
    if match["inline"]:
        return re.sub(r"\n {14}(?= )", "\n", match["inline"]) + ";"
    text = match[0].rstrip("\n")
    if match["macro"]:
        if re.match(r"#define \w+\(.*\\\n", text):
            return text[: text.index(")") + 1]
        return re.sub(r" *\\\n *", " ", text)
    if text.startswith("KARST_API "):
        return re.sub(r"\n {10}(?= )", "\n", text.removeprefix("KARST_API "))
    return re.sub(r"^KARST_HOST_CALL\(\w+\)\s", "", text)


def tidied(entries: list[Entry]) -> list[Entry]:
    """Without the empty ones, and with a struct's conventional functions in its own entry."""
    kept: list[Entry] = []
    for entry in entries:
        entry.comment = entry.comment.rstrip("\n")
        if entry.is_conventional and not entry.comment:
            kept[-1].declarations += entry.declarations
        elif entry != Entry():
            kept.append(entry)
    return kept


def read_header(path: Path) -> Header:
    text = path.read_text("utf-8")
    entries, includes = [Entry()], []
    seen = PLUMBING | {f"KARST_{path.stem.upper()}_H"}
    for match in ITEM.finditer(text):
        is_comment = match["comment"] is not None
        if match["blank"] or match["section"] or (is_comment and entries[-1].declarations):
            entries.append(Entry(section=match["section"] or ""))
        if is_comment:
            entries[-1].comment += match["comment"] + "\n"
        elif match["include"]:
            includes.append(match["include"])
        elif match.lastgroup in ("macro", "inline", "braces", "plain"):
            declaration = shown(match)
            names = names_in(declaration)
            # A macro comes again in the other branch of an #if, and a private one ends with _.
            if not (match["macro"] and (names[0] in seen or names[0].endswith("_"))):
                line = text.count("\n", 0, match.start()) + 1
                is_exported = match[0].startswith("KARST_API ")
                entries[-1].declarations.append(Declaration(line, declaration, names, is_exported))
            seen |= {names[0]}
    first, *rest = tidied(entries)
    return Header(path.stem, first.comment, includes, rest)


def read_headers(root: Path) -> list[Header]:
    return [read_header(path) for path in sorted(root.glob("include/karst/*.h"))]

"""Writes docs/reference from the public headers: reference.py ROOT [--check]

With --check it writes nothing, and lists the stale pages and the declarations that lack a comment.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from headers import CONVENTIONAL, Entry, Header, read_headers

NOTICE = "<!-- `./dev reference` writes this page from include/karst. Change the header. -->\n"

INTRODUCTION = """\
# Reference

A page for each public header, and [every name from A to Z](names.md).
[Worlds and edits](../basics.md#conventions) has the conventions that they all follow.

A struct of options comes with two functions. `karst_x_defaults()` returns one that is filled with
the defaults. It is inline, and calls `karst_x_init()`, which fills the first `size` bytes of one,
for bindings to other languages.

| Header | Has |
|---|---|
"""


@dataclass
class Reference:
    headers: list[Header]
    homes: dict[str, str] = field(default_factory=dict)  # A link for each name.

    def __post_init__(self) -> None:
        # A type is at home where it is explained, and not where it is only declared ahead.
        entries = [(header, entry) for header in self.headers for entry in header.entries]
        for header, entry in sorted(entries, key=lambda pair: pair[1].is_forward):
            for declaration in entry.declarations:
                for name in declaration.names:
                    self.homes.setdefault(name, f"{header.stem}.md#{title_of(entry).lower()}")

    def link(self, match: re.Match[str]) -> str:
        text = match[0]
        if match["name"] in self.homes:
            return f"[`{text}`]({self.homes[match['name']]})"
        if match["header"]:
            return f"[`{text}`]({match['header']}.md)"
        if match["page"]:
            return f"[{match['page']}](../{match['page']})"
        if text.startswith("`"):
            return text
        return f"`{text}`" if match["name"] else f"\\{text}"

    def prose(self, comment: str) -> str:
        """A comment as Markdown. Its indented paragraphs are code."""
        special = (
            r"`[^`]*`|<?karst/(?P<header>\w+)\.h>?|docs/(?P<page>[\w-]+\.md)"
            r"|\b(?P<name>(?:karst|KARST)(?:_|::)\w+\*?)(?:\(\))?|[*<]"
        )
        paragraphs = []
        for paragraph in comment.split("\n\n"):
            if paragraph.startswith("    "):
                paragraphs.append("```c\n" + re.sub(r"(?m)^    ", "", paragraph) + "\n```")
            else:
                paragraphs.append(re.sub(special, self.link, paragraph))
        return "\n\n".join(paragraphs)

    def parts_of(self, entry: Entry) -> Iterator[str]:
        if entry.section:
            title, _, rest = re.sub(r"^([^.]*)\. ", r"\1\n", entry.section).partition("\n")
            yield f"## {title}"
            yield self.prose(rest + ".") if rest else ""
        if entry.declarations:
            code = "\n".join(declaration.text for declaration in entry.declarations)
            yield f"### {title_of(entry)}"
            yield "```c\n" + re.sub(r"(?m)^(\}.*\n)", r"\1\n", code) + "\n```"
        yield self.prose(entry.comment)

    def page(self, header: Header) -> str:
        path = f"include/karst/{header.stem}.h"
        includes = ", ".join(f"[{stem}.h]({stem}.md)" for stem in header.includes)
        parts = [
            f"# karst/{header.stem}.h",
            f"[Reference](README.md) · [Source](../../{path})"
            + (f" · Includes {includes}" if includes else ""),
            self.prose(header.comment),
        ]
        for entry in header.entries:
            if not entry.is_forward or self.homes[title_of(entry)].startswith(f"{header.stem}."):
                parts += self.parts_of(entry)
        return "\n\n".join(filter(None, parts)) + "\n"

    def index(self) -> str:
        rows = []
        for header in self.headers:
            summary = re.split(r"(?<=\.)\s", header.comment)[0].replace("\n", " ")
            rows.append(f"| [{header.stem}.h]({header.stem}.md) | {self.prose(summary)} |\n")
        return INTRODUCTION + "".join(rows)

    def names(self) -> str:
        lines, letter = ["# Names from A to Z\n\n[Reference](README.md)\n"], ""
        for name in sorted(self.homes, key=lambda name: (name.lower(), name)):
            if letter != (letter := name.removeprefix("karst_").removeprefix("KARST_")[0].upper()):
                lines.append(f"\n## {letter}\n\n")
            lines.append(f"- [`{name}`]({self.homes[name]})\n")
        return "".join(lines)

    def pages(self) -> dict[str, str]:
        pages = {f"{header.stem}.md": self.page(header) for header in self.headers}
        pages |= {"README.md": self.index(), "names.md": self.names()}
        return {name: NOTICE + text for name, text in pages.items()}


def title_of(entry: Entry) -> str:
    return next(name for declaration in entry.declarations for name in declaration.names)


def uncommented(root: Path) -> Iterator[str]:
    headers = read_headers(root)
    entries = [(header, entry) for header in headers for entry in header.entries]
    explained = {
        name
        for _, entry in entries
        for declaration in entry.declarations
        for name in declaration.names
        if entry.comment or "//" in declaration.text or CONVENTIONAL.search(name)
    }
    for header, entry in entries:
        for declaration in entry.declarations:
            if (name := declaration.names[0]) not in explained:
                yield f"include/karst/{header.stem}.h:{declaration.line}: {name} has no comment"


def stale(root: Path) -> list[str]:
    pages = Reference(read_headers(root)).pages()
    found = {path.name: path.read_text("utf-8") for path in root.glob("docs/reference/*.md")}
    return sorted(name for name in pages | found if pages.get(name) != found.get(name))


def write(root: Path) -> None:
    folder = root / "docs/reference"
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.md"):
        path.unlink()
    for name, text in Reference(read_headers(root)).pages().items():
        (folder / name).write_text(text, "utf-8")


def main(root: Path, only_checks: bool) -> int:
    if not only_checks:
        write(root)
    faults = [f"docs/reference/{name} is stale: run ./dev reference" for name in stale(root)]
    faults += uncommented(root)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), "--check" in sys.argv[2:]))

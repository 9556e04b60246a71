"""Reads the manual: its pages, and their fenced blocks, headings and prose."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The languages that a block may have, and the suffix of a file that holds one.
SUFFIXES = {
    "c": ".c",
    "glsl": ".glsl",
    "gdscript": ".gd",
    "sh": ".sh",
    "cmake": ".cmake",
    "json": ".json",
    "edits": ".txt",
    "field": ".field",
    "input": ".txt",
    "output": "",  # What the block before it prints.
    "text": "",  # A formula or a diagram.
}
SPLICED = {"c", "glsl", "gdscript"}  # A harness gives these their context.

FENCED = re.compile(
    r"^(?:[ ]*<!-- (?P<note>(?:From|Run by|Not run:)[^\n]*) -->\n)?"
    r"(?P<indent>[ ]*)```(?P<info>[^\n]*)\n(?P<code>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Block:
    page: str  # From the root.
    line: int  # Of its first line of code.
    language: str
    name: str  # The word after the language, if any.
    note: str  # The comment before it, which says why the tests here leave it alone.
    code: str

    @property
    def place(self) -> str:
        return f"{self.page}:{self.line}"

    @property
    def include(self) -> str:
        """What a harness includes it by."""
        return f"{Path(self.page).stem.lower()}/{self.name}.inc"


@dataclass(frozen=True)
class Page:
    path: str  # From the root.
    text: str

    @property
    def blocks(self) -> list[Block]:
        blocks = []
        for match in FENCED.finditer(self.text):
            language, _, name = match["info"].partition(" ")
            code = re.sub(f"(?m)^{match['indent']}", "", match["code"])
            line = self.text.count("\n", 0, match.start("code")) + 1
            blocks.append(Block(self.path, line, language, name, match["note"] or "", code))
        return blocks

    @property
    def prose(self) -> str:
        """The text, with blank lines in place of the blocks."""
        return FENCED.sub(lambda match: "\n" * match[0].count("\n"), self.text)

    @property
    def anchors(self) -> set[str]:
        """As git hosts make them of headings."""
        anchors: set[str] = set()
        for heading in re.findall(r"(?m)^#+ (.*)", self.prose):
            anchor = first = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                repeats += 1
                anchor = f"{first}-{repeats}"
            anchors.add(anchor)
        return anchors


def read_page(root: Path, path: Path) -> Page:
    return Page(path.relative_to(root).as_posix(), path.read_text(encoding="utf-8"))


def read_manual(root: Path = ROOT) -> list[Page]:
    """The pages that people write, and so not those of docs/reference."""
    return [read_page(root, path) for path in [root / "README.md", *sorted(root.glob("docs/*.md"))]]


def spliced_blocks(root: Path = ROOT) -> dict[str, Block]:
    """By what a harness includes them."""
    blocks = (block for page in read_manual(root) for block in page.blocks)
    return {block.include: block for block in blocks if block.language in SPLICED and block.name}

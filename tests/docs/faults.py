"""Finds what is wrong with a checkout's manual, as far as that can be told without running it."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from pages import SPLICED, SUFFIXES, Block, Page, read_manual, read_page

WORD = re.compile(r"--[a-z][a-z0-9-]*|\w+")
C_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*')
LINK = re.compile(r'\]\(([^)\s]+)\)|(?:src|href)="([^"]+)"')
SOURCE_FILE = re.compile(r"[\w./-]*\w\.(?:c|h|cpp|py|sh|glsl|comp|vert|frag|gd|md)")

# These pages are about the inside of Karst. The others may name only what a user can see.
FOR_CONTRIBUTORS = {
    f"docs/{name}.md"
    for name in ("architecture", "contributing", "internals", "performance", "platforms")
}


class Checkout:
    """The files of a checkout, and the words in them."""

    def __init__(self, root: Path) -> None:
        self.root = root
        tops = [path for path in root.iterdir() if not re.match(r"build|\.git$", path.name)]
        self.tops = {path.name for path in tops if path.is_dir()}
        files = [file for top in tops for file in [top, *top.rglob("*")] if file.is_file()]
        self.paths = [file.relative_to(root).as_posix() for file in files]

    def read(self, path: str) -> str:
        return (self.root / path).read_text(encoding="utf-8", errors="replace")

    def code_in(self, pattern: str) -> str:
        """The files whose paths match, without the comments of those in C."""
        paths = [path for path in self.paths if re.match(pattern, path)]
        return "\n".join(
            C_COMMENT.sub(r"\1", self.read(path))
            if path.endswith((".c", ".h"))
            else self.read(path)
            for path in paths
        )

    @cached_property
    def words(self) -> set[str]:
        return set(WORD.findall(self.code_in(r"(?!docs/|tests/docs/.*\.py|.*\.(md|png|karst)$)")))

    @cached_property
    def public_words(self) -> set[str]:
        """Those of the headers and the build, and those in strings, such as variables' names."""
        build = r"include/|cmake/|packaging/|CMakeLists\.txt|dev$|examples/"
        strings = re.findall(r'"\w+"', self.code_in(r"(src|apps|godot)/.*\.[ch]$"))
        return set(WORD.findall(" ".join([self.code_in(build), *strings])))

    @cached_property
    def includes(self) -> set[str]:
        harnesses = self.code_in(r"tests/docs/.*\.(c|gd)$")
        return set(re.findall(r'(?m)^\s*#include "(.*\.inc)"', harnesses))

    def has(self, mention: str) -> bool:
        """Whether a path exists. That of a source file may leave out its first folders."""
        return (self.root / mention).exists() or any(
            path.endswith(f"/{mention}") for path in self.paths
        )


def place(page: Page, text: str, offset: int) -> str:
    return f"{page.path}:{text.count(chr(10), 0, offset) + 1}"


def note_fault(checkout: Checkout, block: Block) -> str | None:
    if source := re.fullmatch(r"From (\S+)", block.note):
        whole = checkout.read(source[1]) if source[1] in checkout.paths else ""
        if " ".join(block.code.split()) not in " ".join(whole.split()):
            return f"this block is not in {source[1]}"
    elif runner := re.fullmatch(r"Run by (\S+)", block.note):
        if runner[1] not in checkout.paths:
            return f"there is no {runner[1]} to run this block"
        if Path(block.page).name not in checkout.read(runner[1]):
            return f"{runner[1]} does not read this page"
    elif len(block.note.split()) < 5:
        return "give the reason for not running this block"
    return None


def block_fault(checkout: Checkout, block: Block, earlier: list[Block]) -> str | None:
    if block.language not in SUFFIXES:
        return f"give this block one of the languages {', '.join(SUFFIXES)}"
    if block.name and any(other.name == block.name for other in earlier):
        return f"an earlier block is called {block.name} too"
    if block.note:
        return note_fault(checkout, block)
    if block.language in SPLICED and block.include not in checkout.includes:
        return "name this block, and include it in a harness in tests/docs"
    if block.language == "output" and not (earlier and earlier[-1].language == "sh"):
        return "output must follow the commands that print it"
    if block.language == "text" and re.search(r"(?m)^(karst\S* [a-z-]|\./dev)|\);$", block.code):
        return "this text looks like code, so give it its language"
    return None


def block_faults(checkout: Checkout, page: Page) -> Iterator[str]:
    blocks = page.blocks
    for index, block in enumerate(blocks):
        if fault := block_fault(checkout, block, blocks[:index]):
            yield f"{block.place}: {fault}"
    prose = page.prose
    for match in re.finditer(r"(?m)^ *(```|~~~)|(?<=\n\n)(    |\t)\S", prose):
        yield f"{place(page, prose, match.start())}: put code between two lines of ```"


def link_faults(checkout: Checkout, page: Page) -> Iterator[str]:
    prose = re.sub(r"`[^`\n]*`", "", page.prose)
    for match in LINK.finditer(prose):
        link = match[1] or match[2]
        if re.match(r"https?:", link):
            continue
        path, _, anchor = link.partition("#")
        here = checkout.root / page.path
        target = (here.parent / path).resolve() if path else here
        if not target.exists():
            yield f"{place(page, prose, match.start())}: there is no {path}"
        elif anchor and anchor not in anchors_of(checkout.root, target):
            yield f"{place(page, prose, match.start())}: there is no heading for {link}"


def anchors_of(root: Path, path: Path) -> set[str]:
    return read_page(root, path).anchors if path.suffix == ".md" else set()


def name_faults(checkout: Checkout, page: Page) -> Iterator[str]:
    """Names and options in backticks, and Karst's own names anywhere."""
    prose = LINK.sub("", page.prose)
    known = checkout.words if page.path in FOR_CONTRIBUTORS else checkout.public_words
    for match in re.finditer(r"(?:\b|(?<=-D))((?:karst|KARST)_\w+)(\*?)", prose):
        name, is_prefix = match.groups()
        if not (any(word.startswith(name) for word in known) if is_prefix else name in known):
            yield f"{place(page, prose, match.start())}: there is no {name}"
    for match in re.finditer(r"`([^`\n]+)`", prose):
        pattern = r"(?<![\w/*-])(--[a-z][a-z0-9-]*|(?!karst_)[a-z]+(?:_[a-z0-9]+)+\b(?![./*]))"
        for word in re.findall(pattern, match[1]):
            if not {word, word.removeprefix("--")} & checkout.words:
                yield f"{place(page, prose, match.start())}: there is no {word}"


def path_faults(checkout: Checkout, page: Page) -> Iterator[str]:
    """Paths in backticks that start in one of the checkout's folders, or name a source file."""
    prose = page.prose
    made = {block.name + SUFFIXES.get(block.language, "") for block in page.blocks}
    for match in re.finditer(r"`([^`\n]+)`", prose):
        for word in match[1].split():
            path = word.strip("<>")
            top, slash, _ = path.partition("/")
            is_ours = (slash and top in checkout.tops) or SOURCE_FILE.fullmatch(path)
            is_pattern = re.search(r"[*<]|[A-Z]{4,}\b", path)
            if is_ours and not is_pattern and path not in made and not checkout.has(path):
                yield f"{place(page, prose, match.start())}: there is no {path}"


def unlisted(checkout: Checkout, manual: list[Page]) -> Iterator[str]:
    readme, *topics = manual
    for page in topics:
        if f"]({page.path})" not in readme.text:
            yield f"README.md: it does not link to {page.path}"
    for path in checkout.paths:
        shown = path.removeprefix("docs/")
        if path.startswith("docs/images/") and not any(shown in page.text for page in manual):
            yield f"{path}: no page shows it"


def faults(root: Path) -> list[str]:
    checkout, manual = Checkout(root), read_manual(root)
    found = list(unlisted(checkout, manual))
    for page in manual:
        for check in block_faults, link_faults, name_faults, path_faults:
            found += check(checkout, page)
    for path in sorted(root.glob("docs/reference/*.md")):
        found += link_faults(checkout, read_page(root, path))
    return found

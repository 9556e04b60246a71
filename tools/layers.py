"""Checks that includes run only down the rows of docs/architecture.md: layers.py ROOT"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

# From the bottom up. A module may include those on lower rows.
ROWS = [
    ["src/base"],
    ["src/voxel", "src/field"],
    ["src/edit", "src/mesh"],
    ["src/generate", "src/save", "src/format"],
    ["src/stream", "src/surface", "src/air"],
    ["src/acoustics", "src/physics", "src/sim"],
    ["src/world"],
    ["src/gpu", "src/render", "src/audio", "src/net", "src/logic"],
    ["apps/common", "apps/cli", "apps/sandbox", "godot", "examples"],
]

# The includes within a row. They must make no cycle.
WITHIN_ROW = {
    "src/format": ["src/generate"],
    "src/surface": ["src/stream"],
    "src/render": ["src/gpu"],
    "src/logic": ["src/net"],
    "apps/cli": ["apps/common"],
    "apps/sandbox": ["apps/common"],
}

# include/karst/NAME.h belongs to src/NAME, except for these.
HEADER_OWNERS = {
    "collider": "src/physics",
    "debris": "src/physics",
    "detail": "src/mesh",
    "export": "src/format",
    "field_mesh": "src/mesh",
    "gpu_mesh": "src/render",
    "guest": "src/logic",
    "history": "src/edit",
    "hull": "src/physics",
    "karst": "src/world",
    "liquid": "src/physics",
    "light": "src/render",
    "mesh_check": "src/mesh",
    "mesh_file": "src/format",
    "noise": "src/field",
    "overlay": "src/render",
    "path": "src/physics",
    "prefab": "src/edit",
    "quads": "src/mesh",
    "raster": "src/render",
    "transport": "src/net",
    "udp": "src/net",
    "vox": "src/format",
    "sculpt": "src/field",
    "voxelise": "src/format",
    "vulkan": "src/gpu",
    "weather": "src/sim",
}

ROW_OF = {module: row for row, modules in enumerate(ROWS) for module in modules}
TOP_ROW = len(ROWS) - 1
CHECKED_FOLDERS = ["include", "src", "apps", "godot", "examples"]
SUFFIXES = {".c", ".h", ".cpp", ".glsl", ".comp", ".vert", ".frag", ".mesh", ".task"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def is_public(path: Path) -> bool:
    return path.parts[0] == "include"


def module_of(path: Path) -> str:
    if is_public(path):
        return HEADER_OWNERS.get(path.stem, f"src/{path.stem}")
    return "/".join(path.parts[: 2 if path.parts[0] in ("src", "apps") else 1])


def resolve(root: Path, file: Path, name: str) -> Path | None:
    """The project's file that an include names, or None for a system or generated header."""
    for folder in (file.parent, Path("include"), Path("src"), Path("apps")):
        path = Path(os.path.normpath(folder / name))
        if (root / path).is_file():
            return path
    return None


def fault(file: Path, included: Path) -> str | None:
    user, used = module_of(file), module_of(included)
    if used not in ROW_OF:
        return f"{used} is on no row"
    if is_public(file) and not is_public(included):
        return "a public header may include only public headers"
    if ROW_OF[user] == TOP_ROW and included.parts[0] == "src":
        return f"{user} may include only the library's public headers"
    if ROW_OF[used] > ROW_OF[user]:
        return f"{used} is on a higher row than {user}"
    if ROW_OF[used] == ROW_OF[user] and used not in (user, *WITHIN_ROW.get(user, [])):
        return f"{user} and {used} share a row, and WITHIN_ROW does not list this include"
    return None


def checked_files(root: Path) -> Iterator[Path]:
    for folder in CHECKED_FOLDERS:
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in SUFFIXES:
                yield path.relative_to(root)


def includes_of(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """The project's files that one includes, each with its line."""
    for number, line in enumerate((root / file).read_text(encoding="utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        if match and (included := resolve(root, file, match[1])):
            yield number, included


def file_faults(root: Path, file: Path) -> Iterator[str]:
    if module_of(file) not in ROW_OF:
        yield f"{file}: {module_of(file)} is on no row"
        return
    for number, included in includes_of(root, file):
        if cause := fault(file, included):
            yield f"{file}:{number}: includes {included}: {cause}"


def stale_exceptions(root: Path) -> Iterator[str]:
    made = {
        (module_of(file), module_of(included))
        for file in checked_files(root)
        for _, included in includes_of(root, file)
    }
    for user, modules in WITHIN_ROW.items():
        for used in modules:
            if (user, used) not in made:
                yield f"WITHIN_ROW lets {user} include {used}, and it does not"
    for name in HEADER_OWNERS:
        if not (root / f"include/karst/{name}.h").is_file():
            yield f"HEADER_OWNERS names {name}.h, which is not there"


def cycle_faults(within_row: Mapping[str, list[str]]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(within_row).prepare()
    except graphlib.CycleError as error:
        yield "WITHIN_ROW has a cycle: " + " -> ".join(error.args[1])


def faults(root: Path) -> Iterator[str]:
    yield from cycle_faults(WITHIN_ROW)
    for file in checked_files(root):
        yield from file_faults(root, file)


if __name__ == "__main__":
    tree = Path(sys.argv[1])
    sys.exit("\n".join([*faults(tree), *stale_exceptions(tree)]) or 0)

"""A session with `karst` that must give the same answers and the same files on every platform."""

import hashlib
import json
import re
from pathlib import Path

from builds import Build

# No code page holds all of these letters.
WORLD = "café мир 世界.karst"
MESH = "сетка 网.stl"
REGION = "--region=-32,-32,-32:32,32,32"

# In text mode, Windows would take the ^Z for the end of the input.
SCRIPT = """\
replace box -30 -30 -30  30 30 30  rock  # \x1a\r
carve sphere 0.5 0.25 0  19.5\r
fill capsule 0 5 0  6 9 -3  3.5  ore\r
pour box -10 -12 -10  0 -4 10  water\r
explode 14 -8 3  300\r
tick 20\r
carve sphere 20 20 20  4\r
"""

CHECKS = [["replay", WORLD], ["check", WORLD], ["info", WORLD, REGION]]
STEPS = [
    ["new", WORLD, "--from", "terrain:3", "--smooth"],
    ["edit", WORLD, "-"],
    ["undo", WORLD],
    ["air", WORLD, REGION],
    ["mesh", WORLD, REGION, "--method", "dc", "-o", MESH],
    ["check", MESH],
    ["convert", MESH, "model.vox", "--size", "40"],
    *CHECKS,
]
# Each would lose a file.
REFUSALS = [
    ["new", WORLD, "--from", "solid"],
    ["convert", "model.vox", "model.vox"],
    ["convert", "model.vox", "./model.vox"],
]

# Times, and sizes that depend on the allocator or on the versions of SQLite and zstd.
UNPINNED = re.compile(r"(.*_)?(ms|seconds|bytes)")


class SessionError(Exception):
    pass


def answer(build: Build, folder: Path, step: list[str], works: bool = True) -> str:
    run = build.run("bin/karst", *step, "--json", variables={}, cwd=folder, input=SCRIPT.encode())
    command = f"karst {' '.join(step)}"
    if (run.returncode == 0) != works:
        message = run.stderr.decode(errors="replace").strip()
        raise SessionError(f"{command} ended with status {run.returncode}: {message}")
    objects = [json.loads(line) for line in run.stdout.splitlines()]
    kept = [{k: v for k, v in each.items() if not UNPINNED.fullmatch(k)} for each in objects]
    return f"{command}: {run.returncode} {json.dumps(kept, ensure_ascii=False)}"


def inspect(build: Build, folder: Path) -> list[str]:
    """What a build makes of the world that a session left in a folder."""
    return [answer(build, folder, step) for step in CHECKS]


def play(build: Build, folder: Path) -> list[str]:
    """Runs the session in an empty folder, and gives its transcript."""
    lines = [answer(build, folder, step) for step in STEPS]
    lines += [answer(build, folder, step, works=False) for step in REFUSALS]
    for name in [MESH, "model.vox"]:
        lines.append(f"{name}: {hashlib.sha256((folder / name).read_bytes()).hexdigest()}")
    return [*lines, f"files: {sorted(path.name for path in folder.iterdir())}"]


def assert_same(got: list[str], expected: list[str]) -> None:
    for ours, theirs in zip(got, expected, strict=True):
        if ours != theirs:
            raise SessionError(f"got      {ours}\nexpected {theirs}")

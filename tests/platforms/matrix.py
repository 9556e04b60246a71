"""Runs the pins and a session of `karst` on every platform, and prints one table."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import session
from builds import ARM, EVERY_PART, JOBS, LINUX, ROOT, WINDOWS, X86_KERNELS, Build, running
from pins import FILTER, Program, broken_pins, find_programs

# The others' sessions are compared with this one's.
REFERENCE = Build(LINUX, "gcc", 3, EVERY_PART, "build")
OTHERS = [
    Build(LINUX, "gcc", 0),
    Build(LINUX, "clang", 3),
    Build(LINUX, "clang", 0),
    Build(ARM, "gcc", 3, EVERY_PART),
    Build(ARM, "clang", 3),
    Build(WINDOWS, "gcc", 3, ("RENDER",), "build-godot/windows"),
]
QUICK = ["linux-x86-64-clang-o0", "linux-aarch64-gcc-o3", "windows-x86-64-gcc-o3"]

HEADINGS = ["System", "Compiler", *(f"Pins, {name}" for name in X86_KERNELS), "karst"]
FAILED = "FAILED"


def note(build: Build, text: str) -> None:
    print(f"{build.name}: {text}", file=sys.stderr, flush=True)


def probe(build: Build, kernels: str) -> tuple[str, str]:
    """The compiler that made a build, and the kernels that it uses when asked for these."""
    run = build.run("tests/platforms_probe", variables={"KARST_SIMD": kernels})
    words = run.stdout.decode().split()
    if len(words) != 4 or words[2] != ("optimised" if build.level else "plain"):
        sys.exit(f"{build.folder} does not run as {build.name}: {words} {run.stderr!r}")
    return f"{words[0]} {words[1]}", words[3]


def run_pins(build: Build, programs: list[Program], kernels: str) -> str:
    def count_broken(program: Program) -> int:
        with tempfile.TemporaryDirectory() as folder:
            variables = FILTER | {"KARST_SIMD": kernels}
            run = build.run(f"tests/{program.target}", variables=variables, cwd=folder)
        output = (run.stdout + run.stderr).decode(errors="replace")
        if broken := broken_pins(program, run.returncode, output):
            note(build, f"KARST_SIMD={kernels} {program.target}: {' '.join(broken)}\n{output}")
        return len(broken)

    if kernels not in build.system.kernels:
        return "-"
    if probe(build, kernels)[1] != kernels:
        return "no such CPU"
    with ThreadPoolExecutor(JOBS) as pool:
        broken = sum(pool.map(count_broken, programs))
    total = sum(len(program.pins) for program in programs)
    return f"{broken} of {total} {FAILED}" if broken else f"{total} hold"


def run_session(build: Build, home: Path, transcripts: dict[str, list[str]]) -> str:
    """Plays the session, and has this build and the reference read each other's world."""
    ours, theirs = home / f"Папка {build.name}", home / f"Папка {REFERENCE.name}"
    ours.mkdir()
    try:
        transcripts[build.name] = session.play(build, ours)
        if build.name == REFERENCE.name:
            return "reference"
        if REFERENCE.name not in transcripts:
            raise session.SessionError("there is no reference to compare with")
        session.assert_same(transcripts[build.name], transcripts[REFERENCE.name])
        session.assert_same(session.inspect(build, theirs), session.inspect(REFERENCE, ours))
    except session.SessionError as error:
        note(build, str(error))
        return FAILED
    return "same"


def make_row(build: Build, home: Path, transcripts: dict[str, list[str]]) -> list[str]:
    has_sandbox = build.parts == EVERY_PART
    programs = [p for p in find_programs(ROOT / "tests") if has_sandbox or p.module != "sandbox"]
    targets = ["platforms_probe", "karst", *(program.target for program in programs)]
    note(build, "building")
    if not build.compile([*targets, "karst_logic", "karst_net", *["karst-sandbox"] * has_sandbox]):
        return [build.system.name, f"{build.compiler} -O{build.level}", f"build {FAILED}"]
    note(build, "running")
    with running(build.system):
        return [
            build.system.name,
            f"{probe(build, 'none')[0]} -O{build.level}",
            *(run_pins(build, programs, kernels) for kernels in X86_KERNELS),
            run_session(build, home, transcripts),
        ]


def choose_builds() -> list[Build]:
    parser = argparse.ArgumentParser(prog="./dev platforms", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the share of ./dev test")
    parser.add_argument("words", nargs="*", metavar="WORD", help="only builds with one in the name")
    asked = parser.parse_args()
    builds = OTHERS
    if asked.quick:
        builds = [replace(build, parts=()) for build in OTHERS if build.name in QUICK]
    for word in asked.words:
        if not any(word.lower() in build.name for build in builds):
            parser.error(f"no build has '{word}' in its name: {', '.join(b.name for b in builds)}")
    words = [word.lower() for word in asked.words] or [""]
    return [REFERENCE, *(build for build in builds if any(word in build.name for word in words))]


def main() -> int:
    transcripts: dict[str, list[str]] = {}
    builds = choose_builds()
    with tempfile.TemporaryDirectory() as home:
        rows = [HEADINGS, *(make_row(build, Path(home), transcripts) for build in builds)]
    for row in rows:
        print("".join(f"{cell:<17}" for cell in row).rstrip())
    return int(any(FAILED in cell for row in rows for cell in row))


if __name__ == "__main__":
    sys.exit(main())

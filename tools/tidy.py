"""Runs clang-tidy side by side on files of a build: tidy.py BUILD_FOLDER JOBS FILE..."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The analyser follows a function for up to 225,000 steps. Over the whole tree that takes too long.
MANY_FILES = 50
SHORT_SEARCH = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=30000"]


def passes(database: Path, file: str, flags: list[str]) -> bool:
    options = ["--quiet", f"-p={database}", *(f"--extra-arg={flag}" for flag in flags)]
    run = subprocess.run(["clang-tidy", *options, file], capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, end="", flush=True)
    return run.returncode == 0


def main(build: Path, jobs: int, files: list[str]) -> int:
    commands = json.loads((build / "compile_commands.json").read_text())
    built = {Path(command["file"]).resolve(): command for command in commands}
    # With one command a file, a file of two programs is checked once.
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(built.values())))
    checked = [file for file in files if Path(file).resolve() in built]
    if skipped := sorted(set(files) - set(checked)):
        print("clang-tidy skips what this machine does not build:", *skipped, file=sys.stderr)
    # The build's commands may hold warnings that only gcc knows.
    flags = ["-Wno-unknown-warning-option", *(SHORT_SEARCH if len(checked) > MANY_FILES else [])]
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(lambda file: passes(database, file, flags), checked))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))

"""Runs clang-tidy side by side on files of a build: tidy.py BUILD_FOLDER JOBS FILE..."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def passes(database: Path, file: str) -> bool:
    # The build's commands may hold warnings that only gcc knows.
    options = ["--quiet", "--extra-arg=-Wno-unknown-warning-option", f"-p={database}"]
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
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(lambda file: passes(database, file), checked))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))

"""Runs the libFuzzer targets of a build side by side, and prints a table of how each did.

Usage: fuzz.py BUILD JOBS SECONDS TARGET...
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple


class Outcome(NamedTuple):
    cpu_seconds: float
    inputs: int
    edges: int
    finding: str | None


def last_number(pattern: str, text: str) -> int:
    return int([0, *re.findall(pattern, text)][-1])


def fuzz(build: Path, seconds: int, target: str) -> Outcome:
    folder = build / "fuzz" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    command = [
        str(build / "tests" / f"fuzz_{target}_test"),
        str(folder / "corpus"),
        f"-artifact_prefix={folder}/",
        f"-max_total_time={seconds}",
        "-max_len=4096",
        "-close_fd_mask=3",  # The programs' readers print their refusals.
        "-entropic_scale_per_exec_time=1",
        "-print_final_stats=1",
    ]
    log = folder / "log.txt"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    text = log.read_text(errors="replace")
    return Outcome(
        usage.ru_utime + usage.ru_stime,
        last_number(r"number_of_executed_units: (\d+)", text),
        last_number(r"cov: (\d+)", text),
        f"see {log}" if process.returncode != 0 else None,
    )


def main() -> int:
    build, jobs, seconds, *targets = sys.argv[1:]
    has_findings = False
    print(f"{'target':<10}{'CPU s':>7}{'inputs':>12}{'edges':>8}  finding", flush=True)
    with ThreadPoolExecutor(int(jobs)) as pool:
        outcomes = pool.map(lambda target: fuzz(Path(build), int(seconds), target), targets)
        for target, outcome in zip(targets, outcomes, strict=True):
            figures = f"{outcome.cpu_seconds:>7.0f}{outcome.inputs:>12,}{outcome.edges:>8,}"
            print(f"{target:<10}{figures}  {outcome.finding or 'none'}", flush=True)
            has_findings |= outcome.finding is not None
    return int(has_findings)


if __name__ == "__main__":
    sys.exit(main())

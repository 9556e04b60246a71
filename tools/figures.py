"""Writes benchmark results into a page's tables: figures.py PAGE MACHINE=RESULTS.json...

The results are those of `./dev bench --json`. A line of a table is filled in if its Machine is
among those given, and the topic in its Command was run there. A comment in its Figure names the
rows that it shows, with `; ` between them. A name with a `*` gives the range of all that it fits.
"""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

SYMBOLS = {"x": "\N{MULTIPLICATION SIGN}", "%": "%", "us": " \N{MICRO SIGN}s", "": ""}
EXTENSIONS = {"none": "no vector kernels", "avx2": "AVX2", "avx512": "AVX-512"}

Cells = dict[str, str]


class MismatchError(Exception):
    """The page and the results do not name the same rows."""


@dataclass(frozen=True)
class Row:
    topic: str
    name: str
    value: float | None
    unit: str
    target: str | None
    met: bool | None


@dataclass
class Machine:
    processor: str
    rows: dict[tuple[str, str], Row]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def symbol(unit: str) -> str:
    return SYMBOLS.get(unit, f" {unit}")


def read_results(arguments: list[str]) -> dict[str, Machine]:
    """A later file's rows take the place of an earlier one's."""
    machines: dict[str, Machine] = {}
    for name, _, path in (argument.partition("=") for argument in arguments):
        run = json.loads(Path(path).read_text(encoding="utf-8"))
        processor = f"{run['cores']} cores of {run['processor']}, with {EXTENSIONS[run['simd']]}"
        machine = machines.setdefault(name, Machine(processor, {}))
        for row in run["rows"]:
            topic, target = f"{row['group']}/{row['topic']}", row["target"]
            if target is not None:
                target = f"{row['bound']} {number(target)}{symbol(row['unit'])}"
            machine.rows[topic, row["name"]] = Row(
                topic, row["name"], row["value"], row["unit"], target, row["met"]
            )
    return machines


def select(cells: Cells, machine: Machine) -> list[list[Row]]:
    """The rows for each name of a line, or nothing if its topic was not run."""
    command = re.fullmatch(r"`\./dev bench (\S+)`", cells.get("Command", ""))
    names = re.search(r"<!-- (.*) -->", cells.get("Figure", ""))
    rows = [row for row in machine.rows.values() if command and row.topic == command[1]]
    if not (rows and names):
        return []
    patterns = (re.escape(name).replace(r"\*", ".*") for name in names[1].split("; "))
    return [[row for row in rows if re.fullmatch(pattern, row.name)] for pattern in patterns]


def span(rows: list[Row]) -> str:
    values = sorted(row.value for row in rows if row.value is not None)
    return " to ".join(dict.fromkeys(number(value) for value in values[:1] + values[-1:]))


def measured(groups: list[list[Row]]) -> str:
    if not all(map(span, groups)):
        return ""
    if len({rows[0].unit for rows in groups}) == 1:
        return " / ".join(map(span, groups)) + symbol(groups[0][0].unit)
    return " / ".join(span(rows) + symbol(rows[0].unit) for rows in groups)


def verdict(rows: list[Row]) -> str:
    missed = sum(row.met is False for row in rows)
    if missed:
        return "**Missed**" + (f" in {missed} of {len(rows)}" if missed < len(rows) else "")
    if any(row.value is None for row in rows):
        return "Peer absent"
    return "Met" if all(row.met for row in rows) else "Not judged here"


def fill(cells: Cells, machine: Machine) -> None:
    if "Processor" in cells:
        cells["Processor"] = machine.processor
    groups = select(cells, machine)
    if not all(groups):
        raise MismatchError(f"the results lack a row of '{cells['Figure']}'")
    if groups:
        cells["Measured"] = measured(groups)
    elif "Command" in cells:
        print(f"figures.py: not run, and left as it was: {cells['Figure']}", file=sys.stderr)
    if groups and "Target" in cells:
        rows = [row for group in groups for row in group]
        cells["Target"] = " / ".join(dict.fromkeys(row.target or "none" for row in rows))
        cells["Verdict"] = verdict(rows)


def split(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip()[1:-1].split("|")]


def refresh(page: str, machines: dict[str, Machine]) -> str:
    """Fails unless each target among the results has a line, from whichever machine."""
    lines: list[str] = []
    head: list[str] = []
    unlisted = {row for machine in machines.values() for row in machine.rows.values() if row.target}
    for line in page.splitlines():
        head = (head or split(line)) if line.startswith("|") else []
        cells = dict(zip(head, split(line), strict=False))
        if "Target" in cells:
            unlisted -= {r for m in machines.values() for rows in select(cells, m) for r in rows}
        if machine := machines.get(cells.get("Machine", "")):
            fill(cells, machine)
        lines.append(f"| {' | '.join(cells.values())} |" if machine else line)
    if unlisted:
        names = sorted({f"{row.topic}: {row.name}" for row in unlisted})
        raise MismatchError("the page lacks the targets\n  " + "\n  ".join(names))
    return "\n".join(lines) + "\n"


def main(arguments: list[str]) -> int:
    if len(arguments) < 2 or not all("=" in argument for argument in arguments[1:]):
        print(__doc__, file=sys.stderr)
        return 2
    try:
        page = Path(arguments[0])
        text, machines = page.read_text(encoding="utf-8"), read_results(arguments[1:])
        if unknown := [name for name in machines if f"| {name} |" not in text]:
            raise MismatchError(f"the page has no machine '{unknown[0]}'")
        page.write_text(refresh(text, machines), encoding="utf-8")
    except (OSError, MismatchError) as error:
        print(f"figures.py: {error}", file=sys.stderr)
        return 1
    except (ValueError, KeyError, TypeError) as error:
        print(f"figures.py: a file is not from `./dev bench --json`: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

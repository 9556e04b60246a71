"""Results reach the right cells of a page, and no target can be left out of it."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).parents[2] / "tools" / "figures.py"

PAGE = """\
| Figure | Target | Measured | Verdict | Machine | Command |
|---|---|---|---|---|---|
| Digs <!-- dig, * --> | | | | CPU | `./dev bench core/carve` |
| Memory <!-- memory --> | | | | CPU | `./dev bench core/carve` |
| A rival <!-- rival --> | | | | CPU | `./dev bench core/carve` |
| Rays <!-- rays --> | at most 1 ms | 0.1 ms | Met | GPU | `./dev bench core/rays` |

| Machine | Processor |
|---|---|
| CPU | |

| Figure | Measured | Machine | Command |
|---|---|---|---|
| Times <!-- first; last --> | | CPU | `./dev bench core/carve` |
| Not run <!-- other --> | 7 s | CPU | `./dev bench core/level` |
"""


def row(name, value, unit, target=None, met=None, topic="carve"):
    keys = ["group", "topic", "name", "value", "unit", "target", "bound", "met"]
    return dict(zip(keys, ["core", topic, name, value, unit, target, "at most", met], strict=True))


ROWS = [
    row("dig, rock", 3.14159, "s", 3, False),
    row("dig, sand", 2, "s", 3, True),
    row("memory", 1234.5678, "MiB", 2048, True),
    row("rival", None, "%", 2),
    row("first", 0.5, "ms"),
    row("last", 12.26, "ms"),
    row("rays", 900, "ms", 1, topic="rays"),
]


def refresh(rows, machine="CPU"):
    with tempfile.TemporaryDirectory() as folder:
        page, results = Path(folder, "page.md"), Path(folder, "results.json")
        page.write_text(PAGE)
        results.write_text(json.dumps({"processor": "Z", "cores": 2, "simd": "avx2", "rows": rows}))
        command = [sys.executable, TOOL, page, f"{machine}={results}"]
        return subprocess.run(command, capture_output=True, text=True), page.read_text()


class Figures(unittest.TestCase):
    def test_only_the_lines_of_that_machine_and_those_topics_change(self):
        run, page = refresh(ROWS)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertIn("left as it was: Not run", run.stderr)
        changed = [line for line in page.splitlines() if line not in PAGE.splitlines()]
        self.assertEqual(
            [line.split("--> ")[-1].split(" CPU | `")[0] for line in changed],
            [
                "| at most 3 s | 2 to 3.14 s | **Missed** in 1 of 2 |",
                "| at most 2,048 MiB | 1,235 MiB | Met |",
                "| at most 2% |  | Peer absent |",
                "| CPU | 2 cores of Z, with AVX2 |",
                "| 0.5 / 12.3 ms |",
            ],
        )

    def test_results_that_do_not_fit_the_page_leave_it_alone(self):
        for rows, machine, cause in [
            ([*ROWS, row("new", 1, "s", 1, True)], "CPU", "core/carve: new"),
            ([each for each in ROWS if each["name"] != "last"], "CPU", "Times"),
            (ROWS, "PCU", "no machine 'PCU'"),
            ([{}], "CPU", "not from `./dev bench --json`"),
        ]:
            run, page = refresh(rows, machine)
            self.assertEqual((run.returncode, page), (1, PAGE))
            self.assertIn(cause, run.stderr)


if __name__ == "__main__":
    unittest.main()

"""The benchmark harness judges rows rightly, and a wrong output fails the run."""

import json
import os
import subprocess
import unittest
from pathlib import Path

SAMPLE = Path(os.environ["KARST_BIN"]).parent / "tests" / "bench_sample"


def bench(*arguments):
    return subprocess.run([SAMPLE, *arguments], capture_output=True, text=True)


class Harness(unittest.TestCase):
    def test_rows_carry_their_verdicts(self):
        run = bench("sample/rows", "--json")
        self.assertEqual(run.returncode, 0, run.stderr)
        keys = ["name", "value", "unit", "target", "met"]
        self.assertEqual(
            [[row[key] for key in keys] for row in json.loads(run.stdout)["rows"]],
            [
                ['a "median"', 3, "s", None, None],
                ["met", 4, "x", 4, True],
                ["missed", 12, "s", 11, False],
                ["absent peer", None, "x", 2, None],
                ["other hardware", 9, "ms", 1, None],
            ],
        )

    def test_a_failed_check_fails_the_run_and_reports_no_figure(self):
        run = bench("sample", "--json")
        self.assertEqual((run.returncode, run.stdout), (1, ""))
        self.assertIn("sample/wrong: check failed: removed 4168 voxels", run.stderr)

    def test_an_unknown_group_is_wrong_usage(self):
        run = bench("smaple")
        self.assertEqual(run.returncode, 2)
        self.assertIn("sample/rows", run.stderr)


if __name__ == "__main__":
    unittest.main()

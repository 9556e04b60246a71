"""No pin may be counted as held unless it ran."""

import os
import subprocess
import unittest
from pathlib import Path

from pins import FILTER, Program, broken_pins, find_programs

TESTS = Path(__file__).resolve().parents[1]
PROGRAM = Program("edit", "edit_ops_test", ("a_pinned", "b_pinned"))
BOTH = "[       OK ] a_pinned\r\n[       OK ] b_pinned\r\n"


class Pins(unittest.TestCase):
    def test_pins_that_pass_hold(self):
        self.assertEqual(broken_pins(PROGRAM, 0, BOTH), [])

    def test_a_pin_that_fails_is_skipped_or_never_runs_is_broken(self):
        for line in ["[  FAILED  ] b_pinned", "[  SKIPPED ] b_pinned", "[ RUN      ] b_pinned", ""]:
            output = f"[       OK ] a_pinned\n{line}\n"
            self.assertEqual(broken_pins(PROGRAM, 0, output), ["b_pinned"])

    def test_a_crash_after_the_tests_breaks_them(self):
        self.assertEqual(broken_pins(PROGRAM, -11, BOTH), list(PROGRAM.pins))

    def test_every_module_that_promises_its_bits_has_a_pin(self):
        promised = {"base", "edit", "field", "generate", "mesh", "physics", "save", "sim"}
        self.assertLessEqual(promised, {program.module for program in find_programs(TESTS)})

    def test_the_filter_runs_a_programs_pins_and_nothing_else(self):
        (program,) = (p for p in find_programs(TESTS) if p.target == "generate_heightmap_test")
        path = Path(os.environ["KARST_BIN"]).parent / "tests" / program.target
        output = subprocess.check_output([path], env=os.environ | FILTER, text=True)
        self.assertEqual(broken_pins(program, 0, output), [])
        self.assertEqual(output.count("[ RUN "), len(program.pins))


if __name__ == "__main__":
    unittest.main()

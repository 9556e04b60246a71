"""What holds for every command: help, wrong usage, and an output that fails."""

import os
import re
import unittest
from pathlib import Path

from karst_cli import CommandTest

CUBE = ("solid", "--region", "0,0,0:8,8,8")


class Conventions(CommandTest):
    def test_every_command_has_help_with_an_example_and_the_common_options(self):
        listing = self.succeeds("--help").stdout.split("\n\n")[1]
        commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
        self.assertIn("info", commands)
        for command in commands:
            with self.subTest(command):
                text = self.succeeds(command, "--help").stdout
                self.assertRegex(text, f"Example:\n.*karst {command} ")
                self.assertIn("--threads N", text)
                self.assertIn("--json", text)
                self.assertEqual(self.succeeds("help", command).stdout, text)

    def test_the_version_is_printed(self):
        self.assertRegex(self.succeeds("--version").stdout, r"^karst \d+\.\d+\.\d+\n$")

    def test_options_may_stand_anywhere_and_take_an_equals_sign(self):
        moved = self.json("--threads", 1, "info", "--region=0,0,0:8,8,8", "SOLID")
        self.assertEqual(moved["counts"], {"air": 0, "rock": 512})

    def test_wrong_usage_has_status_2(self):
        for words, *arguments in [
            ("Usage",),
            ("no command 'dig'", "dig"),
            ("SOURCE is missing", "info"),
            ("unknown option --regoin", "info", "solid", "--regoin", "0,0,0:1,1,1"),
            ("--region needs a value", "info", "solid", "--region"),
            ("--region is given twice", "info", *CUBE, *CUBE[1:]),
            ("one argument too many", "info", *CUBE, "extra"),
            ("takes no value", "info", *CUBE, "--json=yes"),
            ("from 1 to", "info", *CUBE, "--threads", "0"),
            ("X0,Y0,Z0:X1,Y1,Z1", "info", "solid", "--region", "0,0,0"),
            ("decimal comma", "info", "solid", "--region", "0,5,0,0:8,8,8"),
            ("whole numbers", "info", "solid", "--region", "0.5,0,0:8,8,8"),
            ("cannot both read", "edit", "solid", "-", "--edits", "-"),
            ("give a --region", "info", "cave:1"),
        ]:
            with self.subTest(arguments):
                self.refuses(2, words, *arguments)

    def test_a_source_that_does_not_exist_is_bad_input(self):
        self.refuses(1, "unknown source 'lvel:1'", "info", "lvel:1")
        for seed in ["", "-1", "one", "1.5", "4294967296", "9" * 30]:
            self.refuses(1, "the seed must be", "info", f"level:{seed}")

    def test_a_full_closed_or_broken_stdout_is_a_failure(self):
        words = "cannot write the standard output"
        with self.subTest("full"), Path("/dev/full").open("wb") as full:
            self.refuses(1, words, "info", *CUBE, stdout=full)
        with self.subTest("closed"):
            self.refuses(1, words, "info", *CUBE, preexec_fn=lambda: os.close(1))
        with self.subTest("broken"):
            reader, writer = os.pipe()
            os.close(reader)
            self.refuses(1, words, "info", *CUBE, stdout=writer)
            os.close(writer)


if __name__ == "__main__":
    unittest.main()

"""Runs the built programs as a user would, each test in an empty folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["KARST_BIN"])
ROOT = Path(__file__).parents[2]


class CommandTest(unittest.TestCase):
    program = "karst"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        """Makes a file from text or bytes, and gives its name."""
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def karst(self, *arguments, stdin="", env=None, program=None, **options):
        """Runs a program. `env` adds to the environment, and other options go to subprocess.run."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(
            [BIN / (program or self.program), *map(str, arguments)],
            input=stdin,
            cwd=self.folder,
            env=os.environ | (env or {}),
            encoding="utf-8",
            timeout=300,
            **options,
        )

    def succeeds(self, *arguments, **options):
        run = self.karst(*arguments, **options)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run

    def json_lines(self, *arguments, **options):
        output = self.succeeds(*arguments, "--json", **options).stdout
        return [json.loads(line) for line in output.splitlines()]

    def json(self, *arguments, **options):
        (only,) = self.json_lines(*arguments, **options)
        return only

    def refuses(self, status, words, *arguments, **options):
        """The command ends with `status`, says `words`, and prints and leaves nothing."""
        before = self.files()
        run = self.karst(*arguments, **options)
        self.assertEqual((run.returncode, run.stdout or ""), (status, ""), run.stderr)
        self.assertIn(words, run.stderr)
        self.assertNotRegex(run.stderr, "Sanitizer|runtime error")  # These give status 1 too.
        self.assertEqual(self.files(), before)

"""Runs karst-sandbox, and follows a running one through its trace."""

import itertools
import json
import os
import struct
import subprocess
import threading

from karst_cli import BIN, CommandTest

SMALL = ("--size", "160x90", "--quality", "lowest", "--look", "face")
UNEDITED = "0" * 16
PATIENCE = 120  # Seconds. Only a failing test waits this long.

# No test may open a window on the desktop of whoever runs it.
for variable in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
    os.environ.pop(variable, None)
os.environ["SDL_AUDIODRIVER"] = "dummy"  # Nor make a noise there.


def png_size(path):
    return list(struct.unpack(">II", path.read_bytes()[16:24]))


class Running:
    def __init__(self, test, program, arguments, env):
        self.test = test
        reader, writer = os.pipe()
        self.process = test.enterContext(
            subprocess.Popen(
                [program, *arguments, "--json", "--trace", f"/dev/fd/{writer}"],
                cwd=test.folder,
                env=os.environ | env,
                encoding="utf-8",
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[writer],
            )
        )
        os.close(writer)
        test.addCleanup(self.process.kill)
        self.frame, self.has_ended = None, False
        self.news = threading.Condition()
        threading.Thread(target=self.follow, args=[reader], daemon=True).start()
        self.until(lambda frame: True)

    def follow(self, reader):
        with os.fdopen(reader) as trace:
            for line in itertools.chain(trace, [""]):
                with self.news:
                    self.frame = json.loads(line) if line.endswith("\n") else self.frame
                    self.has_ended = not line
                    self.news.notify()

    def until(self, condition):
        """Gives the newest frame, as soon as one meets the condition."""
        with self.news:
            is_met = self.news.wait_for(
                lambda: self.has_ended or (self.frame and condition(self.frame)), PATIENCE
            )
            if self.has_ended:
                self.test.fail(f"the sandbox ended: {self.process.stderr.read()}")
            self.test.assertTrue(is_met, f"still waiting, at {self.frame}")
            return self.frame

    def until_has(self, **values):
        return self.until(lambda frame: values.items() <= frame.items())

    def until_changes(self, key, was):
        return self.until(lambda frame: frame[key] != was[key])

    def settle(self):
        """Lets the input so far take effect: a quarter of a second of game, and a few frames."""
        was = self.until(lambda frame: True)
        return self.until(
            lambda now: now["ticks"] > was["ticks"] + 15 and now["frames"] > was["frames"] + 4
        )

    def ends(self, status=0):
        """Gives the figures, if there are any, and the notes."""
        output, notes = self.process.communicate(timeout=PATIENCE)
        self.test.assertEqual(self.process.returncode, status, notes)
        self.test.assertNotIn("Sanitizer", notes)
        return json.loads(output or "null"), notes


class SandboxTest(CommandTest):
    program = "karst-sandbox"

    def start(self, *arguments, program=BIN / "karst-sandbox", env=None):
        return Running(self, program, arguments, env or {})

    def replay(self, world, *options):
        figures = self.json("--replay", world, *SMALL, *(options or ("--frames", 2)))
        self.assertTrue(figures["matches"])
        return figures

    def make_model(self, name):
        """A bar of 12 x 2 x 4 voxels along x, with 8 more on one end."""
        edits = "fill box 0 0 0 12 2 4 ore\nfill box 0 2 0 2 4 2 crystal\n"
        self.succeeds("convert", "empty", name, "--edits", "-", "--region", "0,0,0:12,4,4",
                      stdin=edits, program="karst")  # fmt: skip

    def assert_same_end(self, first, second):
        for key in ("hash", "ops", "eye", "yaw", "pitch", "mined"):
            self.assertEqual(first[key], second[key], key)

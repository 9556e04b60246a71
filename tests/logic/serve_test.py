"""karst serve --logic: a module rules a server, which outlives whatever the module does."""

import json
import re
import signal
import subprocess
import unittest

from karst_cli import BIN, CommandTest

GUESTS = BIN.parent / "tests" / "guests"
PAINT = "paint sphere 0.5 0.5 0.5 2 ore\n"


def dig(x, radius=2):
    return f"carve sphere {x}.5 0.5 0.5 {radius}\n"


class Ruled(CommandTest):
    def serve(self, world, guest):
        module = self.write("game.wasm", (GUESTS / f"{guest}.wasm").read_bytes())
        options = ("--port", "0", "--still", "--threads", "1", "--json")
        self.server = self.enterContext(
            subprocess.Popen(
                [BIN / "karst", "serve", world, "--logic", module, *options],
                cwd=self.folder,
                encoding="utf-8",
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        )
        self.addCleanup(self.server.kill)
        for line in self.server.stderr:
            if found := re.search(r"serving .* on (\S+)", line):
                return ("join", found[1], "-", "--view", 0, "--threads", 1)
        raise AssertionError("the server did not start")

    def stop(self):
        self.server.send_signal(signal.SIGTERM)
        notes, output = self.server.stderr.read(), self.server.stdout.read()
        self.assertEqual(self.server.wait(), 0, notes)
        return json.loads(output), notes

    def test_the_mine_decides_on_ops_and_keeps_its_accounts(self):
        self.succeeds("new", "mine.karst", "--from", "solid")
        self.succeeds("edit", "mine.karst", "-", stdin="paint box 0 0 0 2 2 2 ore\n")
        join = (*self.serve("mine.karst", "mine"), "--name", "Ada")
        # A first pick has a radius of 4, which holds 257 voxels.
        (report,) = self.json_lines(*join, stdin=dig(0, radius=30))
        self.assertEqual(report["removed"], {"rock": 249, "ore": 8})
        self.refuses(1, "rules", *join, stdin=PAINT)
        self.assertIn("the mine is open", self.stop()[1])

        join = self.serve("mine.karst", "mine")
        for name, coins in (("Ada", "(8|16)"), ("Bo", "0")):  # A lucky dig pays double.
            notes = self.succeeds(*join, "--name", name, stdin=dig(50)).stderr
            self.assertRegex(notes, f"welcome: you have {coins} coins")
        self.stop()
        self.assertTrue(self.json("replay", "mine.karst")["matches"])

    def test_the_server_carries_on_after_each_vice(self):
        reasons = {
            "endless_loop": "out of fuel",
            "memory_hog": "out of bounds",
            "log_flood": "out of fuel",
            "wild_pointer": "out of bounds",
            "huge_count": "out of fuel",
        }
        for guest, reason in reasons.items():
            with self.subTest(guest):
                join = self.serve("solid", guest)
                self.refuses(1, "rules", *join, stdin=PAINT)
                self.assertEqual(self.json(*join, stdin=dig(0))["removed"], {"rock": 33})
                figures, notes = self.stop()
                self.assertEqual((figures["seq"], figures["traps"]), (1, 1))
                self.assertRegex(notes, f"trapped in tick .*{reason}.* Restart 1 of 8")
                self.assertLess(len(notes), 40000)

    def test_it_serves_on_once_the_module_has_stopped(self):
        join = self.serve("solid", "wild_pointer")
        for script in [PAINT] * 9 + [dig(0)]:
            self.refuses(1, "rules", *join, stdin=script)
        figures, notes = self.stop()
        self.assertEqual((figures["seq"], figures["traps"]), (0, 9))
        self.assertIn("stays stopped", notes)

    def test_a_module_that_cannot_run_is_refused_and_the_world_is_untouched(self):
        self.succeeds("new", "mine.karst", "--from", "solid")
        serve = ("serve", "mine.karst", "--port", 0, "--ticks", 1, "--logic")
        self.refuses(1, "absent.wasm", *serve, "absent.wasm")
        self.refuses(1, "not WebAssembly", *serve, self.write("game.c", "int main;"))
        without = {"KARST_WASMTIME": str(self.folder / "absent.so")}
        self.refuses(1, "pip install wasmtime", *serve, GUESTS / "mine.wasm", env=without)
        self.assertEqual(self.json("replay", "mine.karst")["ops"], 0)
        self.succeeds(*serve[:-1], env=without)


if __name__ == "__main__":
    unittest.main()

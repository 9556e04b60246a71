"""Smooth worlds, moulds and field shapes from the command line."""

import unittest

from karst_cli import CommandTest

REGION = ("--region", "-32,-32,-32:32,32,32")
MOULDS = """\
carve sphere 0 0 0 9 blend 3
smoothen capsule 0 0 0 9 0 0 6 blend 2 strength 0.5
flatten box -8 -8 -8 8 8 8 ore plane 0 -2.5 0 0 1 0.25 power 25
"""


class SmoothWorlds(CommandTest):
    def test_a_file_remembers_that_it_is_smooth_and_counts_as_the_blocky_world_does(self):
        edits = self.write("dig.txt", "carve sphere 0.5 0.5 0.5 10\nfill box 0 0 0 9 3 20 ore")
        self.succeeds("new", "w.karst", "--from", "cave:1", "--smooth")
        ops = self.json_lines("edit", "w.karst", edits)
        for smooth, blocky in zip(ops, self.json_lines("edit", "cave:1", edits), strict=True):
            self.assertEqual(smooth["removed"], blocky["removed"])
            self.assertEqual(smooth["added"], blocky["added"])
        saved = self.json("info", "w.karst", *REGION)
        built_in = ("info", "cave:1", "--edits", edits, *REGION)
        self.assertEqual(saved["hash"], self.json(*built_in, "--smooth")["hash"])
        self.assertNotEqual(saved["hash"], self.json(*built_in)["hash"])
        self.assertEqual(saved["counts"], self.json(*built_in)["counts"])

    def test_a_blocky_file_cannot_be_made_smooth(self):
        self.succeeds("new", "w.karst", "--from", "solid")
        self.refuses(1, "blocky world", "new", "copy.karst", "--from", "w.karst", "--smooth")

    def test_the_log_prints_moulds_as_they_were_typed_and_they_replay(self):
        self.succeeds("new", "w.karst", "--from", "cave:1", "--smooth")
        self.succeeds("edit", "w.karst", "-", stdin=MOULDS)
        log = self.succeeds("log", "w.karst").stdout
        for line in MOULDS.splitlines():
            self.assertIn(line, log)
        self.assertTrue(self.json("replay", "w.karst")["matches"])
        self.assertTrue(self.json("check", "w.karst")["ok"])

    def test_a_script_finds_a_field_beside_itself_and_the_world_keeps_it(self):
        (self.folder / "art").mkdir()
        self.write("art/ball #2.field", "sqrt(x*x + y*y + z*z) - 1")
        script = self.write(
            "art/dig.txt", 'carve field "ball #2.field" 0.5 0.5 0.5 10.01 # A "ball"'
        )
        self.succeeds("new", "w.karst", "--from", "solid", "--smooth")
        self.assertEqual(self.json("edit", "w.karst", script)["removed"], {"rock": 4169})
        (self.folder / "art/ball #2.field").unlink()
        self.assertTrue(self.json("replay", "w.karst")["matches"])
        self.refuses(1, "dig.txt:1:", "edit", "w.karst", script)

    def test_an_endless_field_needs_a_box(self):
        self.write("floor.field", "y")
        line = "carve field floor.field 0 0 0 1"
        self.refuses(1, "`within", "edit", "solid", "-", stdin=line)
        op = self.json("edit", "solid", "-", stdin=line + " within 0 -3 0 4 9 5")
        self.assertEqual(op["removed"], {"rock": 4 * 3 * 5})


if __name__ == "__main__":
    unittest.main()

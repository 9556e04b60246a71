"""Field files as the source of each command"""

import itertools
import math
import unittest

from karst_cli import ROOT, CommandTest

EXAMPLES = ROOT / "examples" / "fields"


class Fields(CommandTest):
    def mesh(self, source: object, *options: object) -> dict:
        self.json("mesh", source, "-o", "out.ply", *options)
        found: dict = self.json("check", "out.ply")
        self.assertTrue(found["closed"])
        return found

    def test_a_unit_is_a_voxel(self) -> None:
        ball = self.write("Ball.FIELD", "material(sphere(9), moss)")
        centres = [n + 0.5 for n in range(-9, 9)]
        inside = sum(math.hypot(*at) <= 9 for at in itertools.product(centres, repeat=3))
        self.assertEqual(self.json("info", ball)["counts"]["moss"], inside)
        halved = self.write("half.field", "material(sphere(4.5), moss)")
        self.assertEqual(self.json("info", halved, "--cell", 0.5)["counts"]["moss"], inside)

    def test_a_small_field_is_enlarged_and_meshed_in_its_own_units(self) -> None:
        ball = self.write("ball.field", "sqrt(x*x + y*y + z*z) - 0.9")
        self.assertIn("a voxel is 0.0078125 of its units", self.succeeds("info", ball).stderr)
        for method in ("mc", "nets", "dc", "greedy"):
            volume = self.mesh(ball, "--method", method)["volume"]
            self.assertAlmostEqual(volume, 4 / 3 * math.pi * 0.9**3, delta=0.005)

    def test_a_mesh_closes_on_the_faces_of_its_region(self) -> None:
        ground = self.write("ground.field", "y - 0.33")
        options = ("--region", "-1,-0.5,0.1:0.27,1,0.9", "--cell", 0.05, "--method", "dc")
        found = self.mesh(ground, *options, "--scale", 2)
        self.assertAlmostEqual(found["volume"], 8 * 1.27 * 0.83 * 0.8, delta=0.005)

    def test_edits_reach_the_mesh(self) -> None:
        block = self.write("block.field", "box(8, 8, 8)")
        dig = self.write("dig.txt", "carve box 0 0 0 8 8 8")
        self.assertEqual(self.mesh(block, "--edits", dig, "--method", "greedy")["volume"], 7 * 8**3)

    def test_a_world_file_needs_no_field_file(self) -> None:
        region = ("--region", "-40,-40,-40:90,40,40")
        dig = self.write("dig.txt", "carve sphere 0 0 0 10\nfill box 0 0 0 2 2 2 ore")
        for options in ((), ("--smooth", "--force")):
            hills = self.write("hills.field", "material(height(20 * noise2(50, 2)), moss)")
            expected = self.json("info", hills, *region, "--edits", dig)["counts"]
            self.succeeds("new", "hills.karst", "--from", hills, *options)
            (self.folder / hills).unlink()
            self.succeeds("edit", "hills.karst", dig)
            self.assertEqual(self.json("info", "hills.karst", *region)["counts"], expected)
            self.assertTrue(self.json("replay", "hills.karst")["matches"])

    def test_the_examples_mesh(self) -> None:
        self.assertEqual(self.mesh(EXAMPLES / "gyroid.field", "--cell", 0.03)["parts"], 1)
        bracket = self.mesh(EXAMPLES / "bracket.field")
        self.assertEqual(bracket["euler_number"], 2 - 2 * 7)  # Four bolt holes, and crossed bores.
        land = self.mesh(EXAMPLES / "karst.field", "--cell", 4)
        self.assertEqual(land["parts"], 1)  # Nothing floats, and no cave is sealed off.
        self.assertLess(land["euler_number"], -20)

    def test_bad_fields_get_clear_answers(self) -> None:
        mesh = ("mesh", "f.field", "-o", "out.obj")
        self.refuses(1, "f.field", *mesh)
        for text, status, words in (
            ("r = 1\nsqrt(x*x + q)", 1, "f.field:2:12: unknown name 'q'"),
            ("x*x + 1", 1, "has no surface"),
            ("x*x + y*y + z*z", 1, "has no surface"),
            ("y", 2, "--region"),
            ("(" * 10**6, 1, "nesting"),
        ):
            self.write("f.field", text)
            self.refuses(status, words, *mesh)
        for text, words in (
            ("sphere(1) + 9", "holds no surface"),
            ("-1", "holds no surface"),
            ("sqrt(x) - 0.5", "the square root of a negative number"),
            ("1 / x - y", "division by zero"),
        ):
            self.write("f.field", text)
            run = self.succeeds(*mesh, "--region", "-1,-1,-1:1,1,1", "--cell", 0.25)
            self.assertIn(words, run.stderr)
        self.refuses(1, "above 0", *mesh, "--cell", 0)
        self.refuses(1, "limit", *mesh, "--region", "-1,-1,-1:1,1,1", "--cell", 1e-7)
        self.refuses(2, "--cell is for", "info", "level:1", "--cell", 2)
        self.refuses(1, "unknown source", "info", "field")


if __name__ == "__main__":
    unittest.main()

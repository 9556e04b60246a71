"""karst edit, and the example that digs."""

import subprocess
import unittest

from karst_cli import BIN, ROOT, CommandTest

SCRIPT = """\
# Every mode
carve sphere 0.5 0.5 -0.5 10

fill box -2 -2 -2  2 2 2  ore
paint box -1 -2 -2  2 2 2  crystal
replace box 100 0 0  102 2 2  water
"""


class Edit(CommandTest):
    def test_each_op_gets_an_exact_line(self):
        ops = self.json_lines("edit", "solid", "-", stdin=SCRIPT)
        self.assertEqual(
            [(op["seq"], op["line"], op["removed"], op["added"]) for op in ops],
            [
                (1, 2, {"rock": 4169}, {}),
                (2, 4, {}, {"ore": 64}),
                (3, 5, {"ore": 48}, {"crystal": 48}),
                (4, 6, {"rock": 8}, {"water": 8}),
            ],
        )
        self.assertEqual(ops[0]["bounds"], [[-10, -10, -11], [11, 11, 10]])
        self.assertEqual(self.json_lines("edit", "solid", "-", "--dry-run", stdin=SCRIPT), ops)
        text = self.succeeds("edit", "solid", "-", stdin=SCRIPT).stdout
        self.assertIn("line 2: changed -10,-10,-11:11,11,10; removed 4,169 rock\n", text)

    def test_a_script_reads_the_same_however_it_was_saved(self):
        expected = self.json_lines("edit", "solid", self.write("plain.txt", SCRIPT))
        windows = SCRIPT.replace("\n", "\r\n")
        for name, content in {
            "mark": windows.encode("utf-8-sig"),
            "UTF-16": windows.encode("utf-16"),
            "UTF-16 without a mark": windows.encode("utf-16-be"),
            "Windows-1252": windows.replace("Every", "H\xf6hle").encode("cp1252"),
            "lone CR": SCRIPT.replace("\n", "\r"),
            "capitals and tabs": SCRIPT.upper().replace(" ", "\t").rstrip(),
            "typeset": SCRIPT.replace("-", "\N{MINUS SIGN}").replace(" ", "\N{NO-BREAK SPACE}"),
        }.items():
            with self.subTest(name):
                ops = self.json_lines("edit", "solid", self.write("saved.txt", content))
                self.assertEqual(ops, expected)

    def test_a_tool_digs_where_it_hits_and_spares_what_is_too_hard(self):
        table = self.write("table.json", '[{"name": "steel", "hardness": 900}]')
        script = """fill box 20 0 0  22 1 1  steel
                    fill box 22 0 0  30 1 1  rock
                    carve tool 0.5 0.5 0.5  1 0 0  100 0.5 4  power 899
                    carve tool 0.5 0.5 0.5  -1 0 0  100 0.5 4"""
        *_, dug, missed = self.json_lines("edit", "empty", "-", "--materials", table, stdin=script)
        self.assertEqual((dug["removed"], dug["too_hard"]), ({"rock": 3}, {"steel": 2}))
        self.assertEqual((missed["seq"], missed["removed"]), (0, {}))

    def test_names_stay_text_in_json(self):
        table = self.write("table.json", r'[{"name": "\"\\%s\u00f6"}]')
        script = 'fill box 0 0 0 1 1 1 "\\%s\xf6'
        op = self.json("edit", "empty", "-", "--materials", table, stdin=script)
        self.assertEqual(op["added"], {'"\\%s\xf6': 1})

    def test_a_bad_line_is_found_before_any_op_runs(self):
        for line, words in [
            ("carve sphere 0 0 0 -1", "the radius is negative"),
            ("carve sphere 0 0 0 1e9", "the radius is past the limit of 1024"),
            ("carve box 0 0 0 5000 1 1", "the op spans 5000 voxels, past the limit of 2048"),
            ("carve sphere 1073741820 0 0 9", "the op reaches past the coordinate limit"),
            ("fill sphere 0 0 0 1 gold", "unknown material 'gold'; this world has rock, ore"),
            ("fill sphere 0 0 0 1 air", "the op needs a material other than air"),
            ("carve sphere 0 0 0 2,5", "the radius '2,5' has a decimal comma"),
            ("explode 0 0 0 100001", "the energy is past the limit of 100000"),
            ("explode 0 0 0", "the energy is missing; the form is `explode X Y Z ENERGY"),
        ]:
            with self.subTest(line):
                script = self.write("dig.txt", f"carve sphere 0 0 0 1\n{line}\n")
                self.refuses(1, f"dig.txt:2: {words}", "edit", "solid", script)

    def test_a_script_that_cannot_be_read_is_named(self):
        self.refuses(1, "cannot read absent.txt: No such file", "edit", "solid", "absent.txt")
        self.refuses(1, "longer than the limit", "edit", "solid", "/dev/zero")

    def test_a_refused_op_stops_the_script_after_those_before_it(self):
        script = (
            f"carve sphere 0 0 0 1\ncarve tool {2**30 - 2} 0 0  1 0 0  1 9 9\ncarve box 0 0 0 9 9 9"
        )
        run = self.karst("edit", "solid", "-", stdin=script)
        self.assertEqual((run.returncode, len(run.stdout.splitlines())), (1, 1))
        self.assertIn("standard input:2:", run.stderr)

    def test_the_example_table_loads(self):
        table = ROOT / "examples" / "materials.json"
        op = self.json(
            "edit", "empty", "-", "--materials", table, stdin="fill box 0 0 0 2 2 2 glass"
        )
        self.assertEqual(op["added"], {"glass": 8})

    def test_the_c_example_agrees_with_the_same_op_in_a_script(self):
        script = "carve capsule 640.5 256.5 640.5  640.5 256.5 340.5  10"
        removed = self.json("edit", "level:1", "-", stdin=script)["removed"]
        self.assertEqual(
            subprocess.check_output([BIN / "example-dig"], text=True),
            "{rock} rock, {ore} ore, {crystal} crystal\n".format(**removed),
        )


if __name__ == "__main__":
    unittest.main()

"""`tick` in edit scripts."""

import unittest

from karst_cli import CommandTest

CUT_TOWER = """
fill box -32 -8 -32 32 0 32 bedrock
fill box 0 0 0 8 40 8 rock
fill box -8 40 -8 16 48 16 ore
carve box 0 0 0 8 30 8
"""
LANDED = ["--region", "-8,10,-8:16,18,16"]


class TickTest(CommandTest):
    def test_a_tick_line_reports_the_sum_of_its_ticks(self) -> None:
        *_, fall, idle = self.json_lines("edit", "empty", "-", stdin=CUT_TOWER + "TICK 100\ntick 1")
        self.assertEqual(fall["removed"], fall["added"])
        self.assertEqual((fall["ticks"], fall["bounds"]), (100, [[-8, 0, -8], [16, 48, 16]]))
        self.assertEqual((idle["removed"], idle["added"]), ({}, {}))

    def test_a_fall_goes_on_from_one_command_to_the_next_and_replays(self) -> None:
        self.succeeds("new", "w.karst", "--from", "empty")
        for script in (CUT_TOWER, "tick 12", "tick 100"):
            self.assertNotEqual(self.json("info", "w.karst", *LANDED)["counts"].get("ore"), 4608)
            self.succeeds("edit", "w.karst", "-", stdin=script)
        self.assertEqual(self.json("info", "w.karst", *LANDED)["counts"]["ore"], 4608)
        self.assertTrue(self.json("replay", "w.karst")["matches"])
        self.assertEqual(self.json("log", "w.karst")["ops"][-1]["kind"], "simulation")
        self.succeeds("undo", "w.karst")
        tower = self.json("info", "w.karst", "--region", "0,0,0:8,40,8")
        self.assertEqual(tower["counts"]["rock"], 2560)

    def test_poured_water_levels_out_across_commands_and_none_is_lost(self) -> None:
        self.succeeds("new", "w.karst", "--from", "solid")
        tank = "carve box 0 0 0 30 10 4\nPour box -5 0 0 7 10 4 Water\n"
        for script in (tank + "tick 5", "carve box 0 -1 0 1 3 1 power 50", "tick 500"):
            self.succeeds("edit", "w.karst", "-", stdin=script)
            whole = self.json("info", "w.karst", "--region", "0,-1,0:30,10,4")
            self.assertEqual(whole["liquids"], {"water": 280})
        column = self.json("info", "w.karst", "--region", "29,0,3:30,10,4")
        self.assertAlmostEqual(column["liquids"]["water"], 279 / 120, delta=1 / 255)
        self.assertTrue(self.json("replay", "w.karst")["matches"])

    def test_a_count_that_is_not_one_is_refused(self) -> None:
        for line in ("tick", "tick 0", "tick -1", "tick 1.5", "tick 1 2", "tick 1000001"):
            self.refuses(1, "whole number from 1 to", "edit", "empty", "-", stdin=line)


if __name__ == "__main__":
    unittest.main()

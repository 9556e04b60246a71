"""karst air."""

import unittest

from karst_cli import CommandTest

ROOMS = "carve box -50 -10 -10 -30 10 10\ncarve box 30 -10 -10 60 10 10\n"
LOOK = ["air", "solid", "--edits", "-", "--region", "-64,-32,-32:64,32,32"]
BETWEEN = ["--between", "-40,0,0", "40,0,0"]


class AirTest(CommandTest):
    def test_two_rooms_are_one_once_a_channel_joins_them(self):
        apart = self.json(*LOOK, *BETWEEN, stdin=ROOMS)
        self.assertEqual((apart["components"], apart["largest"]), (2, 12000))
        self.assertEqual((apart["connected"], apart["aperture"]), (False, 0))
        self.assertEqual(apart["rooms"][0], {"volume": 8000, "sealed": True})
        joined = self.json(*LOOK, *BETWEEN, stdin=ROOMS + "carve box -30 -3 -3 30 3 3")
        self.assertEqual((joined["components"], joined["largest"]), (1, 20000 + 60 * 36))
        self.assertEqual((joined["connected"], joined["aperture"]), (True, 3))

    def test_only_air_within_the_region_connects(self):
        script = ROOMS + "carve box -40 0 0 -39 40 1\ncarve box 40 0 0 41 40 1\n"
        script += "carve box -40 39 0 41 40 1"
        self.assertFalse(self.json(*LOOK, *BETWEEN, stdin=script)["connected"])
        wider = [*LOOK[:-1], "-64,-32,-32:64,40,32"]
        self.assertEqual(self.json(*wider, *BETWEEN, stdin=script)["aperture"], 0.5)

    def test_a_point_in_rock_or_outside_gets_a_note(self):
        run = self.succeeds(*LOOK, "--between", "0,0,0", "99,0,0", stdin=ROOMS)
        self.assertIn("0,0,0 is not air", run.stderr)
        self.assertIn("99,0,0 lies outside the region", run.stderr)
        self.assertIn("connected   no", run.stdout)
        self.refuses(2, "needs a value", *LOOK, "--between", "0,0,0")
        self.refuses(2, "--region", "air", "cave:1")


if __name__ == "__main__":
    unittest.main()

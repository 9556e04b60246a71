"""karst info"""

import unittest

from karst_cli import CommandTest


class Info(CommandTest):
    def test_the_reference_level_has_its_known_counts(self):
        info = self.json("info", "level:1")
        self.assertEqual(
            info["counts"],
            {
                "air": 428_525_954,
                "rock": 396_697_154,
                "ore": 1_714_901,
                "crystal": 175_399,
                "bedrock": 11_747_392,
            },
        )
        self.assertEqual(info["liquids"], {})
        self.assertRegex(info["hash"], "^[0-9a-f]{16}$")
        self.assertGreater(info["bytes"], 442_010 * 32)  # It has that many mixed bricks.

    def test_the_hash_follows_content_alone(self):
        region = ("--region", "70,70,70:201,130,99")
        level = self.json("info", "level:1", *region, "--threads", 1)["hash"]
        table = self.write("table.json", '[{"name": "slate"}, {"name": "ore"}]')
        self.assertEqual(self.json("info", "cave:1", *region, "--materials", table)["hash"], level)
        self.assertNotEqual(self.json("info", "cave:2", *region)["hash"], level)

    def test_edits_come_first_and_liquids_are_listed(self):
        script = "replace box -4 -4 -4  0 0 0  water\ncarve box 0 0 0  2 2 2"
        info = self.json(
            "info", "solid", "--region", "-8,-8,-8:8,8,8", "--edits", "-", stdin=script
        )
        self.assertEqual(info["counts"], {"air": 8, "rock": 16**3 - 72, "water": 64})
        self.assertEqual(info["liquids"], {"water": 64})

    def test_a_region_too_large_to_hold_agrees_with_its_halves(self):
        edits = ("--edits", self.write("dig.txt", "carve sphere 0.5 0.5 0.5 10"))
        whole, low, high = (
            self.json("info", "solid", "--region", f"{start},-777,-801:{end},900,803", *edits)
            for start, end in [(-901, 903), (-901, 8), (8, 903)]
        )
        self.assertEqual(whole["counts"], {"air": 4169, "rock": 1804 * 1677 * 1604 - 4169})
        self.assertEqual(
            int(whole["hash"], 16), (int(low["hash"], 16) + int(high["hash"], 16)) % 2**64
        )
        self.assertLess(whole["bytes"], low["bytes"])

    def test_a_region_may_end_at_the_coordinate_limit(self):
        region = f"{2**30 - 3},0,{-(2**30)}:{2**30},1,{2 - 2**30}"
        self.assertEqual(self.json("info", "solid", "--region", region)["counts"]["rock"], 6)

    def test_an_impossible_region_is_bad_input(self):
        for words, region in [
            ("second y must be greater", "0,8,0:8,0,8"),
            ("coordinate limit", "0,0,0:1073741825,1,1"),
            ("coordinate limit", "-1e30,0,0:1,1,1"),
            ("past the limit", "-1e9,-1e9,-1e9:1e9,1e9,1e9"),
        ]:
            with self.subTest(region):
                self.refuses(1, words, "info", "cave:1", "--region", region)


if __name__ == "__main__":
    unittest.main()

"""`karst weather`, and `explode` in edit scripts."""

import unittest

from karst_cli import CommandTest

HILL = """
fill box -48 -8 -48 48 0 48 bedrock
fill sphere 0 -20 0 48 rock
"""
REGION = ["--region", "-48,-8,-48:48,40,48"]


class WeatherTest(CommandTest):
    def make_hill(self, name):
        self.succeeds("new", name, "--from", "empty")
        self.succeeds("edit", name, "-", stdin=HILL)

    def test_the_ledger_matches_the_file_for_any_threads_and_one_undo_takes_it_back(self):
        hashes = set()
        for threads in ("1", "3"):
            name = f"w{threads}.karst"
            self.make_hill(name)
            before = self.json("info", name, *REGION)
            rain = ["weather", name, *REGION, "--ticks", "300", "--threads", threads]
            tried = self.json(*rain, "--dry-run")
            self.assertEqual(self.json(*rain), tried)
            self.assertGreater(tried["eroded"], 100)
            self.assertEqual(tried["eroded"], tried["deposited"] + tried["carried"])
            after = self.json("info", name, *REGION)
            self.assertEqual(before["counts"]["rock"] - after["counts"]["rock"], tried["carried"])
            hashes.add(after["hash"])
            self.assertTrue(self.json("replay", name)["matches"])
            self.succeeds("undo", name)
            self.assertEqual(self.json("info", name, *REGION)["hash"], before["hash"])
        self.assertEqual(len(hashes), 1)

    def test_bad_rain_is_refused_and_changes_nothing(self):
        self.make_hill("w.karst")
        start = ["weather", "w.karst", "--ticks", "5"]
        self.refuses(2, "--region", *start)
        self.refuses(1, "limit of 1024", *start, "--region", "0,0,0:2000,9,9")
        self.refuses(2, "4096", *start, *REGION, "--rate", "5000")
        self.refuses(1, "no solid material", *start, *REGION, "--sediment", "water")
        self.refuses(1, "gold", *start, *REGION, "--sediment", "gold")
        self.assertEqual(len(self.json("log", "w.karst")["ops"]), 2)

    def test_an_explosion_is_counted_logged_replayed_and_undone(self):
        self.succeeds("new", "w.karst", "--from", "solid")
        (blast,) = self.json_lines("edit", "w.karst", "-", stdin="EXPLODE 0 0.5 0 500 power 10")
        self.assertAlmostEqual(blast["removed"]["rock"], 500 * 100 / 11, delta=80)
        logged = self.json("log", "w.karst")["ops"][0]["op"]
        self.assertEqual(logged, "explode 0 0.5 0 500 power 10")
        self.assertTrue(self.json("replay", "w.karst")["matches"])
        self.assertEqual(self.json("undo", "w.karst")["ops"][0]["added"], blast["removed"])


if __name__ == "__main__":
    unittest.main()

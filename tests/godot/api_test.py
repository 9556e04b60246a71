"""The addon's classes, from GDScript."""

import json
import subprocess
import unittest

from karst_godot import BUILD, SuiteTest


class ApiTest(SuiteTest):
    def test_edits_and_queries(self):
        self.suite("edits")

    def test_bad_input(self):
        self.suite("bad_input")

    def test_a_dig_matches_the_c_api_and_is_there_after_a_restart(self):
        probe = subprocess.check_output(BUILD / "bin/karst_godot_probe", cwd=self.folder)
        first = self.suite("edits", "probes_dig")
        self.assertEqual(first, json.loads(probe))
        self.assertEqual(set(first["removed"]), {"grass", "soil", "rock"})
        again = {"opened_hash": first["hash"], "hash": first["hash"], "removed": {}}
        self.assertEqual(self.suite("edits", "probes_dig"), again)


if __name__ == "__main__":
    unittest.main()

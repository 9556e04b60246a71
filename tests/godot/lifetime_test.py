"""Worlds that end with work in flight."""

import unittest

from karst_godot import SuiteTest


class LifetimeTest(SuiteTest):
    finds_leaks = True

    def test_regenerating_freeing_and_changing_scene(self):
        self.suite("lifetime")

    def test_quitting(self):
        for number in range(100):
            self.suite("lifetime", "quitting", number)


if __name__ == "__main__":
    unittest.main()

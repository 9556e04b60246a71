"""The demo project. KARST_PICTURES names a folder for the manual's pictures of it."""

import os
import shutil
import unittest

from karst_godot import ROOT, GodotTest, free_port


class DemoTest(GodotTest):
    def setUp(self):
        super().setUp()
        self.add_scripts(ROOT / "godot/demo")
        self.add_addon()
        self.godot("--import")
        # The demo's settings refuse untyped scripts, except among the addons.
        (self.project / "addons/tests").mkdir()
        for script in "project/suite.gd", "games/demo.gd":
            shutil.copy(ROOT / "tests/godot" / script, self.project / "addons/tests")

    def test_walking_digging_and_building(self):
        if folder := os.environ.get("KARST_PICTURES"):
            options = ["--fixed-fps", 60, "--resolution", "960x540"]
            self.suite("addons/tests/demo", "alone", folder, options=options, window=True)
        else:
            self.suite("addons/tests/demo", "alone")

    def test_host_and_join(self):
        address, options = f"127.0.0.1:{free_port()}", ["--max-fps", 60]
        host = self.start_suite("addons/tests/demo", "host", address, options=options)
        self.wait_for(host, "HOSTING")
        guest = self.suite("addons/tests/demo", "guest", address, options=options)
        self.assertNotEqual(guest["hash"], "0")
        self.assertEqual(self.finish_suite(host), guest)


if __name__ == "__main__":
    unittest.main()

"""What Godot's own renderers draw of the addon's meshes. KARST_PICTURES names a folder for them."""

import os
import shutil
import unittest

from karst_godot import ROOT, SuiteTest


class PicturesTest(SuiteTest):
    def draw_with(self, method):
        shutil.copy(ROOT / "godot/shaders/voxels.gdshaderinc", self.project)
        options = ["--fixed-fps", 60, "--resolution", "480x270", "--rendering-method", method]
        folder = os.environ.get("KARST_PICTURES", self.folder)
        notes = self.suite("pictures", "test_", folder, options=options, window=True)
        self.assertEqual(notes["method"], method)

    def test_forward_plus(self):
        self.draw_with("forward_plus")

    def test_compatibility(self):
        self.draw_with("gl_compatibility")


if __name__ == "__main__":
    unittest.main()

"""The addon in Godot's editor."""

import re
import struct
import unittest

from karst_godot import GodotTest


def chunk(name, content, children=b""):
    return name + struct.pack("<II", len(content), len(children)) + content + children


def three_voxels():
    size = chunk(b"SIZE", struct.pack("<III", 3, 1, 1))
    voxels = chunk(b"XYZI", struct.pack("<I12B", 3, 0, 0, 0, 1, 1, 0, 0, 2, 2, 0, 0, 2))
    return b"VOX " + struct.pack("<I", 150) + chunk(b"MAIN", b"", size + voxels)


class EditorTest(GodotTest):
    def setUp(self):
        super().setUp()
        self.add_addon()

    def test_brushes_undo_buttons_preview_and_importer(self):
        (self.project / "model.vox").write_bytes(three_voxels())
        self.assertEqual(self.drive_editor("use_the_brushes"), [])

    def test_a_mistake_gives_a_warning_and_one_error(self):
        errors = self.drive_editor("make_mistakes")
        causes = [re.search("needs a registry|tile_top|$", error)[0] for error in errors]
        self.assertEqual(causes, ["needs a registry", "tile_top"], errors)

    def test_every_class_has_help(self):
        self.drive_editor("add_world")  # Godot shows no extension's help in its very first run.
        self.assertEqual(self.drive_editor("read_the_help"), [])


if __name__ == "__main__":
    unittest.main()

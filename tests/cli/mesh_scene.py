"""A small scene for the tests of `karst mesh`, which no mirror or turn maps to itself."""

import json
import struct
import zlib

from karst_cli import CommandTest

METHODS = ["culled", "greedy", "mc", "nets", "dc"]
FORMATS = ["glb", "obj", "ply", "stl"]

# By name: the colour, and the box. They lie apart, and the first spans several blocks.
BOXES = {
    'cl"ay\\': ((200, 90, 30, 255), ((-70, -3, 2), (9, 5, 70))),
    "lamp": ((10, 250, 120, 255), ((12, 0, -9), (16, 9, -4))),
    "glass": ((40, 80, 220, 102), ((-20, 8, 10), (-14, 13, 17))),
}
BOUNDS = ((-70, -3, -9), (16, 13, 70))
VOLUME = 79 * 8 * 68 + 4 * 9 * 5 + 6 * 5 * 7
EXTRAS = {
    "lamp": {"emission": 3, "tiles": [0, 0, 0, 1, 0, 0]},
    "glass": {"opacity": "translucent", "tiles": 3},
}
TILES = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]  # Of a 2x2 atlas, row by row.


def atlas_png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    rows = b"".join(b"\0" + bytes(TILES[row] + TILES[row + 1]) for row in (0, 2))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 2, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


class SceneTest(CommandTest):
    def setUp(self):
        super().setUp()
        table, script = [], ""
        for number, (name, (colour, (low, high))) in enumerate(BOXES.items()):
            table.append({"name": name, "colour": colour} | EXTRAS.get(name, {"tiles": number}))
            script += f"fill box {' '.join(map(str, low + high))} {name}\n"
        self.write("table.json", json.dumps(table))
        self.write("scene.txt", script)
        self.write("atlas.png", atlas_png())

    def export(self, name, *options):
        """Meshes the scene at half scale."""
        scene = ["empty", "--materials", "table.json", "--edits", "scene.txt", "--scale", 0.5]
        return self.json("mesh", *scene, "--region", "-80,-9,-12:20,20,80", "-o", name, *options)

    def assert_near(self, found, expected, tolerance):
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(one, other, delta=tolerance, msg=f"{found} is not {expected}")

    def assert_box(self, found, voxels):
        for corner, expected in zip(found, voxels, strict=True):
            self.assert_near(corner, [0.5 * value for value in expected], 1e-3)

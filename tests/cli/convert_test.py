"""Models as sources: karst convert, stamps in scripts, and .vox files in the other commands."""

import codecs
import itertools
import math
import struct
import unittest
import zlib

from karst_cli import CommandTest

RED, GREEN, BLUE = "rgb-ee0000", "rgb-00ee00", "rgb-0000ee"  # Entries 216, 226 and 236.
CUBE = """v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nv 0 0 3\nv 2 0 3\nv 2 1 3\nv 0 1 3
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 4 8 7 3\nf 1 5 8 4\nf 2 3 7 6\n"""


def vox_chunk(name, content, children=b""):
    return name + struct.pack("<II", len(content), len(children)) + content + children


def twins(shift):
    """A scene graph that shows model 0 twice, the second time moved by a text such as b"1 2 3"."""
    moved = struct.pack("<8i", 2, 0, 1, -1, -1, 1, 1, 2) + b"_t" + struct.pack("<i", len(shift))
    return (
        vox_chunk(b"nGRP", struct.pack("<5i", 0, 0, 2, 1, 2))
        + vox_chunk(b"nSHP", struct.pack("<5i", 1, 0, 1, 0, 0))
        + vox_chunk(b"nTRN", moved + shift)
    )


def vox(size, voxels, graph=b""):
    cells = struct.pack("<I", len(voxels)) + b"".join(map(bytes, voxels))
    model = vox_chunk(b"SIZE", struct.pack("<III", *size)) + vox_chunk(b"XYZI", cells)
    return b"VOX " + struct.pack("<I", 150) + vox_chunk(b"MAIN", b"", model + graph)


def grey_png(rows):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    head = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(bytes([0, *row]) for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


class ConvertTest(CommandTest):
    def setUp(self):
        super().setUp()
        corners = [(0, 0, 0, 216), (3, 0, 0, 216), (0, 4, 0, 226), (0, 0, 6, 236)]
        self.write("Axes.VOX", vox((4, 5, 7), corners))

    def solids(self, *arguments):
        counts = self.json("info", *arguments)["counts"]
        return {name: count for name, count in counts.items() if name != "air"}

    def test_a_tiny_file_cannot_ask_for_long_work_but_an_option_can(self):
        self.write("far.vox", vox((1, 1, 1), [(0, 0, 0, 216)], twins(b"9000 9000 9000")))
        for command in (("info", "far.vox"), ("convert", "far.vox", "far.obj")):
            self.refuses(1, "0,0,-9001:9001,9001,0, so give a --region", *command)
        self.assertEqual(self.solids("far.vox", "--region", "-9,-9,-9:9,9,9"), {RED: 1})

        self.write("wide.obj", "v 0 0 0\nv 90 0 0\nv 0 90 0\nv 0 0 90\nf 1 2 3\nf 1 2 4\n")
        self.refuses(1, "a solid of 906 x 906 x 906 voxels is past the limit", "info", "wide.obj")
        self.write("deep.obj", "v 0 0 0\nv 30 0 0\nv 0 30 0\n" + "f 1 2 3\n" * 99)
        self.refuses(1, "choose the size with --cell", "info", "deep.obj")
        self.succeeds("info", "deep.obj", "--cell", "0.1")

    def test_a_message_hides_the_control_characters_of_what_it_quotes(self):
        self.write("a\x1b[2J\n.obj", "v 0 0 \x7f\u009b")
        self.refuses(1, "a?[2J?.obj:1", "info", "a\x1b[2J\n.obj")
        self.refuses(1, "'???'", "info", "a\x1b[2J\n.obj")
        self.refuses(1, "unknown source 'a?[2J??'", "info", "a\x1b[2J\u009b")

    def test_a_stamp_of_a_frame_that_is_not_there_is_refused(self):
        script = "stamp Axes.VOX 0 0 0 frame 1"
        self.refuses(1, "has no frame 1: its last is 0", "edit", "empty", "-", stdin=script)

    def test_info_gives_a_scenes_figures_in_karsts_axes(self):
        info = self.json("info", "Axes.VOX")
        self.assertEqual(info["counts"], {"air": 4 * 5 * 7 - 4, RED: 2, GREEN: 1, BLUE: 1})
        self.assertEqual(info["bounds"], [[-2, -3, -3], [2, 4, 2]])
        self.assertEqual((info["models"], info["instances"], info["visible_instances"]), (1, 1, 1))
        self.assertEqual(self.solids("Axes.VOX", "--region", "-2,3,1:-1,4,2"), {BLUE: 1})
        self.assertEqual(self.solids(self.write("none.vox", vox((1, 1, 1), []))), {})

    def test_a_scene_keeps_its_hash_through_a_world_file_and_a_mesh(self):
        expected = self.json("info", "Axes.VOX")["hash"]
        names = ["Axes.VOX", "a.karst", "b.vox", "c.vox", "d.ply", "e.vox", "f.glb", "g.karst"]
        for before, after in itertools.pairwise(names):
            self.succeeds("convert", before, after)
            self.assertEqual(self.json("info", after)["hash"], expected, after)

    def test_a_region_goes_to_either_file_in_its_place(self):
        region = "-300,-9,-70:41,30,5"
        expected = self.json("info", "cave:1", "--region", region)
        self.succeeds("convert", "cave:1", "part.karst", "--region", region)
        self.assertEqual(self.json("info", "part.karst")["hash"], expected["hash"])
        self.succeeds("convert", "cave:1", "part.vox", "--region", region)
        found = self.json("info", "part.vox", "--region", region)
        self.assertEqual(sorted(found["counts"].values()), sorted(expected["counts"].values()))
        self.assertEqual(found["models"], 2)

    def test_a_mesh_is_in_metres_unless_it_is_given_a_size(self):
        self.write("box.obj", CUBE)
        for options, voxels in [([], 20 * 10 * 30), (["--size", 6], 4 * 2 * 6), (["--cell", 1], 6)]:
            self.succeeds("convert", "box.obj", "box.vox", *options)
            self.assertEqual(sum(self.solids("box.vox").values()), voxels)
        self.succeeds("convert", "box.obj", "box.vox", "--shell", 2)
        self.assertEqual(self.solids("box.vox", "--region", "1,1,1:19,9,29"), {})
        self.succeeds("convert", "box.obj", "box.karst", "--smooth")
        self.succeeds("convert", "box.karst", "box.stl")
        self.assertTrue(math.isclose(self.json("check", "box.stl")["volume"], 6, rel_tol=0.02))

    def test_a_height_map_is_ground_of_its_heights(self):
        self.write("map.png", grey_png([[0, 10, 20], [30, 40, 255]]))
        self.assertEqual(sum(self.solids("map.png", "--region", "0,0,0:3,300,2").values()), 355)
        self.succeeds("convert", "map.png", "map.karst", "--height", 510, "--spacing", 4)
        self.assertEqual(sum(self.solids("map.karst", "--region", "2,0,0:3,99,1").values()), 10)

    def test_a_script_stamps_turns_and_maps(self):
        script = "stamp Axes.VOX 10 0 0 turn y 90 air map 216 ore map 236 AIR\n"
        (line,) = self.json_lines("edit", "solid", "-", stdin=script)
        self.assertEqual((line["removed"], line["added"]), ({"rock": 140}, {"ore": 2, GREEN: 1}))
        self.assertEqual(line["bounds"], [[7, -3, -2], [12, 4, 2]])
        (self.folder / "my art").mkdir()
        text = 'STAMP\t"../Axes.VOX" 10 0 0 Turn Y -270 AIR MAP 216 Ore map 236 air\r\n'
        self.write("my art/s.txt", codecs.BOM_UTF16_LE + text.encode("utf-16-le"))
        self.succeeds("new", "w.karst", "--from", "solid")
        self.assertEqual(self.json("edit", "w.karst", "my art/s.txt"), line)
        (self.folder / "Axes.VOX").unlink()
        self.assertTrue(self.json("replay", "w.karst")["matches"])
        self.assertIn("stamp 4x7x5 10 0 0 turn y 90 air", self.succeeds("log", "w.karst").stdout)

    def test_bad_input_is_named_and_leaves_no_file(self):
        for line, words in [
            ("stamp gone.vox 0 0 0", "input:1: cannot read gone.vox"),
            ("stamp Axes.VOX 0.5 0 0", "the x must be a whole number"),
            ("stamp Axes.VOX 0 0 0 turn y 45", "multiple of 90"),
            ("stamp Axes.VOX 0 0 0 map 1", "the material is missing"),
        ]:
            self.refuses(1, words, "edit", "solid", "-", stdin=line)
        self.write("cut.vox", vox((1, 1, 1), [(0, 0, 0, 1)])[:-2])
        self.write("huge.obj", CUBE.replace("3\nv", "3000\nv"))
        self.refuses(1, "cut short", "convert", "cut.vox", "out.karst")
        self.refuses(1, "--size", "convert", "huge.obj", "out.vox")
        self.refuses(1, "has no frame 1", "convert", "Axes.VOX", "out.vox", "--frame", 1)
        self.refuses(1, "not a world file", "undo", "Axes.VOX")
        self.refuses(2, "--region", "convert", "cave:1", "out.vox")
        self.refuses(2, "should end in", "convert", "Axes.VOX", "out.txt")
        self.refuses(2, "named twice", "convert", "Axes.VOX", "./Axes.VOX")
        self.refuses(2, "are for a mesh", "convert", "Axes.VOX", "out.vox", "--size", 9)
        self.succeeds("convert", "Axes.VOX", "out.karst")
        self.refuses(1, "--force", "convert", "Axes.VOX", "out.karst")


if __name__ == "__main__":
    unittest.main()

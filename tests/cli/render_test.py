"""karst render"""

import math
import sqlite3
import statistics
import struct
import unittest
from contextlib import closing

from karst_cli import ROOT, CommandTest

PICTURE = ("-o", "out.png", "--size", "32x18")
QUICK = (*PICTURE, "--quality", "lowest")
SMALL = (*QUICK, "--look", "face")
NO_DRIVER = {"VK_DRIVER_FILES": "absent.json", "VK_ICD_FILENAMES": "absent.json"}


class Render(CommandTest):
    def test_the_depth_to_a_floor_follows_geometry(self):
        camera = ("--eye", "-3,10,-4.5", "--yaw", "-40", "--fov", "90")
        floor = ("--edits", self.write("floor.txt", "fill box -300 -1 -300  300 0 300  rock"))
        result = self.json("render", "empty", *PICTURE, *camera, *floor, "--depth", "d.pfm")
        self.assertGreater(result["passes_ms"]["hit"], 0)
        self.assertEqual(self.files(), ["d.pfm", "floor.txt", "out.png"])
        png = (self.folder / "out.png").read_bytes()
        self.assertEqual(struct.unpack(">II", png[16:24]), (32, 18))

        depth = struct.unpack("<576f", (self.folder / "d.pfm").read_bytes().split(b"\n", 3)[3])
        floor_half, sky_half = depth[:288], depth[288:]  # Rows run from the bottom up.
        self.assertEqual(set(sky_half), {math.inf})
        for index, distance in enumerate(floor_half[:256]):  # The last row runs off the floor.
            right, down = (index % 32 - 15.5) / 9, (8.5 - index // 32) / 9
            self.assertAlmostEqual(distance, 10 / down * math.hypot(1, right, down), delta=0.01)
        hits = [distance for distance in depth if distance < math.inf]
        self.assertAlmostEqual(result["mean_depth"], sum(hits) / len(hits), places=6)

    def test_the_raster_path_finds_the_same_depths(self):
        floor = ("--edits", self.write("floor.txt", "fill box -90 -1 -90  90 0 90  rock"))
        view = ("render", "empty", *SMALL, *floor, "--eye", "-3,10,-4.5", "--pitch", "-60")
        marched, drawn = self.json(*view), self.json(*view, "--path", "raster")
        self.assertAlmostEqual(drawn["mean_depth"], marched["mean_depth"], places=3)
        self.assertGreater(drawn["triangles"], 0)

    def test_the_exposure_suits_the_light_unless_it_is_given(self):
        def exposure(*options):
            return self.json("render", "empty", *SMALL, "--eye", "0,0,0", *options)["exposure"]

        self.assertGreater(exposure("--daylight", 0.1), 4 * exposure())
        self.assertEqual(exposure("--exposure", 3, "--stops", -1), 1.5)

    def test_the_look_decides_the_depth(self):
        ball = ("--edits", self.write("ball.txt", "carve sphere 0.5 0.5 0.5 20"))
        for look, least, most in [("face", 0.2, 0.5), ("gradient", 0.2, 0.5), ("contour", 0, 0.1)]:
            options = ("--eye", "0.5,0.5,0.5", "--look", look, "--depth", "d.pfm")
            mean = self.json("render", "solid", *QUICK, *ball, *options)["mean_depth"]
            depth = struct.unpack("<576f", (self.folder / "d.pfm").read_bytes()[-4 * 576 :])
            self.assertAlmostEqual(mean, 20, delta=0.25)
            self.assertTrue(least < statistics.pstdev(depth) < most, look)

    def test_an_atlas_that_will_not_do_is_named(self):
        self.succeeds("render", "solid", "-o", "tiles.png", "--size", "32x16")
        self.refuses(1, "absent.png", "render", "solid", *SMALL, "--atlas", "absent.png")
        self.refuses(1, "tiles.png is 32x16", "render", "solid", *SMALL, "--atlas", "tiles.png")
        self.succeeds("render", "solid", *SMALL, "--atlas", "tiles.png", "--atlas-tiles", "4x2")

    def test_without_the_cutaway_it_stands_in_a_cave(self):
        eye = self.json("render", "level:1", *SMALL, "--cutaway", "off")["eye"]
        self.assertLess(math.dist(eye, (640, 256, 640)), 200)

    def test_with_no_camera_it_shows_a_level_from_outside_and_says_where(self):
        result = self.json("render", "level:1", *SMALL)
        self.assertGreater(result["eye"][1], 512)
        self.assertGreater(result["mean_depth"], 30)
        eye = ",".join(map(str, result["eye"]))
        camera = ("--eye", eye, "--yaw", result["yaw"], "--pitch", result["pitch"])
        again = self.json("render", "level:1", *SMALL, *camera, "--frames", 3)
        self.assertEqual(again["mean_depth"], result["mean_depth"])

    def test_with_no_camera_it_stands_above_a_landscape(self):
        x, y, z = map(math.floor, self.json("render", "heightmap:1", *SMALL)["eye"])
        column = f"{x},{y - 20},{z}:{x + 1},{y + 500},{z + 1}"
        self.assertEqual(
            self.json("info", "heightmap:1", "--region", column)["counts"], {"air": 520}
        )

    def test_with_no_camera_it_looks_at_the_edits(self):
        carves = "carve sphere 0 0 0 5\ncarve sphere 9000 50 -7000 20"
        inside = self.json("render", "solid", *SMALL, "--edits", "-", stdin=carves)
        self.assertLess(math.dist(inside["eye"], (9000, 50, -7000)), 20)
        ball = "fill sphere 9000 50 -7000 20 ore"
        outside = self.json("render", "empty", *SMALL, "--edits", "-", stdin=ball)
        self.assertGreater(outside["mean_depth"], 20)
        tunnel = ROOT / "examples" / "tunnel.txt"
        chamber = self.json("render", "level:1", *SMALL, "--edits", tunnel)
        self.assertLess(math.dist(chamber["eye"], (479, 74, 425)), 100)

    def test_a_world_file_shows_its_last_dig_and_all_but_a_damaged_chunk(self):
        carves = "carve sphere 30 30 30 5\ncarve sphere -150 50 -70 20"
        self.succeeds("new", "w.karst", "--from", "solid", "--edits", "-", stdin=carves)
        with closing(sqlite3.connect(self.folder / "w.karst")) as database, database:
            database.execute("DELETE FROM chunks WHERE key = x'07000000000000000000'")
        before = (self.folder / "w.karst").read_bytes()
        eye = self.json("render", "w.karst", *SMALL)["eye"]
        self.assertLess(math.dist(eye, (-150, 50, -70)), 20)
        self.assertIn("chunk 0,0,0", self.succeeds("render", "w.karst", *SMALL).stderr)
        self.assertEqual((self.folder / "w.karst").read_bytes(), before)

    def test_a_world_file_shows_its_last_explosion_or_stamp(self):
        self.succeeds("convert", "solid", "block.vox", "--region", "0,0,0:8,8,8")
        room = "carve box 2980 -20 -20  3020 20 20\n"
        for last in ("explode 3000 200 0 2000", room + "stamp block.vox 3000 0 0"):
            with self.subTest(last=last):
                script = self.write("last.txt", last)
                self.succeeds("new", "w.karst", "--force", "--from", "solid", "--edits", script)
                eye = self.json("render", "w.karst", *SMALL)["eye"]
                self.assertLess(math.dist(eye, (3000, 0 if "stamp" in last else 200, 0)), 40)

    def test_the_picture_can_go_to_stdout(self):
        with (self.folder / "piped").open("wb") as piped:
            self.succeeds("render", "solid", "-o", "/dev/stdout", *SMALL[2:], stdout=piped)
        png = (self.folder / "piped").read_bytes()
        self.assertEqual((png[1:4], png[-8:-4]), (b"PNG", b"IEND"))

    def test_bad_input_is_named_before_a_device_is_needed(self):
        for status, words, *options in [
            (1, "8192", "-o", "out.png", "--size", "0x0"),
            (1, "8192", "-o", "out.png", "--size", "100000x100000"),
            (1, "limit", "-o", "out.png", "--size", "1x4294967297"),
            (2, "such as 1280x720", "-o", "out.png", "--size", "large"),
            (1, "cannot write absent/out.png: No such file", "-o", "absent/out.png"),
            (1, "cannot write .: Is a directory", "-o", "."),
            (1, "cannot write absent/d.pfm", *SMALL, "--depth", "absent/d.pfm"),
            (2, "out.png is named twice", *SMALL, "--depth", "out.png"),
            (2, "would hold a .pfm file", *SMALL, "--depth", "./out.png"),
            (2, "would hold a .png file", "-o", "out.jpg"),
            (1, "field of view", *SMALL, "--fov", "180"),
            (1, "coordinate limit", *SMALL, "--eye", "0,2e9,0"),
            (2, "decimal comma", *SMALL, "--yaw", "22,5"),
            (2, "a number", *SMALL, "--pitch", "nan"),
            (2, "one of 'face'", *PICTURE, "--look", "velvet"),
            (2, "one of 'lowest'", *PICTURE, "--quality", "best"),
            (1, "exposure", *SMALL, "--exposure", "-1"),
            (1, "render scale", *SMALL, "--scale", "2"),
            (1, "sun", *SMALL, "--sun", "0,0,0"),
            (2, "-o is missing"),
        ]:
            with self.subTest(options):
                self.refuses(status, words, "render", "level:1", *options, env=NO_DRIVER)

    def test_a_picture_never_takes_the_place_of_a_world_or_a_script(self):
        self.succeeds("new", "w.karst", "--from", "solid")
        self.write("dig", "carve sphere 0 0 0 5")
        self.refuses(2, "named twice", "render", "w.karst", "-o", "./w.karst")
        self.refuses(2, "named twice", "render", "solid", "--edits", "dig", "-o", "./dig")
        self.refuses(2, ".png file", "render", "solid", "-o", "w.karst")
        self.succeeds("check", "w.karst")
        self.succeeds("render", "w.karst", "-o", "OUT.PNG", *SMALL[2:])

    def test_a_full_disk_or_an_unknown_device_is_named(self):
        self.refuses(1, "No space left", "render", "solid", "-o", "/dev/full", *SMALL[2:])
        self.refuses(1, "abacus", "render", "solid", *SMALL, "--device", "abacus")

    def test_only_render_needs_a_driver(self):
        self.refuses(1, "Vulkan", "render", "level:1", *SMALL, env=NO_DRIVER)
        self.succeeds("edit", "solid", "-", stdin="carve sphere 0 0 0 1", env=NO_DRIVER)
        linked = self.karst(env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
        self.assertIn("libc.so", linked)
        self.assertNotRegex(linked, "vulkan|SDL")


if __name__ == "__main__":
    unittest.main()

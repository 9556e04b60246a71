"""karst mesh, and karst check on meshes."""

import json
import math
import random
import resource
import struct
import unittest

from mesh_scene import BOUNDS, FORMATS, METHODS, VOLUME, SceneTest

CAVE = ["cave:1", "--region", "-40,0,-30:40,70,40"]
CUBE = ["solid", "--region", "0,0,0:4,4,4"]


class MeshTest(SceneTest):
    def read_glb(self, name):
        """Gives the JSON, after holding the file to the specification's rules of layout."""
        data = (self.folder / name).read_bytes()
        magic, version, total, length, kind = struct.unpack_from("<4sIII4s", data)
        self.assertEqual((magic, version, total, kind), (b"glTF", 2, len(data), b"JSON"))
        self.assertEqual((length % 4, total % 4), (0, 0))
        self.assertNotIn(b"[]", data[20 : 20 + length])
        tree, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
        self.assertIn(len(binary) - sum(b["byteLength"] for b in tree.get("buffers", [])), range(4))
        for accessor in tree.get("accessors", []):
            view = tree["bufferViews"][accessor["bufferView"]]
            self.assertEqual(view["byteOffset"] % 4, 0)
            if "min" in accessor:
                floats = struct.unpack_from(
                    f"<{3 * accessor['count']}f", binary, view["byteOffset"]
                )
                self.assertEqual(accessor["min"], [min(floats[axis::3]) for axis in range(3)])
                self.assertEqual(accessor["max"], [max(floats[axis::3]) for axis in range(3)])
        return tree

    def test_every_method_closes_a_cave_at_the_region_and_keeps_its_volume(self):
        counts = self.json("info", *CAVE)["counts"]
        volume = (sum(counts.values()) - counts["air"]) * 0.1**3
        triangles = {}
        for method, extension in zip(METHODS, FORMATS * 2, strict=False):
            with self.subTest(method):
                made = self.json("mesh", *CAVE, "-o", f"a.{extension}", "--method", method)
                found = self.json("check", f"a.{extension}")
                self.assertEqual((found["closed"], found["boundary_edges"]), (True, 0))
                self.assertEqual(found["triangles"], made["triangles"])
                self.assertGreater(made["mesh_ms"], 0)
                tolerance = 1e-6 if method in ("culled", "greedy") else 0.02
                self.assertAlmostEqual(found["volume"] / volume, 1, delta=tolerance)
                triangles[method] = made["triangles"]
        self.assertLess(triangles["greedy"], triangles["culled"] / 2)

    def test_a_smooth_world_is_cut_flat_at_the_region(self):
        self.succeeds("new", "smooth.karst", "--from", "solid", "--smooth")
        self.succeeds("edit", "smooth.karst", self.write("dig.txt", "carve sphere 0 0 0 15.3"))
        for method in ("mc", "nets", "dc"):
            region = ["--region", "0,0,0:20,20,20", "--scale", 1]
            self.succeeds("mesh", "smooth.karst", *region, "-o", "a.ply", "--method", method)
            found = self.json("check", "a.ply")
            self.assertEqual(found["bounds"], [[0, 0, 0], [20, 20, 20]])
            self.assertAlmostEqual(found["volume"] / (20**3 - math.pi * 15.3**3 / 6), 1, delta=0.02)

    def test_a_box_is_twelve_triangles_on_eight_vertices(self):
        made = self.json("mesh", *CUBE, "-o", "BOX.OBJ", "--origin", "2,0,2", "--scale", 2)
        self.assertEqual((made["triangles"], made["vertices"]), (12, 8))
        self.assertEqual(self.json("check", "BOX.OBJ")["bounds"], [[-4, 0, -4], [4, 8, 4]])

    def test_water_against_rock_leaves_both_closed(self):
        pool = self.write("pool.txt", "replace box 1 2 1 3 4 3 water")
        for method in METHODS:
            self.succeeds("mesh", *CUBE, "--edits", pool, "-o", "a.glb", "--method", method)
            self.assertTrue(self.json("check", "a.glb")["closed"], method)
        self.succeeds("mesh", *CUBE, "--edits", pool, "-o", "a.ply", "--scale", 1)
        found = self.json("check", "a.ply")
        self.assertEqual((found["volume"], found["area"]), (64, 96 + 16 + 24))

    def test_the_file_is_the_same_on_any_number_of_threads(self):
        files = set()
        for threads in (1, 2, 7):
            self.export("a.glb", "--method", "mc", "--threads", threads)
            files.add((self.folder / "a.glb").read_bytes())
        self.assertEqual(len(files), 1)

    def test_t_junctions_save_triangles_and_are_found(self):
        whole = self.json("mesh", *CAVE, "-o", "a.ply")
        loose = self.json("mesh", *CAVE, "-o", "a.ply", "--t-junctions")
        self.assertLess(loose["triangles"], whole["triangles"])
        run = self.karst("check", "a.ply", "--json")
        found = json.loads(run.stdout)
        self.assertEqual((run.returncode, found["ok"], found["closed"]), (1, False, False))
        self.assertIn("T-junctions", found["problems"][0])

    def test_simplifying_keeps_the_surface_closed(self):
        for method in ("culled", "mc", "nets"):
            with self.subTest(method):
                options = ["mesh", *CAVE, "--method", method, "-o", "a.glb"]
                self.succeeds(*options)
                before = self.json("check", "a.glb")
                self.succeeds(*options, "--simplify", 0.25)
                after = self.json("check", "a.glb")
                self.assertTrue(after["fit_for_inside_tests"])
                self.assertLess(after["triangles"], 0.3 * before["triangles"])
                self.assertAlmostEqual(after["volume"] / before["volume"], 1, delta=0.01)

    def test_simplifying_hard_pinches_nothing_and_keeps_normals(self):
        for method in METHODS:
            with self.subTest(method):
                options = ["mesh", *CAVE, "--method", method, "-o", "a.glb"]
                self.succeeds(*options, "--simplify", 0.05, "--max-error", 3)
                found = self.json("check", "a.glb")
                self.assertEqual((found["closed"], found["manifold"]), (True, True))
                self.assertEqual(found["degenerate_triangles"], 0)
                self.assertLess(found["triangles"], 2000)
                for primitive in self.read_glb("a.glb")["meshes"][0]["primitives"]:
                    self.assertIn("NORMAL", primitive["attributes"])

    def test_simplifying_rubble_opens_nothing(self):
        dice, script = random.Random(1), ""
        for _ in range(200):
            low = [dice.randrange(30) for _ in range(3)]
            box = " ".join(map(str, low + [value + dice.randint(1, 5) for value in low]))
            script += f"fill box {box} {dice.choice(['rock', 'rock', 'ore'])}\n"
        rubble = ["empty", "--edits", self.write("rubble.txt", script), "--simplify", 0.2]
        for method in ("culled", "mc", "nets"):
            with self.subTest(method):
                options = ["--region", "0,0,0:34,34,34", "--method", method, "-o", "a.ply"]
                self.succeeds("mesh", *rubble, *options)
                found = self.json("check", "a.ply")
                self.assertTrue(found["fit_for_inside_tests"] and found["usable_as_surface"])
                self.assertEqual(found["manifold"], method == "mc")  # Some boxes share an edge.

    def test_simplifying_never_leaves_nothing_or_a_flat_pair(self):
        for method in METHODS:
            with self.subTest(method):
                options = ["--method", method, "--simplify", 0, "--max-error", 100]
                self.succeeds("mesh", *CUBE, "-o", "a.ply", *options)
                self.assertGreater(self.json("check", "a.ply")["volume"], 0)

    def test_an_option_that_does_nothing_gets_a_note(self):
        for option in (["--max-error", 2], ["--atlas-tiles", "2x2"]):
            run = self.succeeds("mesh", *CUBE, "-o", "a.glb", *option)
            self.assertIn(f"{option[0]} does nothing", run.stderr)

    def test_far_from_the_origin_a_mesh_is_exact_or_refused(self):
        low = (2**30 - 3, -(2**30), 5)
        far = ["solid", "--region", ",".join(map(str, low)) + f":{2**30},{low[1] + 4},10"]
        for extension in ("glb", "obj", "ply"):
            self.succeeds("mesh", *far, "-o", f"a.{extension}")
            found = self.json("check", f"a.{extension}")
            self.assertAlmostEqual(found["volume"], 0.06, delta=1e-6)
            self.assert_near(found["bounds"][0], [value / 10 for value in low], 1e-6)
        self.refuses(1, "32-bit floats", "mesh", *far, "-o", "a.stl")
        self.succeeds(
            "mesh", *far, "-o", "a.stl", "--method", "mc", "--origin", f"{2**30},{low[1]},0"
        )
        self.assertTrue(self.json("check", "a.stl")["manifold"])

    def test_gltf_carries_emission_and_transparency_in_linear_light(self):
        self.export("a.glb")
        tree = self.read_glb("a.glb")
        clay, lamp, glass = tree["materials"]
        factor = clay["pbrMetallicRoughness"]["baseColorFactor"]
        self.assert_near(factor, [0.57758, 0.10224, 0.01298, 1], 1e-5)
        self.assertEqual((clay["name"], glass["alphaMode"]), ('cl"ay\\', "BLEND"))
        self.assertAlmostEqual(glass["pbrMetallicRoughness"]["baseColorFactor"][3], 0.4)
        (extension,) = tree["extensionsUsed"]
        self.assertEqual(lamp["extensions"][extension], {"emissiveStrength": 3})
        self.export("b.glb", "--atlas", "atlas.png", "--atlas-tiles", "2x2")
        self.assertEqual(self.read_glb("b.glb")["images"][0]["mimeType"], "image/png")
        found = self.json("check", "b.glb")
        self.assertEqual(found["volume"], VOLUME / 8)
        self.assert_box(found["bounds"], BOUNDS)

    def test_an_empty_region_gives_a_valid_file_and_a_note(self):
        for extension in FORMATS:
            run = self.succeeds("mesh", "empty", *CUBE[1:], "-o", f"a.{extension}")
            self.assertIn("no surface", run.stderr)
            self.assertEqual(
                self.json("check", f"a.{extension}")["warnings"], ["the mesh is empty"]
            )
        self.assertNotIn("meshes", self.read_glb("a.glb"))

    def test_a_pipe_gets_the_file_alone(self):
        self.succeeds("mesh", *CUBE, "-o", "a.obj")
        piped = self.succeeds("mesh", *CUBE, "-o", "/dev/stdout", "--format", "obj").stdout
        self.assertEqual(piped, (self.folder / "a.obj").read_text())

    def test_a_full_disk_leaves_the_old_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

        for extension in FORMATS:
            name = self.write(f"a.{extension}", "old")
            self.refuses(1, "cannot write", "mesh", *CAVE, "-o", name, preexec_fn=limit)
            self.assertEqual((self.folder / name).read_text(), "old")

    def test_bad_requests_are_refused_before_any_file_appears(self):
        self.write("edits.mtl", "")
        self.write("cut.png", (self.folder / "atlas.png").read_bytes()[:40])
        for status, words, *arguments in [
            (2, "--region", "solid", "-o", "a.glb"),
            (2, ".glb, .obj, .ply or .stl", *CUBE, "-o", "a.gltf"),
            (2, "'culled'", *CUBE, "-o", "a.glb", "--method", "best"),
            (2, "--atlas needs", *CUBE, "-o", "a.glb", "--atlas", "atlas.png", "--method", "mc"),
            (2, "without --simplify", *CUBE, "-o", "a.glb", "--t-junctions", "--simplify", 0.5),
            (2, "--mtl needs", *CUBE, "-o", "a.ply", "--mtl"),
            (2, "named twice", *CUBE, "-o", "edits.obj", "--mtl", "--edits", "edits.mtl"),
            (1, "whole PNG", *CUBE, "-o", "a.glb", "--atlas", "cut.png", "--method", "culled"),
            (1, "cut.png", *CUBE, "-o", "a.glb", "--atlas", "cut.png"),
            (1, "do not divide", *CUBE, "-o", "a.glb", "--atlas", "atlas.png"),
            (1, "scale", *CUBE, "-o", "a.glb", "--scale", -1),
            (1, "share", *CUBE, "-o", "a.glb", "--simplify", 50),
            (1, "cannot write", *CUBE, "-o", "no/a.glb"),
            (1, "limit", "solid", "--region", "-1e9,-1e9,-1e9:1e9,1e9,1e9", "-o", "a.glb"),
        ]:
            with self.subTest(words):
                self.refuses(status, words, "mesh", *arguments)

    def test_check_fails_a_truncated_or_missing_mesh(self):
        for extension in FORMATS:
            self.succeeds("mesh", *CUBE, "-o", f"a.{extension}")
            whole = (self.folder / f"a.{extension}").read_bytes()
            for size in (len(whole) // 3, len(whole) - 9):
                run = self.karst("check", self.write(f"cut.{extension}", whole[:size]), "--json")
                self.assertEqual((run.returncode, json.loads(run.stdout)["ok"]), (1, False))
                self.assertIn(f"cut.{extension}", run.stderr)
        self.refuses(1, "cannot read", "check", "none.stl")

    def test_check_reads_an_mtl_file_and_names_its_faults(self):
        self.export("my model.obj", "--mtl")
        self.assertEqual(self.json("check", "my model.obj")["volume"], VOLUME / 8)
        self.write("my model.mtl", "newmtl lamp\nKd 0,5 0 0\n")
        self.assertIn("my model.mtl:2: '0,5'", self.karst("check", "my model.obj").stderr)

    def test_a_file_past_the_limit_is_refused_without_being_read(self):
        with (self.folder / "huge.stl").open("wb") as sparse:
            sparse.truncate(2**32)
        self.refuses(1, "limit", "check", "huge.stl")


if __name__ == "__main__":
    unittest.main()

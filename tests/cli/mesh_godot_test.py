"""Godot 4 reads Karst's glTF exports."""

import json
import math
import os
import subprocess
import unittest

from karst_cli import ROOT
from mesh_scene import BOXES, METHODS, SceneTest


class GodotTest(SceneTest):
    def read_in_godot(self):
        """The surfaces of each .glb file in the folder."""
        self.write("project.godot", "")  # Outside a project, Godot crashes on any texture.
        godot = [ROOT / "build-tools/godot/bin/godot", "--headless", "--quit-after", "2"]
        script, paths = ROOT / "tests/cli/read_gltf.gd", self.folder.glob("*.glb")
        run = subprocess.run(
            [*godot, "--path", ".", "--script", script, "--", *paths],
            cwd=self.folder,
            env={"HOME": str(self.folder), "PATH": os.environ["PATH"]},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertNotRegex(run.stderr, "ERROR|glTF")
        return json.loads(run.stdout.strip().splitlines()[-1])

    def test_volumes_bounds_and_materials_arrive(self):
        for method in METHODS:
            self.export(f"{method}.glb", "--method", method)
        atlas = ["--atlas", "atlas.png", "--atlas-tiles", "2x2"]
        self.export("atlas.glb", *atlas, "--method", "culled")
        self.export("tiles.glb", *atlas)
        self.export("simple.glb", "--method", "culled", "--simplify", 0.1)
        self.succeeds("mesh", "empty", "--region", "0,0,0:1,1,1", "-o", "empty.glb")
        self.succeeds(
            "mesh", "solid", "--region", "20000,0,0:20002,3,4", "-o", "far.glb", "--scale", 0.5
        )
        files = self.read_in_godot()
        for method in METHODS:
            with self.subTest(method):
                surfaces = files[f"{method}.glb"]
                volume = sum(surface["volume"] for surface in surfaces)
                self.assertAlmostEqual(volume, self.json("check", f"{method}.glb")["volume"], 1)
                for surface, (colour, box) in zip(surfaces, BOXES.values(), strict=True):
                    self.assert_box(surface["bounds"], box)
                    self.assertEqual(tuple(surface["colour"]), colour)
                    self.assertGreater(surface["facing"], 0.3)
                self.assertEqual([surface["emission"] for surface in surfaces], [0, 3, 0])
                self.assertEqual([s["transparent"] for s in surfaces], [False, False, True])
        for surface, (_, (low, high)) in zip(files["atlas.glb"], BOXES.values(), strict=True):
            volume = math.prod(b - a for a, b in zip(low, high, strict=True)) / 8
            self.assertAlmostEqual(surface["volume"], volume, 1)
            self.assertEqual(surface["texture_width"], 2)
        self.assertEqual([surface["texture_width"] for surface in files["tiles.glb"]], [1] * 4)
        self.assertGreater(min(surface["facing"] for surface in files["simple.glb"]), 0.99)
        self.assertEqual(files["empty.glb"], [])
        self.assert_box(files["far.glb"][0]["bounds"], [(20000, 0, 0), (20002, 3, 4)])


if __name__ == "__main__":
    unittest.main()

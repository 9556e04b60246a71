"""trimesh reads Karst's exports, and Karst reads trimesh's."""

import unittest

import numpy as np
import trimesh
from mesh_scene import BOUNDS, BOXES, FORMATS, METHODS, TILES, VOLUME, SceneTest


def to_srgb(linear):
    return 255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


class TrimeshTest(SceneTest):
    def parts(self, name):
        """The file's meshes, with their vertices just as it has them."""
        return list(trimesh.load_scene(self.folder / name, process=False).geometry.values())

    def test_each_box_arrives_whole_and_in_its_place(self):
        for method, extension in [(m, f) for m in METHODS for f in FORMATS]:
            with self.subTest(method=method, format=extension):
                made = self.export(f"a.{extension}", "--method", method)
                parts = self.parts(f"a.{extension}")
                self.assertEqual(sum(len(part.vertices) for part in parts), made["vertices"])
                whole = trimesh.util.concatenate(
                    [trimesh.Trimesh(p.vertices, p.faces, process=False) for p in parts]
                )
                if extension == "stl" or (extension == "glb" and method in ("culled", "greedy")):
                    whole.merge_vertices()  # These formats repeat a vertex for each normal.
                self.assertTrue(whole.is_volume)
                self.assertEqual((len(whole.faces), whole.euler_number), (made["triangles"], 6))
                self.assert_box(whole.bounds, BOUNDS)
                self.assertAlmostEqual(
                    whole.volume, self.json("check", f"a.{extension}")["volume"], 2
                )
                tolerance = 1e-9 if method in ("culled", "greedy") else 0.01
                self.assertAlmostEqual(8 * whole.volume / VOLUME, 1, delta=tolerance)

    def test_vertex_colours_are_the_materials(self):
        for extension in ("obj", "ply"):
            self.export(f"a.{extension}", "--method", "nets")
            (mesh,) = self.parts(f"a.{extension}")
            for colour, box in BOXES.values():
                chosen = mesh.vertices[(mesh.visual.vertex_colors[:, :3] == colour[:3]).all(axis=1)]
                self.assert_box([chosen.min(axis=0), chosen.max(axis=0)], box)

    def test_materials_keep_their_colours(self):
        self.export("a.glb")
        self.export("a.obj", "--mtl")
        for name in ("a.glb", "a.obj"):
            parts = sorted(self.parts(name), key=lambda part: part.bounds[0][0])
            boxes = sorted(BOXES.values(), key=lambda entry: entry[1])
            for part, (colour, box) in zip(parts, boxes, strict=True):
                self.assert_box(part.bounds, box)
                found = part.visual.material.main_color[:3]
                if name == "a.glb":  # trimesh keeps linear colours in bytes, which blurs dark ones.
                    self.assert_near(to_srgb(found / 255), colour[:3], 4)
                else:
                    self.assertEqual(tuple(found), colour[:3])

    def test_faces_show_their_tiles_of_the_atlas(self):
        self.export("a.glb", "--atlas", "atlas.png", "--atlas-tiles", "2x2", "--method", "culled")
        for part in self.parts("a.glb"):
            material = part.visual.material
            middles = part.visual.uv[part.faces].mean(axis=1)
            for (u, v), normal in zip(middles[::23], part.face_normals[::23], strict=True):
                tile = {"lamp": int(normal[1] > 0.5), "glass": 3}.get(material.name, 0)
                pixel = (int(2 * u), int(2 * (1 - v)))  # trimesh counts v upwards.
                self.assertEqual(material.baseColorTexture.getpixel(pixel), TILES[tile])

    def test_greedy_quads_repeat_their_tile_once_a_voxel(self):
        self.export("a.glb", "--atlas", "atlas.png", "--atlas-tiles", "2x2")
        for part in self.parts("a.glb"):
            material = part.visual.material
            for normal in part.face_normals[::7]:
                tile = {"lamp": int(normal[1] > 0.5), "glass": 3}.get(material.name, 0)
                self.assertEqual(material.baseColorTexture.tobytes(), bytes([*TILES[tile], 255]))
            flat = trimesh.Trimesh(np.pad(part.visual.uv, [(0, 0), (0, 1)]), part.faces)
            self.assertAlmostEqual(flat.area, 4 * part.area)

    def test_karst_reads_what_trimesh_writes(self):
        ring = trimesh.creation.torus(3, 1)
        ring.apply_translation([5, -2, 1])
        ring.visual.vertex_colors = [200, 90, 30, 255]
        forms = [{"file_type": kind} for kind in [*FORMATS, "stl_ascii"]]
        for form in [*forms, {"file_type": "ply", "encoding": "ascii"}]:
            with self.subTest(**form):
                found = self.json(
                    "check", self.write(f"a.{form['file_type'][:3]}", ring.export(**form))
                )
                self.assertEqual((found["manifold"], found["euler_number"]), (True, 0))
                self.assertAlmostEqual(found["volume"], ring.volume, 3)
                self.assert_near(found["bounds"][1], ring.bounds[1], 1e-5)


if __name__ == "__main__":
    unittest.main()

"""Karst inside another CMake project, which is built with -ffast-math."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PARENT = Path(__file__).resolve().parent / "parent"
ROOT = PARENT.parents[2]
KARST = Path(os.environ["KARST_BIN"]) / "karst"

# game.cpp's dig and region.
DIG = "carve capsule -40 -200 3  30 100 -20  7.25"
REGION = "-64,-256,-64:64,512,64"
PINNED_CAVE_HASH = "bc2c4ffe4cd8720d"


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


class Subproject(unittest.TestCase):
    def configure(self, *options):
        build = Path(self.enterContext(tempfile.TemporaryDirectory()))
        run("cmake", "-S", PARENT, "-B", build, *options)
        return build

    def build(self, build, target):
        run("cmake", "--build", build, "--target", target, "--parallel", str(os.cpu_count()))
        return build / target

    def test_it_adds_only_libraries_and_leaks_no_flags(self):
        build = self.configure()
        commands = json.loads((build / "compile_commands.json").read_text())
        by_file = {Path(entry["file"]).resolve(): entry["command"] for entry in commands}
        for file in by_file:
            self.assertTrue({ROOT / "src", PARENT, build} & set(file.parents), file)
        words = by_file[PARENT / "game.cpp"].split()
        self.assertCountEqual(
            [word for word in words if word.startswith("-")],
            [f"-I{ROOT}/include", "-O2", "-ffast-math", "-march=native", "-o", "-c"],
        )
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())

    def test_the_core_needs_no_library(self):
        hidden = ["LIBRARY", "INCLUDE", "PACKAGE"]
        build = self.configure(
            "-DKARST_BUILD_WORLD=OFF",
            f"-DCMAKE_FIND_ROOT_PATH={PARENT}",
            *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in hidden),
        )
        self.assertEqual(run(self.build(build, "core_user")), "the radius is negative\n")

    def test_hashes_hold_under_the_parents_fast_math(self):
        game = self.build(self.configure(), "game")
        self.assertEqual(run(game, "cave").strip(), PINNED_CAVE_HASH)
        for name in ["heightmap", "terrain"]:  # These are made of floats.
            command = [KARST, "info", f"{name}:1", "--region", REGION, "--edits", "-", "--json"]
            usual = json.loads(run(*command, input=DIG))["hash"]
            self.assertEqual(run(game, name).strip(), usual, name)


if __name__ == "__main__":
    unittest.main()

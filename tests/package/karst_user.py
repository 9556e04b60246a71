"""Builds and runs programs as someone outside the checkout would."""

import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["KARST_BIN"]).parent

# game.cpp's dig and region.
DIG = "carve capsule -40 -200 3  30 100 -20  7.25"
REGION = "-64,-256,-64:64,512,64"
PINNED_CAVE_HASH = "bc2c4ffe4cd8720d"

BALL = sum(x * x + y * y + z * z <= 100 for x, y, z in itertools.product(range(-10, 11), repeat=3))
VERSION = ".".join(
    re.findall(r"#define KARST_VERSION_\w+ (\d+)", (ROOT / "include/karst/base.h").read_text())
)


def attempt(*command, env=None, **options):
    """`env` adds to the environment."""
    env = os.environ | {name: str(value) for name, value in (env or {}).items()}
    return subprocess.run(command, capture_output=True, text=True, env=env, **options)


def run(*command, **options):
    ran = attempt(*command, **options)
    assert ran.returncode == 0, f"{command} gave {ran.returncode}:\n{ran.stdout}{ran.stderr}"
    return ran.stdout


def manual_block(page, words):
    """The block of code on a page of the manual that holds those words."""
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (block,) = [block for block in blocks if words in block]
    return block


def hiding_all_but(folder):
    """Options under which CMake finds no program, header, library or package but in that folder."""
    modes = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{k}=ONLY" for k in ["LIBRARY", "INCLUDE", "PACKAGE"]]
    return [f"-DCMAKE_FIND_ROOT_PATH={folder}", *modes, "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"]


def build_targets(build, *targets):
    run("cmake", "--build", build, "--parallel", str(os.cpu_count()), "--target", *targets)


class UserTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        shutil.copytree(Path(__file__).parent / "user", self.folder, dirs_exist_ok=True)
        self.build = self.folder / "build"

    def configure(self, get_karst, *options):
        (self.folder / "get_karst.cmake").write_text(get_karst)
        return attempt("cmake", "-S", self.folder, "-B", self.build, *options)

    def configures(self, get_karst, *options):
        configured = self.configure(get_karst, *options)
        self.assertEqual(configured.returncode, 0, configured.stderr)
        self.assertNotIn("CMake Warning (dev)", configured.stderr)
        return configured.stdout

    def assert_digs(self, program, **options):
        self.assertEqual(run(program, **options), f"{VERSION} {BALL}\n")

    def assert_programs_work(self):
        build_targets(self.build, "dig", "game", "errors")
        self.assert_digs(self.build / "dig")
        self.assertRegex(
            run(self.build / "errors"), "^.*`world` is NULL\nthe radius is negative\n$"
        )
        self.assertEqual(run(self.build / "game", "cave").strip(), PINNED_CAVE_HASH)
        for name in ["heightmap", "terrain"]:  # These are made of floats.
            info = ["info", f"{name}:1", "--region", REGION, "--edits", "-", "--json"]
            usual = json.loads(run(BUILD / "bin/karst", *info, input=DIG))["hash"]
            self.assertEqual(run(self.build / "game", name).strip(), usual, name)

    def assert_renders_the_level(self, karst):
        """It draws the picture that the checkout's program does, whose tests judge that."""
        pictures = []
        for program in (karst, BUILD / "bin/karst"):
            options = ["--size", "96x54", "--frames", "1", "--lighting", "plain", "--json"]
            said = run(program, "render", "level:1", "-o", "level.png", *options, cwd=self.folder)
            self.assertGreater(json.loads(said)["mean_depth"], 1)
            pictures.append((self.folder / "level.png").read_bytes())
            (self.folder / "level.png").unlink()
        self.assertEqual(*pictures)

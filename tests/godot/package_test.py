"""What ./dev godot has made. KARST_PICTURES names a folder for the tutorial's pictures."""

import json
import os
import re
import shutil
import subprocess
import unittest
from zipfile import ZipFile

from karst_godot import ROOT, GodotTest

PACKAGE = ROOT / "build-godot"
PICTURES = os.environ.get("KARST_PICTURES")
PRESET = """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/architecture="x86_64"
"""


class PackageTest(GodotTest):
    def setUp(self):
        super().setUp()
        with ZipFile(ROOT / "build/karst-godot.zip") as archive:
            archive.extractall(self.project)
        self.libraries = self.project / "addons/karst/bin"

    def play(self, *arguments, picture=None, **options):
        script = ROOT / "tests/godot/games/play_tutorial.gd"
        words = ["--resolution", "960x540", "--", picture] if picture else []
        output = self.godot(
            *arguments, "--fixed-fps", 60, "--script", script, *words, window=picture, **options
        )
        return json.loads(output.partition("PASSED ")[2]), output

    def test_the_tutorial_works_and_so_does_its_exported_pack(self):
        tutorial = (ROOT / "docs/godot-tutorial.md").read_text()
        (self.project / "camera.gd").write_text(
            re.search("```gdscript\n(.*?)```", tutorial, re.S)[1]
        )
        words = [f"{PICTURES}/godot-editor.png"] if PICTURES else []
        self.assertEqual(self.drive_editor("follow_the_tutorial", *words, window=PICTURES), [])
        shutil.rmtree(self.project / "addons/driver")
        self.settings()

        first, output = self.play(picture=PICTURES and f"{PICTURES}/godot-dig.png")
        self.assertRegex(output, 'Dug .*"grass": ')
        self.assertNotIn(first["opened_hash"], ("0", first["hash"]))
        self.assertGreater(first["ball_height"], -7)

        # An export puts the library beside the game.
        (self.project / "export_presets.cfg").write_text(PRESET)
        game = self.folder / "game"
        shutil.copytree(self.libraries, game / "addons/karst/bin")
        self.godot("--export-pack", "Linux", game / "game.pck")
        shutil.rmtree(self.project)
        second, _ = self.play("--main-pack", game / "game.pck", path=game)
        self.assertEqual(second["opened_hash"], first["hash"])

    def test_the_libraries_need_only_the_systems_runtime(self):
        def headers(tool, name):
            return subprocess.check_output([tool, "-p", self.libraries / name], text=True)

        linux = re.findall(r"NEEDED +(\S+)", headers("objdump", "libkarst.linux.x86_64.so"))
        self.assertEqual(set(linux) - {"libm.so.6", "ld-linux-x86-64.so.2"}, {"libc.so.6"})
        windows = headers("x86_64-w64-mingw32-objdump", "karst.windows.x86_64.dll")
        self.assertEqual(
            set(re.findall(r"DLL Name: (\S+)", windows)), {"KERNEL32.dll", "msvcrt.dll"}
        )

    def test_windows_loads_digs_and_saves_under_wine(self):
        def probe(folder, *command, **variables):
            folder.mkdir(exist_ok=True)
            environment = {"PATH": os.environ["PATH"], "HOME": self.folder, "LANG": "C.UTF-8"}
            output = subprocess.check_output(command, cwd=folder, env=environment | variables)
            return json.loads(output)

        def under_wine():
            program = PACKAGE / "windows/bin/karst_godot_probe.exe"
            quiet = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
            return probe(saves, "wine", program, ".\\karst.windows.x86_64.dll", **quiet)

        saves = self.folder / "Сохранения"
        shutil.copytree(self.libraries, saves)
        self.addCleanup(
            subprocess.run, ["wineserver", "-w"], env=os.environ | {"HOME": self.folder}
        )
        linux = PACKAGE / "linux/bin/karst_godot_probe"
        dug = probe(self.folder / "linux", linux)
        self.assertEqual(under_wine(), dug)
        self.assertIn("café-мир-世界.karst", [path.name for path in saves.iterdir()])
        kept = {"opened_hash": dug["hash"], "hash": dug["hash"], "removed": {}}
        self.assertEqual(under_wine(), kept)
        self.assertEqual(probe(saves, linux), kept)


if __name__ == "__main__":
    unittest.main()

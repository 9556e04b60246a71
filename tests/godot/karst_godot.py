"""Runs real Godot on a project in a temporary folder."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TREE = ROOT / "build-tools/godot"
BUILD = Path(os.environ.get("KARST_BIN", ROOT / "build/bin")).parent
FAULTS = r"ERROR|WARNING(?!: Could not set V-Sync)|FAILED|leaked|orphan|Orphan"
# The loader keeps a few blocks. Godot goes by its name too, but at far larger offsets.
LOADER = r"ld-linux[^+]*\+0x[0-9a-f]{1,5}\)"
PROGRESS = r".*\x1b\[(9[02])?m.*\n|\x1b\[0m\n"


def leak_finder():
    """The libraries for LeakSanitizer, which needs no build of its own, and Godot's program."""
    library = subprocess.check_output(["gcc", "-print-file-name=liblsan.so"], text=True)
    return f"{BUILD}/tests/godot/libgodot_shallow.so:{library.strip()}", TREE / "usr/bin/godot"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class GodotTest(unittest.TestCase):
    """Each test has an empty project, and a home folder that holds its user://."""

    finds_leaks = False

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="karst-é-")))
        self.project = self.folder / "project"
        self.project.mkdir()
        self.settings()

    def settings(self, text=""):
        head = 'config_version=5\n[application]\nconfig/name="test"\n'
        (self.project / "project.godot").write_text(head + text)

    def add_addon(self, source=BUILD / "godot/addons"):
        """Also lists the extension, as the editor would when it first opens the project."""
        shutil.copytree(source, self.project / "addons")
        (self.project / ".godot").mkdir(exist_ok=True)
        listing = self.project / ".godot/extension_list.cfg"
        listing.write_text("res://addons/karst/karst.gdextension\n")

    def add_scripts(self, folder=ROOT / "tests/godot/project"):
        shutil.copytree(folder, self.project, dirs_exist_ok=True)

    def start(self, *arguments, window=False, path=None):
        command = [TREE / "bin/godot", "--audio-driver", "Dummy"]
        environment = {"HOME": str(self.folder), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        if self.finds_leaks:
            command[:1] = ["setarch", "-R", TREE / "run", "--preload", *leak_finder()]
            environment["LSAN_OPTIONS"] = "exitcode=0"
        if window:
            command = ["xvfb-run", "--auto-servernum", "-s", "-screen 0 1600x900x24", *command]
            # In software, the other renderers take minutes over a lit scene's shaders.
            command += ["--rendering-method", "gl_compatibility"]
            driver = next((TREE / "usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
            environment |= {"VK_DRIVER_FILES": str(driver)} if driver else {}
        else:
            command.append("--headless")
        process = subprocess.Popen(
            [*command, *map(str, arguments)],
            cwd=path or self.project,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, process, word):
        said = []
        for line in process.stdout:
            said.append(line)
            self.assertNotIn("FAILED", line, said)
            if line.strip() == word:
                return
        self.fail("".join(said))

    def finish(self, process):
        output = re.sub(PROGRESS, "", process.communicate(timeout=900)[0])
        self.assertEqual(process.returncode, 0, output)
        if self.finds_leaks:
            output, _, leaks = output.partition("ERROR: LeakSanitizer: detected memory leaks")
            for caller in re.findall("#1 .*", leaks):
                self.assertRegex(caller, LOADER, leaks)
        return output

    def godot(self, *arguments, **options):
        """The output of a run in which Godot complains of nothing."""
        output = self.finish(self.start(*arguments, **options))
        self.assertNotRegex(output, FAULTS)
        return output

    def start_suite(self, name, *words, options=("--fixed-fps", 60), window=False):
        return self.start(*options, "--script", f"{name}.gd", "--", *words, window=window)

    def finish_suite(self, process):
        """What the suite noted. It checks the errors of its tests, and this those of quitting."""
        output = self.finish(process)
        during, found, after = output.partition("PASSED ")
        self.assertTrue(found, output)
        self.assertNotIn("FAILED", during, output)
        self.assertNotRegex(after, FAULTS)
        return json.loads(after.splitlines()[0])

    def suite(self, name, *words, **options):
        """Runs the tests in project/NAME.gd whose names have the first word, or all."""
        return self.finish_suite(self.start_suite(name, *words, **options))

    def drive_editor(self, *words, window=False):
        """Runs a function of editor/addons/driver, and gives the errors that Godot reported."""
        self.add_scripts(ROOT / "tests/godot/editor")
        plugins = ", ".join(f'"res://addons/{name}/plugin.cfg"' for name in ("karst", "driver"))
        self.settings(f"[editor_plugins]\nenabled=PackedStringArray({plugins})\n")
        output = self.finish(self.start("--editor", "--", *words, window=window))
        self.assertIn("PASSED", output)
        self.assertNotIn("FAILED", output)
        return re.findall(".*ERROR.*", output)


class SuiteTest(GodotTest):
    def setUp(self):
        super().setUp()
        self.add_addon()
        self.add_scripts()

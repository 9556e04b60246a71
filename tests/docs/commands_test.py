"""Runs each page's commands, scripts, fields and tables in order, as its reader would."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
import wave
from pathlib import Path

from pages import ROOT, SUFFIXES, Block, Page, read_manual

BIN = Path(os.environ["KARST_BIN"])
STAND_IN = Path(__file__).with_name("stand_in.py")

# What runs a block of each language, given its file.
RUNNERS = {
    "sh": "source {}",
    "edits": "karst edit solid {}",
    "field": "karst mesh {} -o field.glb",
    "json": "karst info solid --region 0,0,0:1,1,1 --materials {}",
    "input": "karst-sandbox solid --script {}",
    "cmake": "configure {}",
}

PRELUDE = f"""
set -e -o pipefail
stand_in() {{ "{sys.executable}" -B "{STAND_IN}" "$@"; }}
karst() {{ stand_in karst "$@"; }}
karst-sandbox() {{ stand_in karst-sandbox "$@"; }}
./dev() {{ "{ROOT}/dev" --help | grep -E "^  $1( |$)" >/dev/null; }}
configure() {{
    touch game.c
    printf 'cmake_minimum_required(VERSION 3.21)\\nproject(game C)\\n' | cat - "$1" >CMakeLists.txt
    cmake -B configured --log-level=WARNING
}}
"""

# The files that the pages take their reader to have.
PROPS = """
echo 'torus(1, 0.25)' >arch.field
karst convert solid castle.vox --region 0,0,0:8,8,8
mkdir 'old parts' && cp castle.vox 'old parts/vault.vox'
for format in obj stl; do karst mesh solid -o statue.$format --region 0,0,0:1,8,1; done
"""
ISLAND = bytes.fromhex(  # A PNG of one grey pixel.
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c636800000082008177cd72b60000000049454e44ae426082"
)


def words_of(text):
    return " ".join(text.split())


class Reader:
    """A folder that has the programs, the examples and the props. Servers last as long as it."""

    def __init__(self, stack: contextlib.ExitStack):
        self.stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (self.folder / "build").mkdir()
        links = {"build/bin": BIN, "karst": ROOT} | {n: ROOT / n for n in ("examples", "include")}
        for name, target in links.items():
            (self.folder / name).symlink_to(target)
        (self.folder / "island.png").write_bytes(ISLAND)
        with wave.open(str(self.folder / "knock.wav"), "wb") as knock:
            knock.setparams((1, 2, 48000, 0, "NONE", ""))
            knock.writeframes(b"\x00\x40" * 64)
        subprocess.run(
            ["bash", "-ec", PROPS], **self.options(), check=True, capture_output=True, text=True
        )

    def options(self):
        environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
        return {"cwd": self.folder, "env": environment | {"PATH": f"{BIN}:{os.environ['PATH']}"}}

    def run(self, command):
        """Gives the status and all that was printed."""
        with tempfile.TemporaryFile("w+") as log:
            shell = subprocess.Popen(
                ["bash", "-c", PRELUDE + command],
                **self.options(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self.stack.callback(self.stop, shell.pid)
            status = shell.wait(timeout=600)
            log.seek(0)
            return status, log.read()

    @staticmethod
    def stop(group):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)

    def fault_of(self, block: Block, output: str):
        """A block must print each line of `output`, and succeed unless that is an error."""
        name = (block.name or "block") + SUFFIXES[block.language]
        # A stand-in returns once its server is up, so none needs to be in the background.
        code = re.sub(r"(?m) &(?= *(#.*)?$)", "", block.code)
        (self.folder / name).write_text(code if block.language == "sh" else block.code)
        if block.note or block.language not in RUNNERS:
            return None
        status, printed = self.run(RUNNERS[block.language].format(f"./{name}"))
        if (status != 0) != output.startswith("karst: "):
            return f"{block.place}: it ended with status {status}:\n{printed}"
        for line in output.splitlines():
            if words_of(line) not in words_of(printed):
                return f"{block.place}: it did not print '{line}':\n{printed}"
        return None


def faults_of(page: Page):
    blocks = page.blocks
    if not any(block.language in RUNNERS and not block.note for block in blocks):
        return []
    outputs = [block.code if block.language == "output" else "" for block in blocks[1:]]
    with contextlib.ExitStack() as stack:
        return list(filter(None, map(Reader(stack).fault_of, blocks, [*outputs, ""])))


class Commands(unittest.TestCase):
    def test_every_page_works_as_it_says(self):
        for page in read_manual():
            with self.subTest(page.path):
                if faults := faults_of(page):
                    self.fail("\n".join(faults))

    def test_every_command_option_and_scene_is_on_its_page(self):
        def listed(pattern, program, *words):
            found = re.findall(pattern, subprocess.check_output([program, *words], text=True), re.M)
            self.assertTrue(found)
            return set(found)

        def missing(words, *pages):
            text = "".join((ROOT / "docs" / page).read_text() for page in pages)
            return {word for word in words if not re.search(rf"(?<![\w-]){word}(?![\w-])", text)}

        option, name = r"^  (--[a-z-]+)", r"^  (?!karst )([a-z]+) "
        commands = listed(name, BIN / "karst", "--help")
        options = set().union(*(listed(option, BIN / "karst", c, "--help") for c in commands))
        self.assertEqual(missing({f"karst {c}" for c in commands} | options, "cli.md"), set())
        sandbox = listed(option, BIN / "karst-sandbox", "--help") - {"--threads"}
        scenes = listed(r"^\S+", BIN / "karst-sandbox", "--list-scenes")
        self.assertEqual(missing(sandbox | scenes, "sandbox.md"), set())
        tasks = {f"./dev {task}" for task in listed(name, ROOT / "dev", "--help")}
        self.assertEqual(missing(tasks, "contributing.md"), set())

    def test_each_planted_fault_is_found(self):
        for block, words in [
            ("sh\nkarst dig solid\ntrue", "status 2"),
            ("sh\nkarst info solid | cat", "--region"),
            ("sh\nkarst render solid -o a.png --quality ultra", "ultra"),
            ("sh\nkarst serve solid --logic gone.wasm &", "gone.wasm"),
            ("sh\nkarst join 127.0.0.1", "no server"),
            ("sh\n./dev deploy", "status 1"),
            ("sh\necho 4,169\n```\n```output\n4,170", "did not print '4,170'"),
            ("sh\necho karst: no\n```\n```output\nkarst: no", "status 0"),
            ("edits\ncarve ball 0 0 0 1", "ball"),
            ("field\nsphere(q)", "unknown name 'q'"),
            ('json\n[{"name": "tin", "weight": 1}]', "weight"),
            ("input\n1 crawl", "crawl"),
            ("cmake\nadd_executable(game gone.c)", "gone.c"),
        ]:
            with self.subTest(block):
                (fault,) = faults_of(Page("planted.md", f"```{block}\n```\n"))
                self.assertIn(words, fault)


if __name__ == "__main__":
    unittest.main()

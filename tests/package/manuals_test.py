"""The man pages, as mandoc reads them, and the completions, as each shell runs them."""

import contextlib
import os
import pty
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from karst_user import BUILD, ROOT, attempt, run

PROGRAMS = ["karst", "karst-sandbox"]
SHARES = [BUILD / "packaging" / program for program in PROGRAMS]

# What is typed before a tab, and the word that the last one becomes. The folder holds mine.karst.
COMPLETIONS = {
    "karst ren": "render",
    "karst --vers": "--version",
    "karst --threads 2 inf": "info",
    "karst render lev": "level:1",
    "karst render level:1 --pit": "--pitch",
    "karst render level:1 --look tri": "trilinear",
    "karst render level:1 --look=tri": "--look=trilinear",
    "karst render --look face mi": "mine.karst",
    "karst render level:1 --yaw mi": "mi",
    "karst render level:1 --meth": "--meth",
    "karst mesh level:1 --method gr": "greedy",
    "karst mesh level:1 -o mi": "mine.karst",
    "karst air --between 0,0,0 1,1,1 sol": "solid",
    "karst edit solid mi": "mine.karst",
    "karst undo mi": "mine.karst",
    "karst-sandbox --autop": "--autopilot",
    "karst-sandbox --scene terr": "terrain",
    "karst-sandbox --views ste": "stereo",
    "karst-sandbox --head mi": "mine.karst",
}

# In place of each program, a function notes the last word that the shell gave it.
STAND_INS = "".join(f'{name}() {{ echo "${{@: -1}}" >>words; }}\n' for name in PROGRAMS)


class ManPages(unittest.TestCase):
    def page(self, program):
        return BUILD / f"packaging/{program}/man/man1/{program}.1.gz"

    def text(self, program):
        shown = run("mandoc", "-Tutf8", self.page(program))
        return " ".join(re.sub(".\b", "", shown).split())

    def test_mandoc_finds_no_fault(self):
        for program in PROGRAMS:
            self.assertEqual(
                attempt("mandoc", "-Tlint", "-Wwarning", self.page(program)).stdout, ""
            )

    def test_they_hold_every_line_of_every_help(self):
        commands = re.findall(r"^  (\w+)  ", run(BUILD / "bin/karst", "--help"), re.MULTILINE)
        self.assertIn("render", commands)
        pages = {program: self.text(program) for program in PROGRAMS}
        for program, *words in [["karst-sandbox"], *(["karst", each] for each in commands)]:
            for line in run(BUILD / "bin" / program, *words, "--help").splitlines():
                line = " ".join(re.sub("^(Usage|Examples?):", "", line).split())
                self.assertTrue(line in pages[program], line)

    def test_they_name_every_variable_that_the_programs_read(self):
        sources = [*ROOT.glob("src/**/*.c"), *ROOT.glob("apps/**/*.c")]
        names = re.findall(r'getenv\("(KARST_\w+)', "".join(each.read_text() for each in sources))
        self.assertCountEqual(set(names), set(re.findall(r"KARST_\w+", self.text("karst"))))


class Completions(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "mine.karst").touch()
        self.env = {
            "HOME": str(self.folder),
            "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
            "TERM": "dumb",
            "XDG_DATA_DIRS": ":".join(map(str, SHARES)),
        }

    def assert_completes_on_a_terminal(self, shell, start):
        (self.folder / "start").write_text(STAND_INS + start)
        keys = "source ./start\n" + "".join(f"{line}\t\n" for line in COMPLETIONS) + "exit\n"
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        with subprocess.Popen(
            ["timeout", "--foreground", "-sKILL", "120", "setsid", "--ctty", *shell],
            cwd=self.folder,
            env=self.env,
            **streams,
        ):
            os.close(theirs)
            os.write(ours, keys.encode())
            with contextlib.suppress(OSError):  # Reading fails once the shell has ended.
                while os.read(ours, 4096):
                    pass
        words = (self.folder / "words").read_text().split()
        self.assertEqual(dict(zip(COMPLETIONS, words, strict=True)), COMPLETIONS)

    def test_bash(self):
        start = "source /usr/share/bash-completion/bash_completion"
        self.assert_completes_on_a_terminal(["bash", "--norc", "-i"], start)

    def test_zsh(self):
        folders = " ".join(f"{share}/zsh/site-functions" for share in SHARES)
        start = f"fpath=({folders} $fpath); autoload compinit; compinit -uD"
        self.assert_completes_on_a_terminal(["zsh", "-fi"], start)

    def test_fish(self):
        script = "for line in $argv; complete -C $line; echo .; end"
        said = run("fish", "-c", script, *COMPLETIONS, cwd=self.folder, env=self.env)
        words = {}
        for line, offers in zip(COMPLETIONS, re.split(r"(?m)^\.\n", said), strict=False):
            typed = line.split()[-1]
            offered = [offer.split("\t")[0] for offer in offers.splitlines()]
            words[line] = " ".join(word for word in offered if word.startswith(typed)) or typed
        self.assertEqual(words, COMPLETIONS)


if __name__ == "__main__":
    unittest.main()

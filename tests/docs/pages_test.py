"""The manual has no block that is not run, and names nothing that does not exist."""

import re
import tempfile
import unittest
from pathlib import Path

from faults import faults
from pages import ROOT

SOUND = {
    "README.md": "# Karst\n\n[Digging](docs/dig.md)\n",
    "include/karst/dig.h": "void karst_dig(bool load_first); // karst_delve(deep_end)\n",
    "src/dig/spade.c": 'void karst_spade(void) { getenv("KARST_SIMD"); option("--depth"); }\n',
    "tests/docs/dig_test.c": '#include "dig/hole.inc"\n// #include "dig/idle.inc"\n',
    "tests/dig_test.py": 'read("docs/dig.md")\n',
    "docs/dig.md": "# Digging\n\n## `karst dig`, again\n\n```c hole\nkarst_dig(true);\n```\n\n",
}


def faults_with(text, **files):
    """Those of a sound checkout, once its page ends with the text."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, content in (SOUND | {"docs/dig.md": SOUND["docs/dig.md"] + text} | files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        return faults(root)


class Pages(unittest.TestCase):
    def test_the_manual_has_no_fault(self):
        if found := faults(ROOT):
            self.fail("\n".join(["", *found]))

    def test_the_readmes_figures_are_those_that_were_measured(self):
        speed = (ROOT / "README.md").read_text().partition("## Speed")[2].partition("## ")[0]
        figures = re.findall(r"[\d.,]+(?: ms| µs| s\b| MiB|\N{MULTIPLICATION SIGN})", speed)
        self.assertGreater(len(figures), 3)
        measured = (ROOT / "docs/performance.md").read_text()
        self.assertEqual([figure for figure in figures if f" {figure}" not in measured], [])

    def test_what_is_sound_passes(self):
        for text in [
            "[a](#karst-dig-again) [b](../README.md#karst) [c](../src/dig)",
            "`karst_dig()`, `load_first`, `KARST_SIMD=none`, `--depth 3` and `KARST_S*`",
            "`src/dig`, `spade.c`, `<karst/dig.h>`, `hole.c` and `src/MODULE/*.c`",
            "```sh\nkarst info solid\n```\n\n```output\nrock\n```",
            "<!-- Run by tests/dig_test.py -->\n```c\n;\n```",
            '<!-- From src/dig/spade.c -->\n```c\ngetenv("KARST_SIMD");\noption("--depth");\n```',
            "<!-- Not run: it needs a second machine. -->\n```sh\nssh\n```",
        ]:
            with self.subTest(text):
                self.assertEqual(faults_with(text), [])

    def test_each_planted_fault_is_found(self):
        for text, words in [
            ("```\nkarst_dig(false);\n```", "10: give this block one of the languages"),
            ("```c\nkarst_dig(false);\n```", "name this block"),
            ("```c idle\nkarst_dig(false);\n```", "include it in a harness"),
            ("```c hole\n;\n```", "called hole too"),
            ("- A list\n\n  ```c\n  ;\n  ```", "name this block"),
            ("```text\nkarst_dig(false);\n```", "looks like code"),
            ("```text\nkarst info solid\n```", "looks like code"),
            ("```output\nrock\n```", "must follow the commands"),
            ("```c\nkarst_dig(false);", "between two lines"),
            ("    karst_dig(false);", "between two lines"),
            ("<!-- Not run: no. -->\n```sh\nssh\n```", "give the reason"),
            ('<!-- From src/dig/spade.c -->\n```c\noption("--width");\n```', "is not in src"),
            ("<!-- Run by tests/gone.py -->\n```sh\nssh\n```", "no tests/gone.py"),
            ("<!-- Run by src/dig/spade.c -->\n```sh\nssh\n```", "does not read this page"),
            ("[a](fill.md)", "9: there is no fill.md"),
            ('<img src="images/pit.png">', "no images/pit.png"),
            ("[a](#filling)", "no heading for #filling"),
            ("[a](../README.md#digging)", "no heading"),
            ("`karst_delve()`", "no karst_delve"),  # Only a comment has it.
            ("`karst_spade()`", "no karst_spade"),  # It is private.
            ("`-DKARST_FAST=ON`", "no KARST_FAST"),
            ("`desc.deep_end`", "no deep_end"),
            ("`karst dig --width 3`", "no --width"),
            ("`src/fill`", "no src/fill"),
            ("`shovel.c`", "no shovel.c"),
        ]:
            with self.subTest(text):
                (fault,) = faults_with(text)
                self.assertIn(words, fault)

    def test_a_page_or_a_picture_that_nothing_leads_to_is_found(self):
        found = faults_with("", **{"docs/fill.md": "# Filling\n", "docs/images/pit.png": ""})
        self.assertEqual(
            found,
            [
                "README.md: it does not link to docs/fill.md",
                "docs/images/pit.png: no page shows it",
            ],
        )


if __name__ == "__main__":
    unittest.main()

"""Runs the manual's GDScript in Godot, within godot.gd."""

import re
import textwrap
import unittest
from pathlib import Path

from karst_godot import SuiteTest
from pages import spliced_blocks


class ManualTest(SuiteTest):
    def test_the_blocks_do_what_their_page_says(self):
        blocks = spliced_blocks()
        script = re.sub(
            r'(\t+)#include "(.*)"\n',
            lambda match: textwrap.indent(blocks[match[2]].code, match[1]),
            Path(__file__).with_name("godot.gd").read_text(),
        )
        (self.project / "manual.gd").write_text(script)
        self.suite("manual")


if __name__ == "__main__":
    unittest.main()

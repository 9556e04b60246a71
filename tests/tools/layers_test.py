"""The layer check finds each kind of planted fault, and passes what is allowed."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
import layers

HEADERS = [
    "include/karst/base.h",
    "include/karst/world.h",
    "src/base/heap.h",
    "src/gpu/device.h",
    "src/mesh/greedy.h",
    "src/world/world.h",
    "apps/common/source.h",
    "tests/support/test.h",
]


def faults_of(file, include, check=layers.faults):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name in [*HEADERS, file]:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f"// A file.\n#include {include}\n" if name == file else "")
        return list(check(root))


class Layers(unittest.TestCase):
    def test_allowed_includes_pass(self):
        for file, include in [
            ("src/edit/op.c", '"base/heap.h"'),
            ("src/edit/op.c", "<stdio.h>"),
            ("src/render/hit.c", '"gpu/device.h"'),
            ("apps/cli/info.c", '"common/source.h"'),
            ("examples/dig.c", "<karst/world.h>"),
        ]:
            with self.subTest(file=file, include=include):
                self.assertEqual(faults_of(file, include), [])

    def test_planted_faults_are_found(self):
        for file, include, words in [
            ("src/edit/op.c", '"world/world.h"', "op.c:2: includes src/world/world.h"),
            ("src/edit/op.c", "<karst/world.h>", "higher row"),
            ("src/edit/op.c", '"../world/world.h"', "higher row"),
            ("src/edit/op.c", '"mesh/greedy.h"', "share a row"),
            ("src/edit/op.c", '"../../tests/support/test.h"', "tests is on no row"),
            ("apps/cli/info.c", '"base/heap.h"', "public headers"),
            ("examples/dig.c", '"../src/base/heap.h"', "public headers"),
            ("godot/src/land.c", '"base/heap.h"', "public headers"),
            ("godot/src/land.c", '"common/source.h"', "share a row"),
            ("src/gpu/field.mesh", '"../../apps/common/source.h"', "higher row"),
            ("include/karst/edit.h", '"base/heap.h"', "only public headers"),
            ("include/karst/edit.h", "<karst/world.h>", "higher row"),
            ("src/misc/things.c", "<stdio.h>", "src/misc is on no row"),
        ]:
            with self.subTest(file=file, include=include):
                (found,) = faults_of(file, include)
                self.assertIn(words, found)

    def test_an_exception_that_is_not_needed_is_found(self):
        stale = "WITHIN_ROW lets src/render include src/gpu, and it does not"
        for include, is_stale in [('"gpu/device.h"', False), ('"base/heap.h"', True)]:
            found = faults_of("src/render/hit.c", include, layers.stale_exceptions)
            self.assertEqual(stale in found, is_stale)
            self.assertIn("HEADER_OWNERS names vox.h, which is not there", found)

    def test_a_cycle_within_a_row_is_found(self):
        (found,) = layers.cycle_faults({"src/edit": ["src/mesh"], "src/mesh": ["src/edit"]})
        self.assertIn("cycle", found)


if __name__ == "__main__":
    unittest.main()

"""docs/reference is what the headers give, and every public declaration has a comment."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from pages import ROOT

sys.path.insert(0, str(ROOT / "tools"))
import reference
from headers import read_headers

HEADER = """\
// Digging. It takes a *spade*.
#ifndef KARST_DIG_H
#define KARST_DIG_H

#define KARST_MAX_DEPTH 9 // In voxels.

// Spades ---------------------------

// What a spade is made of.
typedef enum karst_metal { KARST_TIN, KARST_IRON } karst_metal;

KARST_API void karst_spade_init(karst_spade *spade, size_t size);

// Digs down to KARST_MAX_DEPTH, unless it is KARST_TIN:
//
//     karst_dig(KARST_IRON, 3);
static inline int karst_dig(karst_metal metal,
                            int depth) {
    return depth;
}

#endif
"""

PAGE = """\
# karst/dig.h

[Reference](README.md) · [Source](../../include/karst/dig.h)

Digging. It takes a \\*spade\\*.

### KARST_MAX_DEPTH

```c
#define KARST_MAX_DEPTH 9 // In voxels.
```

## Spades

### karst_metal

```c
typedef enum karst_metal { KARST_TIN, KARST_IRON } karst_metal;
void karst_spade_init(karst_spade *spade, size_t size);
```

What a spade is made of.

### karst_dig

```c
int karst_dig(karst_metal metal,
              int depth);
```

Digs down to [`KARST_MAX_DEPTH`](dig.md#karst_max_depth), unless it is \
[`KARST_TIN`](dig.md#karst_metal):

```c
karst_dig(KARST_IRON, 3);
```
"""


class Checkout(unittest.TestCase):
    maxDiff = None

    def test_the_reference_is_current(self):
        self.assertEqual(reference.stale(ROOT), [], "run ./dev reference")

    def test_every_declaration_has_a_comment(self):
        self.assertEqual(list(reference.uncommented(ROOT)), [])

    def test_no_name_of_the_headers_is_left_out(self):
        text = "".join(path.read_text() for path in ROOT.glob("include/karst/*.h"))
        code = re.sub(
            r"//.*|#(ifndef|define) KARST_\w+_H\n|#define KARST_GUEST(.*\\\n)+.*", "", text
        )
        names = set(re.findall(r"\b(?:karst|KARST)_\w*[^\W_]\b", code))
        missing = names - set(reference.Reference(read_headers(ROOT)).homes)
        self.assertEqual(missing, {"KARST_API", "KARST_VISIBLE", "KARST_HOST_CALL"})


class Tool(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.header = self.root / "include/karst/dig.h"
        self.header.parent.mkdir(parents=True)
        self.header.write_text(HEADER)
        reference.write(self.root)

    def test_a_header_becomes_its_page(self):
        self.assertEqual((self.root / "docs/reference/dig.md").read_text(), reference.NOTICE + PAGE)
        self.assertEqual(reference.stale(self.root), [])
        self.assertEqual(list(reference.uncommented(self.root)), [])

    def test_a_changed_header_and_a_stray_page_are_stale(self):
        self.header.write_text(HEADER.replace("DEPTH 9", "DEPTH 10"))
        (self.root / "docs/reference/fill.md").touch()
        self.assertEqual(reference.stale(self.root), ["dig.md", "fill.md"])

    def test_each_kind_of_declaration_is_found_without_its_comment(self):
        for declaration in [
            "#define karst_new 1",
            "KARST_API void karst_new(int depth,\n                         int width);",
            "KARST_API const karst_generator karst_new;",
            "static inline int karst_new(void) {\n    return 1; // Not its comment.\n}",
            "typedef struct karst_new karst_new;",
            "typedef struct karst_new {\n    int depth;\n} karst_new;",
            "typedef bool (*karst_new)(void *user);",
        ]:
            with self.subTest(declaration):
                self.header.write_text(HEADER.replace("#endif", f"{declaration}\n\n#endif"))
                self.assertEqual(
                    list(reference.uncommented(self.root)),
                    ["include/karst/dig.h:22: karst_new has no comment"],
                )


if __name__ == "__main__":
    unittest.main()

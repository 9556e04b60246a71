"""The public headers keep the rules of growth, and the check finds each kind of planted fault."""

import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "tools"))
import api_rules  # noqa: E402

SOUND = """#pragma once
#include <stdint.h>

typedef struct karst_desc {
    uint32_t size;
    uint8_t first, last[3];
} karst_desc;

// This struct will not grow.
typedef struct karst_pair {
    uint64_t wide;
    uint8_t narrow;
} karst_pair;

"""


def struct(members, comment=""):
    lines = "".join(f"    {member};\n" for member in members)
    return f"{comment}typedef struct karst_new {{\n{lines}}} karst_new;\n"


def sized(*members):
    return struct(["uint32_t size", *members])


def export(declaration):
    return f"// Its comment.\nKARST_API {declaration};\n"


def faults_of(text):
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "include/karst/planted.h")
        header.parent.mkdir(parents=True)
        header.write_text(f"// Planted.\n\n#define KARST_API extern\n{SOUND}{text}")
        return list(api_rules.faults(Path(folder)))


class RulesTest(unittest.TestCase):
    def test_the_public_headers_keep_them(self):
        self.assertEqual("\n".join(api_rules.faults(ROOT)), "")

    def test_what_is_allowed_passes(self):
        for text in [
            sized("karst_pair pair", "const karst_desc *desc", "void (*call)(int a, int b)"),
            sized("uint32_t used", "uint64_t reserved[8]") + export("const karst_new karst_it"),
            export("karst_pair karst_f(karst_pair pair, const karst_desc *desc)"),
            export("void karst_f(karst_desc *all, uint64_t capacity, uint64_t stride)"),
            "#define KARST_N 4 // It will not change.\n" + sized("char name[KARST_N]"),
        ]:
            with self.subTest(text):
                self.assertEqual(faults_of(text), [])

    def test_each_fault_is_found_once(self):
        for text, words in [
            (struct(["uint32_t a", "uint32_t size"]), "must either start with"),
            (struct(["uint32_t size"], "// It will not grow.\n"), "must either start with"),
            (sized("uint64_t wide", "uint32_t narrow"), "ends in padding"),
            (sized("uint8_t a, b[2]"), "ends in padding"),
            (export("const karst_desc *karst_f(const karst_desc *desc)"), "handed out and taken"),
            (
                sized("void (*call)(const karst_desc *desc)")
                + export("void karst_f(const karst_desc *desc)"),
                "handed out and taken",
            ),
            (sized("karst_desc desc"), "embeds karst_desc"),
            (sized("const karst_desc descs[2]"), "embeds karst_desc"),
            (sized("void (*call)(void *user, karst_desc desc)"), "`call` passes karst_desc"),
            (export("karst_desc karst_f(void)"), "karst_f passes karst_desc"),
            (export("void karst_f(int a,\n    karst_desc desc)"), "karst_f passes karst_desc"),
            (export("const karst_desc karst_it"), "karst_it is an object"),
            (export("void karst_f(karst_desc *all, uint64_t capacity)"), "a stride for `all`"),
            ("enum {\n    KARST_A,\n    KARST_LOOK_COUNT,\n};\n", "KARST_LOOK_COUNT would change"),
            ("#define KARST_N 4\n" + sized("char name[KARST_N]"), "KARST_N sizes an array"),
            (export("void karst_f(struct karst_desc *desc)"), "should be its typedef"),
            ("KARST_API void karst_f(void);\n", "karst_f has no comment"),
            ("typedef struct {\n    int a;\n} karst_new;\n", "is not `typedef struct x"),
        ]:
            with self.subTest(text):
                faults = faults_of(text)
                self.assertEqual(len(faults), 1, faults)
                self.assertIn(words, faults[0])


if __name__ == "__main__":
    unittest.main()

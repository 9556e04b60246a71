"""The check of the ABI, on a small library in which breaks are planted."""

import sys
import tempfile
import unittest
from pathlib import Path

from karst_user import ROOT, attempt, run

HEADER = """
#include <stdint.h>
#define KARST_API extern __attribute__((visibility("default")))
#define KARST_VERSION_MINOR 0
#define KARST_LIMIT (1 << 8)
#define KARST_SPEED 343.0F
#define KARST_HALF(n) ((n) / 2)
enum { KARST_ROCK = 1, KARST_ORE };
typedef enum karst_mode { KARST_CARVE, KARST_FILL } karst_mode;
typedef struct karst_world karst_world;
typedef struct karst_point { int32_t x, y; } karst_point;
typedef struct karst_place { int32_t far; } karst_place;
typedef struct karst_desc {
    uint32_t size;
    karst_mode mode;
    const karst_place *place;
    float gain, pitch;
    void (*hear)(int16_t sample);
    uint32_t last;
} karst_desc;
typedef struct karst_inner { uint32_t size; uint32_t inner; } karst_inner;
typedef struct karst_outer { uint32_t size; karst_inner held; } karst_outer;
typedef struct karst_data { uint32_t size; uint32_t datum; } karst_data;
typedef struct karst_value { uint32_t size; uint32_t value; } karst_value;
typedef struct karst_roomy { int16_t used; void *reserved[2]; } karst_roomy;
typedef struct karst_tight { uint32_t size; uint8_t flag, reserved[3]; } karst_tight;
typedef struct karst_row { uint32_t cell; } karst_row; // Reached only through void *.
KARST_API const karst_data karst_table;
KARST_API int karst_open(const karst_desc *desc, karst_point at, karst_world **world);
KARST_API void karst_read(karst_value value, void *rows);
static inline karst_desc karst_defaults(uint8_t first) { return (karst_desc){.last = first}; }
"""

SOURCE = """
#include <karst/all.h>
struct karst_world { int secret; };
const karst_data karst_table = {0};
int karst_open(const karst_desc *desc, karst_point at, karst_world **world) { return 0; }
void karst_read(karst_value value, void *rows) {}
"""

MAP = "KARST_1.0 { global: karst_*; };"

GROWTH = ("uint32_t last;", "uint32_t last, reserved, added;")
NEW_FUNCTION = [
    ("static inline", "KARST_API void karst_new(void);\nstatic inline"),
    ("void *rows) {}", "void *rows) {}\nvoid karst_new(void) {}"),
]

# The old text, the new, and words of the refusal.
BREAKS = [
    ("karst_read", "karst_fetch", "karst_read is gone"),
    ("karst_point at", "karst_point *at", "karst_open"),
    ("int karst_open", "long karst_open", "karst_open"),
    ("const karst_desc *desc", "karst_desc *desc", "karst_open"),
    ("int32_t x, y;", "int32_t x, y, z;", "karst_point"),
    ("int32_t x, y;", "int32_t y, x;", "karst_point"),
    ("float gain, pitch;", "float gain, tone;", "pitch"),
    ("float gain, pitch;", "float gain; int32_t pitch;", "pitch"),
    ("karst_mode mode;", "uint64_t early; karst_mode mode;", "early"),
    ("uint32_t last;", "uint32_t last; uint32_t in_padding;", "in_padding"),
    ("int16_t sample", "int32_t sample", "hear"),
    ("int32_t far;", "int64_t far;", "karst_place"),
    ("uint32_t inner;", "uint32_t inner, more;", "karst_inner"),
    ("uint32_t datum;", "uint32_t datum, more;", "karst_data"),
    ("uint32_t value;", "uint32_t value, more;", "karst_value"),
    ("void *reserved[2];", "void *hook, *reserved[2];", "karst_roomy"),
    ("int16_t used;", "uint16_t used;", "karst_roomy"),
    ("uint32_t cell;", "uint16_t cell;", "karst_row"),
    ("uint8_t first", "uint16_t first", "karst_defaults"),
    ("karst_defaults", "karst_usual", "karst_defaults"),
    ("KARST_CARVE,", "KARST_CARVE, KARST_PAINT,", "KARST_FILL was 1, and is now 2"),
    ("KARST_ROCK = 1", "KARST_ROCK = 2", "KARST_ORE was 2, and is now 3"),
    ("(1 << 8)", "(1 << 9)", "KARST_LIMIT was 256, and is now 512"),
    ("343.0F", "343.5F", "KARST_SPEED was 343"),
    ("/ 2", "/ 3", "KARST_HALF was"),
    ("KARST_1.0", "KARST_1.1", "karst_open was KARST_1.0"),
    ("static inline", "KARST_API void karst_new(void); static inline", "no library exports it"),
    ("void *rows) {}", "void *rows) {} void karst_leak(void) {}", "is in no public header"),
]


class Abi(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.root / "include/karst").mkdir(parents=True)
        (self.root / "abi").mkdir()
        self.assert_passes("restart")

    def tool(self, action, *changes):
        files = {"include/karst/all.h": HEADER, "all.c": SOURCE, "all.map": MAP}
        for old, new in changes:
            self.assertIn(old, "".join(files.values()))
            files = {name: text.replace(old, new) for name, text in files.items()}
        for name, text in files.items():
            (self.root / name).write_text(text)
        link = "-Wl,--version-script=all.map,-soname=libkarst.so.1"
        run("gcc", "-shared", "-fPIC", "-Iinclude", "all.c", link, "-o", "all.so", cwd=self.root)
        tool = ROOT / "tools/abi/main.py"
        return attempt(sys.executable, "-B", tool, action, ".", "all.so", cwd=self.root)

    def assert_passes(self, action, *changes):
        verdict = self.tool(action, *changes)
        self.assertEqual(verdict.returncode, 0, verdict.stderr)

    def assert_refuses(self, words, action, *changes):
        verdict = self.tool(action, *changes)
        self.assertEqual(verdict.returncode, 1)
        self.assertIn(words, verdict.stderr)
        self.assertIn("The ABI is broken", verdict.stderr)

    def record(self):
        return {file.name: file.read_text() for file in (self.root / "abi").iterdir()}

    def test_it_allows_what_programs_survive(self):
        self.assert_passes(
            "check",
            GROWTH,
            *NEW_FUNCTION,
            ("KARST_FILL }", "KARST_FILL, KARST_PAINT }"),
            ("KARST_ORE }", "KARST_ORE, KARST_WATER }"),
            ("karst_inner held;", "karst_inner held; int added;"),
            ("(1 << 8)", "256\n#define KARST_NEW 1"),
            ("MINOR 0", "MINOR 1"),
            ("int secret;", "double secret;"),
            ("karst_point at", "karst_point where"),
            ("int32_t far;", "int far;"),
            ("flag, reserved[3];", "flag, second, reserved[2]; float third;"),
            ("void *reserved[2];", "void *hook, *reserved[1];"),
        )

    def test_it_refuses_each_break(self):
        for old, new, words in BREAKS:
            with self.subTest(new):
                self.assert_refuses(words, "check", (old, new))

    def test_growth_hides_no_break_in_the_struct_or_behind_it(self):
        self.assert_refuses("pitch", "check", GROWTH, ("gain, pitch", "pitch, gain"))
        self.assert_refuses("karst_place", "check", GROWTH, ("int32_t far", "float far"))

    def test_a_break_is_not_recorded(self):
        before = self.record()
        self.assert_refuses("KARST_LIMIT", "record", ("(1 << 8)", "1"))
        self.assertEqual(self.record(), before)

    def test_a_new_function_is_recorded_only_under_a_new_version(self):
        self.assert_refuses("raise KARST_VERSION_MINOR", "record", *NEW_FUNCTION)
        later = ("karst_*; };", "karst_*; }; KARST_1.1 { karst_new; };")
        self.assert_passes("record", *NEW_FUNCTION, later)
        self.assert_refuses("karst_new is gone", "check")

    def test_the_record_names_no_path(self):
        self.assertNotRegex("".join(self.record().values()), "='/|path=")


if __name__ == "__main__":
    unittest.main()

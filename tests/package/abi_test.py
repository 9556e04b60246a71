"""The check of the ABI, on a small library, programs and classes in which breaks are planted."""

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

KARST = r"""#!/bin/sh
command() { printf "Usage: karst $1 [OPTION...]\n\nDoes it.\n\n$2\nExample:\n  karst\n"; }
case $1 in
--help) printf "Usage: karst COMMAND\n\n  dig  It\n  log  Lists\n  new  Makes\n  undo  Undoes\n" ;;
dig) command "dig SOURCE -o OUT" "  SOURCE  It\n  -o, --output OUT  It\n  -q, --quiet  It
  --deep  It\n  --force  It\n  --size N  It\n  --between P P  It\n  --look NAME  It: a, b, c\n" ;;
log) command "log WORLD [N]" "  WORLD  It\n  N  How many\n" ;;
new) command "new FILE" "  FILE  It\n  --from X  It\n" ;;
*) command "$1 [STEPS]" "  STEPS  It\n" ;;
esac
"""

SANDBOX = r"""#!/bin/sh
printf "Usage: karst-sandbox [OPTION...]\n\nPlays.\n\n  --mute  It\n"
"""

CLASS = """
class KarstCave extends Node3D
enum Wall
const WALL_ROCK
const WALL_ORE
var seed: int = 1 @range(0,9)
var depth: int
var title: String
var wet: bool
var volume: float @read_only
signal dug(voxels: int)
signal fell(mass: float)
signal lit()
func dig(at: Vector3 = Vector3(0, 0, 0), radius: float = 1.0)
func fill(material: int) -> bool
func count() -> int
func link(from: Vector3, to: Vector3)
func flood(level: int = 3)
func grow()
func shrink(by: int = 1)
func forget()
func _private(bytes: int)
static func open(path: String) -> KarstCave
virtual func _generate(step: int)
"""

GUEST = r"""
#ifdef __wasm__
#include <stdint.h>
#define KARST_HOST_CALL(name) __attribute__((import_module("karst"), import_name(#name)))
typedef struct karst_host karst_host;
KARST_HOST_CALL(roll) uint64_t karst_host_roll(karst_host *host);
KARST_HOST_CALL(say)
void karst_host_say(karst_host *host, const char *text);
KARST_HOST_CALL(halt) void karst_host_halt(karst_host *host);
#define KARST_GUEST(name, type, start, tick) \
    __attribute__((export_name("karst_start"))) void name##_start(uint64_t seed) {} \
    __attribute__((export_name("karst_tick"))) void name##_tick(uint64_t now) {}
#endif
"""

FILES = {
    "include/karst/all.h": HEADER,
    "include/karst/guest.h": GUEST,
    "all.c": SOURCE,
    "all.map": MAP,
    "bin/karst": KARST,
    "bin/karst-sandbox": SANDBOX,
    "godot/api/cave.api": CLASS,
    "godot/api/lamp.api": "\nclass KarstLamp extends Node",
}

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

# Each of these harms another name, so one run finds them all. The last is how its line starts.
COMMAND_BREAKS = [
    (r"  undo  Undoes\n", r"  back  Undoes\n", "karst/undo is gone"),
    ("--deep", "--far", "karst/dig/--deep is gone"),
    ("-q, --quiet", "--quiet", "karst/dig/-q is gone"),
    ("--force", "--force N", "karst/dig/--force was a flag, and is now an option with 1 value"),
    ("--size N", "--size", "karst/dig/--size was an option with 1 value, and is now a flag"),
    ("--between P P", "--between P", "karst/dig/--between was an option with 2 values"),
    ("a, b, c", "a, c", "karst/dig/--look=b is gone"),
    ("log WORLD [N]", "log WORLD N", "karst/log was a command that needs operand 1, and"),
    ("new FILE", "new FILE --from X", "karst/new was a command that needs operand 1, and"),
    (r"  N  How many\n", "", "karst/log/operand2 is gone"),
    ("--mute", "--silent", "karst-sandbox/--mute is gone"),
]

GODOT_BREAKS = [
    ("KarstLamp", "KarstLight", "KarstLamp is gone"),
    ("extends Node3D", "extends Node2D", "KarstCave was extends Node3D"),
    ("WALL_ROCK", "WALL_STONE", "KarstCave.WALL_ROCK is gone"),
    ("const WALL_ORE", "const WALL_ICE\nconst WALL_ORE", "KarstCave.WALL_ORE was const"),
    ("seed: int = 1", "seed: int = 2", "KarstCave.seed was"),
    ("depth: int", "depth: float", "KarstCave.depth was"),
    ("title: String", "title: String @read_only", "KarstCave.title was"),
    ("var wet", "var damp", "KarstCave.wet is gone"),
    ("dug(voxels: int)", "dug(voxels: int, by: int = 0)", "KarstCave.dug was"),
    ("fell(mass: float)", "fell(mass: int)", "KarstCave.fell was"),
    ("signal lit", "func lit", "KarstCave.lit was"),
    ("radius: float = 1.0", "radius: float = 2.0", "KarstCave.dig was"),
    ("material: int", "material: String", "KarstCave.fill was"),
    ("count() -> int", "count()", "KarstCave.count was"),
    ("from: Vector3, to: Vector3", "to: Vector3, from: Vector3", "KarstCave.link was"),
    ("level: int = 3", "level: int", "KarstCave.flood was"),
    ("grow()", "grow(by: int)", "KarstCave.grow was"),
    ("shrink(by: int = 1)", "shrink()", "KarstCave.shrink was"),
    ("func forget()\n", "", "KarstCave.forget is gone"),
    ("static func open", "func open", "KarstCave.open was"),
    ("step: int", "step: int, seed: int = 0", "KarstCave._generate was"),
]

GUEST_BREAKS = [
    ("CALL(halt)", "CALL(stop)", "karst.halt is gone"),
    (
        "uint64_t karst_host_roll",
        "uint32_t karst_host_roll",
        "karst.roll was import (i32) -> (i64)",
    ),
    ("const char *text", "const char *text, int size", "karst.say was import (i32, i32) -> ()"),
    ('"karst_start"', '"karst_begin"', "karst_start is gone"),
    ("uint64_t now", "uint32_t now", "karst_tick was export (i64) -> (), and is now export (i32)"),
]


class Abi(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ["include/karst", "godot/api", "abi", "bin", "lib"]:
            (self.root / folder).mkdir(parents=True)
        self.assert_passes("restart")

    def tool(self, action, *changes):
        files = FILES
        for old, new in changes:
            self.assertIn(old, "".join(files.values()))
            files = {name: text.replace(old, new) for name, text in files.items()}
        for name, text in files.items():
            documented = text.replace("\n", "\n## Help.\n") if name.endswith(".api") else text
            (self.root / name).write_text(documented)
            (self.root / name).chmod(0o755)
        link = "-Wl,--version-script=all.map,-soname=libkarst.so.1"
        library = "lib/libkarst_all.so"
        run("gcc", "-shared", "-fPIC", "-Iinclude", "all.c", link, "-o", library, cwd=self.root)
        tool = ROOT / "tools/abi/main.py"
        return attempt(sys.executable, "-B", tool, action, ".", ".", cwd=self.root)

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

    def test_it_allows_what_scripts_and_modules_survive(self):
        self.assert_passes(
            "check",
            (r"  log  Lists\n", r"  log  Lists them\n  redo  Redoes\n"),
            ("  --deep  It", r"  -d, --deep  It\n  --wide N  It"),
            ("a, b, c", "d, c, b, a"),
            ("--size N", "--size VOXELS"),
            ("dig SOURCE -o OUT", "dig [SOURCE]"),
            ('new FILE" "  FILE  It', r'new FILE [MORE]" "  FILE  It\n  MORE  It'),
            ("const WALL_ORE", "const WALL_ORE\nconst WALL_ICE"),
            ("var wet: bool", "var wet: bool\nvar dry: bool\nsignal dried()\nfunc drain(to: int)"),
            ("@range(0,9)", "@range(0,99)"),
            (" @read_only", ""),
            ("radius: float = 1.0", "radius: float = 1.0, up: Vector3 = Vector3(0, 1, 0)"),
            ("path: String", "path: String, frame: int = 0"),
            ("material: int", "material: int = 1"),
            ("_private(bytes: int)", "_private()"),
            ("karst_host_halt", "karst_host_stop"),
            ("const char *text", "const uint8_t *bytes"),
            ("#define KARST_GUEST", "KARST_HOST_CALL(x) void karst_x(void);\n#define KARST_GUEST"),
            ("now) {}", 'now) {} __attribute__((export_name("karst_end"))) void name##_end() {}'),
        )

    def test_it_names_each_break_of_a_script_or_a_module(self):
        breaks = {"commands": COMMAND_BREAKS, "godot": GODOT_BREAKS, "guests": GUEST_BREAKS}
        for table, planted in breaks.items():
            verdict = self.tool("check", *[(old, new) for old, new, _ in planted])
            self.assertEqual(verdict.returncode, 1)
            for _, _, words in planted:
                self.assertIn(f"abi/{table}.txt: {words}", verdict.stderr)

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

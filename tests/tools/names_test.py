"""The check of names finds each kind of planted fault, and passes what is in use."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
import names

DEFINITIONS = [
    "int SPARE(int a,\n          int b);\n",
    "static inline const char *SPARE(void) {\n}\n",
    "#define SPARE 1\n",
    "#define SPARE(a) (a)\n",
    "enum { SPARE = 1 };\n",
    "enum {\n    SPARE = 1,\n};\n",
]
USE = "int main(void) {\n    return SPARE(1);\n}\n"


def faults_of(files):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return list(names.faults(root))


class Names(unittest.TestCase):
    def test_what_is_used_or_public_passes(self):
        for text in DEFINITIONS:
            with self.subTest(text=text):
                self.assertEqual(faults_of({"src/a/a.h": text, "apps/cli/b.c": USE}), [])
                self.assertEqual(faults_of({"src/a/a.h": text, "include/karst/a.h": text}), [])

    def test_comments_strings_and_tests_keep_nothing_alive(self):
        for text in DEFINITIONS:
            with self.subTest(text=text):
                files = {"src/a/a.h": text, "src/a/a.c": '"SPARE" // SPARE\n', "tests/a.c": USE}
                self.assertEqual(faults_of(files), ["src/a/a.h: nothing uses SPARE"])

    def test_a_prototype_is_no_use(self):
        (found,) = faults_of({"src/a/a.h": "int f(void);\n", "src/a/a.c": "int f(void) {\n}\n"})
        self.assertIn("nothing uses f", found)

    def test_two_types_of_one_name_are_found(self):
        first = {"include/karst/a.h": "typedef struct karst_pool {\n} karst_pool;\n"}
        for text in ["typedef enum karst_pool { A } karst_pool;\n", "typedef int *karst_pool;\n"]:
            with self.subTest(text=text):
                (found,) = faults_of({**first, "src/b/b.h": text})
                self.assertIn("karst_pool is also defined in include/karst/a.h", found)
        forward = "typedef struct karst_pool karst_pool;\n"
        self.assertEqual(faults_of({**first, "src/b/b.h": forward}), [])


if __name__ == "__main__":
    unittest.main()

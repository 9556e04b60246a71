"""docs/limits.md names every limit of the public headers, and gives its value."""

import math
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from pages import ROOT

LIMIT = re.compile(r"(?m)^#define (KARST_\w*(?:MAX_|MIN_)\w+|KARST_\w+_(?:MAX|LIMIT))\b")
NUMBER = re.compile(r"(1/)?(\d+(?:,\d{3})*(?:\.\d+)?)(?:\^(-?\d+))?(?: ([KMG])iB)?( - 1\b)?")


def values_of(names):
    """As the compiler has them."""
    headers = sorted(path.name for path in ROOT.glob("include/karst/*.h") if path.stem != "vulkan")
    source = "".join(f"#include <karst/{name}>\n" for name in headers)
    prints = "".join(f'printf("%.17g\\n", (double){name});' for name in names)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "limits"
        subprocess.run(
            [os.environ.get("CC", "cc"), "-xc", "-", f"-I{ROOT}/include", "-o", program],
            input=f"{source}#include <stdio.h>\nint main(void) {{ {prints} }}".encode(),
            check=True,
        )
        return dict(zip(names, map(float, subprocess.check_output(program).split()), strict=True))


def numbers_in(text):
    """Such as 1,024, 1/16, 2^-24, 16 MiB and 2 GiB - 1."""
    for inverse, digits, exponent, unit, less_one in NUMBER.findall(text):
        value = float(digits.replace(",", "")) ** int(exponent.replace("-", "-") or 1)
        value = value * 1024 ** " KMG".index(unit or " ") - bool(less_one)
        yield 1 / value if inverse else value


def faults(page, values, required):
    """A row's constants must have the first numbers of its limit, in order."""
    for limit, constants in re.findall(r"(?m)^\|[^|]*\|([^|]*)\|([^|]*)\|$", page):
        # The lower end of a range may have no constant.
        numbers = numbers_in(limit if "MIN_" in constants else re.sub(r"^ \S+ to ", "", limit))
        for name in re.findall(r"KARST_\w+", constants):
            if not math.isclose(next(numbers, math.nan), values[name], rel_tol=1e-12):
                yield f"{name} is {values[name]:.12g}, and its row says{limit}"
    for name in required:
        if not re.search(rf"(?m)`{name}`[^|]*\|$", page):
            yield f"{name} has no row"


class Limits(unittest.TestCase):
    def test_the_page_agrees_with_the_headers(self):
        page = (ROOT / "docs/limits.md").read_text().replace("\N{MINUS SIGN}", "-")
        required = LIMIT.findall("".join(p.read_text() for p in ROOT.glob("include/karst/*.h")))
        self.assertGreater(len(required), 100)
        values = values_of(sorted(set(re.findall(r"KARST_\w+", page))))
        if found := list(faults(page, values, required)):
            self.fail("\n".join(["", *found]))

    def test_each_planted_fault_is_found(self):
        values = {"KARST_MIN_A": 0.0625, "KARST_MAX_A": 2**31 - 1, "KARST_MAX_B": 4096}
        sound = (
            "| A | 1/16 to 2 GiB - 1 | `KARST_MIN_A`, `KARST_MAX_A` |\n"
            "| B | 1 to 4,096 voxels, and 64 by default | `KARST_MAX_B` |\n"
        )
        self.assertEqual(list(faults(sound, values, values)), [])
        for old, new, words in [
            ("1/16", "16", "KARST_MIN_A is 0.0625"),
            (" - 1", "", "KARST_MAX_A is 2147483647"),
            ("4,096 voxels, and 64", "64 voxels, and 2^12", "KARST_MAX_B is 4096"),
            ("`KARST_MAX_B`", "", "KARST_MAX_B has no row"),
        ]:
            with self.subTest(words):
                (fault,) = faults(sound.replace(old, new), values, values)
                self.assertIn(words, fault)


if __name__ == "__main__":
    unittest.main()

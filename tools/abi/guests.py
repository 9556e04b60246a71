"""What a WebAssembly module imports and exports, by compiling one that makes every host call."""

import re
import subprocess
from pathlib import Path

from tables import Form, Table

HOST_CALL = re.compile(r"^KARST_HOST_CALL\(\w+\)[^(]*\b(\w+)\(", re.MULTILINE)

GUEST = """
#include <karst/guest.h>
static void step(karst_host *host, int *state, uint64_t number) {}
KARST_GUEST(probe, int, step, step);
"""


def directives(assembly: str, name: str) -> Table:
    """What those of one name say about each symbol."""
    return dict(re.findall(rf'^\s*\.{name}\s+(\w+),? "?([^"\n]+)', assembly, re.MULTILINE))


def read(include: Path) -> Table:
    calls = HOST_CALL.findall((include / "karst/guest.h").read_text(encoding="utf-8"))
    code = GUEST + "".join(f"__typeof__({call}) *{call}_ = {call};\n" for call in calls)
    command = ["clang", "--target=wasm32", f"-I{include}", "-S", "-o", "-", "-x", "c", "-"]
    assembly = subprocess.check_output(command, input=code, encoding="utf-8")
    types, modules = directives(assembly, "functype"), directives(assembly, "import_module")
    imports = directives(assembly, "import_name").items()
    exports = directives(assembly, "export_name").items()
    table = {f"{modules[symbol]}.{name}": f"import {types[symbol]}" for symbol, name in imports}
    return table | {name: f"export {types[symbol]}" for symbol, name in exports}


FORM = Form("Each function that a WebAssembly module imports or exports")

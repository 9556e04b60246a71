"""Records all that programs are written against, or checks that they survive what has changed."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The readers that the addon's bindings and the man pages are made with.
sys.path.append(str(Path(__file__).resolve().parents[2] / "godot/bindings"))
sys.path.append(str(Path(__file__).resolve().parents[2] / "packaging/manuals"))

import commands
import godot_classes
import guests
from corpus import Corpus
from probe import Probe, run
from tables import Form, Table, read_table, table_breaks, write_table

# These count releases, so they are meant to change.
VERSION_NUMBERS = re.compile(r"KARST_(VERSION(_MAJOR|_MINOR|_PATCH)?|(FORMAT|PROTOCOL)_VERSION)")

PROGRAMS = ["karst", "karst-sandbox"]

# The record has NAME.txt for each.
FORMS = {
    "symbols": Form("Each symbol, its version and its library"),
    "constants": Form("Each enumerator and macro"),
    "commands": commands.FORM,
    "godot": godot_classes.FORM,
    "guests": guests.FORM,
}


@dataclass
class Abi:
    types: Corpus
    tables: dict[str, Table]

    @property
    def symbols(self) -> Table:
        return self.tables["symbols"]


def read_record(folder: Path) -> Abi:
    types = Corpus((folder / "types.abi").read_text(encoding="utf-8"))
    return Abi(types, {name: read_table(folder / f"{name}.txt") for name in FORMS})


def write_record(folder: Path, abi: Abi) -> None:
    (folder / "types.abi").write_text(abi.types.text(), encoding="utf-8")
    for name, form in FORMS.items():
        write_table(folder / f"{name}.txt", abi.tables[name], form)


def exported_symbols(libraries: list[Path]) -> Table:
    symbols = {}
    for library in libraries:
        soname = "".join(re.findall(r"SONAME +(\S+)", run("objdump", "-p", library)))
        for line in run("nm", "--dynamic", "--defined-only", library).splitlines():
            kind, symbol = line.split()[-2:]
            name, _, version = symbol.partition("@@")
            if kind != "A" and not version.startswith("KARST_PRIVATE_"):
                symbols[name] = f"{version} {soname}"
    return symbols


def read_abi(probe: Probe, root: Path, build: Path) -> Abi:
    types = Corpus(probe.types())
    types.tidy()
    constants = {
        name: value
        for name, value in probe.constants().items()
        if not VERSION_NUMBERS.fullmatch(name)
    }
    tables = {
        "symbols": exported_symbols(sorted(build.glob("lib/libkarst_*.so"))),
        "constants": constants,
        "commands": commands.read([build / "bin" / name for name in PROGRAMS]),
        "godot": godot_classes.read(root / "godot/api"),
        "guests": guests.read(probe.include),
    }
    return Abi(types, tables)


def export_faults(declared: set[str], exported: Table) -> Iterator[str]:
    for name in sorted(declared - exported.keys()):
        yield f"{name} is in a public header, but no library exports it"
    for name in sorted(exported.keys() - declared):
        yield f"{name} is exported, but is in no public header"


def type_breaks(old: Abi, new: Abi, scratch: Path) -> Iterator[str]:
    cut = Corpus(new.types.text())
    cut.take_back_growth(old.types, set(old.symbols))
    files = [scratch / "old.abi", scratch / "new.abi"]
    for file, corpus in zip(files, [old.types, cut], strict=True):
        file.write_text(corpus.text(), encoding="utf-8")
    # What abidiff calls harmless, such as a member's new name, breaks a program's source.
    command = [
        "abidiff",
        "--no-default-suppression",
        "--no-added-syms",
        "--harmless",
        *map(str, files),
    ]
    verdict = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if verdict.returncode != 0:
        yield f"abidiff says (NAME_ is a pointer to NAME):\n{verdict.stdout}"


def breaks(old: Abi, new: Abi, scratch: Path) -> Iterator[str]:
    for name, form in FORMS.items():
        for fault in table_breaks(old.tables[name], new.tables[name], form):
            yield f"abi/{name}.txt: {fault}"
    yield from type_breaks(old, new, scratch)


def late_symbols(old: Table, new: Table) -> Iterator[str]:
    """A version that is recorded has been released, so it can take no more."""
    released = {place.split()[0] for place in old.values()}
    for name in sorted(new.keys() - old.keys()):
        if (version := new[name].split()[0]) in released:
            yield f"{name} is new, but {version} is recorded already: raise KARST_VERSION_MINOR"


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "record", "restart"])
    parser.add_argument("root", type=Path, help="the folder that holds include/, godot/ and abi/")
    parser.add_argument("build", type=Path, help="the folder that holds lib/ and bin/")
    asked = parser.parse_args()
    record = asked.root / "abi"
    with tempfile.TemporaryDirectory() as scratch:
        probe = Probe(asked.root / "include", Path(scratch))
        new = read_abi(probe, asked.root, asked.build)
        faults = list(export_faults(probe.declared.exported, new.symbols))
        if asked.action != "restart":
            old = read_record(record)
            faults += breaks(old, new, Path(scratch))
        if asked.action == "record":
            faults += late_symbols(old.symbols, new.symbols)
    if faults:
        return "\n".join([*faults, "The ABI is broken. docs/install.md says what may change."])
    if asked.action != "check":
        write_record(record, new)
    counts = ", ".join(f"{len(table)} in {name}.txt" for name, table in new.tables.items())
    print(f"The ABI {'holds' if asked.action == 'check' else 'is recorded'}: {counts}.")
    return None


if __name__ == "__main__":
    sys.exit(main())

"""Records the ABI of the public API, or checks that programs survive what has changed in it."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corpus import Corpus
from probe import Probe, run

# These count releases, so they are meant to change.
VERSION_NUMBERS = re.compile(r"KARST_(VERSION(_MAJOR|_MINOR|_PATCH)?|(FORMAT|PROTOCOL)_VERSION)")

Table = dict[str, str]


@dataclass
class Abi:
    types: Corpus
    symbols: Table  # The version and the library of each.
    constants: Table


def read_table(path: Path) -> Table:
    lines = path.read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines if not line.startswith("#"))


def write_table(path: Path, table: Table, subject: str) -> None:
    lines = [f"# {subject}. `./dev abi record` writes this."]
    lines += [f"{name} {table[name]}" for name in sorted(table)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def read_record(folder: Path) -> Abi:
    types = Corpus((folder / "types.abi").read_text(encoding="utf-8"))
    return Abi(types, read_table(folder / "symbols.txt"), read_table(folder / "constants.txt"))


def write_record(folder: Path, abi: Abi) -> None:
    (folder / "types.abi").write_text(abi.types.text(), encoding="utf-8")
    write_table(folder / "symbols.txt", abi.symbols, "Each symbol, its version and its library")
    write_table(folder / "constants.txt", abi.constants, "Each enumerator and macro")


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


def read_abi(probe: Probe, libraries: list[Path]) -> Abi:
    types = Corpus(probe.types())
    types.tidy()
    constants = {
        name: value
        for name, value in probe.constants().items()
        if not VERSION_NUMBERS.fullmatch(name)
    }
    return Abi(types, exported_symbols(libraries), constants)


def export_faults(declared: set[str], exported: Table) -> Iterator[str]:
    for name in sorted(declared - exported.keys()):
        yield f"{name} is in a public header, but no library exports it"
    for name in sorted(exported.keys() - declared):
        yield f"{name} is exported, but is in no public header"


def table_breaks(old: Table, new: Table) -> Iterator[str]:
    for name, value in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif new[name] != value:
            yield f"{name} was {value}, and is now {new[name]}"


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
    yield from table_breaks(old.symbols, new.symbols)
    yield from table_breaks(old.constants, new.constants)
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
    parser.add_argument("root", type=Path, help="the folder that holds include/ and abi/")
    parser.add_argument("libraries", type=Path, nargs="+", help="all of the shared libraries")
    asked = parser.parse_args()
    record = asked.root / "abi"
    with tempfile.TemporaryDirectory() as scratch:
        probe = Probe(asked.root / "include", Path(scratch))
        new = read_abi(probe, asked.libraries)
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
    counts = f"{len(new.symbols)} symbols and {len(new.constants)} constants"
    print(f"The ABI {'holds' if asked.action == 'check' else 'is recorded'}: {counts}.")
    return None


if __name__ == "__main__":
    sys.exit(main())

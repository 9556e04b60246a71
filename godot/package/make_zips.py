"""Packs what build.sh has made: make_zips.py FOLDER OUTPUT SYSTEM...

OUTPUT receives karst-godot.zip, to unpack into any project, and karst-demo.zip, which is one.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

GODOT = Path(__file__).resolve().parent.parent
ADDON = "addons/karst"


def files_in(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and name.parts[0] not in (".godot", "addons"):
            yield prefix + name.as_posix(), path


def addon_files(folder: Path, systems: list[str]) -> dict[str, Path]:
    files = dict(files_in(GODOT / "addon/karst", f"{ADDON}/"))
    files[f"{ADDON}/LICENSE"] = GODOT.parent / "LICENSE"
    for system in systems:
        files |= files_in(folder / system / "godot" / ADDON / "bin", f"{ADDON}/bin/")
    for source in sorted((folder / "sources").iterdir()):
        files[f"{ADDON}/licences/{source.name}.txt"] = source / "debian/copyright"
    return files


def write(path: Path, files: dict[str, Path]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, source in files.items():
            archive.write(source, name)


def main(folder: Path, output: Path, systems: list[str]) -> None:
    output.mkdir(exist_ok=True)
    addon = addon_files(folder, systems)
    write(output / "karst-godot.zip", addon)
    demo = addon | dict(files_in(GODOT / "demo", ""))
    write(output / "karst-demo.zip", {f"karst-demo/{name}": path for name, path in demo.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])

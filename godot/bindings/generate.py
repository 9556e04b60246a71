"""Writes the extension's boilerplate: generate.py FOLDER

FOLDER has the extension_api.json that Godot dumps. It receives engine.{h,c} for the calls into
Godot, classes.{h,c} for the calls from it, and texts.{h,c} with the help and the shader.
"""

import json
import sys
from pathlib import Path

import api
import classes
import engine
import help
from values import c_bytes

ROOT = Path(__file__).resolve().parent.parent


def texts(declared: dict[str, api.Class]) -> tuple[list[str], list[str]]:
    header = ["extern const char kg_shader[];", "extern const char *const kg_help[];"]
    shader = (ROOT / "shaders/voxels.gdshaderinc").read_text(encoding="ascii")
    source = ['#include "texts.h"', c_bytes("kg_shader", shader)]
    source += (f"static {c_bytes(name, help.xml(made))}" for name, made in declared.items())
    source.append(f"const char *const kg_help[] = {{{', '.join(declared)}, 0}};")
    return header, source


def write(folder: Path, name: str, header: list[str], source: list[str]) -> None:
    """Leaves alone what has not changed, so that it is not compiled again."""
    for suffix, lines in (("h", ["#pragma once", *header]), ("c", source)):
        path = folder / f"{name}.{suffix}"
        text = "\n".join(["// Made by godot/bindings/generate.py.", *lines, ""])
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


def main(folder: Path) -> None:
    godot = json.loads((folder / "extension_api.json").read_text(encoding="utf-8"))
    listing = (ROOT / "bindings/engine.txt").read_text(encoding="ascii")
    declared = {made.name: made for made in map(api.read, sorted(ROOT.glob("api/*.api")))}
    write(folder, "engine", *engine.generate(godot, listing))
    write(folder, "classes", *classes.generate(declared))
    write(folder, "texts", *texts(declared))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The Godot classes, from the files that the addon's bindings are generated from."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import api
from tables import Form, Table

READ_ONLY = " @read_only"


def spell(value: api.Value) -> str:
    return f"{value.name}: {value.type}" + (f" = {value.default}" if value.default else "")


def declaration(routine: api.Routine) -> str:
    keyword = routine.kind if routine.kind in ("func", "signal") else f"{routine.kind} func"
    result = f" -> {routine.result}" if routine.result else ""
    return f"{keyword} {routine.name}({', '.join(map(spell, routine.arguments))}){result}"


def entries(made: api.Class) -> Iterator[tuple[str, str]]:
    yield made.name, f"extends {made.parent}"
    for each in made.constants:
        yield f"{made.name}.{each.name}", f"const {spell(each)}"
    # A scene leaves out a property that has its default, so a new default would change the scene.
    for each in made.properties:
        access = READ_ONLY if each.hint == "read_only" else ""
        yield f"{made.name}.{each.name}", f"var {spell(each)}{access}"
    for routine in made.routines:
        if routine.kind == "virtual" or not routine.name.startswith("_"):
            yield f"{made.name}.{routine.name}", declaration(routine)


def read(folder: Path) -> Table:
    return dict(entry for file in folder.glob("*.api") for entry in entries(api.read(file)))


def takes_old_calls(old: api.Routine, new: api.Routine) -> bool:
    """Defaults may be added, and arguments that have one."""
    kept, added = new.arguments[: len(old.arguments)], new.arguments[len(old.arguments) :]
    as_before = [
        now if then.default else replace(now, default=None)
        for then, now in zip(old.arguments, kept, strict=False)
    ]
    return replace(new, arguments=as_before) == old and all(each.default for each in added)


def keeps(old: str, new: str) -> bool:
    # Signals and virtual methods call a script's own functions, so their arguments are fixed.
    if all(text.startswith(("func ", "static func ")) for text in (old, new)):
        return takes_old_calls(api.parse_routine(old, ""), api.parse_routine(new, ""))
    return old in (new, new + READ_ONLY)


FORM = Form("Each Godot class, and its members", keeps)

"""C functions for those of Godot's methods and constants that engine.txt lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from values import C_TYPES, c_string, declare, snake_case, variant_type

TEXTS = {"String": "gd_string", "StringName": "gd_name"}


@dataclass
class Method:
    owner: str
    about: dict[str, Any]  # Its entry in Godot's JSON.
    is_built_in: bool
    is_of_singleton: bool


def plain_type(name: str) -> str:
    if name.startswith(("enum::", "bitfield::")):
        return "int"
    return "Array" if name.startswith("typedarray::") else name


def c_type(name: str) -> str:
    return C_TYPES.get(name, "gd_object *")


def parse(listing: str) -> Iterator[tuple[str, str]]:
    """A word with a colon starts a class, and the other words are its members."""
    owner = ""
    for line in listing.splitlines():
        for word in line.partition("#")[0].split():
            if word.endswith(":"):
                owner = word[:-1]
            else:
                yield owner, word


def wrapper(method: Method, index: int) -> Iterator[str]:
    about = method.about
    result = plain_type(about.get("return_type") or about.get("return_value", {}).get("type", ""))
    arguments = [(f"{a['name']}_", plain_type(a["type"])) for a in about.get("arguments", [])]
    parameters = [declare("const char *" if t in TEXTS else c_type(t), n) for n, t in arguments]
    receiver = "NULL"
    if method.is_of_singleton:
        receiver = f"gd_singleton_of(&gd_bindings[{index}])"
    elif not about["is_static"]:
        receiver = "self"
        parameters.insert(0, f"{c_type(method.owner)} *self".replace("* *", "*"))
    name = f"gd_{snake_case(method.owner)}_{about['name']}"
    signature = declare(c_type(result) if result else "void", name)
    yield f"static inline {signature}({', '.join(parameters) or 'void'}) {{"
    texts = [(n, t) for n, t in arguments if t in TEXTS]
    yield from (f"    {TEXTS[t]} {n}text = {TEXTS[t]}_of({n});" for n, t in texts)
    places = [f"&{n}text" if t in TEXTS else f"&{n}" for n, t in arguments]
    yield f"    const void *arguments[] = {{{', '.join(places) or 'NULL'}}};"
    if result:
        yield f"    {declare(c_type(result), 'result')} = {{0}};"
    if result in ("Array", "Dictionary"):
        yield f"    gd_construct({variant_type(result)}, &result);"
    call = f"{receiver}, arguments, {'&result' if result else 'NULL'}"
    if method.is_built_in:
        yield f"    gd_bindings[{index}].built_in({call}, {len(arguments)});"
    else:
        yield f"    gd.object_method_bind_ptrcall(gd_bindings[{index}].method, {call});"
    yield from (f"    gd_destroy({variant_type(t)}, &{n}text);" for n, t in texts)
    yield "    return result;\n}" if result else "}"


def binding(method: Method) -> str:
    kind = variant_type(method.owner) if method.is_built_in else "GD_TYPE(OBJECT)"
    return (
        f"    {{.type = {kind}, .owner = {c_string(method.owner)}, "
        f".name = {c_string(method.about['name'])}, .hash = {method.about['hash']}}},"
    )


def generate(godot: dict[str, Any], listing: str) -> tuple[list[str], list[str]]:
    """The lines of a header, and of its source."""
    built_in = {entry["name"]: entry for entry in godot["builtin_classes"]}
    owners = built_in | {entry["name"]: entry for entry in godot["classes"]}
    owners["Global"] = {"enums": godot["global_enums"]}
    singletons = {entry["name"] for entry in godot["singletons"]}
    header, table = ['#include "glue/values.h"'], list[str]()
    for owner, member in parse(listing):
        entry = owners[owner]
        constants = entry.get("constants", []) + [
            value for enum in entry.get("enums", []) for value in enum["values"]
        ]
        members = entry.get("methods", []) + constants
        about = next((each for each in members if each["name"] == member), None)
        if about is None:
            raise SystemExit(f"engine.txt: this Godot has no {owner}.{member}")
        if "value" in about:
            header.append(f"#define GD_{member} INT64_C({about['value']})")
        else:
            method = Method(owner, about, owner in built_in, owner in singletons)
            header += wrapper(method, len(table))
            table.append(binding(method))
    source = ['#include "engine.h"', "gd_binding gd_bindings[] = {", *table, "    {0},", "};"]
    return header, source

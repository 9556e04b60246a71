"""Godot's types, as the glue in src/glue/values.h spells them."""

import json
import re

C_TYPES = {
    "bool": "bool",
    "int": "int64_t",
    "float": "double",
    "String": "gd_string",
    "StringName": "gd_name",
    "Vector2i": "gd_vector2i",
    "Vector3": "gd_vector3",
    "Vector3i": "karst_int3",
    "AABB": "gd_aabb",
    "Quaternion": "gd_quaternion",
    "Basis": "gd_basis",
    "Transform3D": "gd_transform",
    "Color": "gd_colour",
    "RID": "gd_rid",
    "Callable": "gd_callable",
    "Dictionary": "gd_dictionary",
    "Array": "gd_array",
    "PackedByteArray": "gd_packed",
    "PackedInt32Array": "gd_packed",
    "PackedStringArray": "gd_packed",
    "PackedVector3Array": "gd_packed",
    "Variant": "gd_variant",
}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]\d\d)(?=[A-Z])|(?<=r3)(?=A)", "_", name).lower()


def variant_type(name: str) -> str:
    """The C constant for a type. Whatever is not built in is an object."""
    if name == "Variant":
        return "GD_TYPE(NIL)"
    return f"GD_TYPE({snake_case(name).upper() if name in C_TYPES else 'OBJECT'})"


def declare(c_type: str, name: str) -> str:
    return f"{c_type}{'' if c_type.endswith('*') else ' '}{name}"


def c_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def c_bytes(name: str, text: str) -> str:
    """Defines a text of any length, which a string literal could not hold."""
    values = ",".join(str(byte) for byte in text.encode("ascii") + b"\0")
    return f"const char {name}[] = {{{values}}};"

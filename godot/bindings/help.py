"""A class's help, as the XML that Godot's editor shows."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from api import Class, Value


def marked_up(text: str) -> str:
    """Joins the lines of each paragraph, and turns backticks into Godot's markup."""
    parts = text.split("```")
    for index, part in enumerate(parts):
        if index % 2:
            parts[index] = f"\n[codeblock]{part}[/codeblock]\n"
        else:
            prose = "\n".join(each.replace("\n", " ") for each in part.strip().split("\n\n"))
            parts[index] = re.sub(r"`([^`]+)`", r"[code]\1[/code]", prose)
    return "".join(parts)


def typed(parent: Element, tag: str, value: Value) -> Element:
    element = SubElement(parent, tag, type=value.type)
    if value.name:
        element.set("name", value.name)
    if "." in value.type:
        element.attrib |= {"type": "int", "enum": value.type}
    elif "[" in value.type:
        element.set("type", value.type[len("Array[") : -1] + "[]")
    if value.default:
        element.set("default", value.default)
    return element


def xml(made: Class) -> str:
    root = Element("class", name=made.name, inherits=made.parent)
    brief, _, rest = made.help.partition("\n\n")
    SubElement(root, "brief_description").text = marked_up(brief)
    SubElement(root, "description").text = marked_up(rest or brief)
    methods, members, signals, constants = (
        SubElement(root, tag) for tag in ("methods", "members", "signals", "constants")
    )
    for routine in made.routines:
        if routine.name.startswith("_") and routine.kind != "virtual":
            continue
        is_signal = routine.kind == "signal"
        element = SubElement(*((signals, "signal") if is_signal else (methods, "method")))
        element.set("name", routine.name)
        if routine.kind in ("static", "virtual"):
            element.set("qualifiers", routine.kind)
        if not is_signal:
            typed(element, "return", Value("", routine.result or "void"))
        for index, argument in enumerate(routine.arguments):
            typed(element, "param", argument).set("index", str(index))
        SubElement(element, "description").text = marked_up(routine.help)
    for value in made.properties:
        member = typed(members, "member", value)
        member.set("setter", "" if value.hint == "read_only" else f"set_{value.name}")
        member.set("getter", f"get_{value.name}")
        member.text = marked_up(value.help)
    for value in made.constants:
        enum, number = value.type.partition(".")[2], str(value.default)
        constant = SubElement(constants, "constant", name=value.name, value=number, enum=enum)
        constant.text = marked_up(value.help)
    return tostring(root, encoding="unicode", short_empty_elements=False)

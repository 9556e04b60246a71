"""For each of the addon's classes: its struct, the prototypes that src/ defines, and its tables."""

import re
from collections.abc import Iterator

from api import Class, Routine, Value
from values import C_TYPES, c_string, declare, variant_type

HINTS = {
    "range": "RANGE",
    "suggest": "ENUM_SUGGESTION",
    "multiline": "MULTILINE_TEXT",
    "placeholder": "PLACEHOLDER_TEXT",
    "physics_layers": "LAYERS_3D_PHYSICS",
    "render_layers": "LAYERS_3D_RENDER",
}
USAGES = {"read_only": "NONE", "hidden": "STORAGE"}
HOOKS = {"init": "", "release": "", "changed": "", "notification": ", int32_t what"}


def prefix(name: str) -> str:
    """KarstWorldConfig is kg_config in C."""
    return "kg_" + re.sub(".*(?=[A-Z])", "", name).lower()


def plain(name: str) -> str:
    """The type without its enum or its elements."""
    return "int" if "." in name else name.partition("[")[0]


def is_own(name: str) -> bool:
    return plain(name).startswith("Karst")


def c_type(name: str | None) -> str:
    if name is None:
        return "void"
    return f"{prefix(name)} *" if is_own(name) else C_TYPES.get(plain(name), "gd_object *")


def initialiser(value: Value) -> str:
    text = value.default or ""
    if "." in value.type:
        return "KG_" + text.rpartition(".")[2]
    if text == "Callable()":
        return "{0}"
    if text == "Basis()":
        return "{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}"
    if match := re.fullmatch(r"\w+\((.+)\)", text):
        return re.sub(r"\d\.\d+", r"\g<0>F", match[1])
    return text


def slot(value: Value, classes: dict[str, Class]) -> str:
    """What Godot is told about a property, an argument or a result."""
    name, hint, text = value.type, HINTS.get(value.hint, "NONE"), value.hint_text
    class_name = name if plain(name) not in C_TYPES or "." in name else ""
    if "." in name:
        members = classes[name.partition(".")[0]].members(name)
        words = (each.name.partition("_")[2].replace("_", " ").title() for each in members)
        hint, text = "ENUM", ",".join(words)
    elif "[" in name:
        hint, text = "ARRAY_TYPE", name[len("Array[") : -1]
    elif class_name:
        hint, text = "RESOURCE_TYPE", name
    fields = [
        f".name = {c_string(value.name)}, .type = {variant_type(plain(name))}",
        f".class_name = {c_string(class_name)}",
        f".hint = GD_PROPERTY_HINT_{hint}, .hint_text = {c_string(text)}",
        f".usage = GD_PROPERTY_USAGE_{USAGES.get(value.hint, 'DEFAULT')}",
    ]
    if value.default:
        fields.append(f".fallback = &(const {c_type(name)}){{{initialiser(value)}}}")
    return f"{{{', '.join(fields)}}}"


def function_name(made: Class, routine: Routine) -> str:
    return f"{prefix(made.name)}_{routine.name.lstrip('_')}"


def is_in_c(routine: Routine) -> bool:
    return routine.kind in ("func", "static", "override")


def declarations(made: Class) -> Iterator[str]:
    own = prefix(made.name)
    if made.constants:
        yield f"enum {{ {', '.join(f'KG_{c.name} = {c.default}' for c in made.constants)} }};"
    yield f"struct {own} {{\n    gd_instance base;"
    yield from (f"    {declare(c_type(each.type), each.name)};" for each in made.properties)
    if "init" in made.hooks:
        yield f"    struct {own}_state *state;"
    yield f"}};\nextern const gd_class {own}_class;"
    yield from (f"void {own}_{hook}({own} *self{HOOKS[hook]});" for hook in made.hooks)
    for routine in filter(is_in_c, made.routines):
        parameters = [] if routine.kind == "static" else [f"{own} *self"]
        parameters += [declare(c_type(each.type), each.name) for each in routine.arguments]
        signature = declare(c_type(routine.result), function_name(made, routine))
        yield f"{signature}({', '.join(parameters) or 'void'});"


def argument(value: Value, index: int) -> str:
    if is_own(value.type):
        return f"gd_instance_of(gd_object_at(arguments[{index}]), &{prefix(value.type)}_class)"
    if plain(value.type) not in C_TYPES:
        return f"gd_object_at(arguments[{index}])"
    return f"*(const {c_type(value.type)} *)arguments[{index}]"


def thunk(made: Class, routine: Routine) -> Iterator[str]:
    name = function_name(made, routine)
    yield f"static void call_{name}(void *self, const void *const *arguments, void *result) {{"
    yield "    (void)self, (void)arguments, (void)result;"
    values = [] if routine.kind == "static" else ["self"]
    values += [argument(each, index) for index, each in enumerate(routine.arguments)]
    call = f"{name}({', '.join(values)})"
    if routine.result is None:
        yield f"    {call};"
    elif is_own(routine.result):
        yield f"    gd_return_instance(result, {call});"
    else:
        yield f"    {declare(c_type(routine.result), 'value')} = {call};"
        yield f"    gd_move({variant_type(plain(routine.result))}, result, &value);"
    yield "}"


def method_entry(made: Class, routine: Routine, classes: dict[str, Class]) -> str:
    fields = [f".name = {c_string(routine.name)}, .kind = GD_{routine.kind.upper()}"]
    if is_in_c(routine):
        fields.append(f".call = call_{function_name(made, routine)}")
    if routine.result:
        fields.append(f".result = &(const gd_slot){slot(Value('', routine.result), classes)}")
    if routine.arguments:
        slots = ", ".join(slot(each, classes) for each in routine.arguments)
        fields.append(f".arguments = (const gd_slot[]){{{slots}}}")
        fields.append(f".argument_count = {len(routine.arguments)}")
    return f"    {{{', '.join(fields)}}},"


def definitions(made: Class, classes: dict[str, Class]) -> Iterator[str]:
    own = prefix(made.name)
    for routine in filter(is_in_c, made.routines):
        yield from thunk(made, routine)
    for hook in made.hooks:
        rest = HOOKS[hook]
        call = f"{own}_{hook}(self{', what' if rest else ''})"
        yield f"static void on_{own}_{hook}(void *self{rest}) {{\n    {call};\n}}"
    yield f"static const gd_method {own}_methods[] = {{"
    yield from (method_entry(made, routine, classes) for routine in made.routines)
    yield f"    {{0}},\n}};\nstatic const gd_property {own}_properties[] = {{"
    for each in made.properties:
        own_class = f"&{prefix(each.type)}_class" if is_own(each.type) else "NULL"
        yield (
            f"    {{{slot(each, classes)}, {c_string(each.group)}, &{own}_class, {own_class}, "
            f"offsetof({own}, {each.name})}},"
        )
    yield f"    {{.owner = NULL}},\n}};\nstatic const gd_constant {own}_constants[] = {{"
    for each in made.constants:
        enum = c_string(each.type.partition(".")[2])
        yield f"    {{{c_string(each.name)}, {enum}, {each.default}}},"
    yield f"    {{0}},\n}};\nconst gd_class {own}_class = {{"
    yield f"    .name = {c_string(made.name)}, .parent = {c_string(made.parent)},"
    yield f"    .size = sizeof({own}), .is_resource = {str(made.parent == 'Resource').lower()},"
    yield from (f"    .{part} = {own}_{part}," for part in ("methods", "properties", "constants"))
    yield from (f"    .{hook} = on_{own}_{hook}," for hook in made.hooks)
    yield "};"


def generate(classes: dict[str, Class]) -> tuple[list[str], list[str]]:
    """The lines of a header, and of its source."""
    header, source = ['#include "glue/class.h"'], ['#include "classes.h"']
    header += (f"typedef struct {prefix(name)} {prefix(name)};" for name in classes)
    for made in classes.values():
        header += declarations(made)
        source += definitions(made, classes)
    header.append("extern const gd_class *const kg_classes[]; // Ends with NULL.")
    everyone = "".join(f"&{prefix(name)}_class, " for name in classes)
    source.append(f"const gd_class *const kg_classes[] = {{{everyone}NULL}};")
    return header, source

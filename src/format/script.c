// Edit scripts: one op a line, as `mode shape numbers... [material] [options]`.
#include "base/error.h"
#include "base/file.h"
#include "base/options.h"
#include "base/point.h"
#include "base/text.h"
#include "edit/op.h"
#include "format/script_fields.h"
#include "format/script_stamps.h"
#include "format/script_words.h"

#include <karst/format.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct statement {
    karst_op op;
    const char *material; // In the script's text.
    bool pours;           // The line says that for `fill`.
    uint32_t line;
    uint32_t ticks; // In place of the op, unless it is 0.
} statement;

struct karst_script {
    karst_heap heap;
    karst_text text; // Parsing cuts it into words.
    ARRAY(statement) statements;
    karst_script_fields fields;
    karst_script_stamps stamps;
};

enum { MAX_NUMBERS = 9 };

#define PAST_EVERY_LIMIT INT64_C(999999999999)

typedef struct shape_syntax {
    const char *name;
    const char *form;
    const char *numbers[MAX_NUMBERS + 1]; // What messages call each.
} shape_syntax;

static const shape_syntax shapes[] = {
    [KARST_SHAPE_SPHERE] = {"sphere", "X Y Z RADIUS", {"x", "y", "z", "radius"}},
    [KARST_SHAPE_BOX] = {"box",
                         "X0 Y0 Z0 X1 Y1 Z1",
                         {"first x", "first y", "first z", "second x", "second y", "second z"}},
    [KARST_SHAPE_CAPSULE] = {"capsule",
                             "X0 Y0 Z0 X1 Y1 Z1 RADIUS",
                             {"first x", "first y", "first z", "second x", "second y", "second z",
                              "radius"}},
    [KARST_SHAPE_TOOL] = {"tool",
                          "X Y Z DX DY DZ REACH RADIUS DEPTH",
                          {"x", "y", "z", "direction's x", "direction's y", "direction's z",
                           "reach", "radius", "depth"}},
    [KARST_SHAPE_FIELD] = {"field", "FILE X Y Z SCALE", {"x", "y", "z", "scale"}},
};

// The options that may follow, in any order.
enum { OPTION_BLEND, OPTION_STRENGTH, OPTION_PLANE, OPTION_WITHIN, OPTION_POWER, OPTION_COUNT };

static const shape_syntax options[OPTION_COUNT] = {
    [OPTION_BLEND] = {"blend", "RADIUS", {"blend"}},
    [OPTION_STRENGTH] = {"strength", "SHARE", {"strength"}},
    [OPTION_PLANE] = {"plane",
                      "X Y Z NX NY NZ",
                      {"plane's x", "plane's y", "plane's z", "normal's x", "normal's y",
                       "normal's z"}},
    [OPTION_WITHIN] = {"within",
                       "X0 Y0 Z0 X1 Y1 Z1",
                       {"first x", "first y", "first z", "second x", "second y", "second z"}},
    [OPTION_POWER] = {"power", "N", {NULL}},
};

static bool takes_option(const karst_op *op, size_t option) {
    const bool takes[OPTION_COUNT] = {[OPTION_BLEND] =
                                          op->mode != KARST_PAINT && op->shape != KARST_SHAPE_BLAST,
                                      [OPTION_STRENGTH] = op->mode > KARST_REPLACE,
                                      [OPTION_PLANE] = op->mode == KARST_FLATTEN,
                                      [OPTION_WITHIN] = op->shape == KARST_SHAPE_FIELD,
                                      [OPTION_POWER] = true};
    return takes[option];
}

static const char *const modes[] = {
    [KARST_CARVE] = "carve",     [KARST_FILL] = "fill",         [KARST_PAINT] = "paint",
    [KARST_REPLACE] = "replace", [KARST_SMOOTHEN] = "smoothen", [KARST_FLATTEN] = "flatten"};

static karst_result parse_mode(const char *word, statement *parsed) {
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        if (karst_same_name(word, modes[mode])) {
            parsed->op.mode = (karst_mode)mode;
            return KARST_OK;
        }
    }
    if (karst_same_name(word, "pour")) {
        parsed->op.mode = KARST_FILL;
        parsed->pours = true;
        return KARST_OK;
    }
    return FAIL(KARST_ERROR_FORMAT,
                "unknown mode '%.*s'; a line starts with carve, fill, paint, replace, smoothen, "
                "flatten, pour, stamp, explode or tick",
                QUOTE(word));
}

static karst_result parse_shape(const char *word, karst_op *op) {
    if (!word) {
        return FAIL(KARST_ERROR_FORMAT,
                    "the shape is missing: sphere, box, capsule, tool or field");
    }
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        if (karst_same_name(word, shapes[shape].name)) {
            op->shape = (karst_shape)shape;
            return KARST_OK;
        }
    }
    return FAIL(KARST_ERROR_FORMAT,
                "unknown shape '%.*s'; the shapes are sphere, box, capsule, tool and field",
                QUOTE(word));
}

// Adds the form that the line should have to the last message.
static karst_result fail_with_form(const statement *parsed) {
    const karst_op *op = &parsed->op;
    if (op->shape == KARST_SHAPE_BLAST) {
        return FAIL(KARST_ERROR_FORMAT, "%s; the form is `explode X Y Z ENERGY [power N]`",
                    karst_last_error());
    }
    char ending[128] = "";
    for (size_t option = 0, used = 0; option < OPTION_COUNT; option++) {
        if (takes_option(op, option)) {
            used += (size_t)snprintf(ending + used, sizeof ending - used, " [%s %s]",
                                     options[option].name, options[option].form);
        }
    }
    return FAIL(KARST_ERROR_FORMAT, "%s; the form is `%s %s %s%s%s`", karst_last_error(),
                parsed->pours ? "pour" : modes[op->mode], shapes[op->shape].name,
                shapes[op->shape].form, op_has_material(op) ? " MATERIAL" : "", ending);
}

static karst_result read_numbers(char **rest, const statement *parsed, const char *const *names,
                                 karst_fixed *numbers) {
    for (size_t i = 0; names[i]; i++) {
        const char *word = take_word(rest);
        if (!word) {
            karst_set_error("the %s is missing", names[i]);
            return fail_with_form(parsed);
        }
        karst_result result = karst_parse_fixed(word, strlen(word), &numbers[i]);
        if (result == KARST_ERROR_LIMIT) {
            // The op's own check refuses this, and knows the number's unit and its limit.
            numbers[i] = (word[0] == '-' ? -KARST_FIXED_ONE : KARST_FIXED_ONE) * PAST_EVERY_LIMIT;
        } else if (result != KARST_OK) {
            karst_set_error("the %s %s", names[i], karst_last_error());
            return fail_with_form(parsed);
        }
    }
    return KARST_OK;
}

static karst_result make_direction(karst_point point, karst_int3 *direction) {
    if (longest_part(point) > INT32_MAX) {
        return FAIL(KARST_ERROR_LIMIT, "the direction is past the limit of %d on an axis",
                    INT32_MAX / KARST_FIXED_ONE);
    }
    *direction = (karst_int3){(int32_t)point.x, (int32_t)point.y, (int32_t)point.z};
    return KARST_OK;
}

static karst_result parse_geometry(char **rest, statement *parsed) {
    karst_op *op = &parsed->op;
    karst_fixed numbers[MAX_NUMBERS] = {0};
    TRY(read_numbers(rest, parsed, shapes[op->shape].numbers, numbers));
    karst_point first = {numbers[0], numbers[1], numbers[2]};
    karst_point second = {numbers[3], numbers[4], numbers[5]};
    switch (op->shape) {
    case KARST_SHAPE_SPHERE:
        op->a = first;
        op->radius = numbers[3];
        return KARST_OK;
    case KARST_SHAPE_TOOL:
        op->radius = numbers[7];
        op->depth = numbers[8];
        op->ray = (karst_ray){.origin = first, .reach = numbers[6]};
        return make_direction(second, &op->ray.direction);
    case KARST_SHAPE_FIELD:
        op->field_origin = first;
        op->field_scale = numbers[3];
        return KARST_OK;
    default:
        op->a = first;
        op->b = second;
        op->radius = numbers[6];
        return KARST_OK;
    }
}

static karst_result parse_power(const char *word, karst_op *op) {
    karst_fixed power = -1;
    if (!word || karst_parse_fixed(word, strlen(word), &power) != KARST_OK || power < 0 ||
        power % KARST_FIXED_ONE != 0 || power / KARST_FIXED_ONE > UINT32_MAX) {
        return FAIL(KARST_ERROR_FORMAT, "`power` needs a whole number from 0 to %u", UINT32_MAX);
    }
    op->power = (uint32_t)(power / KARST_FIXED_ONE);
    return KARST_OK;
}

static karst_result parse_option(char **rest, size_t option, statement *parsed) {
    karst_op *op = &parsed->op;
    karst_fixed numbers[MAX_NUMBERS] = {0};
    TRY(read_numbers(rest, parsed, options[option].numbers, numbers));
    karst_point first = {numbers[0], numbers[1], numbers[2]};
    karst_point second = {numbers[3], numbers[4], numbers[5]};
    switch (option) {
    case OPTION_BLEND:
        op->blend = numbers[0];
        return KARST_OK;
    case OPTION_STRENGTH:
        op->strength = numbers[0];
        return KARST_OK;
    case OPTION_PLANE:
        op->plane_point = first;
        return make_direction(second, &op->plane_normal);
    case OPTION_WITHIN:
        op->a = first;
        op->b = second;
        return KARST_OK;
    default:
        return parse_power(take_word(rest), op);
    }
}

// What follows the numbers. `given` gets a bit for each option.
static karst_result parse_ending(char **rest, statement *parsed, uint32_t *given) {
    if (op_has_material(&parsed->op)) {
        parsed->material = take_word(rest);
        if (!parsed->material) {
            karst_set_error("the material is missing");
            return fail_with_form(parsed);
        }
    }
    for (const char *word = take_word(rest); word; word = take_word(rest)) {
        size_t option = 0;
        while (option < OPTION_COUNT && !karst_same_name(word, options[option].name)) {
            option++;
        }
        if (option == OPTION_COUNT || !takes_option(&parsed->op, option) || *given >> option & 1) {
            karst_set_error("'%.*s' is one word too many", QUOTE(word));
            return fail_with_form(parsed);
        }
        *given |= 1U << option;
        TRY(parse_option(rest, option, parsed));
    }
    return KARST_OK;
}

// Without a plane of its own, an op flattens to the level one through the middle of its shape.
static karst_result choose_plane(statement *parsed) {
    karst_op *op = &parsed->op;
    if (op->shape == KARST_SHAPE_TOOL) {
        karst_set_error("a tool needs a `plane` to flatten to");
        return fail_with_form(parsed);
    }
    karst_point end = op->shape == KARST_SHAPE_SPHERE ? op->a : op->b;
    op->plane_point =
        (karst_point){(op->a.x + end.x) >> 1, (op->a.y + end.y) >> 1, (op->a.z + end.z) >> 1};
    return KARST_OK;
}

static karst_result parse_ticks(char *rest, uint32_t *ticks) {
    const char *word = take_word(&rest);
    karst_fixed count = 0;
    if (!word || karst_parse_fixed(word, strlen(word), &count) != KARST_OK || take_word(&rest) ||
        count % KARST_FIXED_ONE != 0 || count <= 0 ||
        count / KARST_FIXED_ONE > KARST_MAX_SCRIPT_TICKS) {
        return FAIL(KARST_ERROR_FORMAT, "the form is `tick N`, with a whole number from 1 to %d",
                    KARST_MAX_SCRIPT_TICKS);
    }
    *ticks = (uint32_t)(count / KARST_FIXED_ONE);
    return KARST_OK;
}

static karst_result parse_explosion(char *rest, statement *parsed) {
    static const char *const names[] = {"x", "y", "z", "energy", NULL};
    karst_fixed numbers[4] = {0};
    uint32_t given = 0;
    parsed->op.shape = KARST_SHAPE_BLAST;
    TRY(read_numbers(&rest, parsed, names, numbers));
    parsed->op = karst_explode((karst_point){numbers[0], numbers[1], numbers[2]}, numbers[3]);
    return parse_ending(&rest, parsed, &given);
}

static karst_result parse_statement(karst_script *script, const char *mode, char *rest,
                                    statement *parsed) {
    karst_op *op = &parsed->op;
    if (karst_same_name(mode, "tick")) {
        return parse_ticks(rest, &parsed->ticks);
    }
    if (karst_same_name(mode, "explode")) {
        return parse_explosion(rest, parsed);
    }
    if (karst_same_name(mode, "stamp")) {
        return karst_script_stamp(&script->stamps, script->fields.script_path, rest, op);
    }
    TRY(parse_mode(mode, parsed));
    TRY(parse_shape(take_word(&rest), op));
    const char *file = op->shape == KARST_SHAPE_FIELD ? take_file_name(&rest) : NULL;
    if (op->shape == KARST_SHAPE_FIELD && !file) {
        karst_set_error("the field's file is missing");
        return fail_with_form(parsed);
    }
    uint32_t given = 0;
    TRY(parse_geometry(&rest, parsed));
    TRY(parse_ending(&rest, parsed, &given));
    if (file) {
        TRY(karst_script_fields_place(&script->fields, file, !(given >> OPTION_WITHIN & 1), op));
    }
    return op->mode == KARST_FLATTEN && !(given >> OPTION_PLANE & 1) ? choose_plane(parsed)
                                                                     : KARST_OK;
}

static karst_result parse_line(karst_script *script, char *rest, uint32_t line) {
    cut_comment(rest);
    const char *mode = take_word(&rest);
    if (!mode) {
        return KARST_OK;
    }
    statement parsed = {karst_op_defaults(), .line = line};
    TRY(parse_statement(script, mode, rest, &parsed));
    // Any solid will do until a world gives the name its id.
    karst_op placed = karst_with_mode(parsed.op, parsed.op.mode, parsed.material ? 1 : KARST_AIR);
    TRY(karst_op_check(&placed));

    if (script->statements.count == KARST_MAX_SCRIPT_OPS) {
        return FAIL(KARST_ERROR_LIMIT, "the script is past the limit of %d ops",
                    KARST_MAX_SCRIPT_OPS);
    }
    return ARRAY_APPEND(&script->heap, &script->statements, parsed);
}

typedef struct parser {
    karst_script *script;
    const char *name;
    karst_result result;
} parser;

static bool visit_line(void *user, char *line, uint32_t number) {
    parser *state = user;
    karst_result result = parse_line(state->script, line, number);
    state->result = result == KARST_OK ? result : karst_fail_on_line(result, state->name, number);
    return result == KARST_OK;
}

static karst_result parse_lines(karst_script *script, const char *name) {
    parser state = {script, name, KARST_OK};
    karst_text_visit(&script->text, visit_line, &state);
    return state.result;
}

static karst_result create_script(const karst_allocator *allocator, karst_script **script) {
    TRY(karst_heap_create_owner(allocator, sizeof **script, (void **)script));
    (*script)->fields.heap = &(*script)->heap;
    karst_map_init(&(*script)->stamps.prefabs, &(*script)->heap, sizeof(karst_prefab *));
    return KARST_OK;
}

// Parses a script whose text was read with `result`, and destroys it after any failure.
static karst_result finish_script(karst_result result, const char *name, karst_script **script) {
    if (result == KARST_OK) {
        result = parse_lines(*script, name);
    }
    if (result != KARST_OK) {
        karst_script_destroy(*script);
        *script = NULL;
    }
    return result;
}

karst_result karst_script_load(const char *path, const karst_allocator *allocator,
                               karst_script **script) {
    REQUIRE(script);
    *script = NULL;
    TRY(create_script(allocator, script));
    (*script)->fields.script_path = path ? path : "";
    karst_result result =
        karst_text_load(&(*script)->heap, path, KARST_MAX_TEXT_BYTES, &(*script)->text);
    return finish_script(result, input_name(path), script);
}

karst_result karst_script_parse(const void *bytes, size_t size, const char *name,
                                const karst_allocator *allocator, karst_script **script) {
    REQUIRE(script);
    *script = NULL;
    REQUIRE(bytes);
    REQUIRE(name);
    if (size > KARST_MAX_TEXT_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "%s is longer than the limit of %d bytes", name,
                    KARST_MAX_TEXT_BYTES);
    }
    TRY(create_script(allocator, script));
    karst_result result = karst_text_decode(&(*script)->heap, name, bytes, size, &(*script)->text);
    return finish_script(result, name, script);
}

void karst_script_destroy(karst_script *script) {
    if (script) {
        ARRAY_RELEASE(&script->heap, &script->text);
        ARRAY_RELEASE(&script->heap, &script->statements);
        karst_script_fields_release(&script->fields);
        karst_script_stamps_release(&script->stamps);
        karst_heap_destroy_owner(script, sizeof *script);
    }
}

size_t karst_script_count(const karst_script *script) {
    return script ? script->statements.count : 0;
}

karst_result karst_script_op(const karst_script *script, size_t index, karst_op *op) {
    REQUIRE(op);
    if (index >= karst_script_count(script) || karst_script_ticks(script, index) != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the script has no op %zu", index);
    }
    karst_op known = karst_op_defaults();
    TRY(karst_options_read(&known, sizeof known, op, "karst_op")); // Checks its size.
    karst_options_write(op, op->size, &script->statements.items[index].op, sizeof known);
    return KARST_OK;
}

uint32_t karst_script_ticks(const karst_script *script, size_t index) {
    return index < karst_script_count(script) ? script->statements.items[index].ticks : 0;
}

const char *karst_script_material(const karst_script *script, size_t index) {
    return index < karst_script_count(script) ? script->statements.items[index].material : NULL;
}

uint32_t karst_script_line(const karst_script *script, size_t index) {
    return index < karst_script_count(script) ? script->statements.items[index].line : 0;
}

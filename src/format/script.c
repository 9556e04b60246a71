// Edit scripts: one op a line, as `mode shape numbers... [material] [power N]`.
#include "base/error.h"
#include "base/file.h"
#include "base/options.h"
#include "base/text.h"
#include "format/text.h"

#include <karst/format.h>

#include <stdlib.h>
#include <string.h>

typedef struct statement {
    karst_op op;
    const char *material; // In the script's text.
    uint32_t line;
} statement;

struct karst_script {
    karst_heap heap;
    karst_text text; // Parsing cuts it into words.
    ARRAY(statement) statements;
};

enum { MAX_NUMBERS = 9 };

// The arguments for quoting a word with "%.*s".
#define QUOTE(word) karst_quoted_length(word, strlen(word)), (word)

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
};

static const char *const modes[] = {[KARST_CARVE] = "carve",
                                    [KARST_FILL] = "fill",
                                    [KARST_PAINT] = "paint",
                                    [KARST_REPLACE] = "replace"};

// Cuts the next word off a line. NULL at the line's end.
static char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, " ");
    *rest = word + strcspn(word, " ");
    if (**rest != '\0') {
        *(*rest)++ = '\0';
    }
    return *word != '\0' ? word : NULL;
}

static karst_result parse_mode(const char *word, karst_op *op) {
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        if (karst_same_name(word, modes[mode])) {
            op->mode = (karst_mode)mode;
            return KARST_OK;
        }
    }
    if (karst_same_name(word, "pour") || karst_same_name(word, "explode") ||
        karst_same_name(word, "tick")) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "'%s' is not in this version, which has no simulation",
                    word);
    }
    return FAIL(KARST_ERROR_FORMAT,
                "unknown mode '%.*s'; a line starts with carve, fill, paint or replace",
                QUOTE(word));
}

static karst_result parse_shape(const char *word, karst_op *op) {
    if (!word) {
        return FAIL(KARST_ERROR_FORMAT, "the shape is missing: sphere, box, capsule or tool");
    }
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        if (karst_same_name(word, shapes[shape].name)) {
            op->shape = (karst_shape)shape;
            return KARST_OK;
        }
    }
    return FAIL(KARST_ERROR_FORMAT,
                "unknown shape '%.*s'; the shapes are sphere, box, capsule and tool", QUOTE(word));
}

// Adds the form that the line should have to the last message.
static karst_result fail_with_form(const karst_op *op) {
    return FAIL(KARST_ERROR_FORMAT, "%s; the form is `%s %s %s%s [power N]`", karst_last_error(),
                modes[op->mode], shapes[op->shape].name, shapes[op->shape].form,
                op->mode == KARST_CARVE ? "" : " MATERIAL");
}

static karst_result read_numbers(char **rest, const karst_op *op, karst_fixed *numbers) {
    const char *const *names = shapes[op->shape].numbers;
    for (size_t i = 0; names[i]; i++) {
        const char *word = take_word(rest);
        if (!word) {
            karst_set_error("the %s is missing", names[i]);
            return fail_with_form(op);
        }
        karst_result result = karst_parse_fixed(word, strlen(word), &numbers[i]);
        if (result != KARST_OK) {
            karst_set_error("the %s %s", names[i], karst_last_error());
            return result == KARST_ERROR_FORMAT ? fail_with_form(op) : result;
        }
    }
    return KARST_OK;
}

static karst_result make_ray(karst_point origin, karst_point direction, karst_fixed reach,
                             karst_ray *ray) {
    if (MAX(llabs(direction.x), MAX(llabs(direction.y), llabs(direction.z))) > INT32_MAX) {
        return FAIL(KARST_ERROR_LIMIT, "the direction is past the limit of %d on an axis",
                    INT32_MAX / KARST_FIXED_ONE);
    }
    *ray = (karst_ray){
        origin, {(int32_t)direction.x, (int32_t)direction.y, (int32_t)direction.z}, reach};
    return KARST_OK;
}

static karst_result parse_geometry(char **rest, karst_op *op) {
    karst_fixed numbers[MAX_NUMBERS] = {0};
    TRY(read_numbers(rest, op, numbers));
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
        return make_ray(first, second, numbers[6], &op->ray);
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

// What follows the numbers.
static karst_result parse_ending(char **rest, statement *parsed) {
    if (parsed->op.mode != KARST_CARVE) {
        parsed->material = take_word(rest);
        if (!parsed->material) {
            karst_set_error("the material is missing");
            return fail_with_form(&parsed->op);
        }
    }
    const char *word = take_word(rest);
    if (word && karst_same_name(word, "power")) {
        TRY(parse_power(take_word(rest), &parsed->op));
        word = take_word(rest);
    }
    if (word) {
        karst_set_error("'%.*s' is one word too many", QUOTE(word));
        return fail_with_form(&parsed->op);
    }
    return KARST_OK;
}

static karst_result parse_line(karst_script *script, char *rest, uint32_t line) {
    rest[strcspn(rest, "#")] = '\0';
    const char *mode = take_word(&rest);
    if (!mode) {
        return KARST_OK;
    }
    statement parsed = {karst_op_defaults(), NULL, line};
    TRY(parse_mode(mode, &parsed.op));
    TRY(parse_shape(take_word(&rest), &parsed.op));
    TRY(parse_geometry(&rest, &parsed.op));
    TRY(parse_ending(&rest, &parsed));
    // Any solid will do until a world gives the name its id.
    karst_op placed = karst_with_mode(parsed.op, parsed.op.mode, parsed.material ? 1 : KARST_AIR);
    TRY(karst_op_check(&placed));

    if (script->statements.count == KARST_MAX_SCRIPT_OPS) {
        return FAIL(KARST_ERROR_LIMIT, "the script is past the limit of %d ops",
                    KARST_MAX_SCRIPT_OPS);
    }
    TRY(ARRAY_RESERVE(&script->heap, &script->statements, script->statements.count + 1));
    script->statements.items[script->statements.count++] = parsed;
    return KARST_OK;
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
    REQUIRE(script);
    *script = NULL;
    return karst_heap_create_owner(allocator, sizeof **script, (void **)script);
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
    TRY(create_script(allocator, script));
    karst_result result =
        karst_text_load(&(*script)->heap, path, KARST_MAX_TEXT_BYTES, &(*script)->text);
    return finish_script(result, input_name(path), script);
}

karst_result karst_script_parse(const void *bytes, size_t size, const char *name,
                                const karst_allocator *allocator, karst_script **script) {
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
        karst_heap_destroy_owner(script, sizeof *script);
    }
}

size_t karst_script_count(const karst_script *script) {
    return script ? script->statements.count : 0;
}

karst_result karst_script_op(const karst_script *script, size_t index, karst_op *op) {
    REQUIRE(op);
    if (index >= karst_script_count(script)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the script has no op %zu", index);
    }
    karst_op known = karst_op_defaults();
    TRY(karst_options_read(&known, sizeof known, op, "karst_op")); // Checks its size.
    karst_options_write(op, op->size, &script->statements.items[index].op, sizeof known);
    return KARST_OK;
}

const char *karst_script_material(const karst_script *script, size_t index) {
    return index < karst_script_count(script) ? script->statements.items[index].material : NULL;
}

uint32_t karst_script_line(const karst_script *script, size_t index) {
    return index < karst_script_count(script) ? script->statements.items[index].line : 0;
}

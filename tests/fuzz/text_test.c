// Fuzzes the readers of edit scripts, material tables and numbers, and so the decoder of text.
#include "format/text.h"
#include "format/vox_builder.h"
#include "fuzz/fuzz.h"
#include "support/worlds.h"
#include "voxel/codec.h"

#include <math.h>
#include <stdio.h>

#define ODD_CHARACTERS "\xEF\xBB\xBF \xFF\xFE \r\n \t \x1A \xC2\xA0 \xE2\x88\x92 \xF0\x9F\xAA\xA8 "
#define NUMBERS "0 -1 0.5 1e9 1e-9 255 2048 1073741824 -1073741824 4294967295 999999999999 1,5 "

// A refusal names its file, and a line that the file may have.
static karst_result with_place(karst_result result, const char *name, size_t size) {
    if (result != KARST_OK) {
        assert_true(strncmp(karst_last_error(), name, strlen(name)) == 0);
        assert_in_range(strtoul(karst_last_error() + strlen(name) + 1, NULL, 10), 1, size + 1);
    }
    return result;
}

// Edit scripts ------------------------------------------------------------------------------------

// Plain text as Windows saves it: UTF-16 with a mark, and with CRLF.
static uint8_t *put_as_windows(uint8_t *out, karst_reader text) {
    for (out = put_text(out, "\xFF\xFE"); text.left != 0;) {
        uint16_t unit = take_byte(&text);
        out = put_bytes(put_bytes(out, "\r", unit == '\n' ? 2 : 0), &unit, sizeof unit);
    }
    return out;
}

static uint8_t *put_script(uint8_t *out, uint64_t *random) {
    static const char *const lines[] = {
        "carve sphere 640.5 256.5 -600.5 10 # A comment\n",
        "fill box 0 0 0  8 8 8 rock power 3\n",
        "REPLACE capsule 0 0 0 4e1 0 0 3.5 ore blend 2\n",
        "paint tool 1 2 3 0 -1 0 50 2 1 crystal\n",
        "smoothen sphere 0 0 0 5 strength 0.5 blend 1\n",
        "flatten box 0 0 0 9 9 9 rock plane 0 4 0 0 1 1\n",
        "flatten capsule 0 0 0 9 9 9 2 rock\n",
        "pour box 0 0 0 8 8 8 water\n\n",
        "explode 0 0 0 500 power 2\n",
        "tick 100\n",
        "carve field a.field 1 2 3 1.5 within -4 -4 -4 4 4 4\n",
        "fill field \"a.field\" 1 2 3 2 ore\n",
        "stamp a.vox 1 2 3 turn y 90 air map 1 ore frame 0 power 9\n",
    };
    uint8_t plain[512], *end = plain;
    for (int left = random_between(random, 1, 3); left > 0; left--) {
        end = put_text(end, ONE_OF(random, lines));
    }
    karst_reader text = reader_of(plain, (size_t)(end - plain));
    return random_next(random) % 8 ? put_bytes(out, plain, text.left) : put_as_windows(out, text);
}

static void write_named_files(void) {
    static vox_file model;
    if (model.size == 0) {
        start_file(&model);
        add_model(&model, (karst_int3){3, 4, 5}, (karst_int3){2, 1, 0}, 1);
        write_scratch("a.vox", reader_of(model.bytes, model.size));
        write_scratch("a.field", reader_of("sphere(3)", strlen("sphere(3)")));
    }
}

// One that could name a file in another folder is read from memory, where it can name none.
static karst_result load_script(karst_reader text, bool from_memory,
                                const karst_allocator *allocator, karst_script **script) {
    if (from_memory) {
        return with_place(karst_script_parse(text.next, text.left, "input", allocator, script),
                          "input", text.left);
    }
    write_named_files();
    scratch_path path = write_scratch("script.txt", text);
    return with_place(karst_script_load(path.text, allocator, script), path.text, text.left);
}

static void assert_same_scripts(const karst_script *a, const karst_script *b) {
    assert_int_equal(karst_script_count(a), karst_script_count(b));
    for (size_t i = 0; i < karst_script_count(a); i++) {
        assert_int_equal(karst_script_line(a, i), karst_script_line(b, i));
        assert_int_equal(karst_script_ticks(a, i), karst_script_ticks(b, i));
        karst_op first = karst_op_defaults(), second = first;
        if (karst_script_ticks(a, i) == 0) {
            assert_ok(karst_script_op(a, i, &first));
            assert_ok(karst_script_op(b, i, &second));
            assert_true(first.mode == second.mode && first.radius == second.radius);
            assert_memory_equal(&first.a, &second.a, sizeof first.a);
        }
    }
}

static void assert_usable(const karst_script *script) {
    for (size_t i = 0; i < karst_script_count(script); i++) {
        assert_true(karst_script_line(script, i) > (i == 0 ? 0 : karst_script_line(script, i - 1)));
        karst_op op = karst_op_defaults();
        if (karst_script_ticks(script, i) == 0) {
            assert_ok(karst_script_op(script, i, &op));
            op.material = karst_script_material(script, i) ? KARST_ROCK : KARST_AIR;
            assert_ok(karst_op_check(&op));
        }
    }
}

static karst_result read_script(karst_reader input, const karst_allocator *allocator) {
    bool is_plain = true;
    for (size_t i = 0; i < input.left; i++) {
        is_plain &= input.next[i] == '\n' || (input.next[i] >= ' ' && input.next[i] <= '~');
    }
    bool from_memory = memchr(input.next, '/', input.left) || !memchr(input.next, '.', input.left);
    karst_script *script, *same;
    TRY(load_script(input, from_memory, allocator, &script));
    assert_usable(script);
    if (is_plain) {
        uint8_t wide[4 * MOST_INPUT_BYTES + 2];
        size_t size = (size_t)(put_as_windows(wide, input) - wide);
        assert_ok(load_script(reader_of(wide, size), from_memory, allocator, &same));
        assert_same_scripts(script, same);
        karst_script_destroy(same);
    }
    karst_script_destroy(script);
    return KARST_OK;
}

// Material tables ---------------------------------------------------------------------------------

static uint8_t *put_table(uint8_t *out, uint64_t *random) {
    static const char *const tables[] = {
        "{\"materials\": [\n{\"name\": \"granite\", \"colour\": \"#9a8f8a\", \"roughness\": 0.7,\n"
        "\"hardness\": 15, \"density\": 2700, \"strength\": 9, \"tiles\": [0, 1, 2, 3, 4, 5]}]}",
        "[{\"name\": \"gl\\u00e4s\", \"color\": [200, 230, 255, 64], \"opacity\": \"translucent\","
        "\"absorption\": [0.18, 0.04, 0.02], \"transmission\": 1}, {\"name\": \"Ore\"}]",
        "[{\"name\": \"tar\", \"liquid\": true, \"collides\": false, \"viscosity\": 9},\n"
        "{\"name\": \"grit\", \"loose\": true, \"repose\": 40, \"emission\": 6}]",
    };
    return put_text(out, ONE_OF(random, tables));
}

// Every entry can be shown, and saved and read back.
static karst_result read_table(karst_reader input, const karst_allocator *allocator) {
    scratch_path path = write_scratch("table.json", input);
    karst_material_table *table;
    TRY(with_place(karst_material_table_load(path.text, &karst_solid_generator, allocator, &table),
                   path.text, input.left));
    size_t count;
    const karst_material_desc *entries = karst_material_table_entries(table, &count);
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[CODED_MATERIAL_MAX_BYTES];
        karst_reader saved =
            reader_of(bytes, (size_t)(karst_put_material(bytes, &entries[i]) - bytes));
        karst_material_desc same;
        karst_take_material(&saved, &same);
        assert_true(reader_is_done(&saved) && karst_material_equal(&entries[i], &same));
        assert_printable(same.name);
    }
    karst_material_table_destroy(table);
    return KARST_OK;
}

// Numbers -----------------------------------------------------------------------------------------

static uint8_t *put_number(uint8_t *out, uint64_t *random) {
    double value = random_between(random, -1000000, 1000000) / 512.0;
    return out + snprintf((char *)out, 64, random_next(random) % 2 ? "%.9f" : "%.12e", value);
}

// The C library is the reference.
static karst_result read_number(karst_reader input, const karst_allocator *allocator) {
    (void)allocator;
    double real;
    TRY(karst_parse_real((const char *)input.next, input.left, &real));
    char text[MOST_INPUT_BYTES + 1], *end;
    *put_bytes((uint8_t *)text, input.next, input.left) = '\0';
    double expected = strtod(text, &end);
    assert_ptr_equal(end, text + input.left);
    assert_true(fabs(expected) > 1e308 ? fabs(real) > 1e307
                                       : fabs(real - expected) <= 1e-14 * fabs(expected) + 1e-320);
    karst_fixed fixed;
    karst_result result = karst_parse_fixed((const char *)input.next, input.left, &fixed);
    assert_true(result == KARST_OK ? fabs((double)fixed - expected * KARST_FIXED_ONE) <=
                                         0.5 + 1e-13 * fabs(expected)
                                   : fabs(expected) >= 1e12);
    return result;
}

const fuzz_reader fuzz_readers[] = {
    {"edit scripts", put_script, read_script, 16, .seeds = 180,
     .words = ODD_CHARACTERS NUMBERS
     "carve fill paint replace smoothen flatten pour stamp explode tick sphere box capsule tool "
     "field blend strength plane within power turn air map frame a.field a.vox \" # \n"},
    {"material tables", put_table, read_table, 4, .seeds = 72,
     .words = ODD_CHARACTERS NUMBERS
     "\"name\": \"colour\": \"roughness\": \"emission\": \"opacity\": \"cutout\" \"hardness\": "
     "\"viscosity\": \"repose\": \"tiles\": \"indestructible\": \"liquid\": \"loose\": \"air\" "
     "true false null [] {} , // ' \\u0000 \\u009b \\ud800 1e999"},
    {"numbers", put_number, read_number, .seeds = 300,
     .words = NUMBERS "e E- e308 e-320 + . 000000000"},
    {0},
};

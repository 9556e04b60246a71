// The `stamp` lines of an edit script. Each file is read once.
#include "format/script_stamps.h"

#include "base/hash.h"
#include "base/text.h"
#include "format/script_fields.h"
#include "format/script_words.h"

#include <karst/vox.h>

typedef struct stamp_line {
    karst_script_stamps *stamps;
    char *rest;
    karst_op *op;
    uint32_t frame;
} stamp_line;

static karst_result fail_with_form(void) {
    return FAIL(KARST_ERROR_FORMAT,
                "%s; the form is `stamp FILE X Y Z [turn AXIS DEGREES]... [air] "
                "[map ENTRY MATERIAL]... [frame N] [power N]`",
                karst_last_error());
}

static karst_result take_whole(stamp_line *line, const char *what, int64_t least, int64_t most,
                               int64_t *value) {
    const char *word = take_word(&line->rest);
    karst_fixed fixed = 0;
    if (!word) {
        return FAIL(KARST_ERROR_FORMAT, "the %s is missing", what);
    }
    karst_result result = karst_parse_fixed(word, strlen(word), &fixed);
    if (result == KARST_ERROR_FORMAT) {
        return FAIL(KARST_ERROR_FORMAT, "the %s %s", what, karst_last_error());
    }
    *value = fixed / KARST_FIXED_ONE;
    if (result != KARST_OK || fixed % KARST_FIXED_ONE != 0 || *value < least || *value > most) {
        return FAIL(KARST_ERROR_FORMAT, "the %s must be a whole number from %lld to %lld", what,
                    (long long)least, (long long)most);
    }
    return KARST_OK;
}

static karst_result take_turn(stamp_line *line) {
    const char *axis = take_word(&line->rest);
    int64_t degrees;
    if (!axis || axis[1] != '\0' || ascii_lower(*axis) < 'x' || ascii_lower(*axis) > 'z') {
        return FAIL(KARST_ERROR_FORMAT, "`turn` needs the axis x, y or z");
    }
    TRY(take_whole(line, "angle", -360, 360, &degrees));
    if (degrees % 90 != 0) {
        return FAIL(KARST_ERROR_FORMAT, "the angle must be a multiple of 90 degrees");
    }
    karst_rotation *rotation = &line->op->placement.rotation;
    *rotation =
        karst_turn(*rotation, (karst_axis)(ascii_lower(*axis) - 'x'), (int32_t)degrees / 90);
    return KARST_OK;
}

static karst_result take_mapping(stamp_line *line) {
    karst_script_stamps *stamps = line->stamps;
    int64_t entry;
    TRY(take_whole(line, "palette entry", 1, 255, &entry));
    const char *material = take_word(&line->rest);
    if (!material) {
        return FAIL(KARST_ERROR_FORMAT, "the material is missing");
    }
    return ARRAY_APPEND(stamps->prefabs.heap, &stamps->mappings,
                        (karst_prefab_mapping){(karst_material)entry, material});
}

static karst_result take_option(stamp_line *line, const char *word) {
    if (karst_same_name(word, "turn")) {
        return take_turn(line);
    }
    if (karst_same_name(word, "map")) {
        return take_mapping(line);
    }
    if (karst_same_name(word, "air")) {
        line->op->placement.keeps_air = true;
        return KARST_OK;
    }
    bool is_frame = karst_same_name(word, "frame");
    if (!is_frame && !karst_same_name(word, "power")) {
        return FAIL(KARST_ERROR_FORMAT, "'%.*s' is one word too many", QUOTE(word));
    }
    int64_t value;
    TRY(take_whole(line, is_frame ? "frame" : "power", 0, UINT32_MAX, &value));
    *(is_frame ? &line->frame : &line->op->power) = (uint32_t)value;
    return KARST_OK;
}

static karst_result take_words(stamp_line *line, const char **file) {
    *file = take_file_name(&line->rest);
    if (!*file) {
        return FAIL(KARST_ERROR_FORMAT, "the file is missing");
    }
    int64_t at[3];
    for (size_t axis = 0; axis < 3; axis++) {
        TRY(take_whole(line, (const char *const[]){"x", "y", "z"}[axis], -KARST_COORDINATE_LIMIT,
                       KARST_COORDINATE_LIMIT, &at[axis]));
    }
    line->op->placement.at = (karst_int3){(int32_t)at[0], (int32_t)at[1], (int32_t)at[2]};
    for (const char *word = take_word(&line->rest); word; word = take_word(&line->rest)) {
        TRY(take_option(line, word));
    }
    return KARST_OK;
}

static void extend_key(uint64_t key[2], uint64_t number, const char *text) {
    for (uint64_t half = 0; half < 2; half++) {
        key[half] = hash_bytes(hash_pair(key[half], number, half), text, strlen(text));
    }
}

// The place for a key's prefab, which holds NULL if it has yet to be made.
static karst_result find_slot(karst_script_stamps *stamps, const uint64_t key[2],
                              karst_prefab ***slot) {
    *slot = karst_map_put(&stamps->prefabs, key);
    if (stamps->prefabs.count > KARST_MAX_SCRIPT_PREFABS) {
        return FAIL(KARST_ERROR_LIMIT, "the script is past the limit of %d different prefabs",
                    KARST_MAX_SCRIPT_PREFABS);
    }
    return *slot ? KARST_OK : FAIL_MEMORY();
}

static karst_result load_frame(const stamp_line *line, const char *script_path, const char *file,
                               karst_prefab **prefab) {
    char path[PATH_SIZE];
    karst_vox_info info = {.size = sizeof info};
    karst_vox_desc desc = karst_vox_defaults();
    desc.frame = line->frame;
    desc.allocator = &line->stamps->prefabs.heap->allocator;
    TRY(karst_script_file(script_path, file, path));
    TRY(karst_vox_load(path, &desc, prefab, &info));
    if (line->frame >= info.frames) {
        return FAIL(KARST_ERROR_FORMAT, "%s has no frame %u: its last is %u", path, line->frame,
                    info.frames - 1);
    }
    return KARST_OK;
}

karst_result karst_script_stamp(karst_script_stamps *stamps, const char *script_path, char *rest,
                                karst_op *op) {
    *op = karst_stamp_prefab(NULL, (karst_placement){0});
    stamp_line line = {.stamps = stamps, .op = op};
    line.rest = rest;
    stamps->mappings.count = 0;
    const char *file;
    karst_result result = take_words(&line, &file);
    TRY(result == KARST_ERROR_FORMAT ? fail_with_form() : result);

    uint64_t key[2] = {0};
    karst_prefab **slot;
    extend_key(key, line.frame, file);
    TRY(find_slot(stamps, key, &slot));
    if (!*slot) {
        TRY(load_frame(&line, script_path, file, slot));
    }
    const karst_prefab *plain = *slot;
    for (size_t i = 0; i < stamps->mappings.count; i++) {
        extend_key(key, stamps->mappings.items[i].entry, stamps->mappings.items[i].material);
    }
    TRY(find_slot(stamps, key, &slot));
    if (!*slot) {
        TRY(karst_prefab_with_materials(plain, stamps->mappings.items, stamps->mappings.count,
                                        slot));
    }
    op->prefab = *slot;
    return KARST_OK;
}

void karst_script_stamps_release(karst_script_stamps *stamps) {
    for (size_t i = 0; i < stamps->prefabs.count; i++) {
        karst_prefab_release(*(karst_prefab **)map_value_at(&stamps->prefabs, i));
    }
    ARRAY_RELEASE(stamps->prefabs.heap, &stamps->mappings);
    karst_map_release(&stamps->prefabs);
}

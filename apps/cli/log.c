// karst log: lists the ops of a world file, with shapes as a script would give them.
#include "cli/commands.h"
#include "common/edits.h"
#include "common/printing.h"
#include "common/source.h"

#include <karst/history.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const kinds[] = {"shape", "material", "write",     "undo",
                                    "redo",  "revert",   "simulation"};

typedef struct listing {
    karst_world *world;
    bool json;
    uint64_t printed;
} listing;

typedef struct line {
    char text[640];
} line;

static void add_word(line *words, const char *word) {
    size_t used = strlen(words->text);
    (void)snprintf(words->text + used, sizeof words->text - used, "%s%s", used ? " " : "", word);
}

// Eight decimals hold a multiple of 1/256 exactly.
static void add_length(line *words, karst_fixed length) {
    char digits[32];
    int end = snprintf(digits, sizeof digits, "%.8f", (double)length / KARST_FIXED_ONE);
    while (digits[end - 1] == '0') {
        end--;
    }
    digits[end - (digits[end - 1] == '.')] = '\0';
    add_word(words, digits);
}

static void add_point(line *words, karst_point point) {
    add_length(words, point.x);
    add_length(words, point.y);
    add_length(words, point.z);
}

static void add_number(line *words, uint64_t number) {
    char digits[21];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, number);
    add_word(words, digits);
}

static void add_options(line *words, const karst_op *op) {
    if (op->shape == KARST_SHAPE_FIELD) {
        add_word(words, "within");
        add_point(words, op->a);
        add_point(words, op->b);
    }
    if (op->mode == KARST_FLATTEN) {
        karst_int3 normal = op->plane_normal;
        add_word(words, "plane");
        add_point(words, op->plane_point);
        add_point(words, (karst_point){normal.x, normal.y, normal.z});
    }
    if (op->blend != 0) {
        add_word(words, "blend");
        add_length(words, op->blend);
    }
    if (op->strength != KARST_FIXED_ONE) {
        add_word(words, "strength");
        add_length(words, op->strength);
    }
    if (op->power != KARST_FULL_POWER) {
        add_word(words, "power");
        add_number(words, op->power);
    }
}

// The log knows a field by its content, not by its file.
static void add_field(line *words, const karst_op *op) {
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, karst_field_hash(op->field));
    add_word(words, hash);
    add_point(words, op->field_origin);
    add_length(words, op->field_scale);
}

static void add_shape(line *words, karst_world *world, const karst_op *op) {
    static const char *const modes[] = {"carve", "fill", "paint", "replace", "smoothen", "flatten"};
    static const char *const shapes[] = {"sphere", "box", "capsule", "tool", "field"};
    add_word(words, modes[op->mode]);
    add_word(words, shapes[op->shape]);
    if (op->shape == KARST_SHAPE_FIELD) {
        add_field(words, op);
    } else {
        add_point(words, op->a);
    }
    if (op->shape == KARST_SHAPE_BOX || op->shape == KARST_SHAPE_CAPSULE) {
        add_point(words, op->b);
    }
    if (op->shape == KARST_SHAPE_SPHERE || op->shape == KARST_SHAPE_CAPSULE) {
        add_length(words, op->radius);
    }
    if (op->material != KARST_AIR) {
        add_word(words, describe_material(world, op->material).name);
    }
    add_options(words, op);
}

// A stamp's prefab has no file's name here, so its size stands in for one.
static void add_stamp(line *words, const karst_op *op) {
    static const char *const tilts[] = {NULL,         "turn x 90", "turn x 180",
                                        "turn x 270", "turn z 90", "turn z 270"};
    karst_box box = karst_prefab_bounds(op->prefab);
    karst_placement place = op->placement;
    char size[48];
    (void)snprintf(size, sizeof size, "stamp %lldx%lldx%lld", (long long)box.max.x - box.min.x,
                   (long long)box.max.y - box.min.y, (long long)box.max.z - box.min.z);
    add_word(words, size);
    add_point(words, karst_voxel_corner(place.at.x, place.at.y, place.at.z));
    if (place.rotation >= 4) {
        add_word(words, tilts[place.rotation / 4]);
    }
    if (place.rotation % 4 != 0) {
        add_word(words, "turn y");
        add_number(words, place.rotation % 4 * 90U);
    }
    if (place.keeps_air) {
        add_word(words, "air");
    }
    add_options(words, op);
}

static line describe(karst_world *world, const karst_record *record) {
    line words = {{0}};
    if (record->op && record->op->shape == KARST_SHAPE_PREFAB) {
        add_stamp(&words, record->op);
        return words;
    }
    if (record->op && record->op->shape == KARST_SHAPE_BLAST) {
        add_word(&words, "explode");
        add_point(&words, record->op->a);
        add_length(&words, record->op->energy);
        add_options(&words, record->op);
        return words;
    }
    if (record->op) {
        add_shape(&words, world, record->op);
        return words;
    }
    add_word(&words, kinds[record->kind]);
    if (record->kind == KARST_RECORD_MATERIAL) {
        add_word(&words, describe_material(world, record->material).name);
    } else if (record->target != 0) {
        add_word(&words, "of op");
        add_number(&words, record->target);
    }
    return words;
}

static void print_json(const listing *list, const karst_record *record, const line *words) {
    cJSON *object = cJSON_CreateObject();
    json_add_count(object, "seq", record->sequence);
    json_add_count(object, "tick", record->tick);
    cJSON_AddStringToObject(object, "kind", kinds[record->kind]);
    cJSON_AddStringToObject(object, "op", words->text);
    if (record->target != 0) {
        json_add_count(object, "target", record->target);
    }
    cJSON_AddBoolToObject(object, "joins_stroke", record->joins_stroke);
    json_add_count(object, "bytes", record->byte_count);
    char *text = cJSON_PrintUnformatted(object);
    printf("%s%s", list->printed != 0 ? "," : "", text);
    cJSON_free(text);
    cJSON_Delete(object);
}

static bool print_record(void *user, const karst_record *record) {
    listing *list = user;
    line words = describe(list->world, record);
    if (list->json) {
        print_json(list, record, &words);
    } else {
        printf("%7" PRIu64 "  tick %-7" PRIu64 " %c %s\n", record->sequence, record->tick,
               record->joins_stroke ? '+' : ' ', words.text);
    }
    list->printed++;
    return !ferror(stdout);
}

// The object is printed as it is read, so that a long log takes no memory.
static status list_log(karst_world *world, uint32_t last, bool json) {
    karst_history history = {.size = sizeof history};
    STEP(check(karst_world_get_history(world, &history)));
    if (json) {
        printf("{\"base\":%" PRIu64 ",\"seq\":%" PRIu64 ",\"hash\":\"%016" PRIx64 "\",\"ops\":[",
               history.base, history.sequence, karst_world_hash(world));
    } else if (history.base != 0) {
        note("the ops up to %" PRIu64 " have been compacted away", history.base);
    } else if (history.sequence == 0) {
        note("the log has no ops");
    }
    listing list = {.world = world, .json = json};
    uint64_t after = last != 0 && last < history.sequence ? history.sequence - last : 0;
    karst_result result = karst_world_read_log(world, after, print_record, &list);
    if (json) {
        printf("]}\n");
    }
    return check(result);
}

static status run_log(const usage *about, int argc, char **argv) {
    source_options options = {0};
    uint32_t last = 0;
    bool json = false;
    const argument arguments[] = {
        world_operand(&options),
        count_option("--last", &last, 1, UINT32_MAX, "List only the newest N ops"),
        json_option(&json),
        threads_option(&options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    source opened = {0};
    status outcome = source_open_file(&opened, &options);
    if (outcome == STATUS_OK) {
        outcome = list_log(opened.world, last, json);
    }
    source_close(&opened);
    return outcome;
}

const command log_command = {
    {
        .name = "karst log",
        .summary = "List the ops of a world file, oldest first",
        .details = "A + marks an op that is undone together with the one before it.",
        .example = "karst log mine.karst --last 20",
    },
    run_log,
};

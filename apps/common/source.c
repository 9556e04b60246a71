// Opening the SOURCE of a command line.
#include "common/source.h"

#include "common/edits.h"
#include "common/field_source.h"
#include "common/model_source.h"
#include "common/places.h"

#include <karst/history.h>
#include <karst/save.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_SEED = 1, RECENT_OPS = 32 };

argument source_operand(source_options *options) {
    return operand("SOURCE", &options->name, "The world");
}

argument world_operand(source_options *options) {
    return operand("WORLD", &options->name, "The world file");
}

argument edits_option(source_options *options) {
    return text_option("--edits", "SCRIPT", &options->edits,
                       "Apply an edit script in memory first; - reads stdin");
}

argument materials_option(source_options *options) {
    return text_option("--materials", "FILE", &options->materials,
                       "Add or change materials from a JSON table");
}

argument smooth_option(source_options *options) {
    return flag_option("--smooth", &options->smooth,
                       "Make a smooth world of a SOURCE that is not a world file");
}

argument cell_option(source_options *options) {
    return length_option("--cell", &options->cell,
                         "For a field or a mesh, a cell's edge in its units");
}

argument frame_option(source_options *options) {
    return count_option("--frame", &options->frame, 0, INT32_MAX,
                        "For a .vox animation, the frame");
}

argument hidden_option(source_options *options) {
    return flag_option("--hidden", &options->shows_hidden,
                       "For a .vox file, take hidden parts too");
}

status parse_world_arguments(const usage *about, int argc, char **argv, source_options *options,
                             bool *json) {
    const argument arguments[] = {
        world_operand(options),
        json_option(json),
        threads_option(&options->threads),
    };
    return parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv);
}

bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && same_word(dot, extension);
}

bool is_field_file(const char *name) {
    return has_extension(name, ".field");
}

static bool is_model_or_field(const char *name) {
    return is_vox_file(name) || is_mesh_file(name) || is_height_map(name) || is_field_file(name);
}

static const karst_generator *generator_in(const char *name) {
    char generator[32];
    (void)snprintf(generator, sizeof generator, "%.*s", (int)strcspn(name, ":"), name);
    const karst_generator *found = karst_find_generator(generator);
    bool needs_file = found == &karst_field_generator || found == &karst_prefab_generator ||
                      found == &karst_relief_generator;
    return needs_file ? NULL : found;
}

// Whether a name stands for a built-in world, a model or a field, even if a world file has it.
static bool is_other_source(const char *name) {
    return !has_extension(name, ".karst") && (generator_in(name) || is_model_or_field(name));
}

bool is_world_file(const char *name) {
    struct stat file;
    return has_extension(name, ".karst") || (!is_other_source(name) && stat(name, &file) == 0);
}

static status describe_built_in(const char *name, karst_world_desc *desc) {
    size_t split = strcspn(name, ":");
    desc->generator = generator_in(name);
    if (!desc->generator) {
        return FAILED("unknown source '%s'. %s", name, SOURCE_DETAILS);
    }
    uint64_t seed = DEFAULT_SEED;
    const char *digits = name + split + 1;
    if (name[split] == ':' && (!parse_digits(digits, strlen(digits), &seed) || seed > UINT32_MAX)) {
        return FAILED("%s: the seed must be a whole number from 0 to %u", name, UINT32_MAX);
    }
    desc->seed = (uint32_t)seed;
    return STATUS_OK;
}

karst_world_desc world_with_threads(uint32_t threads) {
    karst_world_desc desc = karst_world_defaults();
    desc.workers = threads != 0 ? threads - 1 : desc.workers;
    return desc;
}

static karst_world_desc desc_from(const source_options *options) {
    karst_world_desc desc = world_with_threads(options->threads);
    desc.smooth = options->smooth;
    desc.history_bytes = options->history_bytes != 0 ? options->history_bytes : desc.history_bytes;
    return desc;
}

status source_add_materials(source *opened, const source_options *options) {
    karst_world_desc *desc = &opened->desc;
    if (options->materials) {
        STEP(check(karst_material_table_load(options->materials, desc->generator, NULL,
                                             &opened->materials)));
        desc->materials = karst_material_table_entries(opened->materials, &desc->material_count);
    }
    return STATUS_OK;
}

// Fills only `desc`, from a built-in world's name and the other options.
static status source_describe(source *opened, const source_options *options) {
    opened->desc = desc_from(options);
    const char *name = options->name;
    if (is_vox_file(name) || is_mesh_file(name)) {
        STEP(describe_model(opened, options));
    } else if (is_height_map(name)) {
        STEP(describe_height_map(opened, options));
    } else {
        STEP(is_field_file(name) ? describe_field(opened, options)
                                 : describe_built_in(name, &opened->desc));
    }
    return source_add_materials(opened, options);
}

static status apply_all(source *opened, edits *list, karst_report *report) {
    STEP(edits_check(list, opened->world));
    karst_progress progress = progress_bar("editing");
    size_t count = karst_script_count(list->script);
    for (size_t i = 0; i < count; i++) {
        STEP(edits_apply(list, i, opened->world, report));
        if (has_voxels(karst_report_bounds(report))) {
            opened->last_edited = karst_report_bounds(report);
            opened->edited = joined(opened->edited, opened->last_edited);
        }
        progress.report(progress.user, i + 1, count);
    }
    return STATUS_OK;
}

static status apply_script(source *opened, const char *path) {
    karst_report *report;
    STEP(check(karst_report_create(NULL, &report)));
    edits list = {0};
    status outcome = edits_load(&list, path);
    if (outcome == STATUS_OK) {
        outcome = apply_all(opened, &list, report);
    }
    edits_release(&list);
    karst_report_destroy(report);
    return outcome;
}

static bool describe_saved_material(void *world, uint32_t index, karst_material_desc *desc) {
    return index + 1 < karst_world_material_count(world) &&
           karst_world_get_material(world, (karst_material)(index + 1), desc) == KARST_OK;
}

// Whether setting a material would change nothing, and only lengthen the log.
static bool is_set(karst_world *world, const karst_material_desc *entry) {
    karst_material id;
    if (karst_world_find_material(world, entry->name, &id) != KARST_OK) {
        return false;
    }
    karst_material_desc now = describe_material(world, id);
    size_t start = offsetof(karst_material_desc, colour);
    return memcmp((const char *)&now + start, (const char *)entry + start, sizeof now - start) == 0;
}

// Lays a table over a file's materials. An entry starts from the material of its name there.
static status set_materials(source *opened, const char *path) {
    const karst_generator saved = {
        .size = sizeof saved, .user = opened->world, .describe_material = describe_saved_material};
    if (!opened->materials) {
        STEP(check(karst_material_table_load(path, &saved, NULL, &opened->materials)));
    }
    size_t count;
    const karst_material_desc *entries = karst_material_table_entries(opened->materials, &count);
    for (size_t i = 0; i < count; i++) {
        const karst_material_desc *entry = &entries[i];
        if (!is_set(opened->world, entry)) {
            STEP(check(karst_world_set_material(opened->world, entry, NULL)));
        }
    }
    return STATUS_OK;
}

static karst_box bounds_of(const karst_op *op) {
    if (op->shape == KARST_SHAPE_PREFAB) {
        karst_box box = {0};
        (void)karst_placement_bounds(op->prefab, op->placement, &box);
        return box;
    }
    bool is_blast = op->shape == KARST_SHAPE_BLAST;
    double crater = cbrt(2 * in_voxels(op->energy)); // Its radius in rock.
    int32_t reach = 1 + (int32_t)(is_blast ? crater : in_voxels(op->radius));
    karst_point end = is_blast || op->shape == KARST_SHAPE_SPHERE ? op->a : op->b;
    return joined(around(karst_voxel_of(op->a), reach, reach),
                  around(karst_voxel_of(end), reach, reach));
}

static bool keep_bounds(void *bounds, const karst_record *record) {
    if (record->op) {
        *(karst_box *)bounds = bounds_of(record->op);
    }
    return true;
}

// Where the newest shape in a file's log lies; empty if there is none near its end.
static karst_box newest_shape(karst_world *world) {
    karst_history history = {.size = sizeof history};
    karst_box bounds = {0};
    if (karst_world_get_history(world, &history) == KARST_OK) {
        uint64_t after = history.sequence > RECENT_OPS ? history.sequence - RECENT_OPS : 0;
        (void)karst_world_read_log(world, after, keep_bounds, &bounds);
    }
    return bounds;
}

static status open_file(source *opened, const source_options *options, bool writable) {
    opened->desc = desc_from(options);
    STEP(
        check(karst_world_open(options->name, writable ? KARST_OPEN_EXISTING : KARST_OPEN_READ_ONLY,
                               &opened->desc, &opened->world)));
    return options->materials ? set_materials(opened, options->materials) : STATUS_OK;
}

status source_open(source *opened, const source_options *options) {
    STEP(check_model_options(options));
    if (is_world_file(options->name)) {
        STEP(open_file(opened, options, options->writable));
        if (!options->edits) {
            opened->edited = opened->last_edited = newest_shape(opened->world);
        }
    } else {
        STEP(source_describe(opened, options));
        STEP(check(karst_world_create(&opened->desc, &opened->world)));
    }
    return options->edits ? apply_script(opened, options->edits) : STATUS_OK;
}

status source_region(const source *opened, karst_box *region) {
    if (has_voxels(*region)) {
        return STATUS_OK;
    }
    *region = opened->mapped;
    karst_result result =
        has_voxels(*region) ? KARST_OK : karst_world_extent(opened->world, region);
    STEP(result == KARST_ERROR_LIMIT ? WRONG_USAGE(NEEDS_REGION) : check(result));
    // A few bytes can put two voxels any distance apart. MagicaVoxel's whole space is 2^14 chunks.
    enum { CHUNKS_FLOOR = 1 << 16, CHUNKS_A_BYTE = 16 };
    double most = CHUNKS_FLOOR + CHUNKS_A_BYTE * (double)opened->desc.parameter_bytes;
    if (opened->vox.size != 0 && chunks_in(*region) > most) {
        return FAILED("the scene's few voxels are spread over " REGION_FORMAT
                      ", so give a --region",
                      REGION_ARGUMENTS(*region));
    }
    return STATUS_OK;
}

status check_world_name(const char *name) {
    return is_other_source(name)
               ? FAILED("%s would not be read as a world file: name it %s.karst", name, name)
               : STATUS_OK;
}

status require_file(const char *name) {
    if (is_other_source(name)) {
        return FAILED("%s is %s file: make one with karst new my.karst --from %s", name,
                      generator_in(name) ? "built in and has no" : "not a world", name);
    }
    return STATUS_OK;
}

status source_open_file(source *opened, const source_options *options) {
    STEP(require_file(options->name));
    return open_file(opened, options, options->writable);
}

status source_reopen_to_write(source *opened, const source_options *options) {
    karst_world_destroy(opened->world);
    opened->world = NULL;
    return open_file(opened, options, true);
}

void source_close(source *opened) {
    karst_world_destroy(opened->world);
    karst_material_table_destroy(opened->materials);
    karst_field_release(opened->field);
    karst_prefab_release(opened->prefab);
    free(opened->parameters);
    *opened = (source){0};
}

// Opening the SOURCE of a command line.
#include "common/source.h"

#include "common/edits.h"
#include "common/places.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_SEED = 1 };

argument source_operand(source_options *options) {
    return operand("SOURCE", &options->name, "The world");
}

argument edits_option(source_options *options) {
    return text_option("--edits", "SCRIPT", &options->edits,
                       "Apply an edit script in memory first; - reads stdin");
}

argument materials_option(source_options *options) {
    return text_option("--materials", "FILE", &options->materials,
                       "Add or change materials from a JSON table");
}

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && same_word(dot, extension);
}

static status fail_unknown_source(const char *name) {
    if (has_extension(name, ".vox") || has_extension(name, ".field")) {
        return FAILED("%s: models and fields are not in this version", name);
    }
    return FAILED("unknown source '%s'. %s", name, SOURCE_DETAILS);
}

static status describe_built_in(const char *name, karst_world_desc *desc) {
    size_t split = strcspn(name, ":");
    char generator[32];
    (void)snprintf(generator, sizeof generator, "%.*s", (int)split, name);
    desc->generator = karst_find_generator(generator);
    if (!desc->generator) {
        return fail_unknown_source(name);
    }
    uint64_t seed = DEFAULT_SEED;
    const char *digits = name + split + 1;
    if (name[split] == ':' && (!parse_digits(digits, strlen(digits), &seed) || seed > UINT32_MAX)) {
        return FAILED("%s: the seed must be a whole number from 0 to %u", name, UINT32_MAX);
    }
    desc->seed = (uint32_t)seed;
    return STATUS_OK;
}

status source_describe(source *opened, const source_options *options) {
    karst_world_desc *desc = &opened->desc;
    *desc = karst_world_defaults();
    if (options->threads != 0) {
        desc->workers = options->threads - 1;
    }
    STEP(describe_built_in(options->name, desc));
    if (options->materials) {
        STEP(check(karst_material_table_load(options->materials, desc->generator, NULL,
                                             &opened->materials)));
        desc->materials = karst_material_table_entries(opened->materials, &desc->material_count,
                                                       &desc->material_stride);
    }
    return STATUS_OK;
}

static status apply_all(source *opened, const edits *list, karst_report *report) {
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

status source_open(source *opened, const source_options *options) {
    STEP(source_describe(opened, options));
    STEP(check(karst_world_create(&opened->desc, &opened->world)));
    return options->edits ? apply_script(opened, options->edits) : STATUS_OK;
}

void source_close(source *opened) {
    karst_world_destroy(opened->world);
    karst_material_table_destroy(opened->materials);
    *opened = (source){0};
}

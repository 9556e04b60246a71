// karst new: makes a world file.
#include "cli/commands.h"
#include "common/outputs.h"
#include "common/printing.h"
#include "common/source.h"

#include <karst/save.h>

#include <stdio.h>

static status save(karst_world *world, const char *path, bool force, bool json) {
    STEP(check(karst_world_save_as(world, path, force ? KARST_OPEN_REPLACE : KARST_OPEN_NEW)));
    if (json) {
        cJSON *object = cJSON_CreateObject();
        json_add_count(object, "format_version", KARST_FORMAT_VERSION);
        json_add_hash(object, "hash", karst_world_hash(world));
        json_print(object);
    } else {
        printf("made %s\n", path);
    }
    return STATUS_OK;
}

static status run_new(const usage *about, int argc, char **argv) {
    source_options options = {0};
    const char *path = NULL;
    bool force = false;
    bool json = false;
    const argument arguments[] = {
        operand("OUT.karst", &path, "The file to make"),
        required(text_option("--from", "SOURCE", &options.name, "The world that it starts as")),
        flag_option("--force", &force, "Replace a file that exists"),
        smooth_option(&options),
        edits_option(&options),
        materials_option(&options),
        cell_option(&options),
        json_option(&json),
        threads_option(&options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    STEP(check_world_name(path));
    STEP(check_new_world(path, force));
    source opened = {0};
    status outcome = source_open(&opened, &options);
    if (outcome == STATUS_OK) {
        outcome = save(opened.world, path, force, json);
    }
    source_close(&opened);
    return outcome;
}

const command new_command = {
    {
        .name = "karst new",
        .summary = "Make a world file, from a built-in world or as a copy of another",
        .details = SOURCE_DETAILS,
        .example = "karst new mine.karst --from cave:7",
    },
    run_new,
};

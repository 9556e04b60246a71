// karst compact: drops the history of a world file.
#include "cli/commands.h"
#include "common/printing.h"
#include "common/source.h"

#include <karst/history.h>
#include <karst/save.h>

#include <stdio.h>

static status compact(karst_world *world, bool json) {
    karst_history history = {.size = sizeof history};
    STEP(check(karst_world_get_history(world, &history)));
    STEP(check(karst_world_compact(world)));
    uint64_t dropped = history.sequence - history.base;
    if (json) {
        cJSON *object = cJSON_CreateObject();
        json_add_count(object, "dropped", dropped);
        json_add_count(object, "base", history.sequence);
        json_print(object);
    } else {
        printf("dropped %s %s from the log\n", grouped(dropped).text, dropped == 1 ? "op" : "ops");
    }
    return STATUS_OK;
}

static status run_compact(const usage *about, int argc, char **argv) {
    source_options options = {.writable = true};
    bool json = false;
    STEP(parse_world_arguments(about, argc, argv, &options, &json));
    source opened = {0};
    status outcome = source_open_file(&opened, &options);
    if (outcome == STATUS_OK) {
        outcome = compact(opened.world, json);
    }
    source_close(&opened);
    return outcome;
}

const command compact_command = {
    {
        .name = "karst compact",
        .summary = "Shrink a world file by dropping its log and its undo history",
        .details = "No voxel changes. Later ops replay from the world as it is now.",
        .example = "karst compact mine.karst",
    },
    run_compact,
};

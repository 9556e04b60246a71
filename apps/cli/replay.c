// karst replay: builds a world again from its log, and compares the hashes.
#include "cli/commands.h"
#include "common/printing.h"
#include "common/source.h"

#include <karst/history.h>

#include <inttypes.h>
#include <stdio.h>

static status replay_all(karst_replay *replay, karst_world *world, const char *name, bool json) {
    uint64_t ops = karst_replay_remaining(replay);
    karst_progress progress = progress_bar("replaying");
    if (karst_replay_step(replay, ops, &progress) != KARST_OK) {
        return FAILED("%s: %s", name, karst_last_error());
    }
    bool matches = karst_replay_matches(replay);
    uint64_t hash = karst_world_hash(karst_replay_world(replay));
    if (json) {
        cJSON *object = cJSON_CreateObject();
        json_add_count(object, "ops", ops);
        cJSON_AddBoolToObject(object, "matches", matches);
        json_add_hash(object, "hash", hash);
        json_print(object);
    } else if (matches) {
        printf("%s %s to the world's hash, %016" PRIx64 "\n", grouped(ops).text,
               ops == 1 ? "op replays" : "ops replay", hash);
    }
    return matches ? STATUS_OK
                   : FAILED("%s: the log replays to the hash %016" PRIx64
                            ", but the world's is %016" PRIx64,
                            name, hash, karst_world_hash(world));
}

static status run_replay(const usage *about, int argc, char **argv) {
    source_options options = {0};
    bool json = false;
    STEP(parse_world_arguments(about, argc, argv, &options, &json));
    source opened = {0};
    karst_replay *replay = NULL;
    status outcome = source_open_file(&opened, &options);
    if (outcome == STATUS_OK) {
        outcome = check(karst_replay_create(opened.world, &replay));
    }
    if (outcome == STATUS_OK) {
        outcome = replay_all(replay, opened.world, options.name, json);
    }
    karst_replay_destroy(replay);
    source_close(&opened);
    return outcome;
}

const command replay_command = {
    {
        .name = "karst replay",
        .summary = "Build a world again from its log, and check that it comes out the same",
        .example = "karst replay mine.karst --json",
    },
    run_replay,
};

// karst check: reads all of a world file, and names what is damaged.
#include "cli/commands.h"
#include "common/printing.h"
#include "common/source.h"

#include <karst/save.h>

#include <stdio.h>

// Adds what is wrong with a file to an array. Fails only if there is no telling.
static status find_problems(const char *path, karst_world **world, cJSON *problems) {
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 0;
    karst_result result = karst_world_open(path, KARST_OPEN_READ_ONLY, &desc, world);
    if (result == KARST_ERROR_FORMAT) {
        cJSON_AddItemToArray(problems, cJSON_CreateString(karst_last_error()));
        return STATUS_OK;
    }
    STEP(check(result));
    karst_progress progress = progress_bar("checking");
    STEP(check(karst_world_check(*world, &progress)));
    for (size_t i = 0; i < karst_world_damage_count(*world); i++) {
        karst_damage damage = {.size = sizeof damage};
        STEP(check(karst_world_get_damage(*world, i, &damage)));
        cJSON_AddItemToArray(problems, cJSON_CreateString(damage.message));
    }
    return STATUS_OK;
}

static status print_verdict(const char *path, const cJSON *problems, bool json) {
    int count = cJSON_GetArraySize(problems);
    if (json) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddBoolToObject(object, "ok", count == 0);
        cJSON_AddItemToObject(object, "problems", cJSON_Duplicate(problems, true));
        json_print(object);
    } else if (count == 0) {
        printf("%s is sound\n", path);
    }
    for (const cJSON *problem = problems->child; problem && !json; problem = problem->next) {
        printf("%s\n", problem->valuestring);
    }
    if (!problems->child) {
        return STATUS_OK;
    }
    STEP(flush_output());
    return FAILED("%s has %d %s %s", path, count,
                  count == 1 ? "problem:" : "problems; the first:", problems->child->valuestring);
}

static status run_check(const usage *about, int argc, char **argv) {
    source_options options = {0};
    bool json = false;
    STEP(parse_world_arguments(about, argc, argv, &options, &json));
    STEP(require_file(options.name));
    karst_world *world = NULL;
    cJSON *problems = cJSON_CreateArray();
    status outcome = find_problems(options.name, &world, problems);
    if (outcome == STATUS_OK) {
        outcome = print_verdict(options.name, problems, json);
    }
    cJSON_Delete(problems);
    karst_world_destroy(world);
    return outcome;
}

const command check_command = {
    {
        .name = "karst check",
        .summary = "Read all of a world file, and name what is damaged",
        .example = "karst check mine.karst",
    },
    run_check,
};

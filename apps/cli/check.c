// karst check: reads all of a world file or a mesh, and names what is wrong with it.
#include "cli/check.h"

#include "cli/commands.h"
#include "common/source.h"

#include <karst/mesh_file.h>
#include <karst/save.h>

#include <stdio.h>

status note_unreadable(karst_result result, verdict *found) {
    if (result != KARST_ERROR_FORMAT) {
        return check(result);
    }
    cJSON_AddItemToArray(found->problems, cJSON_CreateString(karst_last_error()));
    return STATUS_OK;
}

static status list_damage(karst_world *world, cJSON *problems) {
    karst_progress progress = progress_bar("checking");
    STEP(check(karst_world_check(world, &progress)));
    for (size_t i = 0; i < karst_world_damage_count(world); i++) {
        karst_damage damage = {.size = sizeof damage};
        STEP(check(karst_world_get_damage(world, i, &damage)));
        cJSON_AddItemToArray(problems, cJSON_CreateString(damage.message));
    }
    return STATUS_OK;
}

static status check_world(const char *path, verdict *found) {
    STEP(require_file(path));
    karst_world_desc desc = karst_world_defaults();
    desc.workers = 0;
    karst_world *world;
    karst_result result = karst_world_open(path, KARST_OPEN_READ_ONLY, &desc, &world);
    if (result != KARST_OK) {
        return note_unreadable(result, found);
    }
    status outcome = list_damage(world, found->problems);
    karst_world_destroy(world);
    return outcome;
}

static void print_json(const verdict *found) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddBoolToObject(object, "ok", !found->problems->child);
    cJSON_AddItemToObject(object, "problems", cJSON_Duplicate(found->problems, true));
    if (found->warnings) {
        cJSON_AddItemToObject(object, "warnings", cJSON_Duplicate(found->warnings, true));
    }
    for (const cJSON *fact = found->facts->child; fact; fact = fact->next) {
        cJSON_AddItemToObject(object, fact->string, cJSON_Duplicate(fact, true));
    }
    json_print(object);
}

static void print_fact(const cJSON *fact) {
    printf("%-22s", fact->string);
    if (cJSON_IsBool(fact)) {
        printf("%s\n", cJSON_IsTrue(fact) ? "yes" : "no");
    } else if (cJSON_IsArray(fact)) {
        for (const cJSON *corner = fact->child; corner; corner = corner->next) {
            const cJSON *x = corner->child;
            printf("%.7g,%.7g,%.7g%s", x->valuedouble, x->next->valuedouble,
                   x->next->next->valuedouble, corner->next ? " to " : "\n");
        }
    } else if (cJSON_IsRaw(fact)) {
        printf("%s\n", fact->valuestring);
    } else {
        printf("%.7g\n", fact->valuedouble);
    }
}

static void print_text(const char *path, const verdict *found) {
    const cJSON *item;
    cJSON_ArrayForEach(item, found->facts) {
        print_fact(item);
    }
    cJSON_ArrayForEach(item, found->warnings) {
        printf("warning: %s\n", item->valuestring);
    }
    cJSON_ArrayForEach(item, found->problems) {
        printf("%s\n", item->valuestring);
    }
    if (!found->problems->child) {
        printf("%s is sound\n", path);
    }
}

static status print_verdict(const char *path, const verdict *found, bool json) {
    const cJSON *problems = found->problems;
    if (json) {
        print_json(found);
    } else {
        print_text(path, found);
    }
    if (!problems->child) {
        return STATUS_OK;
    }
    STEP(flush_output());
    int count = cJSON_GetArraySize(problems);
    return FAILED("%s has %d %s %s", path, count,
                  count == 1 ? "problem:" : "problems; the first:", problems->child->valuestring);
}

static status run_check(const usage *about, int argc, char **argv) {
    const char *path = NULL;
    bool json = false;
    uint32_t threads = 0;
    const argument arguments[] = {
        operand("FILE", &path, "A world file, or a mesh: .glb, .obj, .ply or .stl"),
        json_option(&json),
        threads_option(&threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    verdict found = {.problems = cJSON_CreateArray(), .facts = cJSON_CreateObject()};
    bool is_mesh = karst_mesh_format_of(path) != KARST_MESH_UNKNOWN;
    status outcome = (is_mesh ? check_mesh : check_world)(path, &found);
    if (outcome == STATUS_OK) {
        outcome = print_verdict(path, &found, json);
    }
    cJSON_Delete(found.problems);
    cJSON_Delete(found.warnings);
    cJSON_Delete(found.facts);
    return outcome;
}

const command check_command = {
    {
        .name = "karst check",
        .summary = "Name what is damaged in a world file, or open in a mesh",
        .example = "karst check mine.karst",
    },
    run_check,
};

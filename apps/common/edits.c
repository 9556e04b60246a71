// An edit script on its way into a world.
#include "common/edits.h"

#include <karst/save.h>
#include <karst/sim.h>

#include <stdio.h>
#include <string.h>

enum { NAMES_LISTED = 16 };

status edits_load(edits *list, const char *path) {
    bool piped = strcmp(path, "-") == 0;
    list->name = piped ? "standard input" : path;
    return check(karst_script_load(piped ? NULL : path, NULL, &list->script));
}

void edits_release(edits *list) {
    karst_script_destroy(list->script);
    list->script = NULL;
}

karst_material_desc describe_material(karst_world *world, karst_material material) {
    karst_material_desc desc = karst_material_defaults();
    (void)karst_world_get_material(world, material, &desc);
    return desc;
}

static status fail_unknown_material(const edits *list, size_t index, karst_world *world) {
    char names[NAMES_LISTED * (KARST_MATERIAL_NAME_MAX + 3)] = "";
    uint32_t count = karst_world_material_count(world);
    for (uint32_t id = 1; id < count && id <= NAMES_LISTED; id++) {
        karst_material_desc desc = describe_material(world, (karst_material)id);
        size_t used = strlen(names);
        (void)snprintf(names + used, sizeof names - used, "%s%s", id == 1 ? "" : ", ", desc.name);
    }
    return FAILED("%s:%u: unknown material '%.100s'; this world has %s%s", list->name,
                  karst_script_line(list->script, index),
                  karst_script_material(list->script, index), names,
                  count > NAMES_LISTED + 1 ? " and more" : "");
}

static status check_on_line(const edits *list, size_t index, karst_result result) {
    if (result != KARST_OK) {
        return FAILED("%s:%u: %s", list->name, karst_script_line(list->script, index),
                      karst_last_error());
    }
    return STATUS_OK;
}

status edits_make_op(const edits *list, size_t index, karst_world *world, karst_op *op) {
    *op = karst_op_defaults();
    STEP(check(karst_script_op(list->script, index, op)));
    op->load_first = true;
    const char *material = karst_script_material(list->script, index);
    if (material && karst_world_find_material(world, material, &op->material) != KARST_OK) {
        return fail_unknown_material(list, index, world);
    }
    return STATUS_OK;
}

status edits_check(const edits *list, karst_world *world) {
    for (size_t i = 0; i < karst_script_count(list->script); i++) {
        if (karst_script_ticks(list->script, i) != 0) {
            continue;
        }
        karst_op op;
        STEP(edits_make_op(list, i, world, &op));
        STEP(check_on_line(list, i, karst_op_check(&op)));
    }
    return STATUS_OK;
}

karst_result simulate_in_place(karst_world *world, bool looks_back) {
    karst_sim_desc desc = karst_sim_defaults();
    karst_result result = karst_world_get_simulation(world, &desc);
    if (desc.detaches) {
        note("this world's game has loose ground detach; from now on it falls instead");
    }
    bool is_suspect = !karst_world_is_simulated(world) && karst_world_damage_count(world) != 0;
    if (is_suspect) {
        note("the world is damaged, and may have lost its anchors and springs (see karst check)");
    }
    desc.detaches = false;
    desc.looks_back = looks_back && !is_suspect;
    return result == KARST_OK ? karst_world_simulate(world, &desc) : result;
}

// A script's first tick starts the simulation, on all that has been edited.
static karst_result tick(edits *list, karst_world *world, uint32_t count, karst_report *report) {
    karst_result result = list->has_ticked ? KARST_OK : simulate_in_place(world, true);
    list->has_ticked = true;
    return result == KARST_OK ? karst_world_tick(world, count, true, report) : result;
}

status edits_apply(edits *list, size_t index, karst_world *world, karst_report *report) {
    uint32_t ticks = karst_script_ticks(list->script, index);
    if (ticks != 0) {
        return check_on_line(list, index, tick(list, world, ticks, report));
    }
    karst_op op;
    STEP(edits_make_op(list, index, world, &op));
    return check_on_line(list, index, karst_world_apply(world, &op, report));
}

// A world's history: taking ops back, and following another world's.
#include "world/world.h"

#include "base/options.h"

#include <inttypes.h>

karst_result karst_world_get_history(karst_world *world, karst_history *history) {
    REQUIRE(world);
    karst_history whole;
    TRY(karst_options_read(&whole, sizeof whole, history, "karst_history"));
    karst_state state = karst_archive_state(world->archive, &whole.base);
    whole.sequence = state.sequence;
    whole.tick = state.tick;
    whole.undo = state.stacks.undo;
    whole.redo = state.stacks.redo;
    karst_options_write(history, history->size, &whole, sizeof whole);
    return KARST_OK;
}

karst_result karst_world_set_tick(karst_world *world, uint64_t tick) {
    REQUIRE(world);
    karst_mutex_lock(&world->store.turn);
    karst_result result = karst_archive_set_tick(world->archive, tick);
    karst_mutex_unlock(&world->store.turn);
    return result;
}

static void set_stroke(karst_world *world, karst_stroke_state stroke) {
    karst_mutex_lock(&world->store.turn);
    world->stroke = stroke;
    karst_mutex_unlock(&world->store.turn);
}

void karst_world_begin_stroke(karst_world *world) {
    set_stroke(world, STROKE_EMPTY);
}

void karst_world_end_stroke(karst_world *world) {
    set_stroke(world, STROKE_NONE);
}

// Ops that are patches ----------------------------------------------------------------------------

// Stages an op and completes its entry, or lists the chunks that it lacks.
typedef karst_result (*stager)(karst_world *world, karst_entry *entry, const karst_id_map *map,
                               karst_missing *missing);

static karst_result run(karst_world *world, stager stage, karst_entry entry,
                        const karst_id_map *map, karst_report *report, karst_missing *missing) {
    TRY(karst_editor_begin(world->editor, report, POWER_TO_UNDO));
    TRY(stage(world, &entry, map, missing));
    return karst_world_commit(world, &entry);
}

// As for a shape, loading happens outside the turn, and the op then starts afresh.
static karst_result apply(karst_world *world, stager stage, const karst_entry *entry,
                          const karst_id_map *map, karst_report *report) {
    karst_claims claims = {0};
    karst_missing missing = {0};
    karst_result result = KARST_OK;
    for (bool is_done = false; result == KARST_OK && !is_done;) {
        missing.count = 0;
        karst_mutex_lock(&world->store.turn);
        result = karst_editor_end(world->editor, run(world, stage, *entry, map, report, &missing));
        karst_mutex_unlock(&world->store.turn);
        is_done = result != KARST_ERROR_NOT_LOADED;
        if (!is_done) {
            result = karst_world_claim(world, &claims, missing.items, missing.count);
        }
    }
    ARRAY_RELEASE(&world->heap, &missing);
    karst_world_unclaim(world, &claims);
    return catch_up(world, result);
}

// Undo --------------------------------------------------------------------------------------------

// Gathers an entry's target, and for an undo or a redo the rest of its stroke, down to `base`.
static karst_result gather(karst_world *world, karst_entry *entry, uint64_t base,
                           const karst_id_map *map, karst_tape_reader *tapes,
                           karst_reversal *reversal) {
    karst_entry taken;
    karst_image image = {.below = entry->target};
    do {
        TRY(karst_world_read_tapes(world, image.below, tapes));
        uint64_t sequence = image.below;
        TRY(karst_reversal_add(reversal, &world->heap, tapes->strings[TAPE_RECORDS],
                               tapes->strings[TAPE_IMAGES], map, &taken, &image));
        if (taken.sequence != sequence) {
            return FAIL(KARST_ERROR_FORMAT, "op %" PRIu64 " in the log is malformed", sequence);
        }
        if (entry->kind == KARST_RECORD_REVERT && taken.kind == KARST_RECORD_SIMULATION) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "op %" PRIu64 " is the simulation's, which only undo takes back", sequence);
        }
    } while (entry->kind != KARST_RECORD_REVERT && taken.joins_stroke && image.below > base);
    entry->uncovered = image.below;
    return KARST_OK;
}

static karst_result stage_taking_back(karst_world *world, karst_entry *entry,
                                      const karst_id_map *unused, karst_missing *missing) {
    (void)unused;
    uint64_t remembered;
    karst_state state = karst_archive_state(world->archive, &remembered);
    if (entry->kind != KARST_RECORD_REVERT) {
        bool is_undo = entry->kind == KARST_RECORD_UNDO;
        entry->target = is_undo ? state.stacks.undo : state.stacks.redo;
        if (entry->target == 0) {
            return FAIL(KARST_ERROR_NOT_FOUND, "there is nothing to %s", is_undo ? "undo" : "redo");
        }
    }
    karst_id_map map = karst_archive_ids(world->archive);
    karst_tape_reader tapes = {0};
    karst_reversal reversal = {0};
    karst_result result = gather(world, entry, state.base, &map, &tapes, &reversal);
    if (result == KARST_OK) {
        result = karst_stage_reversal(world->editor, &reversal, &map, missing);
    }
    karst_reversal_release(&reversal, &world->heap);
    karst_tape_reader_release(world, &tapes);
    return result;
}

static karst_result take_back(karst_world *world, karst_record_kind kind, uint64_t target,
                              karst_report *report) {
    karst_entry entry = {.kind = kind, .target = target};
    return apply(world, stage_taking_back, &entry, NULL, report);
}

karst_result karst_world_undo(karst_world *world, karst_report *report) {
    REQUIRE(world);
    return take_back(world, KARST_RECORD_UNDO, 0, report);
}

karst_result karst_world_redo(karst_world *world, karst_report *report) {
    REQUIRE(world);
    return take_back(world, KARST_RECORD_REDO, 0, report);
}

karst_result karst_world_revert(karst_world *world, uint64_t sequence, karst_report *report) {
    REQUIRE(world);
    return take_back(world, KARST_RECORD_REVERT, sequence, report);
}

// Following ---------------------------------------------------------------------------------------

static karst_result stage_patch(karst_world *world, karst_entry *entry, const karst_id_map *map,
                                karst_missing *missing) {
    return karst_stage_patch(world->editor, entry->pieces, map, missing);
}

karst_result karst_world_follow(karst_world *world, const karst_entry *entry,
                                const karst_id_map *map) {
    karst_mutex_lock(&world->store.turn);
    world->stroke = entry->joins_stroke ? STROKE_OPEN : STROKE_NONE;
    karst_result result = karst_archive_set_tick(world->archive, entry->tick);
    karst_mutex_unlock(&world->store.turn);
    TRY(result);
    if (entry->kind == KARST_RECORD_MATERIAL) {
        return karst_world_set_material(world, &entry->desc, NULL);
    }
    if (entry->kind == KARST_RECORD_SIMULATION) {
        return karst_simulation_follow(world, entry->step);
    }
    if (entry_has_patch(entry)) {
        return apply(world, stage_patch, entry, map, NULL);
    }
    karst_op op = entry->op;
    op.load_first = true;
    return karst_world_apply(world, &op, NULL);
}

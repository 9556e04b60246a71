// Applying ops: take the turn, resolve, stage, commit.
#include "world/world.h"

#include "base/error.h"
#include "edit/op.h"
#include "edit/prefab_sources.h"
#include "edit/stage.h"
#include "sim/sim.h"
#include "voxel/cast.h"

#include <karst/debris.h>

// Whether the bricks that a staged shape leaves can be worked out from it and the old ones alone.
static bool follows_shape(const karst_editor *editor) {
    const karst_report *report = editor->report;
    uint64_t exceptions = editor->held_back;
    for (size_t i = 0; i < report->materials.count; i++) {
        exceptions |= report->tallies.items[report->materials.items[i]].too_hard;
    }
    for (size_t i = 0; i < editor->swaps.count; i++) {
        exceptions |= editor->swaps.items[i].channels & ~(uint32_t)DISTANCE_BIT;
    }
    return exceptions == 0;
}

static karst_result keep_asset(karst_world *world, karst_entry *entry) {
    karst_asset_kind kind = entry_asset_kind(entry);
    const void *bytes;
    size_t size;
    if (kind == ASSET_FIELD) {
        bytes = karst_field_bytes(entry->op.field, &size);
    } else {
        TRY(karst_prefab_bytes(entry->op.prefab, &bytes, &size));
    }
    return karst_archive_put_asset(world->archive, kind, reader_of(bytes, size), &entry->asset);
}

karst_result karst_world_commit(karst_world *world, karst_entry *entry) {
    karst_editor *editor = world->editor;
    bool is_edit = entry->kind != KARST_RECORD_UNDO && entry->kind != KARST_RECORD_REDO;
    bool is_step = entry->kind == KARST_RECORD_SIMULATION;
    bool is_watched = world->simulation && !is_step;
    entry->joins_stroke =
        is_step ? editor->swaps.count != 0 : is_edit && world->stroke == STROKE_OPEN;
    TRY(is_watched ? karst_simulation_reserve(world) : KARST_OK);
    TRY(entry_asset_kind(entry) != ASSET_NONE ? keep_asset(world, entry) : KARST_OK);
    TRY(karst_archive_commit(world->archive, &world->store, entry,
                             entry_asset_kind(entry) == ASSET_NONE && follows_shape(editor),
                             editor->swaps.items, editor->swaps.count));
    if (is_watched) {
        karst_simulation_notice(world, entry);
    }
    if (world->stroke != STROKE_NONE && !is_step) {
        world->stroke = is_edit ? STROKE_OPEN : STROKE_EMPTY;
    }
    editor->report->sequence = entry->sequence;
    return KARST_OK;
}

static karst_result copy_removed(karst_world *world, karst_prefab **removed) {
    const karst_editor *editor = world->editor;
    return removed ? karst_prefab_from_swaps(&world->store, editor->swaps.items,
                                             editor->swaps.count, removed)
                   : KARST_OK;
}

static karst_result ask_for(karst_int3 voxel, karst_op *op) {
    *op = karst_carve_sphere(karst_voxel_centre(voxel.x, voxel.y, voxel.z), 0);
    return karst_fail_not_loaded(chunk_key(int3_shift_down(voxel, CHUNK_SHIFT), 0));
}

// Runs an op under the turn. If it needs chunks that are not loaded, `op` is left as a shape that
// touches them. `removed` may be NULL.
static karst_result run(karst_world *world, karst_op *op, karst_report *report, bool is_dry,
                        karst_prefab **removed) {
    karst_editor *editor = world->editor;
    TRY(karst_editor_begin(editor, report, op->power));
    if (op->shape == KARST_SHAPE_TOOL) {
        TRY(karst_materials_check(&world->store.materials, op->material));
        karst_hit hit = karst_store_cast(&world->store, &op->ray, true);
        editor->report->hit = hit;
        if (hit.outcome == KARST_RAY_MISSED) {
            return copy_removed(world, removed);
        }
        if (hit.outcome == KARST_RAY_UNLOADED) {
            return ask_for(hit.voxel, op);
        }
        TRY(karst_op_resolve(op, &hit));
    }
    TRY(op->shape == KARST_SHAPE_PREFAB ? karst_world_stage_stamp(world, op)
                                        : karst_stage_shape(editor, op));
    bool has_displaced = false;
    if (stage_displaces(editor, op)) {
        karst_int3 missing = {0};
        karst_result result = karst_stage_displacement(editor, &has_displaced, &missing);
        TRY(result == KARST_ERROR_NOT_LOADED ? ask_for(missing, op) : result);
    }
    TRY(copy_removed(world, removed));
    karst_entry entry = {.kind = KARST_RECORD_SHAPE, .op = *op};
    if (has_displaced && !entry_has_patch(&entry)) {
        entry = (karst_entry){.kind = KARST_RECORD_WRITE};
    }
    return is_dry ? KARST_OK : karst_world_commit(world, &entry);
}

static karst_result apply(karst_world *world, const karst_op *theirs, karst_report *report,
                          bool is_dry, karst_prefab **removed) {
    if (report) {
        karst_report_clear(report);
    }
    karst_op request;
    TRY(karst_op_read(theirs, &request));
    if (removed && request.mode != KARST_CARVE) {
        return FAIL(KARST_ERROR_ARGUMENT, "only a carve can cut a piece out");
    }
    // Loading happens outside the turn, so that other edits go on. The claims keep what is loaded.
    karst_claims claims = {0};
    karst_result result;
    for (;;) {
        karst_op op = request;
        karst_mutex_lock(&world->store.turn);
        result = karst_editor_end(world->editor, run(world, &op, report, is_dry, removed));
        karst_mutex_unlock(&world->store.turn);
        if (result != KARST_ERROR_NOT_LOADED || !request.load_first) {
            break;
        }
        result = karst_world_claim_shape(world, &claims, &op);
        if (result != KARST_OK) {
            break;
        }
    }
    karst_world_unclaim(world, &claims);
    return catch_up(world, result);
}

karst_result karst_world_apply(karst_world *world, const karst_op *op, karst_report *report) {
    REQUIRE(world);
    return apply(world, op, report, false, NULL);
}

karst_result karst_world_dry_run(karst_world *world, const karst_op *op, karst_report *report) {
    REQUIRE(world);
    return apply(world, op, report, true, NULL);
}

karst_result karst_world_cut(karst_world *world, const karst_op *op, karst_report *report,
                             karst_prefab **removed) {
    REQUIRE(removed);
    *removed = NULL;
    REQUIRE(world);
    karst_prefab *made = NULL;
    karst_result result = apply(world, op, report, false, &made);
    return karst_prefab_hand_over(result, made, removed);
}

static karst_result run_write(karst_world *world, karst_box box, const karst_material *voxels,
                              karst_report *report) {
    TRY(karst_editor_begin(world->editor, report, KARST_FULL_POWER));
    TRY(karst_op_check_box(box));
    TRY(karst_world_check_region(world, box));
    TRY(karst_stage_voxels(world->editor, box, voxels));
    karst_entry entry = {.kind = KARST_RECORD_WRITE};
    return karst_world_commit(world, &entry);
}

karst_result karst_world_write(karst_world *world, karst_box box, const karst_material *voxels,
                               karst_report *report) {
    REQUIRE(world);
    if (report) {
        karst_report_clear(report);
    }
    REQUIRE(voxels);
    karst_mutex_lock(&world->store.turn);
    karst_result result = karst_editor_end(world->editor, run_write(world, box, voxels, report));
    karst_mutex_unlock(&world->store.turn);
    return catch_up(world, result);
}

static karst_result run_demolition(karst_world *world, karst_box box, karst_fixed rubble,
                                   karst_report *report) {
    TRY(karst_editor_begin(world->editor, report, KARST_FULL_POWER));
    TRY(karst_op_check_box(box));
    TRY(karst_world_check_region(world, box));
    if (!box_covers(box_cube(int3_splat(0), KARST_MAX_DEMOLITION_SIZE), box_from(box, box.min))) {
        return FAIL(KARST_ERROR_LIMIT, "a demolition may span at most %d voxels along an axis",
                    KARST_MAX_DEMOLITION_SIZE);
    }
    if (rubble < 0 || rubble > KARST_FIXED_ONE) {
        return FAIL(KARST_ERROR_ARGUMENT, "the share of rubble must be from 0 to KARST_FIXED_ONE");
    }
    TRY(karst_stage_demolition(world->editor, box, (uint32_t)rubble));
    karst_entry entry = {.kind = KARST_RECORD_WRITE};
    return karst_world_commit(world, &entry);
}

karst_result karst_world_demolish(karst_world *world, karst_box box, karst_fixed rubble,
                                  karst_report *report) {
    REQUIRE(world);
    karst_mutex_lock(&world->store.turn);
    karst_result result =
        karst_editor_end(world->editor, run_demolition(world, box, rubble, report));
    karst_mutex_unlock(&world->store.turn);
    return catch_up(world, result);
}

// Reactions. All contacts are found before any voxel changes, so both sides of one can react.
#include "sim/liquid/flow.h"
#include "sim/sheets.h"

typedef struct rule {
    karst_material liquid, meets, becomes;
} rule;

static bool is_in_basin(const karst_basin *basin, const char *name, karst_material *liquid) {
    bool is_known = karst_materials_find(&basin->survey->store->materials, name, liquid);
    for (size_t i = 0; is_known && i < basin->liquids.count; i++) {
        if (basin->liquids.items[i] == *liquid) {
            return true;
        }
    }
    return false;
}

// Air for a brick that holds none of the basin's liquid.
static karst_brick wet_brick(const karst_basin *basin, karst_int3 at) {
    karst_chunk_key key = chunk_key(int3_shift_down(at, BRICK_SHIFT), 0);
    const karst_tract *tract = karst_map_find(&basin->tracts, &key);
    return tract && mask_get(&tract->wet, place_index(at))
               ? draft_brick(tract->draft, place_index(at))
               : brick_uniform(KARST_AIR);
}

static karst_result find_contacts(karst_flow *flow, rule row, karst_int3 at) {
    karst_brick brick = wet_brick(&flow->basin, at);
    if (!brick_holds(brick, row.liquid)) {
        return KARST_OK;
    }
    karst_mask near = karst_brick_voxels_of(brick, row.meets);
    near = karst_mask_spread(&near);
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        karst_mask beyond = karst_brick_voxels_of(
            wet_brick(&flow->basin, int3_add(at, karst_face_normal(face))), row.meets);
        beyond = karst_mask_across(&beyond, face_opposite(face));
        near = mask_or(&near, &beyond);
    }
    karst_mask own = karst_brick_voxels_of(brick, row.liquid);
    if (masks_meet(&own, &near)) {
        TRY(ARRAY_APPEND(flow->basin.survey->heap, &flow->reagents,
                         (karst_reagent){mask_and(&own, &near), at, row.liquid, row.becomes}));
    }
    return KARST_OK;
}

static karst_result find_reagents(karst_flow *flow, const karst_reaction *reaction) {
    const karst_basin *basin = &flow->basin;
    rule row;
    if (!is_in_basin(basin, reaction->liquid, &row.liquid) ||
        !is_in_basin(basin, reaction->meets, &row.meets) ||
        !karst_materials_find(&basin->survey->store->materials, reaction->becomes, &row.becomes) ||
        row.liquid == row.meets || row.liquid == row.becomes) {
        return KARST_OK;
    }
    for (size_t i = 0; i < basin->stacks.count; i++) {
        karst_stack stack = basin->stacks.items[i];
        for (int32_t y = 0; y < stack.height; y++) {
            TRY(find_contacts(flow, row, int3_add(stack.foot, (karst_int3){0, y, 0})));
        }
    }
    return KARST_OK;
}

// `spent` has the voxels that an earlier row has changed, and `made` gets those that become solid.
static karst_result react(karst_basin *basin, karst_editor *editor, const karst_reagent *reagent,
                          karst_masks *spent, karst_masks *made) {
    karst_mask voxels = masks_get(spent, reagent->brick);
    voxels = mask_without(&reagent->voxels, &voxels);
    karst_draft *draft = karst_basin_tract(basin, reagent->brick)->draft;
    uint32_t index = place_index(reagent->brick);
    karst_brick brick = draft_brick(draft, index);
    bool stays_liquid = material_is_liquid(&editor->store->materials, reagent->product);
    uint32_t volume = karst_brick_sum_levels(brick, &voxels);
    report_tally(editor->report, reagent->liquid)->reacted += volume;
    if (stays_liquid) {
        report_tally(editor->report, reagent->product)->sprung += volume;
    }
    karst_sheet sheet;
    karst_sheet_read(&sheet, brick, brick_channels(brick) | LIQUID_BIT);
    FOR_EACH_BIT (voxel, &voxels) {
        sheet.voxels[voxel] = reagent->product;
        if (!stays_liquid) {
            channel_set(KARST_CHANNEL_LIQUID, sheet.values[KARST_CHANNEL_LIQUID], voxel,
                        channel_default(KARST_CHANNEL_LIQUID, reagent->product != KARST_AIR));
        }
    }
    if (reagent->product == KARST_AIR && sheet.channels & DISTANCE_BIT) {
        karst_distances_flip(sheet_distances(&sheet), &voxels);
    }
    karst_brick_room room;
    TRY(karst_drafts_put(basin->drafts, draft, index,
                         karst_sheet_encode(&sheet, editor->layers, &room)));
    TRY(karst_masks_add(spent, reagent->brick, &voxels));
    return stays_liquid || reagent->product == KARST_AIR
               ? KARST_OK
               : karst_masks_add(made, reagent->brick, &voxels);
}

karst_result karst_flow_react(karst_flow *flow, karst_sim_state *state, karst_editor *editor) {
    flow->reagents.count = 0;
    for (size_t i = 0; flow->basin.liquids.count > 1 && i < state->settings.reactions.count; i++) {
        TRY(find_reagents(flow, &state->settings.reactions.items[i]));
    }
    karst_masks spent, made;
    masks_init(&spent, state->heap);
    masks_init(&made, state->heap);
    karst_result result = KARST_OK;
    for (size_t i = 0; i < flow->reagents.count && result == KARST_OK; i++) {
        result = react(&flow->basin, editor, &flow->reagents.items[i], &spent, &made);
    }
    result = result == KARST_OK ? karst_sim_wake(state, &made) : result;
    karst_map_release(&spent);
    karst_map_release(&made);
    return result;
}

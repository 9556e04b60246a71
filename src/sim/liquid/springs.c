// Springs and drains.
#include "sim/liquid/flow.h"

static bool is_stirred(const karst_sim_state *state, karst_box bricks) {
    FOR_EACH_IN_BOX (brick, bricks) {
        if (masks_hold(&state->stirred[SLEEPER_LIQUID], brick)) {
            return true;
        }
    }
    return false;
}

static karst_result run_in_brick(karst_basin *basin, karst_editor *editor,
                                 const karst_spring *spring, karst_material liquid, karst_int3 at) {
    const karst_tract *tract = karst_basin_tract(basin, at);
    if (!tract || !tract->draft) {
        return KARST_OK;
    }
    karst_brick brick = draft_brick(tract->draft, place_index(at));
    karst_mask solid = brick_solid(brick), wet = karst_brick_voxels_of(brick, liquid);
    karst_mask walls = mask_without(&solid, &wet);
    karst_mask mouth = mask_of_box(box_from(spring->box, int3_scale(at, KARST_BRICK_SIZE)));
    mouth = mask_without(&mouth, &walls);
    uint8_t levels[BRICK_VOXELS];
    karst_brick_read_channel(brick, KARST_CHANNEL_LIQUID, levels);
    uint64_t volume = 0;
    FOR_EACH_BIT (voxel, &mouth) {
        int32_t level = MIN(MAX(levels[voxel] + spring->rate, 0), KARST_LIQUID_FULL);
        volume += (uint64_t)(spring->rate > 0 ? level - levels[voxel] : levels[voxel] - level);
        levels[voxel] = (uint8_t)level;
    }
    if (volume == 0) {
        return KARST_OK;
    }
    karst_tally *tally = report_tally(editor->report, liquid);
    *(spring->rate > 0 ? &tally->sprung : &tally->drained) += volume;
    basin->survey->work++;
    karst_brick_room room;
    brick = karst_brick_with_levels(brick, liquid, levels, editor->layers, room.bytes);
    TRY(karst_drafts_put(basin->drafts, tract->draft, place_index(at), brick));
    // In a steady stream the brick ends each tick as it began.
    return karst_masks_add_member(&basin->again, at);
}

karst_result karst_flow_springs(karst_flow *flow, const karst_sim_state *state,
                                karst_editor *editor) {
    const karst_materials *materials = &editor->store->materials;
    for (size_t i = 0; i < state->settings.springs.count; i++) {
        const karst_spring *spring = &state->settings.springs.items[i];
        karst_box bricks = box_coarsen(spring->box, BRICK_SHIFT);
        karst_material liquid;
        if (is_stirred(state, bricks) && karst_materials_find(materials, spring->liquid, &liquid) &&
            material_is_liquid(materials, liquid)) {
            FOR_EACH_IN_BOX (at, bricks) {
                TRY(run_in_brick(&flow->basin, editor, spring, liquid, at));
            }
        }
    }
    return KARST_OK;
}

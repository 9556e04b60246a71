// The order of things in the liquids' part of a tick.
#include "sim/liquid/flow.h"

void karst_flow_init(karst_flow *flow, karst_survey *survey, karst_drafts *drafts) {
    *flow = (karst_flow){.towers.basin = &flow->basin,
                         .wells = {.towers = &flow->towers, .loops = &karst_plain_flow_loops},
                         .pools.wells = &flow->wells};
#ifdef KARST_X86_64
    if (karst_simd_detect() >= SIMD_AVX2) {
        flow->wells.loops = &karst_flow_loops_avx2;
    }
#endif
    karst_basin_init(&flow->basin, survey, drafts);
}

void karst_flow_release(karst_flow *flow) {
    karst_heap *heap = flow->basin.survey->heap;
    ARRAY_RELEASE(heap, &flow->reagents);
    karst_pools_release(&flow->pools);
    karst_wells_release(&flow->wells);
    karst_towers_release(&flow->towers);
    karst_basin_release(&flow->basin);
}

static karst_result move_liquid(karst_flow *flow, karst_material liquid, karst_editor *editor) {
    uint32_t viscosity = survey_material(flow->basin.survey, liquid)->viscosity;
    karst_towers_read(&flow->towers, liquid);
    karst_towers_fall(&flow->towers);
    TRY(karst_wells_find(&flow->wells));
    TRY(karst_pools_find(&flow->pools));
    TRY(karst_pools_level(&flow->pools, viscosity));
    TRY(karst_wells_spread(&flow->wells, viscosity));
    return karst_towers_write(&flow->towers, editor->layers);
}

karst_result karst_flow_tick(karst_flow *flow, karst_sim_state *state, karst_editor *editor) {
    karst_basin *basin = &flow->basin;
    karst_masks *stirred = &state->stirred[SLEEPER_LIQUID];
    if (stirred->count == 0) {
        return KARST_OK;
    }
    karst_basin_begin(basin);
    TRY(karst_flow_springs(flow, state, editor));
    karst_basin_find(basin, stirred, state->settings.liquid_budget);
    TRY(karst_survey_check(basin->survey));
    if (basin->liquids.count != 0) {
        TRY(karst_flow_react(flow, state, editor));
        TRY(karst_towers_build(&flow->towers));
    }
    for (size_t i = 0; i < basin->liquids.count; i++) {
        TRY(move_liquid(flow, basin->liquids.items[i], editor));
    }
    return karst_masks_add_all(stirred, &basin->again);
}

// The liquids' part of a tick, which comes after all other systems and works on their drafts. It
// keeps no state but the stirred bricks. docs/liquids.md gives the rule.
#ifndef KARST_SIM_LIQUID_FLOW_H
#define KARST_SIM_LIQUID_FLOW_H

#include "sim/liquid/pools.h"

// Some voxels of a brick that a row of the table changes.
typedef struct karst_reagent {
    karst_mask voxels;
    karst_int3 brick;
    karst_material liquid, product;
} karst_reagent;

// All of it is scratch memory. It must not be moved.
typedef struct karst_flow {
    karst_basin basin;
    karst_towers towers;
    karst_wells wells;
    karst_pools pools;
    ARRAY(karst_reagent) reagents;
} karst_flow;

void karst_flow_init(karst_flow *flow, karst_survey *survey, karst_drafts *drafts);
void karst_flow_release(karst_flow *flow);

// The editor gives scratch memory, and the report for the ledger.
karst_result karst_flow_tick(karst_flow *flow, karst_sim_state *state, karst_editor *editor);

// Runs the springs and drains that are in stirred bricks, and keeps those stirred that did work.
karst_result karst_flow_springs(karst_flow *flow, const karst_sim_state *state,
                                karst_editor *editor);

// Changes the liquids of the basin that touch one another.
karst_result karst_flow_react(karst_flow *flow, karst_sim_state *state, karst_editor *editor);

#endif

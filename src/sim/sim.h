// The tick. Its systems take turns, each with a share of the budget. They read the survey, write to
// the sheets, and keep in the state whatever a later tick needs; nothing else may sway them.
#ifndef KARST_SIM_SIM_H
#define KARST_SIM_SIM_H

#include "base/scratch.h"
#include "sim/liquid/flow.h"
#include "sim/sheets.h"
#include "sim/stress.h"

typedef struct karst_sim {
    karst_sim_state state;
    karst_editor *editor;
    ARRAY(karst_fall_event) events;
    bool is_silent; // It makes no events, as in a replay.

    // Scratch memory.
    karst_survey survey;
    karst_sheets sheets;
    karst_drafts drafts;
    karst_flow flow;
    karst_scales scales;
    karst_indices seeds, region;
    karst_masks occupied;                   // Where the falls are now.
    karst_scratch_use ground_use, flow_use; // The second is of the drafts too.
} karst_sim;

void karst_sim_open(karst_sim *sim, karst_editor *editor, const karst_source *source,
                    float voxel_size);
void karst_sim_close(karst_sim *sim);

// Counts a turn, and gives back the scratch memory that is due. True if there was any.
bool karst_sim_ease(karst_sim *sim);

// Stages a step on the editor, which has been begun, and changes the state. After a failure, here
// or in the commit, the state has to be read from its bytes again.
karst_result karst_sim_step(karst_sim *sim, karst_reader step);

// Drops the events from an index on.
void karst_sim_drop_events(karst_sim *sim, size_t first);

karst_result karst_sim_is_supported(karst_sim *sim, karst_int3 voxel, bool *is_supported);
karst_result karst_sim_read_stress(karst_sim *sim, karst_box bricks, uint16_t *stress);

// Stages karst_world_demolish() on an editor that has been begun. The box has been checked.
karst_result karst_stage_demolition(karst_editor *editor, karst_box box, uint32_t share);

// The systems, which start nothing new once the survey's work has reached `limit` -----------------

// Checks the pending bricks, and starts falls.
karst_result karst_sim_loosen(karst_sim *sim, uint64_t limit);

// Moves the falls.
karst_result karst_sim_drop(karst_sim *sim, uint64_t limit);

// Lets loose grains fall and slide. Like the next, it follows karst_sim_drop().
karst_result karst_sim_slide(karst_sim *sim, uint64_t limit);

karst_result karst_sim_rain(karst_sim *sim, uint64_t limit);

// Shared by those ---------------------------------------------------------------------------------

// Lets a region's pieces go, unless they are as the generator made them. They then go back into the
// graph. With a neck that has failed, the part of the scales' rim above that goes too.
karst_result karst_sim_let_go(karst_sim *sim, const karst_indices *region, karst_fall_phase phase,
                              const karst_box *neck);

// Takes what edits have removed out of the falls, and makes those that reach into closed space
// wait. One that lies wholly there is given up, and found again once that opens: there is room for
// only so many, and viewers may never come back.
karst_result karst_sim_refresh_falls(karst_sim *sim);

// An event for a region as the survey sees it.
karst_fall_event karst_sim_describe(karst_sim *sim, const karst_fall *fall, karst_fall_phase phase);

// Takes over the event's prefab, even if it fails.
karst_result karst_sim_tell(karst_sim *sim, karst_fall_event event);

#endif

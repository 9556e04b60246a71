// All that the simulation carries from one tick to the next, and the steps that change it. Both are
// bytes in the world file, as docs/format.md describes, and are untrusted when read.
#ifndef KARST_SIM_STATE_H
#define KARST_SIM_STATE_H

#include "sim/masks.h"
#include "sim/settings.h"

// Whatever changes the outcome of any tick needs a new version.
enum { SIM_RULES_VERSION = 1 };

// The systems that sleep until something changes near them.
typedef enum karst_sleeper { SLEEPER_LIQUID, SLEEPER_LOOSE, SLEEPER_COUNT } karst_sleeper;

// A region that is on its way down. Its voxels stay in the world meanwhile.
typedef struct karst_fall {
    uint64_t id;
    uint32_t speed;    // In 1/256 of a voxel a tick.
    uint32_t progress; // Towards the next voxel, in 1/256.
    uint32_t dropped;  // Voxels so far.
    karst_box neck;    // What has failed under it, and is crushed though it bears load.
    karst_masks voxels;
    bool is_waiting, is_over; // For the rest of this tick.
} karst_fall;

typedef struct karst_sim_state {
    karst_heap *heap;
    uint64_t sequence; // The last step's op: edits after it have not been seen. 0 before the start.
    karst_settings settings;
    karst_masks pending;              // The bricks whose support is to be checked.
    karst_masks unweighed, unpressed; // Those that then wait to be weighed, and to be pressed.
    // For each sleeper, the bricks that edits and ticks have changed, until it takes them out.
    karst_masks stirred[SLEEPER_COUNT];
    karst_masks unsettled; // The bricks in which grains are yet to be tried.
    uint64_t drops;        // Of rain, so far.
    karst_erosion erosion;
    uint64_t fall_count; // How many there have ever been.
    ARRAY(karst_fall) falls;
} karst_sim_state;

// What an op of the simulation does, in this order.
enum { STEP_SETTINGS = 1, STEP_FOCUS = 8, STEP_DISBAND = 2, STEP_TICK = 4, STEP_ALL = 15 };

// Starts with the default settings.
void karst_sim_state_init(karst_sim_state *state, karst_heap *heap);
void karst_sim_state_release(karst_sim_state *state);

// No bytes are the state before the start.
karst_result karst_sim_state_encode(const karst_sim_state *state, karst_bytes *bytes);
karst_result karst_sim_state_decode(karst_reader bytes, karst_sim_state *state);

// Whether a tick may have something to do.
bool karst_sim_state_is_busy(const karst_sim_state *state);

// Makes a step from the bricks that edits have changed. `settings` counts with STEP_SETTINGS, and
// `focus` with STEP_FOCUS.
karst_result karst_step_encode(uint32_t flags, karst_reader settings, const karst_boxes *focus,
                               const karst_masks *edited, karst_bytes *step);

// Does all of a step but its tick, and says whether it has one.
karst_result karst_step_prepare(karst_reader step, karst_sim_state *state, bool *ticks);

// Tells every sleeper of some bricks of a chunk.
karst_result karst_sim_stir(karst_sim_state *state, karst_int3 chunk, const karst_mask *bricks);

// Has the support of a set of voxels, and of what is beside them, checked.
karst_result karst_sim_wake(karst_sim_state *state, const karst_masks *voxels);

#endif

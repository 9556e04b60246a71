// What a world keeps of its simulation, and how its calls get at that.
#ifndef KARST_WORLD_SIM_H
#define KARST_WORLD_SIM_H

#include "sim/sim.h"
#include "world/world.h"

struct karst_simulation {
    karst_sim sim;
    bool is_stale; // The state has to be read from the archive.
    bool is_idle;  // The last tick found nothing to do.

    // What the next step will hear of.
    karst_masks edited;
    bool has_reversal;
    karst_boxes focus, former_focus; // As they were found last, and the time before.

    karst_claims held; // What ticks have loaded, and the last one still looked at.
    karst_bytes step, state;
    karst_settings lent; // A copy for the game, which stays put while the state is read again.
};

// Does something under the turn, with `world->simulation` ready for use.
typedef karst_result (*karst_errand)(karst_world *world, void *context);

enum {
    LOADING_WAITS = 1, // An errand that lacks chunks has them loaded, and is run again.
    LOADING_HOLDS = 2, // They stay for as long as such errands look at them.
};

// Counts a frame or an errand for its scratch memory, if there is a simulation. Hold the turn.
void karst_simulation_ease(karst_world *world);

// Hold no lock.
karst_result karst_run_errand(karst_world *world, karst_errand run, void *context,
                              uint32_t loading);

#endif

// The character controller: a kind of character, and the parts of one step.
#ifndef KARST_PHYSICS_CONTROLLER_H
#define KARST_PHYSICS_CONTROLLER_H

#include "physics/gap.h"

enum { MIN_TICK_RATE = 10, MAX_TICK_RATE = 1000 };

struct karst_controller {
    karst_store *store;
    karst_controller_desc desc;
    // The change of velocity in one tick.
    karst_fixed ground_steering, air_steering, gravity;
    karst_disc disc;
};

// karst_controller_create(), on a store.
karst_result karst_controller_make(karst_store *store, const karst_controller_desc *desc,
                                   karst_controller **controller);

// A character in the middle of a step, which is thrown away if `solids` meets an unloaded chunk.
typedef struct karst_walker {
    const karst_controller *controller;
    karst_character character;
    karst_solids solids;
} karst_walker;

// The gap for a foot at `foot` that may go on to move by `rise`. Its floor is at most a step higher
// than the foot, and is searched for at least a step lower.
static inline karst_gap walker_gap(karst_walker *walker, karst_point foot, karst_fixed rise) {
    const karst_controller_desc *desc = &walker->controller->desc;
    foot.y += desc->step_height;
    return karst_gap_find(&walker->solids, &walker->controller->disc, foot,
                          desc->step_height + MAX(desc->step_height, -rise),
                          desc->height + MAX(rise, 0));
}

// Whether the body fits in a gap with its foot at `y`, or on the floor if that is higher.
static inline bool walker_fits(const karst_walker *walker, karst_gap gap, karst_fixed y) {
    return gap.ceiling - MAX(gap.floor, y) >= walker->controller->desc.height;
}

// Whether the character may step up to the floor of the gap at `to`, on its way along `move`.
bool karst_walker_may_step(karst_walker *walker, karst_flat to, karst_flat move, karst_gap gap);

// Whether the character, whose foot is on the floor of `gap`, slips off it, and if so which way.
bool karst_walker_slips(karst_walker *walker, karst_gap gap, karst_flat *downhill);

// Moves a character out of the solid that it overlaps. False if there is no room within reach.
bool karst_walker_lift(karst_walker *walker);

#endif

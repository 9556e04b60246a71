// The character controller: a kind of character, and the parts of one step.
#ifndef KARST_PHYSICS_CONTROLLER_H
#define KARST_PHYSICS_CONTROLLER_H

#include "base/cpu.h"
#include "physics/gap.h"
#include "physics/walls.h"

enum { MIN_TICK_RATE = 10, MAX_TICK_RATE = 1000 };

struct karst_controller {
    karst_store *store;
    karst_controller_desc desc;
    // The change of velocity in one tick.
    karst_fixed ground_steering, air_steering, gravity;
    karst_simd simd;
    bool copies_nearby; // Its searches are the tuned ones, which use a karst_nearby.
    karst_disc disc;
};

// karst_controller_create(), on a store.
karst_result karst_controller_make(karst_store *store, const karst_controller_desc *desc,
                                   karst_controller **controller);

// The floor plans that a walker keeps: of what is higher than a step, of all that is beside the
// body, and of what the foot rests on.
typedef enum walker_plan { PLAN_HIGH, PLAN_WHOLE, PLAN_TREAD, PLAN_COUNT } walker_plan;

// A character in the middle of a step, which is undone if `solids` meets an unloaded chunk.
typedef struct karst_walker {
    const karst_controller *controller;
    karst_character *character;
    karst_walls *plans;
    uint32_t plans_drawn, plans_used; // A bit for each. The second is for the last step alone.
    karst_solids solids;
    karst_nearby nearby;
} karst_walker;

// The gap for a foot at `foot` that may go on to move by `rise`. Its floor is at most a step higher
// than the foot, and is searched for at least a step lower.
static inline karst_gap walker_gap(karst_walker *walker, karst_point foot, karst_fixed rise) {
    const karst_controller_desc *desc = &walker->controller->desc;
    foot.y += desc->step_height;
    const karst_disc *disc = &walker->controller->disc;
    karst_fixed below = desc->step_height + MAX(desc->step_height, -rise);
    karst_fixed above = desc->height + MAX(rise, 0);
#ifdef KARST_X86_64
    if (walker->controller->copies_nearby) {
        return karst_gap_find_avx2(&walker->nearby, &walker->solids, disc, &foot, below, above);
    }
#endif
    return karst_gap_find(&walker->solids, disc, foot, below, above);
}

static inline void walker_forget(karst_walker *walker) {
    walker->plans_drawn = walker->plans_used = 0;
    nearby_forget(&walker->nearby);
    solids_init(&walker->solids, walker->controller->store);
}

// Makes a walker that knows nothing of the store, with room for its masks and PLAN_COUNT plans.
static inline void walker_init(karst_walker *walker, const karst_controller *controller,
                               karst_mask *masks, karst_walls *plans) {
    walker->controller = controller;
    walker->nearby.masks = masks;
    walker->plans = plans;
    walker_forget(walker);
}

// A floor plan round a foot, which lasts until the next of its kind.
const karst_walls *karst_walker_plan(karst_walker *walker, walker_plan plan, karst_flat foot,
                                     karst_fixed y);

// Fails for a character or an input that is malformed or past a limit.
karst_result karst_step_check(const karst_character *character, const karst_character_input *input);

// Advances a checked character by one tick. Hold the view lock. The walker can be used again for as
// long as what it knows of the store stays true.
void karst_walker_step(karst_walker *walker, karst_character *character,
                       const karst_character_input *input);

// Whether the body fits in a gap with its foot at `y`, or on the floor if that is higher.
static inline bool walker_fits(const karst_walker *walker, karst_gap gap, karst_fixed y) {
    return gap.ceiling - MAX(gap.floor, y) >= walker->controller->desc.height;
}

// Whether the character may step up to the floor of the gap at `to`, on its way along `move`.
bool karst_walker_may_step(karst_walker *walker, karst_flat to, karst_flat move,
                           const karst_gap *gap);

// Whether the character, whose foot is on the floor of `gap`, slips off it, and if so which way.
bool karst_walker_slips(karst_walker *walker, const karst_gap *gap, karst_flat *downhill);

// Moves a character out of the solid that it overlaps. False if there is no room within reach.
bool karst_walker_lift(karst_walker *walker);

#endif

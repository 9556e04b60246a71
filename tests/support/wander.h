// Characters that wander at random, for tests and benchmarks.
#ifndef KARST_TESTS_WANDER_H
#define KARST_TESTS_WANDER_H

#include "base/box.h"
#include "support/random.h"

#include <karst/physics.h>

// Tries one random place in a loaded box, for ground under it that a body fits on.
static inline bool wander_try_start(struct karst_world *world, const karst_body *body,
                                    karst_box box, uint64_t *random, karst_point *start) {
    karst_point from;
    from.x = (karst_fixed)random_between(random, box.min.x, box.max.x - 1) * KARST_FIXED_ONE;
    from.y = (karst_fixed)random_between(random, box.min.y, box.max.y - 1) * KARST_FIXED_ONE;
    from.z = (karst_fixed)random_between(random, box.min.z, box.max.z - 1) * KARST_FIXED_ONE;
    karst_point down = {0, KARST_VOXELS(box.min.y) - from.y, 0};
    karst_contact contact;
    if (karst_world_sweep(world, body, from, down, &contact) != KARST_OK) {
        return false;
    }
    *start = contact.position;
    return contact.outcome == KARST_CONTACT_HIT;
}

// A heading at about walking speed.
static inline karst_character_input wander_heading(uint64_t *random) {
    for (;;) {
        int32_t x = random_between(random, -KARST_FULL_SPEED, KARST_FULL_SPEED);
        int32_t z = random_between(random, -KARST_FULL_SPEED, KARST_FULL_SPEED);
        int32_t percent = (x * x + z * z) / (KARST_FULL_SPEED * KARST_FULL_SPEED / 100);
        if (percent >= 90 && percent < 110) {
            return karst_walk(x, z, false);
        }
    }
}

// The next tick's input. At 60 ticks a second it turns every half second, and jumps every three.
static inline void wander_on(karst_character_input *input, uint64_t *random) {
    if (random_between(random, 0, 29) == 0) {
        *input = wander_heading(random);
    }
    input->jump = random_between(random, 0, 179) == 0;
}

#endif

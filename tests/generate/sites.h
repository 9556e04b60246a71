// Places of each kind in the `terrain` world.
#ifndef KARST_TESTS_GENERATE_SITES_H
#define KARST_TESTS_GENERATE_SITES_H

#include "generate/fixture.h"
#include "generate/land.h"

#include <math.h>

// The chunks around the surface at the first of some seeded places where `wanted` holds. It is
// given the corners of a square of 51 m that starts there.
static inline karst_box find_site(fixture *f, bool (*wanted)(const karst_land_sample *),
                                  karst_box around) {
    karst_land land;
    assert_ok(karst_land_init(&land, f->source.seed));
    for (uint64_t random = 1;;) {
        karst_int3 at = random_place(&random, -40000, 40000);
        karst_land_sample corners[4];
        karst_land_survey(&land, at.x, at.z, 2, 2, 512, corners);
        if (wanted(corners)) {
            at.y = (int32_t)corners[0].height;
            return box_move(around, int3_shift_down(at, CHUNK_SHIFT));
        }
    }
}

static inline bool is_mixed_forest(const karst_land_sample *at) {
    bool holds = at->height > 100 && at->height < 300;
    for (int i = 0; i < 4; i++) {
        holds &= at[i].forest > 0.75F && at[i].cliff == 0 && fabsf(at[i].height - at->height) < 30;
    }
    return holds;
}

static inline bool is_shore(const karst_land_sample *at) {
    return at->height > KARST_SEA_LEVEL - 1 && at->height < KARST_SEA_LEVEL + 1;
}

static inline bool is_cliff(const karst_land_sample *at) {
    return at->cliff == 1;
}

static inline bool is_peak(const karst_land_sample *at) {
    return at->height > 2500;
}

#endif

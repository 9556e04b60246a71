// Integer vectors in the horizontal plane.
#ifndef KARST_PHYSICS_VECTOR_H
#define KARST_PHYSICS_VECTOR_H

#include "base/compiler.h"

#include <karst/base.h>

#include <math.h>
#include <stdlib.h>

typedef struct karst_flat {
    karst_fixed x, z;
} karst_flat;

// Rounds to the nearest, and halves away from zero, so that no direction is favoured.
static inline int64_t divide_nearest(int64_t value, int64_t positive) {
    return (value + (value < 0 ? -(positive / 2) : positive / 2)) / positive;
}

// The square root, rounded down, of a value that is not negative.
static inline int64_t root_of(int64_t value) {
    // A double's root is off by at most one in any rounding mode, and that is put right here.
    uint64_t root = (uint64_t)(int64_t)sqrt((double)value);
    root -= root * root > (uint64_t)value;
    return (int64_t)(root + ((root + 1) * (root + 1) <= (uint64_t)value));
}

static inline karst_flat flat_of(karst_point point) {
    return (karst_flat){point.x, point.z};
}

static inline karst_point flat_at_height(karst_flat place, karst_fixed y) {
    return (karst_point){place.x, y, place.z};
}

static inline karst_flat flat_add(karst_flat a, karst_flat b) {
    return (karst_flat){a.x + b.x, a.z + b.z};
}

static inline karst_flat flat_subtract(karst_flat a, karst_flat b) {
    return (karst_flat){a.x - b.x, a.z - b.z};
}

static inline bool flat_is_zero(karst_flat v) {
    return (v.x | v.z) == 0;
}

static inline int64_t flat_dot(karst_flat a, karst_flat b) {
    return a.x * b.x + a.z * b.z;
}

static inline int64_t flat_square(karst_flat v) {
    return flat_dot(v, v);
}

static inline karst_fixed flat_length(karst_flat v) {
    return root_of(flat_square(v));
}

// Multiplies by a fraction.
static inline karst_flat flat_scale(karst_flat v, int64_t above, int64_t below) {
    return (karst_flat){divide_nearest(v.x * above, below), divide_nearest(v.z * above, below)};
}

// The vector of a given length along one that is not zero. A negative length turns it round.
static inline karst_flat flat_resize(karst_flat v, karst_fixed length) {
    // A short vector is magnified first, or its root would lose too much to rounding.
    karst_flat large = llabs(v.x) + llabs(v.z) < 1 << 16 ? (karst_flat){v.x * 256, v.z * 256} : v;
    return flat_scale(large, length, root_of(flat_square(large)));
}

#endif

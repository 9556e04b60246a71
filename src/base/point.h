// Points, and the offsets between them, in fixed point.
#ifndef KARST_BASE_POINT_H
#define KARST_BASE_POINT_H

#include "base/compiler.h"

#include <karst/base.h>

#include <stdlib.h>

static inline karst_point point_add(karst_point a, karst_point b) {
    return (karst_point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline karst_point point_between(karst_point from, karst_point to) {
    return (karst_point){to.x - from.x, to.y - from.y, to.z - from.z};
}

static inline int64_t point_dot(karst_point a, karst_point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline karst_fixed longest_part(karst_point v) {
    return MAX(llabs(v.x), MAX(llabs(v.y), llabs(v.z)));
}

static inline karst_point centre_of_voxel(karst_int3 voxel) {
    return karst_voxel_centre(voxel.x, voxel.y, voxel.z);
}

// The voxel that holds a point once it has moved by `nudge` along each axis.
static inline karst_int3 voxel_of_nudged(karst_point point, karst_fixed nudge) {
    return karst_voxel_of(point_add(point, (karst_point){nudge, nudge, nudge}));
}

// A voxel's edge, to the nearest. The product is exact, so no rounding mode can sway it.
static inline int64_t in_micrometres(float voxel_size) {
    return ((int64_t)((double)voxel_size * 2e6) + 1) / 2;
}

#endif

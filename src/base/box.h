// Integer vectors and half-open boxes.
#ifndef KARST_BASE_BOX_H
#define KARST_BASE_BOX_H

#include "base/compiler.h"

#include <karst/base.h>

// For printing a box as the command line takes it.
#define BOX_FORMAT "%d,%d,%d:%d,%d,%d"
#define BOX_ARGUMENTS(box)                                                                         \
    (box).min.x, (box).min.y, (box).min.z, (box).max.x, (box).max.y, (box).max.z

// Declares the karst_int3 `at` and runs it over a box, x fastest. `break` leaves the whole loop.
#define FOR_EACH_IN_BOX(at, box)                                                                   \
    for (karst_int3 at = box_first(box); (at).z < (box).max.z; box_advance(&(at), box))

static inline karst_int3 int3_splat(int32_t value) {
    return (karst_int3){value, value, value};
}

static inline karst_int3 int3_add(karst_int3 a, karst_int3 b) {
    return (karst_int3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline karst_int3 int3_subtract(karst_int3 a, karst_int3 b) {
    return (karst_int3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline karst_int3 int3_scale(karst_int3 v, int32_t factor) {
    return (karst_int3){v.x * factor, v.y * factor, v.z * factor};
}

// Divides by 2^shift, rounding down.
static inline karst_int3 int3_shift_down(karst_int3 v, int shift) {
    return (karst_int3){v.x >> shift, v.y >> shift, v.z >> shift};
}

static inline karst_int3 int3_min(karst_int3 a, karst_int3 b) {
    return (karst_int3){MIN(a.x, b.x), MIN(a.y, b.y), MIN(a.z, b.z)};
}

static inline karst_int3 int3_max(karst_int3 a, karst_int3 b) {
    return (karst_int3){MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z)};
}

static inline bool int3_equal(karst_int3 a, karst_int3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline karst_box box_cube(karst_int3 min, int32_t edge) {
    return (karst_box){min, int3_add(min, int3_splat(edge))};
}

// Every voxel that coordinates can address.
static inline karst_box box_everywhere(void) {
    return (karst_box){int3_splat(-KARST_COORDINATE_LIMIT), int3_splat(KARST_COORDINATE_LIMIT)};
}

static inline bool box_is_empty(karst_box box) {
    return box.min.x >= box.max.x || box.min.y >= box.max.y || box.min.z >= box.max.z;
}

static inline bool box_holds(karst_box box, karst_int3 at) {
    return at.x >= box.min.x && at.y >= box.min.y && at.z >= box.min.z && at.x < box.max.x &&
           at.y < box.max.y && at.z < box.max.z;
}

static inline karst_box box_intersection(karst_box a, karst_box b) {
    return (karst_box){int3_max(a.min, b.min), int3_min(a.max, b.max)};
}

static inline bool box_covers(karst_box outer, karst_box inner) {
    karst_box both = box_intersection(outer, inner);
    return int3_equal(both.min, inner.min) && int3_equal(both.max, inner.max);
}

// The smallest box around both; an empty one adds nothing.
static inline karst_box box_union(karst_box a, karst_box b) {
    if (box_is_empty(a) || box_is_empty(b)) {
        return box_is_empty(a) ? b : a;
    }
    return (karst_box){int3_min(a.min, b.min), int3_max(a.max, b.max)};
}

static inline karst_box box_move(karst_box box, karst_int3 offset) {
    return (karst_box){int3_add(box.min, offset), int3_add(box.max, offset)};
}

static inline karst_box box_grow(karst_box box, int32_t margin) {
    return (karst_box){int3_add(box.min, int3_splat(-margin)),
                       int3_add(box.max, int3_splat(margin))};
}

// The same box, measured from `origin`.
static inline karst_box box_from(karst_box box, karst_int3 origin) {
    return (karst_box){int3_subtract(box.min, origin), int3_subtract(box.max, origin)};
}

static inline karst_box box_scale(karst_box box, int32_t factor) {
    return (karst_box){int3_scale(box.min, factor), int3_scale(box.max, factor)};
}

// The cells of 2^shift a side that a box touches.
static inline karst_box box_coarsen(karst_box box, int shift) {
    if (box_is_empty(box)) {
        return (karst_box){{0, 0, 0}, {0, 0, 0}};
    }
    karst_int3 last = int3_shift_down(int3_add(box.max, int3_splat(-1)), shift);
    return (karst_box){int3_shift_down(box.min, shift), int3_add(last, int3_splat(1))};
}

// The number of cells in a box, or UINT64_MAX if that does not hold it.
static inline uint64_t box_volume(karst_box box) {
    if (box_is_empty(box)) {
        return 0;
    }
    uint64_t area =
        (uint64_t)((int64_t)box.max.x - box.min.x) * (uint64_t)((int64_t)box.max.y - box.min.y);
    uint64_t depth = (uint64_t)((int64_t)box.max.z - box.min.z);
    return area > UINT32_MAX && area > UINT64_MAX / depth ? UINT64_MAX : area * depth;
}

// The place of a cell in an array over the box, x fastest.
static inline size_t box_index(karst_box box, karst_int3 at) {
    karst_int3 size = int3_subtract(box.max, box.min);
    karst_int3 local = int3_subtract(at, box.min);
    return ((size_t)local.z * (size_t)size.y + (size_t)local.y) * (size_t)size.x + (size_t)local.x;
}

static inline karst_int3 box_first(karst_box box) {
    return box_is_empty(box) ? box.max : box.min;
}

static inline void box_advance(karst_int3 *at, karst_box box) {
    if (++at->x == box.max.x) {
        at->x = box.min.x;
        if (++at->y == box.max.y) {
            at->y = box.min.y;
            at->z++;
        }
    }
}

#endif

// Points and boxes, as far as the programs need them.
#ifndef KARST_APPS_PLACES_H
#define KARST_APPS_PLACES_H

#include <karst/base.h>

// For printing a box as --region takes it.
#define REGION_FORMAT "%d,%d,%d:%d,%d,%d"
#define REGION_ARGUMENTS(b) (b).min.x, (b).min.y, (b).min.z, (b).max.x, (b).max.y, (b).max.z

static inline int32_t clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : (value > high ? high : value);
}

// The nearest place within a box or on its faces.
static inline karst_int3 clamp_to(karst_box box, karst_int3 at) {
    return (karst_int3){clamp(at.x, box.min.x, box.max.x), clamp(at.y, box.min.y, box.max.y),
                        clamp(at.z, box.min.z, box.max.z)};
}

static inline karst_box clip_to(karst_box outer, karst_box box) {
    return (karst_box){clamp_to(outer, box.min), clamp_to(outer, box.max)};
}

// A box grown by `across` along x and z, and by `up` along y, on both sides.
static inline karst_box grown(karst_box box, int32_t across, int32_t up) {
    return (karst_box){{box.min.x - across, box.min.y - up, box.min.z - across},
                       {box.max.x + across, box.max.y + up, box.max.z + across}};
}

static inline karst_box around(karst_int3 at, int32_t across, int32_t up) {
    return grown((karst_box){at, at}, across, up);
}

static inline bool has_voxels(karst_box box) {
    return box.min.x < box.max.x && box.min.y < box.max.y && box.min.z < box.max.z;
}

// The smallest box around both. The first may be empty.
static inline karst_box joined(karst_box first, karst_box second) {
    const karst_box below = {{INT32_MIN, INT32_MIN, INT32_MIN}, first.min};
    const karst_box above = {first.max, {INT32_MAX, INT32_MAX, INT32_MAX}};
    return has_voxels(first) ? (karst_box){clamp_to(below, second.min), clamp_to(above, second.max)}
                             : second;
}

static inline bool holds(karst_box box, karst_int3 at) {
    return at.x >= box.min.x && at.x < box.max.x && at.y >= box.min.y && at.y < box.max.y &&
           at.z >= box.min.z && at.z < box.max.z;
}

static inline karst_int3 middle_of(karst_box box) {
    return (karst_int3){box.min.x / 2 + box.max.x / 2, box.min.y / 2 + box.max.y / 2,
                        box.min.z / 2 + box.max.z / 2};
}

static inline double in_voxels(karst_fixed length) {
    return (double)length / KARST_FIXED_ONE;
}

// The cells of 2^shift voxels a side that a box touches.
static inline karst_box cells_of(karst_box box, int shift) {
    karst_int3 last = {(box.max.x - 1) >> shift, (box.max.y - 1) >> shift,
                       (box.max.z - 1) >> shift};
    return (karst_box){{box.min.x >> shift, box.min.y >> shift, box.min.z >> shift},
                       {last.x + 1, last.y + 1, last.z + 1}};
}

// How many chunks a box touches.
static inline double chunks_in(karst_box box) {
    karst_box chunks = cells_of(box, 6);
    return (double)(chunks.max.x - chunks.min.x) * (chunks.max.y - chunks.min.y) *
           (chunks.max.z - chunks.min.z);
}

#endif

// The 48 ways to turn and mirror a cube, applied to points, boxes and masks.
#ifndef KARST_EDIT_ORIENTATION_H
#define KARST_EDIT_ORIENTATION_H

#include "voxel/mask.h"

#include <karst/prefab.h>

// Coordinate i of the result is coordinate `from[i]` of the point, negated if `flips[i]`.
typedef struct karst_orientation {
    uint8_t from[3];
    bool flips[3];
} karst_orientation;

static inline karst_orientation orientation_none(void) {
    return (karst_orientation){{0, 1, 2}, {false, false, false}};
}

// `rotation` is below KARST_ROTATIONS.
karst_orientation karst_orientation_of(karst_rotation rotation);

karst_orientation karst_orientation_then(karst_orientation first, karst_orientation second);
karst_orientation karst_orientation_inverse(karst_orientation turn);

// These turn about the point (0, 0, 0), so a flip takes cell 0 to cell -1.
karst_int3 karst_orient_point(karst_orientation turn, karst_int3 point);
karst_box karst_orient_box(karst_orientation turn, karst_box box);

// Turns the 8³ places about their middle.
karst_mask karst_orient_mask(karst_orientation turn, karst_mask mask);

#endif

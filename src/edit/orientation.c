// The 48 ways to turn and mirror a cube.
#include "edit/orientation.h"

#include <string.h>

karst_orientation karst_orientation_then(karst_orientation first, karst_orientation second) {
    karst_orientation both;
    for (size_t axis = 0; axis < 3; axis++) {
        both.from[axis] = first.from[second.from[axis]];
        both.flips[axis] = first.flips[second.from[axis]] != second.flips[axis];
    }
    return both;
}

karst_orientation karst_orientation_inverse(karst_orientation turn) {
    karst_orientation inverse;
    for (uint8_t axis = 0; axis < 3; axis++) {
        inverse.from[turn.from[axis]] = axis;
        inverse.flips[turn.from[axis]] = turn.flips[axis];
    }
    return inverse;
}

static karst_orientation turned(karst_orientation start, karst_axis axis, int32_t quarters) {
    uint8_t next = (uint8_t)((axis + 1) % 3), last = (uint8_t)((axis + 2) % 3);
    karst_orientation quarter = orientation_none();
    quarter.from[next] = last;
    quarter.flips[next] = true;
    quarter.from[last] = next;
    for (int32_t i = 0; i < (quarters & 3); i++) {
        start = karst_orientation_then(start, quarter);
    }
    return start;
}

// A rotation is one of six tilts, which decides the face that is up, and then a turn about y.
karst_orientation karst_orientation_of(karst_rotation rotation) {
    int32_t tilt = rotation / 4;
    karst_orientation tilted = tilt < 4 ? turned(orientation_none(), KARST_AXIS_X, tilt)
                                        : turned(orientation_none(), KARST_AXIS_Z, 2 * tilt - 7);
    return turned(tilted, KARST_AXIS_Y, rotation % 4);
}

karst_rotation karst_turn(karst_rotation rotation, karst_axis axis, int32_t quarters) {
    karst_orientation goal =
        turned(karst_orientation_of(rotation % KARST_ROTATIONS), axis % 3, quarters);
    for (karst_rotation found = 0;; found++) {
        karst_orientation candidate = karst_orientation_of(found);
        if (memcmp(&candidate, &goal, sizeof goal) == 0) {
            return found;
        }
    }
}

karst_int3 karst_orient_point(karst_orientation turn, karst_int3 point) {
    const int32_t before[3] = {point.x, point.y, point.z};
    int32_t after[3];
    for (size_t axis = 0; axis < 3; axis++) {
        after[axis] = turn.flips[axis] ? -before[turn.from[axis]] : before[turn.from[axis]];
    }
    return (karst_int3){after[0], after[1], after[2]};
}

karst_box karst_orient_box(karst_orientation turn, karst_box box) {
    karst_int3 a = karst_orient_point(turn, box.min), b = karst_orient_point(turn, box.max);
    return (karst_box){int3_min(a, b), int3_max(a, b)};
}

// Masks -------------------------------------------------------------------------------------------

// By the bit of a place's index within its word: the places in which that bit is clear.
static const uint64_t LOWER_HALVES[6] = {0x5555555555555555U, 0x3333333333333333U,
                                         0x0F0F0F0F0F0F0F0FU, 0x00FF00FF00FF00FFU,
                                         0x0000FFFF0000FFFFU, 0x00000000FFFFFFFFU};

static void swap_x_and_y(karst_mask *mask) {
    for (uint32_t bit = 0; bit < 3; bit++) {
        uint32_t distance = 7U << bit;
        uint64_t movers = ~LOWER_HALVES[bit] & LOWER_HALVES[bit + 3];
        for (size_t z = 0; z < 8; z++) {
            uint64_t change = (mask->words[z] ^ mask->words[z] >> distance) & movers;
            mask->words[z] ^= change | change << distance;
        }
    }
}

static void swap_y_and_z(karst_mask *mask) {
    uint8_t rows[8][8], swapped[8][8];
    memcpy(rows, mask, sizeof rows);
    for (size_t row = 0; row < 64; row++) {
        swapped[row % 8][row / 8] = rows[row / 8][row % 8];
    }
    memcpy(mask, swapped, sizeof swapped);
}

static void flip(karst_mask *mask, uint32_t axis) {
    const karst_mask before = *mask;
    for (size_t z = 0; z < 8; z++) {
        uint64_t word = before.words[axis == 2 ? 7 - z : z];
        for (uint32_t bit = 3 * axis; bit < MIN(3 * axis + 3, 6); bit++) {
            uint32_t distance = 1U << bit;
            word = (word & LOWER_HALVES[bit]) << distance | (word >> distance & LOWER_HALVES[bit]);
        }
        mask->words[z] = word;
    }
}

karst_mask karst_orient_mask(karst_orientation turn, karst_mask mask) {
    // Sorts the axes by where they are going, in swaps of neighbours.
    karst_orientation going = karst_orientation_inverse(turn);
    for (size_t step = 0; step < 3; step++) {
        uint8_t *pair = &going.from[step % 2];
        if (pair[0] > pair[1]) {
            uint8_t first = pair[0];
            pair[0] = pair[1];
            pair[1] = first;
            (step == 1 ? swap_y_and_z : swap_x_and_y)(&mask);
        }
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (turn.flips[axis]) {
            flip(&mask, axis);
        }
    }
    return mask;
}

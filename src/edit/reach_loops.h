// Distances past the band. The square of a distance is a sum over the axes, so the nearest crossing
// is found one axis at a time. A pass runs over the whole array as one line: what wraps around at
// the box's faces stays in the margin. The loops are plain enough for a compiler's vectors, and
// are compiled once for each instruction set.
#ifndef KARST_EDIT_REACH_LOOPS_H
#define KARST_EDIT_REACH_LOOPS_H

#include "edit/reach.h"

#include <math.h>
#include <stdlib.h>

enum {
    SQUARE_SHIFT = 4, // Squares of steps are kept this much smaller, so that two add up in 16 bits.
    VOXEL_SQUARED = KARST_DISTANCE_ONE * KARST_DISTANCE_ONE >> SQUARE_SHIFT,
    FAR = INT16_MAX / 2,
    BLUR_SHIFT = 3, // The bits of fraction while blurring.
};

typedef struct strides {
    size_t x, y, z, count;
} strides;

static strides strides_of(karst_box box) {
    size_t width = (size_t)(box.max.x - box.min.x);
    uint32_t count = (uint32_t)box_volume(box); // A chunk and its margin.
    return (strides){1, width, width * (size_t)(box.max.y - box.min.y), count};
}

static void lower(int16_t *square, int32_t steps) {
    *square = (int16_t)MIN(*square, (steps * steps + (1 << SQUARE_SHIFT) / 2) >> SQUARE_SHIFT);
}

static void fill_far(int16_t *squares, size_t count) {
    for (size_t i = 0; i < count; i++) {
        squares[i] = FAR;
    }
}

// Tells the voxels on a line of the crossing between voxel `i` and the next.
static void mark_crossing(const int8_t *stored, size_t count, size_t i, size_t stride,
                          int32_t range, int16_t *squares) {
    int32_t rise = stored[i] - stored[i + stride];
    int32_t offset = (2 * KARST_DISTANCE_ONE * stored[i] / rise + 1) / 2;
    for (int32_t voxels = 0; voxels < range; voxels++) {
        size_t way = (size_t)voxels * stride;
        if (way <= i) {
            lower(&squares[i - way], voxels * KARST_DISTANCE_ONE + offset);
        }
        if (i + stride + way < count) {
            lower(&squares[i + stride + way], (voxels + 1) * KARST_DISTANCE_ONE - offset);
        }
    }
}

// The top bit of each of eight distances that is above 0.
static uint64_t air_flags(const int8_t *distances) {
    uint64_t word;
    memcpy(&word, distances, sizeof word);
    return ((word & 0x7F * EVERY_BYTE) + 0x7F * EVERY_BYTE) & ~word & 0x80 * EVERY_BYTE;
}

// Gives each voxel the square of the way to the nearest crossing along one axis. The few that are
// left over at the end lie on an edge of the box, out of range of all that is needed.
static void find_crossings(const int8_t *stored, size_t count, size_t stride, int32_t range,
                           int16_t *squares) {
    fill_far(squares, count);
    for (size_t i = 0; i + stride + 8 <= count; i += 8) {
        for (uint64_t crossings = air_flags(stored + i) ^ air_flags(stored + i + stride);
             crossings != 0; crossings &= crossings - 1) {
            mark_crossing(stored, count, i + lowest_bit(crossings) / 8, stride, range, squares);
        }
    }
}

// Lowers `to` wherever going along one axis to a value of `from` is shorter.
static void spread(const int16_t *restrict from, size_t count, size_t stride, int32_t range,
                   int16_t *restrict to) {
    for (int32_t voxels = 0; voxels < range; voxels++) {
        size_t way = (size_t)voxels * stride;
        int16_t added = (int16_t)(voxels * voxels * VOXEL_SQUARED);
        for (size_t i = way; i + way < count; i++) {
            int16_t nearer = (int16_t)(MIN(from[i - way], from[i + way]) + added);
            to[i] = (int16_t)MIN(to[i], nearer);
        }
    }
}

static void find_squares(const karst_reach *reach, strides by, int32_t range) {
    int16_t *line = reach->spare[0];
    int16_t *plane = reach->spare[1];
    fill_far(reach->extended, by.count);
    // The crossings along x and along y share their last pass.
    fill_far(plane, by.count);
    find_crossings(reach->stored, by.count, by.x, range, line);
    spread(line, by.count, by.y, range, plane);
    find_crossings(reach->stored, by.count, by.y, range, line);
    spread(line, by.count, by.x, range, plane);
    spread(plane, by.count, by.z, range, reach->extended);
    fill_far(plane, by.count);
    find_crossings(reach->stored, by.count, by.z, range, line);
    spread(line, by.count, by.x, range, plane);
    spread(plane, by.count, by.y, range, reach->extended);
}

static void extend(const karst_reach *reach, int32_t range) {
    strides by = strides_of(reach->box);
    find_squares(reach, by, range);
    const int8_t *restrict stored = reach->stored;
    int16_t *restrict extended = reach->extended;
    int32_t limit = range * KARST_DISTANCE_ONE;
    for (size_t i = 0; i < by.count; i++) {
        // No root of a whole number this small is near enough a half for any mode to round it over.
        int32_t steps = (int32_t)(sqrtf((float)(extended[i] << SQUARE_SHIFT)) + 0.5F);
        steps = MIN(MAX(steps, 1), limit);
        steps = stored[i] > 0 ? steps : -steps;
        extended[i] = (int16_t)(abs(stored[i]) < KARST_DISTANCE_LIMIT ? stored[i] : steps);
    }
}

// Weighs five values by 1, 4, 6, 4 and 1, and drops `shift` bits of the sum.
static void blur_along(const int16_t *restrict from, size_t count, size_t stride, int shift,
                       int16_t *restrict to) {
    memset(to, 0, count * sizeof *to);
    for (size_t i = 2 * stride; i + 2 * stride < count; i++) {
        int16_t sum = (int16_t)(from[i - 2 * stride] + from[i + 2 * stride] + 6 * from[i] +
                                4 * (from[i - stride] + from[i + stride]) + (1 << shift) / 2);
        to[i] = (int16_t)(sum >> shift);
    }
}

static void blur(const karst_reach *reach) {
    strides by = strides_of(reach->box);
    blur_along(reach->extended, by.count, by.x, 4 - BLUR_SHIFT, reach->spare[0]);
    blur_along(reach->spare[0], by.count, by.y, 4, reach->spare[1]);
    blur_along(reach->spare[1], by.count, by.z, 4 + BLUR_SHIFT, reach->spare[0]);
}

static void fill_reach(const karst_reach *reach, int32_t range, bool blurs) {
    extend(reach, range);
    if (blurs) {
        blur(reach);
    }
}

#endif

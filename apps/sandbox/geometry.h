// Angles and points in integers, so that a play-through takes the same path on every machine.
#ifndef KARST_SANDBOX_GEOMETRY_H
#define KARST_SANDBOX_GEOMETRY_H

#include "sandbox/command.h"

#include <stdlib.h>

enum { QUARTER_TURN = FULL_TURN / 4, UNIT = 1 << 16 };

#define DEGREES_PER_PART (360.0 / FULL_TURN)

// In 1/UNIT, by Taylor's series of sin(x π/2) for x from -1 to 1.
static inline int32_t sine(int32_t angle) {
    static const int64_t terms[] = {172272, -5026995, 85569306, -693598668, 1686629713}; // 2^-30.
    int32_t wrapped = (angle + QUARTER_TURN) & (FULL_TURN - 1);
    int64_t x = QUARTER_TURN - abs(wrapped - 2 * QUARTER_TURN);
    int64_t sum = 0;
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++) {
        sum = sum * x * x / (QUARTER_TURN * QUARTER_TURN) + terms[i];
    }
    return (int32_t)(sum * x / QUARTER_TURN / ((1 << 30) / UNIT));
}

static inline int32_t cosine(int32_t angle) {
    return sine(angle + QUARTER_TURN);
}

// Of length UNIT. Yaw 0 looks along -z, and a quarter turn along +x.
static inline karst_int3 heading(int32_t yaw, int32_t pitch) {
    int64_t level = cosine(pitch);
    return (karst_int3){(int32_t)(sine(yaw) * level / UNIT), sine(pitch),
                        (int32_t)(-cosine(yaw) * level / UNIT)};
}

static inline karst_point advanced(karst_point from, karst_int3 direction, karst_fixed distance) {
    return (karst_point){from.x + direction.x * distance / UNIT,
                         from.y + direction.y * distance / UNIT,
                         from.z + direction.z * distance / UNIT};
}

static inline karst_point moved(karst_point from, karst_fixed x, karst_fixed y, karst_fixed z) {
    return (karst_point){from.x + x, from.y + y, from.z + z};
}

// `part` of `whole` of the way from one point to another.
static inline karst_point between(karst_point from, karst_point to, int64_t part, int64_t whole) {
    return moved(from, (to.x - from.x) * part / whole, (to.y - from.y) * part / whole,
                 (to.z - from.z) * part / whole);
}

// The distance along the axis on which two points lie furthest apart.
static inline karst_fixed gap(karst_point a, karst_point b) {
    karst_fixed x = llabs(a.x - b.x), y = llabs(a.y - b.y), z = llabs(a.z - b.z);
    return x > y && x > z ? x : (y > z ? y : z);
}

#endif

// Vectors of floats: directions, and offsets between points.
#ifndef KARST_BASE_VECTOR_H
#define KARST_BASE_VECTOR_H

#include <karst/base.h>

#include <math.h>

#define PI 3.14159265358979323846
#define RADIANS_PER_DEGREE (PI / 180)

typedef struct karst_vector {
    float x, y, z;
} karst_vector;

static inline karst_vector vector_load(const float values[3]) {
    return (karst_vector){values[0], values[1], values[2]};
}

static inline void vector_store(float values[3], karst_vector v) {
    values[0] = v.x;
    values[1] = v.y;
    values[2] = v.z;
}

static inline karst_vector vector_add(karst_vector a, karst_vector b) {
    return (karst_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline karst_vector vector_subtract(karst_vector a, karst_vector b) {
    return (karst_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline karst_vector vector_scale(karst_vector v, float factor) {
    return (karst_vector){v.x * factor, v.y * factor, v.z * factor};
}

static inline karst_vector vector_mix(karst_vector a, karst_vector b, float share) {
    return vector_add(a, vector_scale(vector_subtract(b, a), share));
}

static inline float vector_dot(karst_vector a, karst_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline karst_vector vector_cross(karst_vector a, karst_vector b) {
    return (karst_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float vector_length(karst_vector v) {
    return sqrtf(vector_dot(v, v));
}

// Zero stays zero.
static inline karst_vector vector_unit(karst_vector v) {
    float length = vector_length(v);
    return vector_scale(v, length > 0 ? 1 / length : 0);
}

static inline karst_vector vector_along_axis(int axis, float length) {
    return (karst_vector){axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

// In voxels, as is the offset below.
static inline karst_vector vector_between(karst_point from, karst_point to) {
    karst_vector steps = {(float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z)};
    return vector_scale(steps, 1.0F / KARST_FIXED_ONE);
}

static inline karst_point point_moved(karst_point from, karst_vector offset) {
    karst_vector steps = vector_scale(offset, KARST_FIXED_ONE);
    return (karst_point){from.x + (karst_fixed)steps.x, from.y + (karst_fixed)steps.y,
                         from.z + (karst_fixed)steps.z};
}

static inline float clamp_float(float value, float low, float high) {
    return value > low ? (value < high ? value : high) : low;
}

#endif

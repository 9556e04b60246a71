// One float at a time: the reference for lanes_avx2.h, and the meaning of its functions.
#ifndef KARST_MESH_LANES_PLAIN_H
#define KARST_MESH_LANES_PLAIN_H

#include "mesh/vertices.h"

enum { LANES = 1 };

typedef float lanes;

static inline lanes lanes_splat(float value) {
    return value;
}

static inline lanes lanes_load(const float *aligned) {
    return *aligned;
}

static inline void lanes_store(float *aligned, lanes values) {
    *aligned = values;
}

static inline lanes lanes_from_integers(const uint32_t *integers) {
    return (float)(int32_t)*integers;
}

// Reads a distance at the same offset from each of LANES addresses.
static ALWAYS_INLINE lanes lanes_gather(karst_sample_type type, const char *const *addresses,
                                        ptrdiff_t offset) {
    return read_distance(type, addresses[0] + offset);
}

// Reads four floats in a row in the same way.
static inline void lanes_gather_four(const char *const *addresses, ptrdiff_t offset,
                                     lanes four[4]) {
    memcpy(four, addresses[0] + offset, 4 * sizeof *four);
}

static inline lanes lanes_add(lanes a, lanes b) {
    return a + b;
}

static inline lanes lanes_subtract(lanes a, lanes b) {
    return a - b;
}

static inline lanes lanes_multiply(lanes a, lanes b) {
    return a * b;
}

static inline lanes lanes_divide(lanes a, lanes b) {
    return a / b;
}

// These two give `b` if either is not a number.
static inline lanes lanes_min(lanes a, lanes b) {
    return MIN(a, b);
}

static inline lanes lanes_max(lanes a, lanes b) {
    return MAX(a, b);
}

static inline lanes lanes_absolute(lanes a) {
    return fabsf(a);
}

static inline lanes lanes_root(lanes a) {
    return sqrtf(a);
}

// For values from 0 to 2^31.
static inline lanes lanes_floor(lanes a) {
    return (float)(int32_t)a;
}

static inline lanes lanes_if_greater(lanes a, lanes b, lanes then, lanes otherwise) {
    return a > b ? then : otherwise;
}

// A bit for each lane in which `a` is greater.
static inline uint32_t lanes_greater_bits(lanes a, lanes b) {
    return a > b;
}

#endif

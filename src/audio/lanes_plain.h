// Eight floats, in plain C.
#ifndef KARST_AUDIO_LANES_PLAIN_H
#define KARST_AUDIO_LANES_PLAIN_H

#include "audio/kernels.h"

#include <stdint.h>
#include <string.h>

// Forced on these structs, inlining and unrolling take a sanitizer minutes to compile.
#define LANES_INLINE inline
#define LANES_UNROLLED

typedef struct lanes {
    float of[LANES];
} lanes;

static inline lanes load(const float *values) {
    lanes v;
    memcpy(v.of, values, sizeof v.of);
    return v;
}

static inline void store(float *values, lanes v) {
    memcpy(values, v.of, sizeof v.of);
}

static inline lanes splat(float value) {
    return (lanes){{value, value, value, value, value, value, value, value}};
}

static inline lanes plus(lanes a, lanes b) {
    for (size_t i = 0; i < LANES; i++) {
        a.of[i] += b.of[i];
    }
    return a;
}

static inline lanes minus(lanes a, lanes b) {
    for (size_t i = 0; i < LANES; i++) {
        a.of[i] -= b.of[i];
    }
    return a;
}

static inline lanes times(lanes a, lanes b) {
    for (size_t i = 0; i < LANES; i++) {
        a.of[i] *= b.of[i];
    }
    return a;
}

static inline void transpose(lanes rows[LANES]) {
    for (size_t row = 1; row < LANES; row++) {
        for (size_t column = 0; column < row; column++) {
            float kept = rows[row].of[column];
            rows[row].of[column] = rows[column].of[row];
            rows[column].of[row] = kept;
        }
    }
}

// Gives the four samples around each place, and the places' fractions.
static inline lanes load_around(const float *signal, lanes places, lanes around[4]) {
    for (size_t i = 0; i < LANES; i++) {
        int32_t whole = (int32_t)places.of[i];
        places.of[i] -= (float)whole;
        for (int32_t k = 0; k < 4; k++) {
            around[k].of[i] = signal[whole + k - 1];
        }
    }
    return places;
}

#endif

// The last guard: it looks a little ahead, and turns the output down before it would clip.
#ifndef KARST_AUDIO_LIMITER_H
#define KARST_AUDIO_LIMITER_H

#include "audio/ears.h"

enum { LOOK_AHEAD = 64 };

typedef struct karst_limiter {
    float held[2][LOOK_AHEAD];
    float allowed; // The most gain that those frames can take.
    float gain;
    float holding; // Seconds until the gain may rise.
} karst_limiter;

static inline karst_limiter limiter_open(void) {
    return (karst_limiter){.allowed = 1, .gain = 1};
}

// Writes a quantum of pairs.
void karst_limiter_pass(karst_limiter *limiter, double rate, karst_stereo *sum, float *pairs);

#endif

// What every stage of the mix shares, and the delay lines that they read.
#ifndef KARST_AUDIO_DESK_H
#define KARST_AUDIO_DESK_H

#include "audio/head.h"

#include <string.h>

enum {
    BUSES = 16,
    LEAST_DELAY = 2, // Interpolation reads this far ahead.
    RING_GUARD = 2 * QUANTUM,
};

// It does not change while the mixer runs.
typedef struct karst_desk {
    karst_twiddles twiddles;
    karst_audio_kernels kernels;
    karst_crossovers crossovers;
    double rate;
    double gain_pace, ear_pace, path_pace; // Of glides: gains, the ears' delays, and other delays.
    karst_head head;
} karst_desk;

// Its start is repeated past its end, so that a tap reads its samples in a row.
typedef struct karst_ring {
    float *samples;
    uint32_t length; // A power of two, without the guard.
    uint32_t newest; // Where the newest quantum starts.
} karst_ring;

static inline uint32_t ring_longest_delay(uint32_t length) {
    return length - QUANTUM - TAP_REACH;
}

// Moves on by a quantum, and gives it as silence. Fill it, and then call ring_seal().
static inline float *ring_advance(karst_ring *ring) {
    ring->newest = (ring->newest + QUANTUM) & (ring->length - 1);
    return memset(ring->samples + ring->newest, 0, QUANTUM * sizeof(float));
}

static inline void ring_seal(karst_ring *ring) {
    if (ring->newest < RING_GUARD) {
        float *newest = ring->samples + ring->newest;
        memcpy(newest + ring->length, newest, QUANTUM * sizeof(float));
    }
}

// Adds the newest quantum, delayed by at least LEAST_DELAY, to a sum.
static inline void ring_tap(const karst_desk *desk, const karst_ring *ring, karst_curve delay,
                            karst_curve gain, float *sum) {
    if (curve_is_zero(gain)) {
        return;
    }
    const uint32_t whole = (uint32_t)delay.start;
    const float *signal =
        ring->samples + ((ring->newest - whole - TAP_REACH) & (ring->length - 1)) + TAP_REACH;
    delay.start -= whole;
    if (curve_is_zero(delay)) {
        desk->kernels.add(sum, signal, gain);
    } else {
        desk->kernels.add_delayed(sum, signal, delay, gain);
    }
}

#endif

// From one signal to two ears: through a head, or panned between speakers.
#ifndef KARST_AUDIO_EARS_H
#define KARST_AUDIO_EARS_H

#include "audio/desk.h"

// Where a signal comes from.
typedef struct karst_ear_aim {
    const karst_bearing *bearing; // NULL for speakers.
    float gains[2];
} karst_ear_aim;

typedef struct karst_ears {
    const karst_bearing *bearing;
    karst_glide gains[2], delays[2];
    float past[2][HEAD_TAPS];
} karst_ears;

// The sum of all signals in a quantum, for each ear. Zero it to start.
typedef struct karst_stereo {
    _Alignas(32) float panned[2][QUANTUM];
    karst_spectrum steady[2], leaving[2], arriving[2]; // By what becomes of their filters.
    bool has_turned;
} karst_stereo;

// `direction` is of length 1, in the head's axes.
karst_ear_aim karst_aim_at(const karst_desk *desk, karst_vector direction, float gain);

karst_ears karst_ears_at(const karst_ear_aim *aim);

static inline bool ears_are_silent(const karst_ears *ears) {
    return glide_is_zero(&ears->gains[0]) && glide_is_zero(&ears->gains[1]);
}

// Adds a ring's newest quantum, after a delay that both ears share.
void karst_ears_hear(karst_ears *ears, const karst_desk *desk, const karst_ear_aim *aim,
                     double pace, const karst_ring *ring, karst_curve delay, karst_stereo *sum);

// Leaves all of the sum in `panned`.
void karst_stereo_finish(karst_stereo *sum, const karst_desk *desk);

#endif

// The sandbox's sounds, made from noise and a few ringing tones.
#ifndef KARST_SANDBOX_SYNTHESIS_H
#define KARST_SANDBOX_SYNTHESIS_H

#include <karst/audio.h>

typedef enum effect {
    EFFECT_STEP,
    EFFECT_DIG,
    EFFECT_BUILD,
    EFFECT_CRACK,
    EFFECT_COLLAPSE,
    EFFECT_KNOCK,
    EFFECT_COUNT,
} effect;

// Its peak is 1. Each seed gives another take of it.
karst_result synthesise(effect which, uint32_t seed, uint32_t rate, karst_sound **sound);

// From -1 to 1. Any state will do.
static inline float next_random(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return (float)(*state >> 8) / (1 << 23) - 1;
}

#endif

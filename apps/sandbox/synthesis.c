// Every effect is a shower of impacts: the first is the strongest, and each is a burst of dull
// noise with three modes that ring.
#include "sandbox/synthesis.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>

#define TURN 6.2831853F
#define ATTACK_SECONDS 0.0005F

enum { DECAYS = 7 }; // Time constants until an impact is over.

typedef struct recipe {
    float seconds; // Over which the impacts fall.
    uint32_t impacts;
    float decay;   // An impact's time constant, in seconds.
    float cutoff;  // Of its noise, in Hz.
    float hertz;   // Of its lowest mode.
    float ringing; // Those modes' level, beside the noise's.
} recipe;

static const recipe recipes[EFFECT_COUNT] = {
    [EFFECT_STEP] = {0.07F, 6, 0.012F, 1500, 90, 0.5F},
    [EFFECT_DIG] = {0.22F, 26, 0.009F, 4500, 380, 0.35F},
    [EFFECT_BUILD] = {0.08F, 5, 0.025F, 700, 130, 0.5F},
    [EFFECT_CRACK] = {0.35F, 18, 0.004F, 7000, 700, 0.3F},
    [EFFECT_COLLAPSE] = {1.8F, 90, 0.06F, 500, 48, 0.3F},
    [EFFECT_KNOCK] = {0, 1, 0.012F, 6000, 520, 1},
};

static void add_impact(const recipe *how, float level, float rate, uint32_t *random, float *out) {
    static const float modes[] = {1, 2.32F, 4.25F};
    const float size = exp2f(0.5F * next_random(random));
    const float pace = 1 - expf(-TURN * how->cutoff / size / rate);
    float noise = 0;
    for (size_t i = 0; i < (size_t)(DECAYS * how->decay * rate); i++) {
        const float t = (float)i / rate;
        noise += (next_random(random) / sqrtf(pace) - noise) * pace;
        float value = noise;
        for (size_t k = 0; k < LENGTH_OF(modes); k++) {
            value += how->ringing / modes[k] * sinf(TURN * how->hertz * modes[k] / size * t);
        }
        out[i] +=
            level * value * fminf(t / ATTACK_SECONDS, 1) * (expf(-t / how->decay) - expf(-DECAYS));
    }
}

karst_result synthesise(effect which, uint32_t seed, uint32_t rate, karst_sound **sound) {
    const recipe *how = &recipes[which];
    const size_t frames = (size_t)((how->seconds + DECAYS * how->decay) * (float)rate) + 2;
    float *samples = allocate(frames, sizeof *samples), peak = 0;
    uint32_t random = seed * EFFECT_COUNT + which;
    for (uint32_t i = 0; i < how->impacts; i++) {
        float when = i > 0 ? powf(next_random(&random), 2) : 0;
        add_impact(how, i > 0 ? 0.45F * expf(-3 * when) : 1, (float)rate, &random,
                   samples + (size_t)(when * how->seconds * (float)rate));
    }
    for (size_t i = 0; i < frames; i++) {
        peak = fmaxf(peak, fabsf(samples[i]));
    }
    for (size_t i = 0; i < frames; i++) {
        samples[i] /= peak;
    }
    karst_result result = karst_sound_create(samples, frames, rate, NULL, sound);
    free(samples);
    return result;
}

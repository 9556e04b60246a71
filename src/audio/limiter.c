// The gain eases from one span of frames to the next, and at both ends of a span it is low enough.
#include "audio/limiter.h"

#define CEILING 0.98F
#define HOLD_SECONDS 0.03F   // Longer than a low note's period, which would otherwise be bent.
#define RELEASE_SECONDS 0.2F // For the gain to grow by a factor of e.

// Silences what is no number.
static float take_peak(float *samples) {
    int32_t peak = 0; // The bits of floats that are not negative are in their order.
    for (size_t i = 0; i < LOOK_AHEAD; i++) {
        int32_t bits;
        samples[i] = fabsf(samples[i]) < 1e30F ? samples[i] : 0;
        memcpy(&bits, &samples[i], sizeof bits);
        peak = MAX(peak, bits & INT32_MAX);
    }
    float value;
    memcpy(&value, &peak, sizeof value);
    return value;
}

void karst_limiter_pass(karst_limiter *limiter, double rate, karst_stereo *sum, float *pairs) {
    const float seconds = (float)(LOOK_AHEAD / rate);
    for (size_t start = 0; start < QUANTUM; start += LOOK_AHEAD, pairs += 2 * LOOK_AHEAD) {
        float left = take_peak(sum->panned[0] + start), right = take_peak(sum->panned[1] + start);
        float allowed = CEILING / MAX(MAX(left, right), CEILING);
        const float from = limiter->gain;
        limiter->holding = allowed < 1 && allowed < 1.02F * from
                               ? HOLD_SECONDS
                               : MAX(limiter->holding - seconds, 0);
        float risen = limiter->holding > 0 ? from : from * (1 + seconds / RELEASE_SECONDS);
        const float to = MIN(risen, MIN(allowed, limiter->allowed));
        for (int32_t i = 0; i < LOOK_AHEAD; i++) {
            float gain = to + (from - to) * ease((float)(LOOK_AHEAD - i) / LOOK_AHEAD);
            pairs[2 * i] = limiter->held[0][i] * gain;
            pairs[2 * i + 1] = limiter->held[1][i] * gain;
        }
        memcpy(limiter->held[0], sum->panned[0] + start, sizeof limiter->held[0]);
        memcpy(limiter->held[1], sum->panned[1] + start, sizeof limiter->held[1]);
        limiter->gain = to;
        limiter->allowed = allowed;
    }
}

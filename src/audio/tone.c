// The shelves' weights, and gathering signals into lanes.
#include "audio/tone.h"

#define ROOT_2 1.41421356F
#define MOST_LIFT 8.0F // Of the high band over the middle one.

karst_crossovers karst_crossovers_at(double rate) {
    const double hertz[2] = {KARST_LOW_BAND_HZ, KARST_HIGH_BAND_HZ};
    karst_crossovers crossovers;
    for (size_t i = 0; i < 2; i++) {
        double warped = tan(PI * hertz[i] / rate), first = 1 / (1 + warped * (warped + ROOT_2));
        crossovers.of[i][0] = (float)first;
        crossovers.of[i][1] = (float)(first * warped);
        crossovers.of[i][2] = (float)(first * warped * warped);
    }
    return crossovers;
}

static void weigh_shelf(float below, float above, float weights[3]) {
    weights[0] = above;
    weights[1] = below != above ? ROOT_2 * (sqrtf(below * above) - above) : 0;
    weights[2] = below - above;
}

static void weigh(const float gains[KARST_BANDS], float weights[SHELF_WEIGHTS]) {
    weigh_shelf(gains[0], gains[1], weights);
    weigh_shelf(1, gains[1] > 0 ? MIN(gains[2] / gains[1], MOST_LIFT) : 1, weights + 3);
}

karst_tone karst_tone_of(const float gains[KARST_BANDS]) {
    float weights[SHELF_WEIGHTS];
    weigh(gains, weights);
    karst_tone tone = {0};
    for (size_t k = 0; k < SHELF_WEIGHTS; k++) {
        tone.weights[k] = glide_at(weights[k]);
    }
    return tone;
}

void karst_tone_join(karst_tone_batch *batch, const karst_desk *desk, karst_tone *tone,
                     const float gains[KARST_BANDS], float *signal) {
    const size_t lane = batch->count;
    float targets[SHELF_WEIGHTS];
    weigh(gains, targets);
    bool is_flat = true;
    for (size_t k = 0; k < SHELF_WEIGHTS; k++) {
        // The kernel follows the curve in chords of eight frames.
        const float chord = (float)LANES / QUANTUM;
        karst_curve curve = glide_gain(&tone->weights[k], targets[k], desk->gain_pace);
        batch->shelves.weights[k][lane] = (float)curve.start;
        batch->shelves.slopes[k][lane] = (curve.slope + curve.bend * chord) / QUANTUM;
        batch->shelves.bends[k][lane] = 2 * curve.bend * chord / QUANTUM;
        is_flat &= curve_is_steady(curve) && curve.start == (k % 3 == 0);
    }
    if (is_flat) {
        memset(tone->states, 0, sizeof tone->states);
        return;
    }
    for (size_t k = 0; k < 4; k++) {
        batch->shelves.states[k][lane] = tone->states[k];
    }
    batch->tones[lane] = tone;
    batch->signals[batch->count++] = signal;
}

void karst_tone_filter(karst_tone_batch *batch, const karst_desk *desk, size_t start,
                       size_t frames) {
    if (batch->count == 0) {
        return;
    }
    float nothing[QUANTUM] = {0}, *signals[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        signals[lane] = lane < batch->count ? batch->signals[lane] + start : nothing;
    }
    desk->kernels.shelve(&batch->shelves, &desk->crossovers, signals, frames);
    for (size_t i = 0; start + frames == QUANTUM && i < 4 * batch->count; i++) {
        batch->tones[i / 4]->states[i % 4] = batch->shelves.states[i % 4][i / 4];
    }
}

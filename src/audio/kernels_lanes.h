// The kernels, on whichever lanes have been included.
#ifndef KARST_AUDIO_KERNELS_LANES_H
#define KARST_AUDIO_KERNELS_LANES_H

#include "audio/transform_lanes.h"

static LANES_INLINE lanes counting(float step) {
    static const float numbers[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    return times(load(numbers), splat(step));
}

static LANES_INLINE lanes curve_at(karst_curve curve, lanes t) {
    return plus(splat((float)curve.start),
                times(t, plus(splat(curve.slope), times(t, splat(curve.bend)))));
}

// Lagrange's cubic through samples at -1, 0, 1 and 2.
static LANES_INLINE lanes interpolate(const lanes around[4], lanes at) {
    lanes rise = minus(around[2], around[1]);
    lanes second = times(plus(minus(around[0], around[1]), rise), splat(0.5F));
    lanes third =
        minus(times(minus(around[3], around[0]), splat(1.0F / 6)), times(rise, splat(0.5F)));
    lanes first = minus(rise, plus(second, third));
    return plus(around[1], times(at, plus(first, times(at, plus(second, times(at, third))))));
}

static void add(float *sum, const float *signal, karst_curve gain) {
    if (curve_is_steady(gain)) {
        const lanes steady = splat((float)gain.start);
        for (size_t i = 0; i < QUANTUM; i += LANES) {
            store(sum + i, plus(load(sum + i), times(load(signal + i), steady)));
        }
        return;
    }
    lanes t = counting(1.0F / QUANTUM);
    for (size_t i = 0; i < QUANTUM; i += LANES, t = plus(t, splat((float)LANES / QUANTUM))) {
        store(sum + i, plus(load(sum + i), times(load(signal + i), curve_at(gain, t))));
    }
}

// Eight frames share the whole part of their delay, so the samples lie in a row. Their fractions
// may then stray a little outside 0 to 1, where the cubic still holds.
static void add_delayed(float *sum, const float *signal, karst_curve delay, karst_curve gain) {
    float middles[QUANTUM / LANES];
    for (size_t i = 0; i < QUANTUM / LANES; i += LANES) {
        lanes t =
            plus(counting((float)LANES / QUANTUM), splat(((float)i * LANES + 3.5F) / QUANTUM));
        store(middles + i, minus(splat(TAP_REACH), curve_at(delay, t)));
    }
    lanes t = counting(1.0F / QUANTUM);
    for (size_t i = 0; i < QUANTUM; i += LANES, t = plus(t, splat((float)LANES / QUANTUM))) {
        int32_t whole = (int32_t)middles[i / LANES] - TAP_REACH;
        const float *at = signal + i + whole;
        const lanes around[4] = {load(at - 1), load(at), load(at + 1), load(at + 2)};
        lanes value = interpolate(around, minus(splat((float)-whole), curve_at(delay, t)));
        store(sum + i, plus(load(sum + i), times(value, curve_at(gain, t))));
    }
}

static void resample(float *out, const float *signal, karst_curve place) {
    lanes t = counting(1.0F / QUANTUM);
    for (size_t i = 0; i < QUANTUM; i += LANES, t = plus(t, splat((float)LANES / QUANTUM))) {
        lanes around[4];
        lanes at = load_around(signal, curve_at(place, t), around);
        store(out + i, interpolate(around, at));
    }
}

// One frame of Simper's trapezoidal filter.
static LANES_INLINE lanes shelf(lanes input, lanes states[2], const lanes constants[3],
                                const lanes weights[3]) {
    lanes drive = minus(input, states[1]);
    lanes band = plus(times(constants[0], states[0]), times(constants[1], drive));
    lanes low = plus(plus(states[1], times(constants[1], states[0])), times(constants[2], drive));
    states[0] = minus(plus(band, band), states[0]);
    states[1] = minus(plus(low, low), states[1]);
    return plus(plus(times(weights[0], input), times(weights[1], band)), times(weights[2], low));
}

static void shelve(karst_shelves *shelves, const karst_crossovers *crossovers,
                   float *const signals[LANES], size_t frames) {
    lanes states[4], constants[SHELF_WEIGHTS], weights[SHELF_WEIGHTS], slopes[SHELF_WEIGHTS];
    for (size_t k = 0; k < SHELF_WEIGHTS; k++) {
        states[k % 4] = load(shelves->states[k % 4]);
        constants[k] = splat(crossovers->of[k / 3][k % 3]);
        weights[k] = load(shelves->weights[k]);
        slopes[k] = load(shelves->slopes[k]);
    }
    for (size_t i = 0; i < frames; i += LANES) {
        lanes rows[LANES];
        LANES_UNROLLED
        for (size_t lane = 0; lane < LANES; lane++) {
            rows[lane] = load(signals[lane] + i);
        }
        transpose(rows);
        LANES_UNROLLED
        for (size_t frame = 0; frame < LANES; frame++) {
            lanes middle = shelf(rows[frame], states, constants, weights);
            rows[frame] = shelf(middle, states + 2, constants + 3, weights + 3);
            LANES_UNROLLED
            for (size_t k = 0; k < SHELF_WEIGHTS; k++) {
                weights[k] = plus(weights[k], slopes[k]);
            }
        }
        transpose(rows);
        LANES_UNROLLED
        for (size_t lane = 0; lane < LANES; lane++) {
            store(signals[lane] + i, rows[lane]);
        }
        LANES_UNROLLED
        for (size_t k = 0; k < SHELF_WEIGHTS; k++) {
            slopes[k] = plus(slopes[k], load(shelves->bends[k]));
        }
    }
    for (size_t k = 0; k < SHELF_WEIGHTS; k++) {
        store(shelves->states[k % 4], states[k % 4]);
        store(shelves->weights[k], weights[k]);
        store(shelves->slopes[k], slopes[k]);
    }
}

// A Hadamard matrix, which keeps energy. The input's signs are a bent function, so it is spread
// evenly again at each pass.
static void scatter(float *inputs, const float *outputs, const float *input, size_t frames) {
    enum { SIGNS = 0x7888 };
    for (size_t i = 0; i < frames; i += LANES) {
        lanes rows[TAIL_LINES];
        LANES_UNROLLED
        for (size_t line = 0; line < TAIL_LINES; line++) {
            rows[line] = load(outputs + line * QUANTUM + i);
        }
        LANES_UNROLLED
        for (size_t round = 0; round < 4; round++) {
            LANES_UNROLLED
            for (size_t pair = 0; pair < TAIL_LINES / 2; pair++) {
                size_t span = (size_t)1 << round, first = pair + (pair & ~(span - 1));
                lanes a = rows[first], b = rows[first + span];
                rows[first] = plus(a, b);
                rows[first + span] = minus(a, b);
            }
        }
        LANES_UNROLLED
        for (size_t line = 0; line < TAIL_LINES; line++) {
            lanes fed = SIGNS >> line & 1 ? minus(rows[line], load(input + i))
                                          : plus(rows[line], load(input + i));
            store(inputs + line * QUANTUM + i, times(fed, splat(0.25F)));
        }
    }
}

static karst_audio_kernels list_kernels(void) {
    return (karst_audio_kernels){add,     add_delayed, resample,       shelve,
                                 scatter, transform,   transform_back, add_product};
}

#endif

// The same as lanes_plain.h, with AVX2.
#ifndef KARST_AUDIO_LANES_AVX2_H
#define KARST_AUDIO_LANES_AVX2_H

#include "audio/kernels.h"

#include <immintrin.h>
#include <stdint.h>

#define LANES_INLINE ALWAYS_INLINE
#define LANES_UNROLLED UNROLLED

typedef __m256 lanes;

static ALWAYS_INLINE lanes load(const float *values) {
    return _mm256_loadu_ps(values);
}

static ALWAYS_INLINE void store(float *values, lanes v) {
    _mm256_storeu_ps(values, v);
}

static ALWAYS_INLINE lanes splat(float value) {
    return _mm256_set1_ps(value);
}

static ALWAYS_INLINE lanes plus(lanes a, lanes b) {
    return _mm256_add_ps(a, b);
}

static ALWAYS_INLINE lanes minus(lanes a, lanes b) {
    return _mm256_sub_ps(a, b);
}

static ALWAYS_INLINE lanes times(lanes a, lanes b) {
    return _mm256_mul_ps(a, b);
}

static ALWAYS_INLINE void transpose_halves(lanes rows[4]) {
    lanes a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpackhi_ps(rows[0], rows[1]);
    lanes c = _mm256_unpacklo_ps(rows[2], rows[3]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(a, c, 0x44);
    rows[1] = _mm256_shuffle_ps(a, c, 0xEE);
    rows[2] = _mm256_shuffle_ps(b, d, 0x44);
    rows[3] = _mm256_shuffle_ps(b, d, 0xEE);
}

static ALWAYS_INLINE void transpose(lanes rows[LANES]) {
    transpose_halves(rows);
    transpose_halves(rows + 4);
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        lanes low = _mm256_insertf128_ps(rows[i], _mm256_castps256_ps128(rows[i + 4]), 1);
        rows[i + 4] = _mm256_permute2f128_ps(rows[i], rows[i + 4], 0x31);
        rows[i] = low;
    }
}

static ALWAYS_INLINE lanes load_around(const float *signal, lanes places, lanes around[4]) {
    int32_t wholes[LANES];
    __m256i rounded = _mm256_cvttps_epi32(places);
    _mm256_storeu_si256((__m256i *)wholes, rounded);
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        around[i] = _mm256_loadu2_m128(signal + wholes[i + 4] - 1, signal + wholes[i] - 1);
    }
    transpose_halves(around);
    return minus(places, _mm256_cvtepi32_ps(rounded));
}

#endif

// Sixteen floats at a time, on AVX-512. lanes_avx2.h describes the functions.
#ifndef KARST_FIELD_LANES_AVX512_H
#define KARST_FIELD_LANES_AVX512_H

#include <immintrin.h>
#include <stdint.h>

enum { LANES = 16 };

typedef __m512 lanes;
typedef __m512i lane_bits;
typedef __m512 lane_table;

static inline lanes lanes_splat(float value) {
    return _mm512_set1_ps(value);
}

static inline lanes lanes_load(const float *aligned) {
    return _mm512_load_ps(aligned);
}

static inline lanes lanes_add(lanes a, lanes b) {
    return _mm512_add_ps(a, b);
}

static inline lanes lanes_subtract(lanes a, lanes b) {
    return _mm512_sub_ps(a, b);
}

static inline lanes lanes_multiply(lanes a, lanes b) {
    return _mm512_mul_ps(a, b);
}

static inline lanes lanes_max(lanes a, lanes b) {
    return _mm512_max_ps(a, b);
}

static inline lanes lanes_absolute(lanes a) {
    return _mm512_andnot_ps(_mm512_set1_ps(-0.0F), a);
}

static inline lanes lanes_from_bits(lane_bits bits) {
    return _mm512_cvtepi32_ps(bits);
}

static inline lane_bits lanes_hash(const uint32_t *aligned, uint32_t addend, uint32_t flips,
                                   uint32_t factor) {
    lane_bits sum = _mm512_add_epi32(_mm512_load_si512((const lane_bits *)aligned),
                                     _mm512_set1_epi32((int32_t)addend));
    return _mm512_mullo_epi32(_mm512_xor_si512(sum, _mm512_set1_epi32((int32_t)flips)),
                              _mm512_set1_epi32((int32_t)factor));
}

static inline lane_table lanes_table(const float entries[8]) {
    __m256 half = _mm256_loadu_ps(entries);
    return _mm512_insertf32x8(_mm512_castps256_ps512(half),
                              _mm256_xor_ps(half, _mm256_set1_ps(-0.0F)), 1);
}

static inline lanes lanes_look_up(lane_table table, lane_bits bits) {
    return _mm512_permutexvar_ps(_mm512_srli_epi32(bits, 28), table);
}

static inline __mmask16 lanes_below(int32_t count) {
    return (__mmask16)((1U << count) - 1);
}

static inline lanes lanes_load_up_to(const float *from, int32_t count) {
    return count >= LANES ? _mm512_loadu_ps(from) : _mm512_maskz_loadu_ps(lanes_below(count), from);
}

static inline void lanes_store_up_to(float *to, int32_t count, lanes values) {
    if (count >= LANES) {
        _mm512_storeu_ps(to, values);
    } else {
        _mm512_mask_storeu_ps(to, lanes_below(count), values);
    }
}

#endif

// Eight floats at a time, on AVX2. lanes_avx512.h has the same functions.
#ifndef KARST_FIELD_LANES_AVX2_H
#define KARST_FIELD_LANES_AVX2_H

#include <immintrin.h>
#include <stdint.h>

enum { LANES = 8 };

typedef __m256 lanes;
typedef __m256i lane_bits;
typedef __m256 lane_table;

static inline lanes lanes_splat(float value) {
    return _mm256_set1_ps(value);
}

static inline lanes lanes_load(const float *aligned) {
    return _mm256_load_ps(aligned);
}

static inline lanes lanes_add(lanes a, lanes b) {
    return _mm256_add_ps(a, b);
}

static inline lanes lanes_subtract(lanes a, lanes b) {
    return _mm256_sub_ps(a, b);
}

static inline lanes lanes_multiply(lanes a, lanes b) {
    return _mm256_mul_ps(a, b);
}

static inline lanes lanes_max(lanes a, lanes b) {
    return _mm256_max_ps(a, b);
}

static inline lanes lanes_absolute(lanes a) {
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), a);
}

// The value of each signed integer.
static inline lanes lanes_from_bits(lane_bits bits) {
    return _mm256_cvtepi32_ps(bits);
}

// ((word + addend) ^ flips) * factor.
static inline lane_bits lanes_hash(const uint32_t *aligned, uint32_t addend, uint32_t flips,
                                   uint32_t factor) {
    lane_bits sum = _mm256_add_epi32(_mm256_load_si256((const lane_bits *)aligned),
                                     _mm256_set1_epi32((int32_t)addend));
    return _mm256_mullo_epi32(_mm256_xor_si256(sum, _mm256_set1_epi32((int32_t)flips)),
                              _mm256_set1_epi32((int32_t)factor));
}

static inline lane_table lanes_table(const float entries[8]) {
    return _mm256_loadu_ps(entries);
}

// The entry that bits 28 to 30 choose, negated if bit 31 is set.
static inline lanes lanes_look_up(lane_table table, lane_bits bits) {
    lanes sign = _mm256_and_ps(_mm256_castsi256_ps(bits), _mm256_set1_ps(-0.0F));
    return _mm256_xor_ps(_mm256_permutevar8x32_ps(table, _mm256_srli_epi32(bits, 28)), sign);
}

static inline lane_bits lanes_below(int32_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

// These two touch at most `count` floats, which need no alignment.
static inline lanes lanes_load_up_to(const float *from, int32_t count) {
    return count >= LANES ? _mm256_loadu_ps(from) : _mm256_maskload_ps(from, lanes_below(count));
}

static inline void lanes_store_up_to(float *to, int32_t count, lanes values) {
    if (count >= LANES) {
        _mm256_storeu_ps(to, values);
    } else {
        _mm256_maskstore_ps(to, lanes_below(count), values);
    }
}

#endif

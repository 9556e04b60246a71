// The operations of words_plain.h, with AVX2.
#ifndef KARST_MESH_WORDS_AVX2_H
#define KARST_MESH_WORDS_AVX2_H

#include "base/bits.h"

#include <immintrin.h>

typedef __m256i words;

static ALWAYS_INLINE words words_load(const void *address) {
    return _mm256_loadu_si256(address);
}

static ALWAYS_INLINE void words_store(void *address, words a) {
    _mm256_storeu_si256(address, a);
}

static ALWAYS_INLINE words words_splat(uint64_t word) {
    return _mm256_set1_epi64x((int64_t)word);
}

static ALWAYS_INLINE words words_and(words a, words b) {
    return _mm256_and_si256(a, b);
}

static ALWAYS_INLINE words words_or(words a, words b) {
    return _mm256_or_si256(a, b);
}

static ALWAYS_INLINE words words_xor(words a, words b) {
    return _mm256_xor_si256(a, b);
}

static ALWAYS_INLINE words words_without(words a, words b) {
    return _mm256_andnot_si256(b, a);
}

static ALWAYS_INLINE words words_add(words a, words b) {
    return _mm256_add_epi64(a, b);
}

static ALWAYS_INLINE words words_up(words a, uint32_t shift) {
    return _mm256_slli_epi64(a, (int)shift);
}

static ALWAYS_INLINE words words_down(words a, uint32_t shift) {
    return _mm256_srli_epi64(a, (int)shift);
}

static ALWAYS_INLINE words words_spread(uint64_t word, uint32_t first) {
    words each = _mm256_srlv_epi64(words_splat(word >> first), _mm256_setr_epi64x(0, 1, 2, 3));
    return words_and(each, words_splat(1));
}

static ALWAYS_INLINE words words_delay(words before, words a) {
    return _mm256_alignr_epi8(a, _mm256_permute2x128_si256(before, a, 0x21), 8);
}

// The indices of a lane's two halves.
#define LANE(i) ((uint64_t)(2 * (i) + 1) << 32 | (uint64_t)(2 * (i)))

static ALWAYS_INLINE words words_drop(words a, uint32_t lanes) {
    static _Alignas(words) const uint64_t kept[16][4] = {{LANE(0), LANE(1), LANE(2), LANE(3)},
                                                         {LANE(1), LANE(2), LANE(3)},
                                                         {LANE(0), LANE(2), LANE(3)},
                                                         {LANE(2), LANE(3)},
                                                         {LANE(0), LANE(1), LANE(3)},
                                                         {LANE(1), LANE(3)},
                                                         {LANE(0), LANE(3)},
                                                         {LANE(3)},
                                                         {LANE(0), LANE(1), LANE(2)},
                                                         {LANE(1), LANE(2)},
                                                         {LANE(0), LANE(2)},
                                                         {LANE(2)},
                                                         {LANE(0), LANE(1)},
                                                         {LANE(1)},
                                                         {LANE(0)},
                                                         {0}};
    return _mm256_permutevar8x32_epi32(a, words_load(kept[lanes]));
}

static ALWAYS_INLINE uint32_t words_column(words a, uint32_t back) {
    return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(words_up(a, back)));
}

static ALWAYS_INLINE uint32_t words_zero_lanes(words a) {
    return words_column(_mm256_cmpeq_epi64(a, words_splat(0)), 0);
}

static ALWAYS_INLINE uint32_t words_byte_column(words a, uint32_t bit) {
    return (uint32_t)_mm256_movemask_epi8(words_up(a, 7 - bit));
}

static ALWAYS_INLINE words words_zero_bytes(words a) {
    return _mm256_cmpeq_epi8(a, words_splat(0));
}

static ALWAYS_INLINE void words_split_bytes(const char *values, words *low, words *high) {
    const words even_then_odd = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15));
    words first = _mm256_shuffle_epi8(words_load(values), even_then_odd);
    words second = _mm256_shuffle_epi8(words_load(values + sizeof(words)), even_then_odd);
    *low = _mm256_permute4x64_epi64(_mm256_unpacklo_epi64(first, second), 0xD8);
    *high = _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(first, second), 0xD8);
}

static ALWAYS_INLINE void words_transpose(words square[4]) {
    words even_top = _mm256_unpacklo_epi64(square[0], square[1]);
    words odd_top = _mm256_unpackhi_epi64(square[0], square[1]);
    words even_bottom = _mm256_unpacklo_epi64(square[2], square[3]);
    words odd_bottom = _mm256_unpackhi_epi64(square[2], square[3]);
    square[0] = _mm256_permute2x128_si256(even_top, even_bottom, 0x20);
    square[1] = _mm256_permute2x128_si256(odd_top, odd_bottom, 0x20);
    square[2] = _mm256_permute2x128_si256(even_top, even_bottom, 0x31);
    square[3] = _mm256_permute2x128_si256(odd_top, odd_bottom, 0x31);
}

// Finishes two lanes from the interleaved bytes of four pairs of words.
static ALWAYS_INLINE void store_interleaved_pairs(const words pairs[4], uint64_t *low_lane,
                                                  uint64_t *high_lane) {
    words left[2] = {_mm256_unpacklo_epi16(pairs[0], pairs[1]),
                     _mm256_unpackhi_epi16(pairs[0], pairs[1])};
    words right[2] = {_mm256_unpacklo_epi16(pairs[2], pairs[3]),
                      _mm256_unpackhi_epi16(pairs[2], pairs[3])};
    UNROLLED for (size_t half = 0; half < 2; half++) {
        words first = _mm256_unpacklo_epi32(left[half], right[half]);
        words second = _mm256_unpackhi_epi32(left[half], right[half]);
        words_store(low_lane + 4 * half, _mm256_permute2x128_si256(first, second, 0x20));
        words_store(high_lane + 4 * half, _mm256_permute2x128_si256(first, second, 0x31));
    }
}

static ALWAYS_INLINE void words_store_transposed_bytes(const words square[8],
                                                       uint64_t *const rows[4]) {
    words even[4];
    words odd[4];
    UNROLLED for (size_t pair = 0; pair < 4; pair++) {
        even[pair] = _mm256_unpacklo_epi8(square[2 * pair], square[2 * pair + 1]);
        odd[pair] = _mm256_unpackhi_epi8(square[2 * pair], square[2 * pair + 1]);
    }
    store_interleaved_pairs(even, rows[0], rows[2]);
    store_interleaved_pairs(odd, rows[1], rows[3]);
}

#endif

// A brick's 512 fill levels beside its masks, with AVX2: four rows to a vector.
#include "voxel/levels.h"

#include <immintrin.h>

enum { PARTS = BRICK_VOXELS / sizeof(__m256i) };

static ALWAYS_INLINE __m256i load_part(const void *bytes, size_t part) {
    return _mm256_loadu_si256((const __m256i *)bytes + part);
}

// 255 for each voxel of a mask.
static ALWAYS_INLINE __m256i bytes_of(const karst_mask *mask, size_t part) {
    const __m256i rows = _mm256_setr_epi64x(0, EVERY_BYTE, 2 * EVERY_BYTE, 3 * EVERY_BYTE);
    const __m256i bits = _mm256_set1_epi64x((int64_t)0x8040201008040201U);
    int32_t four_rows;
    memcpy(&four_rows, (const uint8_t *)mask + part * sizeof four_rows, sizeof four_rows);
    __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32(four_rows), rows);
    return _mm256_cmpeq_epi8(_mm256_and_si256(spread, bits), bits);
}

static ALWAYS_INLINE void note_differing(__m256i a, __m256i b, size_t part, karst_mask *mask) {
    uint32_t four_rows = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b));
    memcpy((uint8_t *)mask + part * sizeof four_rows, &four_rows, sizeof four_rows);
}

static void mask_to_bytes(const karst_mask *mask, uint8_t *bytes) {
    for (size_t part = 0; part < PARTS; part++) {
        _mm256_storeu_si256((__m256i *)bytes + part, bytes_of(mask, part));
    }
}

static void find_others(const uint8_t *levels, uint8_t value, karst_mask *others) {
    for (size_t part = 0; part < PARTS; part++) {
        note_differing(load_part(levels, part), _mm256_set1_epi8((char)value), part, others);
    }
}

static void find_differing(const void *first, const void *second, karst_mask *differing) {
    for (size_t part = 0; part < PARTS; part++) {
        note_differing(load_part(first, part), load_part(second, part), part, differing);
    }
}

static uint64_t telling_rows(const uint8_t *levels, const karst_mask *solid,
                             uint64_t defaults[BRICK_ROWS]) {
    uint64_t silent = 0;
    for (size_t part = 0; part < PARTS; part++) {
        __m256i usual = bytes_of(solid, part);
        _mm256_storeu_si256((__m256i *)defaults + part, usual);
        __m256i same = _mm256_cmpeq_epi64(load_part(levels, part), usual);
        silent |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(same)) << 4 * part;
    }
    return ~silent;
}

static uint32_t sum(const uint8_t *levels, const karst_mask *voxels) {
    __m256i sums = _mm256_setzero_si256();
    for (size_t part = 0; part < PARTS; part++) {
        __m256i chosen = _mm256_and_si256(load_part(levels, part), bytes_of(voxels, part));
        sums = _mm256_add_epi32(sums, _mm256_sad_epu8(chosen, _mm256_setzero_si256()));
    }
    __m128i pair = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    return (uint32_t)(_mm_cvtsi128_si32(pair) + _mm_extract_epi32(pair, 2));
}

static bool encode(const uint8_t *levels, const karst_mask *solid, uint8_t *bytes) {
    __m256i differences = _mm256_setzero_si256();
    for (size_t part = 0; part < PARTS; part++) {
        __m256i usual = bytes_of(solid, part);
        __m256i kept =
            _mm256_and_si256(_mm256_max_epu8(load_part(levels, part), _mm256_set1_epi8(1)), usual);
        _mm256_storeu_si256((__m256i *)bytes + part, kept);
        differences = _mm256_or_si256(differences, _mm256_xor_si256(kept, usual));
    }
    return !_mm256_testz_si256(differences, differences);
}

const karst_level_kernels karst_levels_avx2 = {mask_to_bytes, find_others, find_differing,
                                               telling_rows,  sum,         encode};

// What the AVX2 kernels that make distances share. A vector holds a row of eight voxels.
#ifndef KARST_VOXEL_DISTANCE_LANES_AVX2_H
#define KARST_VOXEL_DISTANCE_LANES_AVX2_H

#include "voxel/band.h"

#include <immintrin.h>

// Rounds distances that are known to within `doubt`, and holds them to ±`most`. Returns a bit for
// each lane that the doubt leaves open.
static ALWAYS_INLINE uint32_t round_steps(__m256 steps, float doubt, int32_t most,
                                          __m256i *rounded) {
    float limit = (float)most;
    steps = _mm256_max_ps(_mm256_min_ps(steps, _mm256_set1_ps(limit)), _mm256_set1_ps(-limit));
    __m256i lower = _mm256_cvttps_epi32(_mm256_add_ps(steps, _mm256_set1_ps(limit + 0.5F - doubt)));
    __m256i upper = _mm256_cvttps_epi32(_mm256_add_ps(steps, _mm256_set1_ps(limit + 0.5F + doubt)));
    *rounded = _mm256_sub_epi32(lower, _mm256_set1_epi32(most));
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(upper, lower)));
}

// Narrows eight rows to the 64 bytes of a slice.
static ALWAYS_INLINE void store_slice(const __m256i rows[8], int8_t *distances) {
    for (size_t half = 0; half < 2; half++) {
        const __m256i *four = rows + 4 * half;
        __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(four[0], four[1]),
                                           _mm256_packs_epi32(four[2], four[3]));
        _mm256_storeu_si256(
            (__m256i *)distances + half,
            _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
}

// The same for 64 wide distances.
static ALWAYS_INLINE void store_wide_slice(const __m256i rows[8], int16_t *distances) {
    for (size_t pair = 0; pair < 4; pair++) {
        __m256i packed = _mm256_packs_epi32(rows[2 * pair], rows[2 * pair + 1]);
        _mm256_storeu_si256((__m256i *)distances + pair, _mm256_permute4x64_epi64(packed, 0xD8));
    }
}

#endif

// The signs of a trilinear blend over a brick, 32 voxels a step.
#include "generate/corners.h"

#include <immintrin.h>

// Half a slice of a brick, four rows of eight voxels, in the order that packing straightens out:
// parts[i] holds x from 4 * (i % 2) in row i / 2 in its low lane, and in row i / 2 + 2 in its high.
typedef struct half_slice {
    __m256i parts[4];
} half_slice;

// The bilinear blend of four corners, indexed x + 2y, over both halves of a slice.
static ALWAYS_INLINE void blend_slice(const int32_t corners[4], half_slice halves[2]) {
    const __m256i x = _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3);
    const __m256i y = _mm256_setr_epi32(0, 0, 0, 0, 2, 2, 2, 2);
    __m256i twist = _mm256_set1_epi32(corners[3] - corners[2] - corners[1] + corners[0]);
    __m256i first_row_step = _mm256_set1_epi32(8 * (corners[1] - corners[0]));
    __m256i left_rise = _mm256_add_epi32(_mm256_set1_epi32(8 * (corners[2] - corners[0])),
                                         _mm256_mullo_epi32(twist, x));
    __m256i right_rise = _mm256_add_epi32(left_rise, _mm256_slli_epi32(twist, 2));
    __m256i left = _mm256_add_epi32(
        _mm256_add_epi32(_mm256_set1_epi32(64 * corners[0]), _mm256_mullo_epi32(first_row_step, x)),
        _mm256_mullo_epi32(left_rise, y));
    __m256i step = _mm256_add_epi32(first_row_step, _mm256_mullo_epi32(twist, y));
    __m256i right = _mm256_add_epi32(left, _mm256_slli_epi32(step, 2));
    for (int half = 0; half < 2; half++) {
        halves[half] = (half_slice){
            {left, right, _mm256_add_epi32(left, left_rise), _mm256_add_epi32(right, right_rise)}};
        left = _mm256_add_epi32(left, _mm256_slli_epi32(left_rise, 2));
        right = _mm256_add_epi32(right, _mm256_slli_epi32(right_rise, 2));
    }
}

// Saturating packs keep signs.
static ALWAYS_INLINE uint32_t negative_voxels(const half_slice *half) {
    __m256i even_rows = _mm256_packs_epi32(half->parts[0], half->parts[1]);
    __m256i odd_rows = _mm256_packs_epi32(half->parts[2], half->parts[3]);
    return (uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(even_rows, odd_rows));
}

void karst_blend_signs_avx2(const int32_t corners[8], karst_mask *voxels) {
    int32_t front[4];
    int32_t depth[4];
    for (int corner = 0; corner < 4; corner++) {
        front[corner] = 8 * corners[corner];
        depth[corner] = corners[corner + 4] - corners[corner];
    }
    half_slice values[2];
    half_slice steps[2];
    blend_slice(front, values);
    blend_slice(depth, steps);
    for (int z = 0; z < 8; z++) {
        voxels->words[z] =
            ~(negative_voxels(&values[0]) | (uint64_t)negative_voxels(&values[1]) << 32);
        for (int half = 0; half < 2; half++) {
            for (int part = 0; part < 4; part++) {
                values[half].parts[part] =
                    _mm256_add_epi32(values[half].parts[part], steps[half].parts[part]);
            }
        }
    }
}

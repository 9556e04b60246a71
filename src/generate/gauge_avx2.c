// A brick's distances with AVX2, a row to a vector. Floats settle all but the rows with a value
// close to halfway between two steps, which go to the reference.
#include "generate/gauge.h"
#include "voxel/distance_lanes_avx2.h"

// A dozen roundings of 2^-23 each move a value of up to 64 by less than this, in any rounding mode.
#define DOUBT (1.0F / 8192)

static __m256i blend_along_x(int32_t low, int32_t high) {
    return _mm256_add_epi32(_mm256_set1_epi32(8 * low),
                            _mm256_mullo_epi32(_mm256_set1_epi32(high - low),
                                               _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
}

static __m256 add_square(__m256i slope, __m256 sum) {
    __m256 lanes = _mm256_cvtepi32_ps(slope);
    return _mm256_fmadd_ps(lanes, lanes, sum);
}

static void gauge_slice(const int32_t corners[8], int32_t z, int8_t *distances) {
    int32_t edges[4];
    for (int corner = 0; corner < 4; corner++) {
        edges[corner] = blend_eighths(corners[corner], corners[corner + 4], z);
    }
    __m256i value = _mm256_slli_epi32(blend_along_x(edges[0], edges[1]), 3);
    __m256i along_y = blend_along_x(edges[2] - edges[0], edges[3] - edges[1]);
    __m256i along_x = _mm256_set1_epi32(8 * (edges[1] - edges[0]));
    __m256i x_turn = _mm256_set1_epi32(edges[3] - edges[2] - edges[1] + edges[0]);
    __m256i low_z = blend_along_x(corners[4] - corners[0], corners[5] - corners[1]);
    __m256i z_turn =
        _mm256_sub_epi32(blend_along_x(corners[6] - corners[2], corners[7] - corners[3]), low_z);
    __m256i along_z = _mm256_slli_epi32(low_z, 3);
    // The small term keeps a flat field from dividing by zero.
    __m256 fixed_part = add_square(along_y, _mm256_set1_ps(0x1p-40F));
    __m256i rows[8];
    uint32_t doubts = 0;
    UNROLLED
    for (uint32_t y = 0; y < 8; y++) {
        __m256 slope = _mm256_sqrt_ps(add_square(along_x, add_square(along_z, fixed_part)));
        __m256 size = _mm256_cvtepi32_ps(_mm256_abs_epi32(value));
        __m256 steps =
            _mm256_mul_ps(_mm256_div_ps(size, slope), _mm256_set1_ps(KARST_DISTANCE_ONE));
        doubts |= (uint32_t)(round_steps(steps, DOUBT, KARST_DISTANCE_LIMIT, &rows[y]) != 0) << y;
        rows[y] = _mm256_sign_epi32(rows[y], _mm256_sub_epi32(_mm256_setzero_si256(), value));
        value = _mm256_add_epi32(value, along_y);
        along_x = _mm256_add_epi32(along_x, x_turn);
        along_z = _mm256_add_epi32(along_z, z_turn);
    }
    store_slice(rows, distances);
    for (; doubts != 0; doubts &= doubts - 1) {
        uint32_t y = lowest_bit(doubts);
        karst_gauge_row(corners, (int32_t)y, z, distances + (size_t)8 * y);
    }
}

void karst_gauge_brick_avx2(const int32_t corners[8], int8_t *distances) {
    for (int32_t z = 0; z < 8; z++) {
        gauge_slice(corners, z, distances + (size_t)64 * z);
    }
}

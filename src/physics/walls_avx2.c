// The floor plan and its nearest wall, tuned with AVX2: eight rows at a time.
#include "physics/walls.h"

#include <immintrin.h>

static ALWAYS_INLINE bool draw_brick(void *context, karst_int3 place, const karst_mask *solid) {
    const walls_pen pen = walls_pen_at(context, place);
    for (size_t half = 0; half < 2; half++) {
        __m256i rows = _mm256_and_si256(_mm256_loadu_si256((const __m256i *)solid->words + half),
                                        _mm256_set1_epi64x((int64_t)pen.layers));
        rows = _mm256_or_si256(rows, _mm256_slli_epi64(rows, 32));
        rows = _mm256_or_si256(rows, _mm256_slli_epi64(rows, 16));
        rows = _mm256_or_si256(rows, _mm256_slli_epi64(rows, 8));
        rows = _mm256_sll_epi64(_mm256_srli_epi64(rows, 56), _mm_cvtsi32_si128(pen.shift));
        __m256i *drawn = (__m256i *)pen.rows + half;
        *drawn = _mm256_or_si256(*drawn, rows);
    }
    return true;
}

void karst_walls_draw_avx2(karst_walls *walls, karst_solids *solids) {
    solids_visit(solids, coarser(walls->voxels), draw_brick, walls);
}

// The index of each lane's highest set bit, which is exact below 2^24; -127 if it has none.
static ALWAYS_INLINE __m256i highest_bits(__m256i lanes) {
    __m256i exponents = _mm256_srli_epi32(_mm256_castps_si256(_mm256_cvtepi32_ps(lanes)), 23);
    return _mm256_sub_epi32(exponents, _mm256_set1_epi32(127));
}

// Eight rows, each moved so that bit 8 is `column`.
static ALWAYS_INLINE __m256i rows_around(const uint64_t *rows, int32_t column) {
    __m128i up = _mm_cvtsi32_si128(MAX(8 - column, 0));
    __m128i down = _mm_cvtsi32_si128(MAX(column - 8, 0));
    __m256 halves[2];
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        __m256i words = _mm256_loadu_si256((const __m256i *)rows + i);
        halves[i] = _mm256_castsi256_ps(_mm256_srl_epi64(_mm256_sll_epi64(words, up), down));
    }
    __m256i lows = _mm256_castps_si256(_mm256_shuffle_ps(halves[0], halves[1], 0x88));
    return _mm256_permute4x64_epi64(lows, 0xD8);
}

// From the nearest wall of each row to `x`. A wall more than eight columns off counts as far.
static ALWAYS_INLINE __m256i offsets_in_rows(const uint64_t *rows, int32_t x) {
    const __m256i zero = _mm256_setzero_si256();
    int32_t part = x & (KARST_FIXED_ONE - 1);
    __m256i around = rows_around(rows, voxel_at(x));
    __m256i ahead = _mm256_or_si256(_mm256_srli_epi32(around, 8), _mm256_set1_epi32(1 << 9));
    ahead = highest_bits(_mm256_and_si256(ahead, _mm256_sub_epi32(zero, ahead)));
    __m256i behind = _mm256_and_si256(around, _mm256_set1_epi32(0x1FF));
    behind = _mm256_max_epi32(highest_bits(behind), _mm256_set1_epi32(-1));
    __m256i to_ahead =
        _mm256_sub_epi32(_mm256_slli_epi32(ahead, KARST_FIXED_BITS), _mm256_set1_epi32(part));
    __m256i to_behind = _mm256_sub_epi32(_mm256_set1_epi32(7 * KARST_FIXED_ONE + part),
                                         _mm256_slli_epi32(behind, KARST_FIXED_BITS));
    return _mm256_blendv_epi8(_mm256_max_epi32(to_behind, zero),
                              _mm256_min_epi32(_mm256_sub_epi32(zero, to_ahead), zero),
                              _mm256_cmpgt_epi32(to_behind, to_ahead));
}

static ALWAYS_INLINE int32_t least_lane(__m256i lanes) {
    __m128i least =
        _mm_min_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    least = _mm_min_epi32(least, _mm_shuffle_epi32(least, 0x4E));
    return _mm_cvtsi128_si32(_mm_min_epi32(least, _mm_shuffle_epi32(least, 0xB1)));
}

bool karst_walls_nearest_avx2(const karst_walls *walls, int32_t x, int32_t z, karst_flat *away) {
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const int32_t radius = (int32_t)walls->radius;
    int32_t least = radius * radius;
    for (int32_t row = MAX(voxel_at(z - radius), 0); row < voxel_past(z + radius); row += 8) {
        __m256i past_start = _mm256_sub_epi32(_mm256_set1_epi32(z - row * KARST_FIXED_ONE),
                                              _mm256_slli_epi32(lanes, KARST_FIXED_BITS));
        __m256i inside = _mm256_min_epi32(_mm256_max_epi32(past_start, _mm256_setzero_si256()),
                                          _mm256_set1_epi32(KARST_FIXED_ONE));
        // Each lane holds an offset as two 16-bit halves.
        __m256i offsets =
            _mm256_blend_epi16(offsets_in_rows(walls->rows + row, x),
                               _mm256_slli_epi32(_mm256_sub_epi32(past_start, inside), 16), 0xAA);
        // The lane's number under its distance gives a tie to the first row.
        __m256i squares = _mm256_madd_epi16(offsets, offsets);
        int32_t best = least_lane(_mm256_or_si256(_mm256_slli_epi32(squares, 3), lanes));
        if (best >> 3 < least) {
            least = best >> 3;
            int32_t offset =
                _mm256_cvtsi256_si32(_mm256_permutevar8x32_epi32(offsets, _mm256_set1_epi32(best)));
            *away = (karst_flat){(int16_t)offset, offset >> 16};
        }
    }
    return least < radius * radius;
}

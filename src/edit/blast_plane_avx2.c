// One plane of a blast's front, with AVX2. The floats go down columns of eight cells, whose weights
// stay in registers; the steps take sixteen cells at a time.
#include "edit/blast_plane.h"

#include <immintrin.h>

static ALWAYS_INLINE __m128i load8(const uint16_t *values) {
    return _mm_loadu_si128((const __m128i *)values);
}

static ALWAYS_INLINE __m256i load16(const uint16_t *values) {
    return _mm256_loadu_si256((const __m256i *)values);
}

static ALWAYS_INLINE __m256 floats_of(const uint16_t *values) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(load8(values)));
}

static ALWAYS_INLINE __m128i narrowed(__m256i values) {
    return _mm_packus_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
}

static ALWAYS_INLINE __m256i cells_from(int32_t first) {
    return _mm256_add_epi32(_mm256_set1_epi32(first), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

static ALWAYS_INLINE __m256 squares_along(const karst_blast_plane *plane, __m256i cells) {
    __m256 along = _mm256_sub_ps(_mm256_cvtepi32_ps(cells), _mm256_set1_ps(plane->centre[0]));
    return _mm256_mul_ps(along, along);
}

static ALWAYS_INLINE __m256 weighted_sum(__m256 a, __m256 a_share, __m256 b, __m256 b_share) {
    return _mm256_add_ps(_mm256_mul_ps(a, a_share), _mm256_mul_ps(b, b_share));
}

static void find_means(const karst_blast_plane plane) {
    float to_rows[MAX_PLANE_ROWS + 2];
    for (int32_t row = -1; row <= plane.size[1]; row++) {
        to_rows[row + 1] = square_to_row(&plane, row, plane.depth - 1);
    }
    for (int32_t i = -1; i <= plane.size[0]; i += 8) {
        const __m256 squares = squares_along(&plane, cells_from(plane.first[0] + i));
        ptrdiff_t at = i - plane.stride;
        for (int32_t row = 0; row < plane.size[1] + 2; row++, at += plane.stride) {
            __m256 square = _mm256_add_ps(squares, _mm256_set1_ps(to_rows[row]));
            __m256 distance = _mm256_sqrt_ps(_mm256_max_ps(square, _mm256_set1_ps(LEAST_SQUARE)));
            _mm256_storeu_ps(plane.mean + at,
                             _mm256_div_ps(floats_of(plane.before + at), distance));
        }
    }
}

static ALWAYS_INLINE __m256 blend_along(const float *mean, __m256 is_right, __m256 ahead,
                                        __m256 beside) {
    __m256 inwards =
        _mm256_blendv_ps(_mm256_loadu_ps(mean + 1), _mm256_loadu_ps(mean - 1), is_right);
    return weighted_sum(_mm256_loadu_ps(mean), ahead, inwards, beside);
}

// Cells past the end of the rows get NEVER, and so does a step into them.
static void follow_rays(const karst_blast_plane plane, const karst_plane_row *rows, int32_t count,
                        int32_t i) {
    const __m256i cells = cells_from(plane.first[0] + i), aside = _mm256_abs_epi32(cells);
    const __m256 share = _mm256_set1_ps(1 / (float)plane.shell), pace = _mm256_set1_ps(plane.pace);
    const __m256 so_far = _mm256_mul_ps(_mm256_set1_ps((float)(plane.shell - 1)), share);
    const __m256 ahead = _mm256_mul_ps(
        _mm256_cvtepi32_ps(_mm256_sub_epi32(_mm256_set1_epi32(plane.shell), aside)), share);
    const __m256 beside = _mm256_mul_ps(_mm256_cvtepi32_ps(aside), share);
    const __m256 is_right = _mm256_castsi256_ps(_mm256_cmpgt_epi32(cells, _mm256_setzero_si256()));
    const __m256 squares = squares_along(&plane, cells);
    const __m128i past = _mm_cmpgt_epi16(_mm_setr_epi16(1, 2, 3, 4, 5, 6, 7, 8),
                                         _mm_set1_epi16((int16_t)(plane.size[0] - i)));
    const __m128i inland = _mm_cmpgt_epi16(_mm_set1_epi16((int16_t)plane.shell), narrowed(aside));
    for (int32_t index = 0; index < count; index++) {
        const karst_plane_row *row = &rows[index];
        const ptrdiff_t at = row->at + i;
        __m256 before = weighted_sum(
            blend_along(plane.mean + at, is_right, ahead, beside), _mm256_set1_ps(row->own_share),
            blend_along(plane.mean + row->inner + i, is_right, ahead, beside),
            _mm256_set1_ps(row->inner_share));
        __m256 slowness = floats_of(plane.slowness + at), crossing = _mm256_mul_ps(slowness, pace);
        __m256 distance = _mm256_sqrt_ps(_mm256_add_ps(squares, _mm256_set1_ps(row->square)));
        __m256 time = _mm256_mul_ps(distance, weighted_sum(before, so_far, crossing, share));
        __m256 grazing =
            _mm256_blendv_ps(crossing, _mm256_mul_ps(crossing, _mm256_set1_ps(GRAZING)),
                             _mm256_cmp_ps(slowness, _mm256_set1_ps(AIR_SLOWNESS), _CMP_GT_OQ));
        __m128i step = _mm_adds_epu16(narrowed(_mm256_cvttps_epi32(grazing)), _mm_set1_epi16(1));
        __m128i behind = load8(plane.before + at);
        __m128i by_ray = _mm_max_epu16(
            narrowed(_mm256_cvttps_epi32(_mm256_add_ps(time, _mm256_set1_ps(0.5F)))),
            _mm_and_si128(behind, _mm_and_si128(inland, _mm_set1_epi32(row->inland))));
        __m128i arrival = _mm_min_epu16(by_ray, _mm_adds_epu16(behind, step));
        _mm_storeu_si128((__m128i *)(plane.step + at), _mm_or_si128(step, past));
        _mm_storeu_si128((__m128i *)(plane.arrival + at), _mm_or_si128(arrival, past));
    }
}

static void fence_rows(const karst_blast_plane plane) {
    const __m128i never = _mm_set1_epi16(-1);
    const ptrdiff_t end = (ptrdiff_t)align_up((size_t)plane.size[0], 8);
    for (ptrdiff_t at = 0; at < plane.size[1] * plane.stride; at += plane.stride) {
        _mm_storeu_si128((__m128i *)(plane.arrival + at - 8), never);
        _mm_storeu_si128((__m128i *)(plane.arrival + at + end), never);
        _mm_storeu_si128((__m128i *)(plane.step + at + end), never);
    }
}

// Each pass moves the front on by one cell both ways. Most rows need none, and few need many.
static ALWAYS_INLINE void step_along(const uint16_t *step, int32_t size, uint16_t *arrival) {
    for (int32_t pass = 0; pass < 2; pass++) {
        __m256i gains = _mm256_setzero_si256();
        for (int32_t i = 0; i < size; i += 16) {
            __m256i beside = _mm256_min_epu16(load16(arrival + i - 1), load16(arrival + i + 1));
            __m256i gain =
                _mm256_subs_epu16(load16(arrival + i), _mm256_adds_epu16(beside, load16(step + i)));
            if (!_mm256_testz_si256(gain, gain)) {
                _mm256_storeu_si256((__m256i *)(arrival + i),
                                    _mm256_sub_epi16(load16(arrival + i), gain));
                gains = gain;
            }
        }
        if (_mm256_testz_si256(gains, gains)) {
            return;
        }
    }
    step_along_row(step, size, arrival);
}

static void step_across(const karst_blast_plane plane, int32_t i) {
    const ptrdiff_t last = (plane.size[1] - 1) * plane.stride + i;
    __m256i time = _mm256_set1_epi16(-1);
    for (ptrdiff_t at = i; at <= last; at += plane.stride) {
        time = _mm256_min_epu16(load16(plane.arrival + at),
                                _mm256_adds_epu16(time, load16(plane.step + at)));
        _mm256_storeu_si256((__m256i *)(plane.arrival + at), time);
    }
    for (ptrdiff_t at = last; at >= i; at -= plane.stride) {
        time = _mm256_min_epu16(load16(plane.arrival + at),
                                _mm256_adds_epu16(time, load16(plane.step + at)));
        _mm256_storeu_si256((__m256i *)(plane.arrival + at), time);
    }
}

static karst_stretch find_living(const uint16_t *arrival, int32_t size, uint16_t latest) {
    karst_stretch living = {size, 0};
    for (int32_t i = 0; i < size; i += 16) {
        __m256i left = _mm256_subs_epu16(_mm256_set1_epi16((int16_t)latest), load16(arrival + i));
        uint32_t bits =
            ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi16(left, _mm256_setzero_si256()));
        living.from = MIN(living.from, bits != 0 ? i + (int32_t)_tzcnt_u32(bits) / 2 : size);
        living.to = bits != 0 ? i + 16 - (int32_t)_lzcnt_u32(bits) / 2 : living.to;
    }
    return living;
}

void karst_blast_plane_fill_avx2(const karst_blast_plane *plane) {
    karst_plane_row rows[MAX_PLANE_ROWS];
    const int32_t count = plane->size[1];
    for (int32_t row = 0; row < count; row++) {
        rows[row] = plane_row(plane, row);
    }
    fence_rows(*plane);
    find_means(*plane);
    for (int32_t i = 0; i < plane->size[0]; i += 8) {
        follow_rays(*plane, rows, count, i);
    }
    hold_back_edges(plane);
    for (ptrdiff_t at = 0; at < plane->size[1] * plane->stride; at += plane->stride) {
        step_along(plane->step + at, plane->size[0], plane->arrival + at);
    }
    for (int32_t i = 0; i < plane->size[0]; i += 16) {
        step_across(*plane, i);
    }
    for (int32_t row = 0; row < plane->size[1]; row++) {
        plane->living[row] =
            find_living(plane->arrival + row * plane->stride, plane->size[0], plane->latest);
    }
}

karst_mask karst_blast_reached_avx2(const karst_blast_brick *brick, uint16_t end) {
    const __m256i ends = _mm256_set1_epi16((int16_t)end), zero = _mm256_setzero_si256();
    uint32_t halves[BRICK_VOXELS / 32];
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        const uint16_t *times = brick->arrival + 32 * i;
        __m256i late = _mm256_packs_epi16(
            _mm256_cmpeq_epi16(_mm256_subs_epu16(ends, load16(times)), zero),
            _mm256_cmpeq_epi16(_mm256_subs_epu16(ends, load16(times + 16)), zero));
        halves[i] = ~(uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(late, 0xD8));
    }
    karst_mask reached;
    memcpy(&reached, halves, sizeof reached);
    return reached;
}

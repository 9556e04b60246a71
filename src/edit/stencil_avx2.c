// Sphere and capsule masks with AVX2, a row of eight voxels to a vector.
#include "edit/stencil.h"

#include <immintrin.h>

// One bit for each lane of four rows of comparison results.
static uint32_t pack_rows(__m256i a, __m256i b, __m256i c, __m256i d) {
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    __m256i in_order =
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    return (uint32_t)_mm256_movemask_epi8(in_order);
}

// ((first + 256 i)² - first²) / 512, which is exact, and fits 32 bits where the squares do not.
static int32_t growth(karst_fixed first, int32_t i) {
    return (int32_t)first * i + KARST_FIXED_ONE / 2 * i * i;
}

void karst_cut_sphere_avx2(const karst_stencil *stencil, karst_int3 corner, karst_mask *mask) {
    karst_point first = stencil_offset(stencil, corner);
    int32_t room = (int32_t)((stencil->radius * stencil->radius - point_dot(first, first)) >> 9);
    __m256i along_x =
        _mm256_add_epi32(_mm256_mullo_epi32(_mm256_set1_epi32((int32_t)first.x),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)),
                         _mm256_setr_epi32(growth(0, 0), growth(0, 1), growth(0, 2), growth(0, 3),
                                           growth(0, 4), growth(0, 5), growth(0, 6), growth(0, 7)));
    __m256i rows[8];
    for (int32_t y = 0; y < 8; y++) {
        rows[y] = _mm256_add_epi32(along_x, _mm256_set1_epi32(growth(first.y, y)));
    }
    for (int32_t z = 0; z < 8; z++) {
        __m256i limit = _mm256_set1_epi32(room - growth(first.z, z) + 1);
        __m256i in[8];
        for (size_t y = 0; y < 8; y++) {
            in[y] = _mm256_cmpgt_epi32(limit, rows[y]);
        }
        mask->words[z] = pack_rows(in[0], in[1], in[2], in[3]) |
                         (uint64_t)pack_rows(in[4], in[5], in[6], in[7]) << 32;
    }
}

// A small sphere goes by spans. A row of voxels meets it in one, which a square root gives, and all
// the bricks along that row share it. Lengths stay below 2^15, and their squares below 2^30.

// The squares of eight voxel centres' distances along an axis.
static __m256i squares_from(int32_t first) {
    __m256i steps = _mm256_slli_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), 8);
    __m256i lengths = _mm256_abs_epi32(_mm256_add_epi32(_mm256_set1_epi32(first), steps));
    return _mm256_madd_epi16(lengths, lengths);
}

// Square roots rounded down, or -1 for a negative value. The estimate is that or one more, in every
// rounding mode.
static ALWAYS_INLINE __m256i roots_of(__m256i values) {
    __m256 squares = _mm256_cvtepi32_ps(_mm256_max_epi32(values, _mm256_setzero_si256()));
    __m256i roots =
        _mm256_cvttps_epi32(_mm256_add_ps(_mm256_sqrt_ps(squares), _mm256_set1_ps(0.5F)));
    return _mm256_add_epi32(roots, _mm256_cmpgt_epi32(_mm256_madd_epi16(roots, roots), values));
}

// For 32 rows, a byte each: the first voxel in the sphere, and the one after the last.
typedef struct spans {
    __m256i starts, ends;
} spans;

// Four vectors of eight lengths, as two of 16 bits, become bytes of whole voxels in their order.
static ALWAYS_INLINE __m256i pack_voxels(__m256i first, __m256i second) {
    __m256i bytes = _mm256_packus_epi16(_mm256_srai_epi16(first, 8), _mm256_srai_epi16(second, 8));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

// The spans of four slices. `rooms` has the squared radius less each slice's squared distance, and
// `centre` is the sphere's x, from the centre of voxel 0.
static ALWAYS_INLINE spans find_spans(const int32_t rooms[4], __m256i y_squares, int32_t centre) {
    __m256i halves[4];
    for (size_t z = 0; z < 4; z++) {
        halves[z] = roots_of(_mm256_sub_epi32(_mm256_set1_epi32(rooms[z]), y_squares));
    }
    __m256i near = _mm256_packs_epi32(halves[0], halves[1]);
    __m256i far = _mm256_packs_epi32(halves[2], halves[3]);
    __m256i start = _mm256_set1_epi16((int16_t)(centre + KARST_FIXED_ONE - 1));
    __m256i end = _mm256_set1_epi16((int16_t)(centre + KARST_FIXED_ONE));
    return (spans){pack_voxels(_mm256_subs_epi16(start, near), _mm256_subs_epi16(start, far)),
                   pack_voxels(_mm256_adds_epi16(end, near), _mm256_adds_epi16(end, far))};
}

// Gives the first eight voxels of each row as bits, and moves on past them.
static ALWAYS_INLINE __m256i take_brick(spans *rows) {
    const __m256i bits_below = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 3, 7, 15, 31, 63, 127, -1, 0, 0, 0, 0, 0, 0, 0));
    const __m256i eight = _mm256_set1_epi8(KARST_BRICK_SIZE);
    __m256i bits =
        _mm256_andnot_si256(_mm256_shuffle_epi8(bits_below, _mm256_min_epu8(rows->starts, eight)),
                            _mm256_shuffle_epi8(bits_below, _mm256_min_epu8(rows->ends, eight)));
    *rows = (spans){_mm256_subs_epu8(rows->starts, eight), _mm256_subs_epu8(rows->ends, eight)};
    return bits;
}

size_t karst_cut_spans_avx2(const karst_stencil *stencil, karst_box bricks, karst_cut *cuts) {
    const int32_t pitch = KARST_BRICK_SIZE * KARST_FIXED_ONE;
    karst_point first = stencil_offset(stencil, int3_scale(bricks.min, KARST_BRICK_SIZE));
    karst_int3 size = int3_subtract(bricks.max, bricks.min);
    uint32_t first_brick = place_index(bricks.min);
    __m256i radius_squared = _mm256_set1_epi32((int32_t)(stencil->radius * stencil->radius));
    karst_cut *next = cuts;
    for (int32_t z = 0; z < size.z; z++) {
        int32_t rooms[8];
        _mm256_storeu_si256(
            (__m256i *)rooms,
            _mm256_sub_epi32(radius_squared, squares_from((int32_t)first.z + z * pitch)));
        for (int32_t y = 0; y < size.y; y++) {
            __m256i y_squares = squares_from((int32_t)first.y + y * pitch);
            spans front = find_spans(rooms, y_squares, (int32_t)-first.x);
            spans back = find_spans(rooms + 4, y_squares, (int32_t)-first.x);
            for (int32_t x = 0; x < size.x; x++) {
                __m256i low = take_brick(&front), high = take_brick(&back);
                _mm256_storeu_si256((__m256i *)&next->voxels.words[0], low);
                _mm256_storeu_si256((__m256i *)&next->voxels.words[4], high);
                next->brick = first_brick + (uint32_t)(x + 8 * y + 64 * z);
                __m256i either = _mm256_or_si256(low, high);
                next += !_mm256_testz_si256(either, either);
            }
        }
    }
    return (size_t)(next - cuts);
}

static float to_voxels(karst_fixed length) {
    return (float)length / KARST_FIXED_ONE;
}

// Floats settle all voxels but those within this many voxels of the skin, which get the exact test.
// Coordinates are below 2^12 and held exactly, and the dozen roundings of 2^-23 each that follow
// move a distance by less than 2^-7, whatever the rounding mode.
#define SKIN (1.0F / 64)

void karst_cut_capsule_avx2(const karst_stencil *stencil, karst_int3 corner, karst_mask *mask) {
    karst_point first = stencil_offset(stencil, corner);
    float radius = to_voxels(stencil->radius);
    __m256 surely_in = _mm256_set1_ps(radius > SKIN ? (radius - SKIN) * (radius - SKIN) : -1);
    __m256 maybe_in = _mm256_set1_ps((radius + SKIN) * (radius + SKIN));
    __m256 axis_x = _mm256_set1_ps(to_voxels(stencil->axis.x));
    __m256 axis_y = _mm256_set1_ps(to_voxels(stencil->axis.y));
    __m256 axis_z = _mm256_set1_ps(to_voxels(stencil->axis.z));
    __m256 scale = _mm256_set1_ps((float)KARST_FIXED_ONE * KARST_FIXED_ONE /
                                  (float)point_dot(stencil->axis, stencil->axis));
    __m256 one = _mm256_set1_ps(1);
    __m256 x =
        _mm256_add_ps(_mm256_set1_ps(to_voxels(first.x)), _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7));
    __m256 z = _mm256_set1_ps(to_voxels(first.z));
    for (uint32_t slice = 0; slice < 8; slice++, z = _mm256_add_ps(z, one)) {
        __m256 along_xz = _mm256_fmadd_ps(x, axis_x, _mm256_mul_ps(z, axis_z));
        __m256 y = _mm256_set1_ps(to_voxels(first.y));
        uint64_t sure = 0;
        uint64_t maybe = 0;
        for (uint32_t row = 0; row < 8; row++, y = _mm256_add_ps(y, one)) {
            __m256 t = _mm256_mul_ps(_mm256_fmadd_ps(y, axis_y, along_xz), scale);
            t = _mm256_min_ps(_mm256_max_ps(t, _mm256_setzero_ps()), one);
            __m256 dx = _mm256_fnmadd_ps(t, axis_x, x);
            __m256 dy = _mm256_fnmadd_ps(t, axis_y, y);
            __m256 dz = _mm256_fnmadd_ps(t, axis_z, z);
            __m256 squared =
                _mm256_fmadd_ps(dx, dx, _mm256_fmadd_ps(dy, dy, _mm256_mul_ps(dz, dz)));
            sure |= (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(squared, surely_in, _CMP_LE_OQ))
                    << 8 * row;
            maybe |= (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(squared, maybe_in, _CMP_LE_OQ))
                     << 8 * row;
        }
        for (uint64_t doubt = maybe & ~sure; doubt != 0; doubt &= doubt - 1) {
            uint32_t bit = lowest_bit(doubt);
            sure |=
                (uint64_t)karst_stencil_holds(stencil, int3_add(corner, place_at(64 * slice + bit)))
                << bit;
        }
        mask->words[slice] = sure;
    }
}

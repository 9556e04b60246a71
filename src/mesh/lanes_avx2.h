// Eight floats at a time: what the meshers need beyond the functions that noise uses.
#ifndef KARST_MESH_LANES_AVX2_H
#define KARST_MESH_LANES_AVX2_H

#include "field/lanes_avx2.h"
#include "mesh/vertices.h"

static inline void lanes_store(float *aligned, lanes values) {
    _mm256_store_ps(aligned, values);
}

static inline lanes lanes_from_integers(const uint32_t *integers) {
    return lanes_from_bits(_mm256_loadu_si256((const lane_bits *)integers));
}

static ALWAYS_INLINE lanes lanes_broadcast(const char *address) {
    return _mm256_set1_ps(read_distance(KARST_SAMPLE_FLOAT, address));
}

static ALWAYS_INLINE int16_t read_integer(karst_sample_type type, const char *address) {
    return (int16_t)(type == KARST_SAMPLE_INT8 ? *(const int8_t *)address
                                               : read_material(type, address));
}

// Eight loads. They beat the gather instruction, and serve any type and any stride.
static ALWAYS_INLINE lanes lanes_gather(karst_sample_type type, const char *const *addresses,
                                        ptrdiff_t offset) {
    if (type == KARST_SAMPLE_FLOAT) {
        lanes pairs[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            pairs[i] = _mm256_blend_ps(lanes_broadcast(addresses[2 * i] + offset),
                                       lanes_broadcast(addresses[2 * i + 1] + offset), 0xAA);
        }
        return _mm256_blend_ps(_mm256_blend_ps(pairs[0], pairs[1], 0xCC),
                               _mm256_blend_ps(pairs[2], pairs[3], 0xCC), 0xF0);
    }
    int16_t read[LANES];
    UNROLLED for (int i = 0; i < LANES; i++) {
        read[i] = read_integer(type, addresses[i] + offset);
    }
    __m128i values =
        _mm_setr_epi16(read[0], read[1], read[2], read[3], read[4], read[5], read[6], read[7]);
    if (type != KARST_SAMPLE_INT8) {
        __m128i is_air = _mm_cmpeq_epi16(values, _mm_setzero_si128());
        values = _mm_xor_si128(_mm_add_epi16(is_air, is_air), _mm_set1_epi16(-1)); // 1 or -1.
    }
    return lanes_from_bits(_mm256_cvtepi16_epi32(values));
}

static ALWAYS_INLINE void lanes_gather_four(const char *const *addresses, ptrdiff_t offset,
                                            lanes four[4]) {
    lanes rows[4];
    UNROLLED for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_set_m128(_mm_loadu_ps((const float *)(addresses[i + 4] + offset)),
                                  _mm_loadu_ps((const float *)(addresses[i] + offset)));
    }
    lanes front[2] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
    lanes back[2] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    four[0] = _mm256_shuffle_ps(front[0], front[1], 0x44);
    four[1] = _mm256_shuffle_ps(front[0], front[1], 0xEE);
    four[2] = _mm256_shuffle_ps(back[0], back[1], 0x44);
    four[3] = _mm256_shuffle_ps(back[0], back[1], 0xEE);
}

static inline lanes lanes_divide(lanes a, lanes b) {
    return _mm256_div_ps(a, b);
}

static inline lanes lanes_min(lanes a, lanes b) {
    return _mm256_min_ps(a, b);
}

static inline lanes lanes_root(lanes a) {
    return _mm256_sqrt_ps(a);
}

static inline lanes lanes_floor(lanes a) {
    return _mm256_floor_ps(a);
}

static inline lanes lanes_if_greater(lanes a, lanes b, lanes then, lanes otherwise) {
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_GT_OQ));
}

static inline uint32_t lanes_greater_bits(lanes a, lanes b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
}

#endif

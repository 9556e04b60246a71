// The detail measure with AVX2.
#include "mesh/lanes_avx2.h"

#include "mesh/detail_lanes.h"

static ALWAYS_INLINE uint32_t pick_floats(const char *address, float limit) {
    // Doubling drops the sign. Taking the limit off then wraps what is near round to the top, past
    // what is not finite, so that one comparison finds both.
    __m256i least = _mm256_slli_epi32(_mm256_castps_si256(_mm256_set1_ps(limit)), 1);
    __m256i shift = _mm256_xor_si256(least, _mm256_set1_epi32(INT32_MIN));
    __m256i most = _mm256_sub_epi32(_mm256_set1_epi32((int32_t)0xFEFFFFFEU), shift);
    __m256i parts[4];
    UNROLLED for (int i = 0; i < 4; i++) {
        __m256i bits = _mm256_loadu_si256((const __m256i *)(address + 32 * i));
        parts[i] = _mm256_cmpgt_epi32(_mm256_sub_epi32(_mm256_add_epi32(bits, bits), shift), most);
    }
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(parts[0], parts[1]),
                                       _mm256_packs_epi32(parts[2], parts[3]));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

static ALWAYS_INLINE uint32_t pick_bytes(const char *address, float limit) {
    __m256i most = _mm256_set1_epi8((char)(uint8_t)(ceilf(MIN(limit, 129)) - 1));
    __m256i sizes = _mm256_abs_epi8(_mm256_loadu_si256((const __m256i *)address));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_min_epu8(sizes, most), sizes));
}

// A short run is the end of a whole one, so that nothing past the row is read.
static ALWAYS_INLINE uint32_t pick_packed(karst_sample_type type, const char *address,
                                          ptrdiff_t stride, int32_t count, float limit) {
    address -= (RUN - count) * stride;
    uint32_t picked =
        type == KARST_SAMPLE_FLOAT ? pick_floats(address, limit) : pick_bytes(address, limit);
    return picked >> (RUN - count);
}

void karst_detail_survey_avx2(karst_detail_survey *survey) {
    if (survey->low[0] + survey->size[0] >= RUN &&
        survey->distances.strides[0] == (ptrdiff_t)sample_width(survey->distances.type)) {
        survey_with(survey, pick_packed);
    } else {
        survey_with(survey, pick_each);
    }
}

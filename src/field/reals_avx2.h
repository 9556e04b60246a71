// Four doubles at a time, on AVX2. reals_plain.h describes the functions. Include field/reals.h.
#ifndef KARST_FIELD_REALS_AVX2_H
#define KARST_FIELD_REALS_AVX2_H

#include <immintrin.h>
#include <stdint.h>

enum { REALS = 4 };

typedef __m256d reals;
typedef __m128i real_words;

static inline reals reals_splat(double value) {
    return _mm256_set1_pd(value);
}

static inline reals reals_load(const double *from) {
    return _mm256_loadu_pd(from);
}

static inline void reals_store(double *to, reals a) {
    _mm256_storeu_pd(to, a);
}

static inline void reals_store_floats(float *to, reals a) {
    _mm_storeu_ps(to, _mm256_cvtpd_ps(a));
}

static inline reals reals_add(reals a, reals b) {
    return _mm256_add_pd(a, b);
}

static inline reals reals_subtract(reals a, reals b) {
    return _mm256_sub_pd(a, b);
}

static inline reals reals_multiply(reals a, reals b) {
    return _mm256_mul_pd(a, b);
}

static inline reals reals_divide(reals a, reals b) {
    return _mm256_div_pd(a, b);
}

static inline reals reals_root(reals a) {
    return _mm256_sqrt_pd(a);
}

static inline reals reals_absolute(reals a) {
    return _mm256_andnot_pd(_mm256_set1_pd(-0.0), a);
}

static inline reals reals_floor(reals a) {
    return _mm256_floor_pd(a);
}

static inline reals reals_min(reals a, reals b) {
    return _mm256_min_pd(b, a);
}

static inline reals reals_max(reals a, reals b) {
    return _mm256_max_pd(b, a);
}

static inline reals reals_if_less(reals a, reals b, reals then, reals otherwise) {
    return _mm256_blendv_pd(otherwise, then, _mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

static inline real_words reals_to_words(reals whole) {
    __m256i bits = _mm256_castpd_si256(_mm256_add_pd(whole, _mm256_set1_pd(0x1.8p52)));
    return _mm256_castsi256_si128(
        _mm256_permutevar8x32_epi32(bits, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)));
}

static inline reals reals_from_words(real_words a) {
    return _mm256_cvtepi32_pd(a);
}

static inline real_words real_words_splat(uint32_t word) {
    return _mm_set1_epi32((int32_t)word);
}

static inline real_words real_words_add(real_words a, uint32_t addend) {
    return _mm_add_epi32(a, real_words_splat(addend));
}

static inline real_words real_words_multiply(real_words a, uint32_t factor) {
    return _mm_mullo_epi32(a, real_words_splat(factor));
}

static inline real_words real_words_xor(real_words a, real_words b) {
    return _mm_xor_si128(a, b);
}

static inline real_words real_words_up(real_words a, int bits) {
    return _mm_slli_epi32(a, bits);
}

static inline real_words real_words_down(real_words a, int bits) {
    return _mm_srli_epi32(a, bits);
}

#endif

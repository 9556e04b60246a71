// The caves' two kernels: hashing a row of the lattice, and the signs of a row of margins.
#include "field/lattice.h"
#include "generate/cave_field.h"

#include <immintrin.h>

static __m256i mix_step(__m256i hash, int shift, uint32_t factor) {
    return _mm256_mullo_epi32(_mm256_xor_si256(hash, _mm256_srli_epi32(hash, shift)),
                              _mm256_set1_epi32((int32_t)factor));
}

void karst_cave_hash_row_avx2(uint32_t seed, karst_int3 first, int32_t count, int16_t *bytes) {
    __m256i rest = _mm256_set1_epi32((int32_t)(seed * LATTICE_SEED ^ (uint32_t)first.y * LATTICE_Y ^
                                               (uint32_t)first.z * LATTICE_Z));
    __m256i x = _mm256_mullo_epi32(
        _mm256_add_epi32(_mm256_set1_epi32(first.x), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)),
        _mm256_set1_epi32((int32_t)LATTICE_X));
    for (int32_t i = 0; i < count; i += 8) {
        // The mix's last step leaves the top byte alone.
        __m256i hash = mix_step(_mm256_xor_si256(x, rest), 16, LATTICE_FIRST_MIX);
        hash = _mm256_srli_epi32(mix_step(hash, 15, LATTICE_SECOND_MIX), 24);
        _mm_storeu_si128(
            (__m128i *)(bytes + i),
            _mm_packs_epi32(_mm256_castsi256_si128(hash), _mm256_extracti128_si256(hash, 1)));
        x = _mm256_add_epi32(x, _mm256_set1_epi32((int32_t)(8 * LATTICE_X)));
    }
}

uint64_t karst_cave_solid_edges_avx2(const int16_t *from, const int16_t *to, int16_t steps,
                                     int shift) {
    __m256i blends[4];
    for (int part = 0; part < 4; part++) {
        __m256i start = _mm256_loadu_si256((const __m256i *)from + part);
        __m256i rise = _mm256_sub_epi16(_mm256_loadu_si256((const __m256i *)to + part), start);
        rise = _mm256_add_epi16(rise, _mm256_set1_epi16((int16_t)((1 << shift) - 1)));
        __m256i step = _mm256_sra_epi16(rise, _mm_cvtsi32_si128(shift));
        blends[part] = _mm256_add_epi16(start, _mm256_mullo_epi16(step, _mm256_set1_epi16(steps)));
    }
    uint64_t air = 0;
    for (int half = 0; half < 2; half++) {
        __m256i signs = _mm256_packs_epi16(blends[2 * half], blends[2 * half + 1]);
        air |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(signs, 0xD8))
               << 32 * half;
    }
    uint64_t last = blend_up(from[KARST_CHUNK_SIZE], to[KARST_CHUNK_SIZE], steps, shift) < 0;
    return ~(air & (air >> 1 | last << 63));
}

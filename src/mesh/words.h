// Four words at a time, for the instruction set that the including file chose.
#ifndef KARST_MESH_WORDS_H
#define KARST_MESH_WORDS_H

#ifdef WORDS_AVX2
#include "mesh/words_avx2.h"
#else
#include "mesh/words_plain.h"
#endif

static ALWAYS_INLINE uint64_t all_bits_if(uint64_t bit) {
    return 0 - (bit & 1);
}

static ALWAYS_INLINE uint32_t words_used_lanes(words a) {
    return words_zero_lanes(a) ^ 15;
}

#endif

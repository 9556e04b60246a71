// Seeded random numbers, for tests and benchmarks.
#ifndef KARST_TESTS_RANDOM_H
#define KARST_TESTS_RANDOM_H

#include <stdint.h>

// SplitMix64 (Steele, Lea and Flood). The state is the seed.
static inline uint64_t random_next(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

// A number in [low, high].
static inline int32_t random_between(uint64_t *state, int32_t low, int32_t high) {
    return (int32_t)(low + (int64_t)(random_next(state) % (uint64_t)((int64_t)high - low + 1)));
}

#endif

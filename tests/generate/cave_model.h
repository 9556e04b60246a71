// The caves' margin, straight from its definition.
#ifndef KARST_TESTS_GENERATE_CAVE_MODEL_H
#define KARST_TESTS_GENERATE_CAVE_MODEL_H

#include <karst/base.h>

static inline int32_t model_lattice(uint32_t seed, uint32_t x, uint32_t y, uint32_t z) {
    uint32_t h = seed * 0x9E3779B1U ^ x * 0x85EBCA77U ^ y * 0xC2B2AE3DU ^ z * 0x27D4EB2FU;
    h = (h ^ h >> 16) * 0x7FEB352DU;
    h = (h ^ h >> 15) * 0x846CA68BU;
    return (int32_t)((h ^ h >> 16) >> 24);
}

static inline int32_t model_weight(int32_t coordinate, int k, int far) {
    int32_t fraction = coordinate & ((1 << k) - 1);
    return far ? fraction : (1 << k) - fraction;
}

static inline int32_t model_noise(uint32_t seed, int k, karst_int3 at) {
    int32_t sum = 0;
    for (int c = 0; c < 8; c++) {
        sum +=
            model_lattice(seed, (at.x >> k) + c % 2, (at.y >> k) + c / 2 % 2, (at.z >> k) + c / 4) *
            model_weight(at.x, k, c % 2) * model_weight(at.y, k, c / 2 % 2) *
            model_weight(at.z, k, c / 4);
    }
    return sum;
}

static inline int32_t model_margin(uint32_t seed, karst_int3 at) {
    return 8 * model_noise(seed, 6, at) + 64 * model_noise(seed + 1, 4, at) - (9 * 128 << 18);
}

#endif

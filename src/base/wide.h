// Unsigned 128-bit arithmetic, for exact geometry.
#ifndef KARST_BASE_WIDE_H
#define KARST_BASE_WIDE_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef KARST_MSVC
#include <intrin.h>
#endif

typedef struct karst_wide {
    uint64_t low, high;
} karst_wide;

static inline karst_wide wide_multiply(uint64_t a, uint64_t b) {
#ifdef KARST_MSVC
    return (karst_wide){a * b, __umulh(a, b)};
#else
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (karst_wide){(uint64_t)product, (uint64_t)(product >> 64)};
#endif
}

static inline bool wide_at_most(karst_wide a, karst_wide b) {
    return a.high != b.high ? a.high < b.high : a.low <= b.low;
}

// The square root, rounded down.
uint64_t karst_wide_root(karst_wide value);

// The nearest whole number to the square root of a value below 2^62.
static inline uint64_t rounded_root(uint64_t value) {
    return (karst_wide_root((karst_wide){4 * value, 0}) + 1) / 2;
}

#endif

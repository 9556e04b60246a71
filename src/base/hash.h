// The mixing steps behind content hashes and hash tables. Their output is pinned by tests and kept
// in files, so it never changes. They detect accidents; they do not resist an adversary.
#ifndef KARST_BASE_HASH_H
#define KARST_BASE_HASH_H

#include "base/wide.h"

#include <stddef.h>

// 2^64 divided by the golden ratio. Its odd multiples serve as unrelated constants.
#define HASH_STEP 0x9E3779B97F4A7C15U

// Folds two words into one through their full product. `lane` makes the place in a sequence count.
static inline uint64_t hash_pair(uint64_t a, uint64_t b, uint64_t lane) {
    karst_wide product =
        wide_multiply(a ^ HASH_STEP * (4 * lane + 1), b ^ HASH_STEP * (4 * lane + 3));
    return product.low ^ product.high;
}

// Extends a hash by a run of bytes.
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const uint8_t *next = bytes;
    for (size_t start = 0; start < size; start += 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < MIN(size - start, 8); i++) {
            word |= (uint64_t)next[start + i] << 8 * i;
        }
        hash = hash_pair(hash, word, 0);
    }
    return hash_pair(hash, size, 1);
}

// Two hashes of a text, which together stand for it as a map's key.
typedef struct karst_text_key {
    uint64_t halves[2];
} karst_text_key;

static inline karst_text_key text_key(const char *text, size_t size) {
    return (karst_text_key){{hash_bytes(0, text, size), hash_bytes(1, text, size)}};
}

#endif

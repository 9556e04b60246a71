// Counting and finding bits in a word.
#ifndef KARST_BASE_BITS_H
#define KARST_BASE_BITS_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef KARST_MSVC
#include <intrin.h>
#endif

// The number of set bits in each byte of a word.
static inline uint64_t count_bits_by_byte(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FU;
}

static inline uint32_t count_bits(uint64_t word) {
#if defined(__POPCNT__) || defined(__aarch64__)
    return (uint32_t)__builtin_popcountll(word);
#else
    return (uint32_t)(count_bits_by_byte(word) * 0x0101010101010101U >> 56);
#endif
}

// The index of the lowest set bit of a word that is not 0.
static inline uint32_t lowest_bit(uint64_t word) {
#ifdef KARST_MSVC
    unsigned long index;
    _BitScanForward64(&index, word);
    return index;
#else
    return (uint32_t)__builtin_ctzll(word);
#endif
}

// The index of the highest set bit of a word that is not 0.
static inline uint32_t highest_bit(uint64_t word) {
#ifdef KARST_MSVC
    unsigned long index;
    _BitScanReverse64(&index, word);
    return index;
#else
    return 63 - (uint32_t)__builtin_clzll(word);
#endif
}

// The bits needed to tell `count` things apart.
static inline uint32_t bits_for(uint64_t count) {
    return count <= 1 ? 0 : highest_bit(count - 1) + 1;
}

// The first index from `start` on at which some bytes hold a value, or else `end`.
static inline size_t next_byte(const uint8_t *bytes, size_t start, size_t end, int value) {
    const uint8_t *found = memchr(bytes + start, value, end - start);
    return found ? (size_t)(found - bytes) : end;
}

// Rounds up to a multiple of a power of two.
static inline size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

#endif

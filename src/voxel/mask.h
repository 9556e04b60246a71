// Sets of 8³ places: the voxels of a brick, or the bricks of a chunk.
#ifndef KARST_VOXEL_MASK_H
#define KARST_VOXEL_MASK_H

#include "base/bits.h"
#include "base/box.h"

#include <karst/voxel.h>

#include <string.h>

#ifdef __BMI2__
#include <immintrin.h>
#endif

#define EVERY_BYTE 0x0101010101010101U

// Declares `index` and runs it over the set bits of a mask, rising.
#define FOR_EACH_BIT(index, mask)                                                                  \
    for (uint32_t index = mask_next(mask, 0); (index) < 512; (index) = mask_next(mask, (index) + 1))

// Gives a shape's voxels in one brick.
typedef karst_mask (*karst_mask_source)(const void *shape, karst_int3 brick);

// Bit `bit` of each byte of a word, as one byte: a column of a slice. The product gathers them.
static inline uint64_t byte_column(uint64_t word, uint32_t bit) {
    return (word >> bit & EVERY_BYTE) * 0x0102040810204080U >> 56;
}

// A bit for each byte in which two words differ. The sum carries into the bytes' top bits.
static inline uint64_t differing_bytes(uint64_t a, uint64_t b) {
    const uint64_t low_bits = 0x7F * EVERY_BYTE;
    return byte_column((((a ^ b) & low_bits) + low_bits) | (a ^ b), 7);
}

// 64 flags, each 0 or 1, as a word. Compilers vectorise the loop that fills them.
static inline uint64_t slice_of_flags(const uint8_t flags[64]) {
    uint64_t slice = 0;
    for (size_t row = 0; row < 8; row++) {
        uint64_t bytes;
        memcpy(&bytes, flags + 8 * row, sizeof bytes);
        slice |= byte_column(bytes, 0) << 8 * row;
    }
    return slice;
}

// The index of a place, from the low three bits of each coordinate.
static inline uint32_t place_index(karst_int3 at) {
    return (uint32_t)((at.x & 7) | (at.y & 7) << 3 | (at.z & 7) << 6);
}

static inline karst_int3 place_at(uint32_t index) {
    return (karst_int3){(int32_t)(index & 7), (int32_t)(index >> 3 & 7), (int32_t)(index >> 6)};
}

// A voxel of a brick, or a brick of a chunk.
static inline karst_int3 place_within(karst_int3 place, uint32_t index) {
    return int3_add(int3_scale(place, 8), place_at(index));
}

static inline karst_mask mask_all(bool set) {
    uint64_t word = set ? UINT64_MAX : 0;
    return (karst_mask){{word, word, word, word, word, word, word, word}};
}

static inline bool mask_get(const karst_mask *mask, uint32_t index) {
    return mask->words[index >> 6] >> (index & 63) & 1;
}

static inline void mask_set(karst_mask *mask, uint32_t index) {
    mask->words[index >> 6] |= (uint64_t)1 << (index & 63);
}

static inline karst_mask mask_of_place(uint32_t index) {
    karst_mask mask = {{0}};
    mask_set(&mask, index);
    return mask;
}

static inline void mask_clear(karst_mask *mask, uint32_t index) {
    mask->words[index >> 6] &= ~((uint64_t)1 << (index & 63));
}

// The first set bit from `index` on, or 512.
static inline uint32_t mask_next(const karst_mask *mask, uint32_t index) {
    for (; index < 512; index = (index | 63) + 1) {
        uint64_t rest = mask->words[index >> 6] >> (index & 63);
        if (rest != 0) {
            return index + lowest_bit(rest);
        }
    }
    return 512;
}

static inline karst_mask mask_and(const karst_mask *a, const karst_mask *b) {
    karst_mask result;
    for (int z = 0; z < 8; z++) {
        result.words[z] = a->words[z] & b->words[z];
    }
    return result;
}

static inline karst_mask mask_or(const karst_mask *a, const karst_mask *b) {
    karst_mask result;
    for (int z = 0; z < 8; z++) {
        result.words[z] = a->words[z] | b->words[z];
    }
    return result;
}

static inline karst_mask mask_without(const karst_mask *a, const karst_mask *b) {
    karst_mask result;
    for (int z = 0; z < 8; z++) {
        result.words[z] = a->words[z] & ~b->words[z];
    }
    return result;
}

static inline bool mask_is_empty(const karst_mask *mask) {
    uint64_t any = 0;
    for (int z = 0; z < 8; z++) {
        any |= mask->words[z];
    }
    return any == 0;
}

static inline bool mask_is_full(const karst_mask *mask) {
    uint64_t all = UINT64_MAX;
    for (int z = 0; z < 8; z++) {
        all &= mask->words[z];
    }
    return all == UINT64_MAX;
}

static inline uint32_t mask_count(const karst_mask *mask) {
#if defined(__POPCNT__) || defined(__aarch64__)
    uint32_t count = 0;
    for (int z = 0; z < 8; z++) {
        count += count_bits(mask->words[z]);
    }
    return count;
#else
    uint64_t bytes = 0;
    for (int z = 0; z < 8; z++) {
        bytes += count_bits_by_byte(mask->words[z]);
    }
    uint64_t pairs = (bytes + (bytes >> 8)) & 0x00FF00FF00FF00FFU;
    return (uint32_t)(pairs * 0x0001000100010001U >> 48);
#endif
}

// The places inside a box, which may reach outside the 8³.
static inline karst_mask mask_of_box(karst_box box) {
    box = box_intersection(box, box_cube(int3_splat(0), 8));
    karst_mask mask = {{0}};
    if (!box_is_empty(box)) {
        uint64_t row = (1U << box.max.x) - (1U << box.min.x);
        uint64_t rows = EVERY_BYTE >> 8 * (8 - box.max.y + box.min.y) << 8 * box.min.y;
        for (int z = 0; z < 8; z++) {
            mask.words[z] = z >= box.min.z && z < box.max.z ? row * rows : 0;
        }
    }
    return mask;
}

// The smallest box around a mask that is not empty.
static inline karst_box mask_bounds(const karst_mask *mask) {
    uint64_t slice = 0;
    uint32_t depths = 0;
    for (int z = 0; z < 8; z++) {
        slice |= mask->words[z];
        depths |= (uint32_t)(mask->words[z] != 0) << z;
    }
    uint64_t row = slice | slice >> 32;
    row |= row >> 16;
    row = (row | row >> 8) & 0xFF;
    return (karst_box){
        {(int32_t)lowest_bit(row), (int32_t)lowest_bit(slice) / 8, (int32_t)lowest_bit(depths)},
        {(int32_t)highest_bit(row) + 1, (int32_t)highest_bit(slice) / 8 + 1,
         (int32_t)highest_bit(depths) + 1}};
}

// The mask at half the resolution: bit x + 4y + 16z is set if any of that block of 2³ is.
static inline uint64_t mask_cells(const karst_mask *mask) {
    uint64_t cells = 0;
    for (size_t z = 0; z < 4; z++) {
        uint64_t bits = mask->words[2 * z] | mask->words[2 * z + 1];
        bits |= bits >> 8;
#ifdef __BMI2__
        cells |= _pext_u64(bits | bits >> 1, 0x0055005500550055U) << 16 * z;
#else
        bits = (bits | bits >> 1) & 0x0055005500550055U;
        bits = (bits | bits >> 1) & 0x0033003300330033U;
        bits = (bits | bits >> 2) & 0x000F000F000F000FU;
        // The product gathers the four rows' nibbles in its top 16 bits.
        cells |= bits * 0x0001001001001000U >> 48 << 16 * z;
#endif
    }
    return cells;
}

#endif

// A plane: one bit for each sample in a slice of a block. Sample (x, y) is bit x + y * pitch, which
// is called its spot. The pitch is whole bytes, so the row above is just another address.
#ifndef KARST_MESH_PLANE_H
#define KARST_MESH_PLANE_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// The 64 bits from a byte on.
static ALWAYS_INLINE uint64_t plane_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// The same for the samples one further along x.
static ALWAYS_INLINE uint64_t plane_word_after(const uint8_t *bytes) {
    return plane_word(bytes) >> 1 | plane_word(bytes + 1) << 7;
}

static ALWAYS_INLINE void plane_set_word(uint8_t *bytes, uint64_t word) {
    memcpy(bytes, &word, sizeof word);
}

static ALWAYS_INLINE uint32_t plane_bit(const uint8_t *plane, uint32_t spot) {
    return (uint32_t)plane[spot / 8] >> spot % 8 & 1;
}

// The case of the cell at a spot between two planes of solid samples.
static ALWAYS_INLINE uint32_t case_between(const uint8_t *below, const uint8_t *above,
                                           uint32_t pitch, uint32_t spot) {
    uint64_t rows = 0;
    UNROLLED for (uint32_t row = 0; row < 4; row++) {
        uint16_t bits;
        memcpy(&bits, (row < 2 ? below : above) + (size_t)(row % 2 * (pitch / 8)) + spot / 8,
               sizeof bits);
        rows |= (uint64_t)bits << 16 * row;
    }
    // The product brings the two bits of each row together in the top byte.
    return (uint32_t)((rows >> spot % 8 & 0x0003000300030003U) * 0x0100040010004000U >> 56);
}

#endif

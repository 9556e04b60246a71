// Four 64-bit words at a time, in plain C. words_avx2.h has the same operations. Bytes count from a
// word's low end, as they lie in memory on the little-endian machines that Karst runs on.
#ifndef KARST_MESH_WORDS_PLAIN_H
#define KARST_MESH_WORDS_PLAIN_H

#include "voxel/mask.h"

#include <string.h>

typedef struct words {
    uint64_t lane[4];
} words;

#define RETURN_EACH_LANE(value)                                                                    \
    words result;                                                                                  \
    for (int i = 0; i < 4; i++) {                                                                  \
        result.lane[i] = (value);                                                                  \
    }                                                                                              \
    return result

static inline words words_load(const void *address) {
    words loaded;
    memcpy(&loaded, address, sizeof loaded);
    return loaded;
}

static inline void words_store(void *address, words a) {
    memcpy(address, &a, sizeof a);
}

static inline words words_splat(uint64_t word) {
    RETURN_EACH_LANE(word);
}

static inline words words_and(words a, words b) {
    RETURN_EACH_LANE(a.lane[i] & b.lane[i]);
}

static inline words words_or(words a, words b) {
    RETURN_EACH_LANE(a.lane[i] | b.lane[i]);
}

static inline words words_xor(words a, words b) {
    RETURN_EACH_LANE(a.lane[i] ^ b.lane[i]);
}

static inline words words_without(words a, words b) {
    RETURN_EACH_LANE(a.lane[i] & ~b.lane[i]);
}

static inline words words_add(words a, words b) {
    RETURN_EACH_LANE(a.lane[i] + b.lane[i]);
}

static inline words words_up(words a, uint32_t shift) {
    RETURN_EACH_LANE(a.lane[i] << shift);
}

static inline words words_down(words a, uint32_t shift) {
    RETURN_EACH_LANE(a.lane[i] >> shift);
}

// Bits `first` to `first` + 3 of a word, each in bit 0 of a lane.
static inline words words_spread(uint64_t word, uint32_t first) {
    RETURN_EACH_LANE(word >> (first + i) & 1);
}

// The last word of `before`, and then the first three of `a`.
static inline words words_delay(words before, words a) {
    RETURN_EACH_LANE(i == 0 ? before.lane[3] : a.lane[i - 1]);
}

// Closes up the lanes that `lanes` has no bit for. Those after them may hold anything.
static inline words words_drop(words a, uint32_t lanes) {
    words kept = a;
    for (uint32_t i = 0, count = 0; i < 4; count += ~lanes >> i & 1, i++) {
        kept.lane[count] = a.lane[i];
    }
    return kept;
}

// A bit for each lane that is 0.
static inline uint32_t words_zero_lanes(words a) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++) {
        bits |= (uint32_t)(a.lane[i] == 0) << i;
    }
    return bits;
}

// Bit 63 - `back` of each lane.
static inline uint32_t words_column(words a, uint32_t back) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++) {
        bits |= (uint32_t)(a.lane[i] << back >> 63) << i;
    }
    return bits;
}

// One bit of each of the 32 bytes.
static inline uint32_t words_byte_column(words a, uint32_t bit) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++) {
        bits |= (uint32_t)byte_column(a.lane[i], bit) << 8 * i;
    }
    return bits;
}

// Sets the bytes that are 0, and clears the others.
static inline words words_zero_bytes(words a) {
    const uint64_t seven = 0x7F * EVERY_BYTE;
    RETURN_EACH_LANE((~(((a.lane[i] & seven) + seven) | a.lane[i]) >> 7 & EVERY_BYTE) * 0xFF);
}

// Takes 32 16-bit values apart.
static inline void words_split_bytes(const char *values, words *low, words *high) {
    char bytes[2][sizeof(words)];
    for (size_t i = 0; i < sizeof(words); i++) {
        bytes[0][i] = values[2 * i];
        bytes[1][i] = values[2 * i + 1];
    }
    *low = words_load(bytes[0]);
    *high = words_load(bytes[1]);
}

// Transposes 4 by 4 words.
static inline void words_transpose(words square[4]) {
    for (int row = 1; row < 4; row++) {
        for (int column = 0; column < row; column++) {
            uint64_t word = square[row].lane[column];
            square[row].lane[column] = square[column].lane[row];
            square[column].lane[row] = word;
        }
    }
}

// For each lane, transposes its 8 by 8 bytes and stores them as eight words in a row.
static inline void words_store_transposed_bytes(const words square[8], uint64_t *const rows[4]) {
    for (int i = 0; i < 4; i++) {
        for (int row = 0; row < 8; row++) {
            uint64_t word = 0;
            for (int column = 0; column < 8; column++) {
                word |= (square[column].lane[i] >> 8 * row & 0xFF) << 8 * column;
            }
            rows[i][row] = word;
        }
    }
}

#endif

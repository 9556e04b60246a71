// How a brick stores its distances. Only the voxels within two of the surface say anything, so it
// keeps just the rows along x that hold one of those. The others follow from the mask.
#ifndef KARST_VOXEL_BAND_H
#define KARST_VOXEL_BAND_H

#include "voxel/layout.h"
#include "voxel/mask.h"

#include <string.h>

enum {
    BRICK_ROWS = 64,
    BAND_VOXELS = KARST_DISTANCE_LIMIT / KARST_DISTANCE_ONE,
    BAND_MAX_BYTES = BRICK_VOXELS + BRICK_ALIGNMENT,
};

typedef struct karst_band {
    uint64_t rows;     // Bit y + 8z: the row is stored.
    uint64_t values[]; // Eight distances for each of those.
} karst_band;

static inline size_t band_bytes(uint64_t rows) {
    return align_up(sizeof(karst_band) + count_bits(rows) * sizeof(uint64_t), BRICK_ALIGNMENT);
}

// The top bit of each byte is set if that voxel of a row is in the mask.
static inline uint64_t row_flags(const karst_mask *mask, uint32_t row) {
    uint64_t bits = (mask->words[row / 8] >> row % 8 * 8 & 0xFF) * EVERY_BYTE;
    return ((bits & 0x8040201008040201U) + 0x7F * EVERY_BYTE) & 0x80 * EVERY_BYTE;
}

// What a row that is not stored reads as: the limit, with the sign of each voxel.
static inline uint64_t default_row(const karst_mask *solid, uint32_t row) {
    return row_flags(solid, row) | KARST_DISTANCE_LIMIT * EVERY_BYTE;
}

// `band` may be NULL.
static inline uint64_t band_row(const karst_band *band, const karst_mask *solid, uint32_t row) {
    if (!band || !(band->rows >> row & 1)) {
        return default_row(solid, row);
    }
    return band->values[count_bits(band->rows & (((uint64_t)1 << row) - 1))];
}

// Gives all 512 distances. `band` may be NULL.
void karst_band_unpack(const karst_band *band, const karst_mask *solid, int8_t *distances);

// Stores 512 distances in room of BAND_MAX_BYTES, and returns the bytes used: 0 if no row is
// needed.
size_t karst_band_pack(const int8_t *distances, const karst_mask *solid, karst_band *band);

// What the distances of a brick must agree with.
typedef enum karst_signs {
    SIGNS_EXACT,  // Air is above 0, and the rest is not.
    SIGNS_COARSE, // Air is above 0. A cell that is only partly solid may be so too.
} karst_signs;

// Moves each of 512 distances to the nearest value that its voxel allows.
void karst_distances_settle(int8_t *distances, const karst_mask *solid, karst_signs signs);

static inline int8_t clamp_distance(int32_t distance) {
    return (int8_t)MIN(MAX(distance, -KARST_DISTANCE_LIMIT), KARST_DISTANCE_LIMIT);
}

#endif

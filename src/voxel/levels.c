// A brick's 512 fill levels beside its masks, in plain C.
#include "voxel/levels.h"

static void mask_to_bytes(const karst_mask *mask, uint8_t *bytes) {
    for (uint32_t row = 0; row < BRICK_ROWS; row++) {
        uint64_t values = (row_flags(mask, row) >> 7) * 0xFF;
        memcpy(bytes + (size_t)8 * row, &values, sizeof values);
    }
}

static void find_differing(const void *first, const void *second, karst_mask *differing) {
    const uint8_t *a = first, *b = second;
    for (size_t z = 0; z < 8; z++) {
        uint8_t flags[64];
        for (size_t i = 0; i < 64; i++) {
            flags[i] = a[64 * z + i] != b[64 * z + i];
        }
        differing->words[z] = slice_of_flags(flags);
    }
}

static void find_others(const uint8_t *levels, uint8_t value, karst_mask *others) {
    uint8_t values[BRICK_VOXELS];
    find_differing(levels, memset(values, value, sizeof values), others);
}

static uint64_t telling_rows(const uint8_t *levels, const karst_mask *solid,
                             uint64_t defaults[BRICK_ROWS]) {
    mask_to_bytes(solid, (uint8_t *)defaults);
    uint64_t rows = 0;
    for (size_t row = 0; row < BRICK_ROWS; row++) {
        rows |= (uint64_t)(memcmp(levels + 8 * row, &defaults[row], 8) != 0) << row;
    }
    return rows;
}

static uint32_t sum(const uint8_t *levels, const karst_mask *voxels) {
    uint8_t chosen[BRICK_VOXELS];
    mask_to_bytes(voxels, chosen);
    uint32_t total = 0;
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        total += levels[voxel] & chosen[voxel];
    }
    return total;
}

static bool encode(const uint8_t *restrict levels, const karst_mask *solid,
                   uint8_t *restrict bytes) {
    uint8_t defaults[BRICK_VOXELS], differences = 0;
    mask_to_bytes(solid, defaults);
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        bytes[voxel] = (uint8_t)MAX(levels[voxel], 1) & defaults[voxel];
        differences |= bytes[voxel] ^ defaults[voxel];
    }
    return differences != 0;
}

const karst_level_kernels karst_levels_reference = {mask_to_bytes, find_others, find_differing,
                                                    telling_rows,  sum,         encode};

// The loops over a brick's 512 fill levels, or any other bytes of its voxels.
#ifndef KARST_VOXEL_LEVELS_H
#define KARST_VOXEL_LEVELS_H

#include "base/cpu.h"
#include "voxel/band.h"
#include "voxel/layout.h"

// One set for each instruction set. All give the same results.
typedef struct karst_level_kernels {
    // 255 for each voxel of a mask, and 0 for the others. Those are the default levels.
    void (*mask_to_bytes)(const karst_mask *mask, uint8_t *bytes);
    void (*find_others)(const uint8_t *levels, uint8_t value, karst_mask *others);
    void (*find_differing)(const void *first, const void *second, karst_mask *differing);
    // Gives the default levels, and returns a bit for each row along x that differs from them.
    uint64_t (*telling_rows)(const uint8_t *levels, const karst_mask *solid,
                             uint64_t defaults[BRICK_ROWS]);
    uint32_t (*sum)(const uint8_t *levels, const karst_mask *voxels);
    // Stores the nearest levels that are 0 in air, and only there. False if they are the defaults.
    bool (*encode)(const uint8_t *levels, const karst_mask *solid, uint8_t *bytes);
} karst_level_kernels;

extern const karst_level_kernels karst_levels_reference, karst_levels_avx2;

static inline const karst_level_kernels *level_kernels(void) {
#ifdef KARST_X86_64
    if (karst_simd_detect() >= SIMD_AVX2) {
        return &karst_levels_avx2;
    }
#endif
    return &karst_levels_reference;
}

static inline karst_mask levels_other_than(const uint8_t *levels, uint8_t value) {
    karst_mask others;
    level_kernels()->find_others(levels, value, &others);
    return others;
}

// The voxels in which two arrays of 512 bytes differ.
static inline karst_mask differing_voxels(const void *first, const void *second) {
    karst_mask differing;
    level_kernels()->find_differing(first, second, &differing);
    return differing;
}

#endif

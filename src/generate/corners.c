// A field that is known at the corners of a chunk's bricks and is trilinear between them.
#include "generate/corners.h"

void karst_corners_refine(karst_corners *corners) {
    int32_t(*values)[CORNERS_PER_EDGE][CORNERS_PER_EDGE] = corners->values;
    for (int z = 0; z < CORNERS_PER_EDGE; z += 2) {
        for (int y = 0; y < CORNERS_PER_EDGE; y += 2) {
            for (int x = 1; x < CORNERS_PER_EDGE; x += 2) {
                values[z][y][x] = (values[z][y][x - 1] + values[z][y][x + 1]) >> 1;
            }
        }
        for (int y = 1; y < CORNERS_PER_EDGE; y += 2) {
            for (int x = 0; x < CORNERS_PER_EDGE; x++) {
                values[z][y][x] = (values[z][y - 1][x] + values[z][y + 1][x]) >> 1;
            }
        }
    }
    for (int z = 1; z < CORNERS_PER_EDGE; z += 2) {
        for (int y = 0; y < CORNERS_PER_EDGE; y++) {
            for (int x = 0; x < CORNERS_PER_EDGE; x++) {
                values[z][y][x] = (values[z - 1][y][x] + values[z + 1][y][x]) >> 1;
            }
        }
    }
}

// The squares of one plane of corners that have some, and all, of their four in the cut.
static void cut_plane(const karst_corner_cut *cut, int z, uint64_t *some, uint64_t *all) {
    uint32_t previous = 0;
    *some = *all = 0;
    for (int y = 0; y < CORNERS_PER_EDGE; y++) {
        uint32_t row = 0;
        for (int x = CORNERS_PER_EDGE - 1; x >= 0; x--) {
            row = 2 * row + (cut->corners->values[z][y][x] >= cut->threshold);
        }
        uint32_t either = row | previous;
        uint32_t both = row & previous;
        // What the first row puts in is shifted out again by the last.
        *some = *some >> 8 | (uint64_t)(either | either >> 1) << 56;
        *all = *all >> 8 | (uint64_t)(both & both >> 1) << 56;
        previous = row;
    }
}

karst_corner_cut karst_corners_cut(const karst_corners *corners, int32_t threshold,
                                   karst_simd simd) {
    karst_corner_cut cut = {.corners = corners, .threshold = threshold, .simd = simd};
    uint64_t some[CORNERS_PER_EDGE];
    uint64_t all[CORNERS_PER_EDGE];
    for (int z = 0; z < CORNERS_PER_EDGE; z++) {
        cut_plane(&cut, z, &some[z], &all[z]);
    }
    for (int z = 0; z < 8; z++) {
        cut.touched.words[z] = some[z] | some[z + 1];
        cut.covered.words[z] = all[z] & all[z + 1];
    }
    return cut;
}

static void blend_signs(const int32_t corners[8], karst_mask *voxels) {
    for (int z = 0; z < 8; z++) {
        uint64_t word = 0;
        for (int y = 0; y < 8; y++) {
            int32_t left = blend_eighths(blend_eighths(corners[0], corners[4], z),
                                         blend_eighths(corners[2], corners[6], z), y);
            int32_t right = blend_eighths(blend_eighths(corners[1], corners[5], z),
                                          blend_eighths(corners[3], corners[7], z), y);
            for (int x = 0; x < 8; x++) {
                word |= (uint64_t)(blend_eighths(left, right, x) >= 0) << (x + 8 * y);
            }
        }
        voxels->words[z] = word;
    }
}

karst_mask karst_cut_voxels(const karst_corner_cut *cut, uint32_t brick) {
    bool covered = mask_get(&cut->covered, brick);
    if (covered || !mask_get(&cut->touched, brick)) {
        return mask_all(covered);
    }
    int32_t corners[8];
    cut_corners(cut, brick, corners);
    karst_mask voxels;
#ifdef KARST_X86_64
    if (cut->simd >= SIMD_AVX2) {
        karst_blend_signs_avx2(corners, &voxels);
        return voxels;
    }
#endif
    blend_signs(corners, &voxels);
    return voxels;
}

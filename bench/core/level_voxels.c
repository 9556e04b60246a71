// The level, voxel by voxel. Its one saving is to hash each brick's lattice points once.
#include "core/level_voxels.h"

#include "base/box.h"
#include "field/lattice.h"

static void hash_corners(uint32_t seed, int shift, karst_int3 at, int32_t corners[8]) {
    karst_int3 cell = int3_shift_down(at, shift);
    for (int c = 0; c < 8; c++) {
        corners[c] = (int32_t)(lattice_hash(seed, cell.x + (c & 1), cell.y + (c >> 1 & 1),
                                            cell.z + (c >> 2)) >>
                               24);
    }
}

static inline int32_t blend(const int32_t corners[8], int shift, karst_int3 at) {
    int32_t size = 1 << shift;
    karst_int3 far = {at.x & (size - 1), at.y & (size - 1), at.z & (size - 1)};
    int32_t sum = 0;
    for (int c = 0; c < 8; c++) {
        sum += corners[c] * (c & 1 ? far.x : size - far.x) * (c & 2 ? far.y : size - far.y) *
               (c & 4 ? far.z : size - far.z);
    }
    return sum;
}

typedef struct brick_corners {
    int32_t wide[8], narrow[8], veins[8];
} brick_corners;

static inline karst_material level_voxel(const brick_corners *corners, karst_int3 at) {
    if (!box_holds((karst_box){{2, 2, 2}, {1278, 510, 1278}}, at)) {
        return KARST_BEDROCK;
    }
    karst_int3 d = int3_subtract(at, (karst_int3){640, 256, 640});
    if (d.x * d.x + d.y * d.y + d.z * d.z <= 225 ||
        8 * blend(corners->wide, 6, at) + 64 * blend(corners->narrow, 4, at) < 9 * 128 << 18) {
        return KARST_AIR;
    }
    int32_t vein = blend(corners->veins, 4, at) >> 12;
    return vein >= 240 ? KARST_CRYSTAL : vein >= 224 ? KARST_ORE : KARST_ROCK;
}

void count_level_voxels(uint32_t seed, karst_box box, uint64_t counts[KARST_BEDROCK + 1]) {
    FOR_EACH_IN_BOX (brick, box_coarsen(box, 3)) {
        karst_int3 first = int3_scale(brick, 8);
        brick_corners corners;
        hash_corners(seed, 6, first, corners.wide);
        hash_corners(seed + 1, 4, first, corners.narrow);
        hash_corners(seed + 2, 4, first, corners.veins);
        for (int32_t z = first.z; z < first.z + 8; z++) {
            for (int32_t y = first.y; y < first.y + 8; y++) {
                for (int32_t x = first.x; x < first.x + 8; x++) {
                    counts[level_voxel(&corners, (karst_int3){x, y, z})]++;
                }
            }
        }
    }
}

// Packing a brick's distances into the rows that say something, and back.
#include "voxel/band.h"

void karst_band_unpack(const karst_band *band, const karst_mask *solid, int8_t *distances) {
    for (uint32_t z = 0; z < 8; z++) {
        UNROLLED
        for (uint32_t y = 0; y < 8; y++) {
            uint64_t values = default_row(solid, 8 * z + y);
            memcpy(distances + (size_t)64 * z + (size_t)8 * y, &values, sizeof values);
        }
    }
    size_t next = 0;
    for (uint64_t rest = band ? band->rows : 0; rest != 0; rest &= rest - 1) {
        memcpy(distances + (size_t)8 * lowest_bit(rest), &band->values[next++], sizeof(uint64_t));
    }
}

size_t karst_band_pack(const int8_t *distances, const karst_mask *solid, karst_band *band) {
    uint64_t rows = 0;
    size_t count = 0;
    for (uint32_t z = 0; z < 8; z++) {
        UNROLLED
        for (uint32_t y = 0; y < 8; y++) {
            uint64_t values;
            memcpy(&values, distances + (size_t)64 * z + (size_t)8 * y, sizeof values);
            uint64_t is_needed = values != default_row(solid, 8 * z + y);
            band->values[count] = values;
            count += is_needed;
            rows |= is_needed << (8 * z + y);
        }
    }
    band->rows = rows;
    band->values[count] = 0; // The padding, if there is any.
    return rows != 0 ? band_bytes(rows) : 0;
}

void karst_distances_settle(int8_t *distances, const karst_mask *solid, karst_signs signs) {
    int8_t defaults[BRICK_VOXELS];
    karst_band_unpack(NULL, solid, defaults);
    int8_t highest_solid = signs == SIGNS_EXACT ? 0 : KARST_DISTANCE_LIMIT;
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        int8_t lowest = defaults[voxel] > 0 ? 1 : -KARST_DISTANCE_LIMIT;
        int8_t highest = (int8_t)MAX(defaults[voxel], highest_solid);
        int8_t raised = (int8_t)MAX(distances[voxel], lowest);
        distances[voxel] = (int8_t)MIN(raised, highest);
    }
}

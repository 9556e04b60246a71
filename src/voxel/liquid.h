// The liquid in bricks. A liquid voxel has a fill level from 1 to KARST_LIQUID_FULL. In a smooth
// world it holds minus its distance from the ground, so that the ground keeps its shape under a
// flood and the sign still agrees with the mask.
#ifndef KARST_VOXEL_LIQUID_H
#define KARST_VOXEL_LIQUID_H

#include "voxel/chunk.h"
#include "voxel/levels.h"
#include "voxel/materials.h"

static inline bool material_is_liquid(const karst_materials *materials, karst_material material) {
    return materials->liquids & material_bit(material) &&
           material_entry(materials, material)->desc.flags & KARST_MATERIAL_LIQUID;
}

static inline bool chunk_may_be_wet(const karst_materials *materials, const karst_chunk *chunk) {
    return chunk->materials & materials->liquids;
}

static inline bool brick_is_wet(const karst_materials *materials, karst_brick brick) {
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (material_is_liquid(materials, brick_layer_material(brick, layer))) {
            return true;
        }
    }
    return false;
}

static inline bool brick_holds(karst_brick brick, karst_material material) {
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (brick_layer_material(brick, layer) == material) {
            return true;
        }
    }
    return false;
}

// The level of a voxel that is not air.
static inline uint32_t brick_level(karst_brick brick, uint32_t voxel) {
    const uint8_t *levels = karst_brick_channel(brick, KARST_CHANNEL_LIQUID);
    return levels ? levels[voxel] : KARST_LIQUID_FULL;
}

// A brick's voxels of any liquid, and those of one material other than air.
karst_mask karst_brick_wet_voxels(const karst_materials *materials, karst_brick brick);
karst_mask karst_brick_voxels_of(karst_brick brick, karst_material material);

// The sum of the levels of some voxels that are not air.
uint32_t karst_brick_sum_levels(karst_brick brick, const karst_mask *voxels);

// Changes the signs of some voxels' distances. None becomes zero.
void karst_distances_flip(int8_t *distances, const karst_mask *voxels);

// Turns distances from the ground into those that some voxels of liquid store.
void karst_distances_flood(int8_t *distances, const karst_mask *wet);

// Gives a brick's 512 distances from the ground, to which liquid is air.
void karst_brick_read_ground(const karst_materials *materials, karst_brick brick,
                             int8_t *distances);

// Makes a brick in which the air and one liquid of `old` have changed places as its new `levels`
// say. Those are 0 for air. `layers` and `bytes` are as for karst_brick_encode().
karst_brick karst_brick_with_levels(karst_brick old, karst_material liquid, const uint8_t *levels,
                                    karst_layer *layers, void *bytes);

#endif

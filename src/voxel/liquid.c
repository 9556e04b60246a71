// The liquid in bricks.
#include "voxel/liquid.h"

static bool is_liquid(const void *materials, karst_material material) {
    return material_is_liquid(materials, material);
}

karst_mask karst_brick_wet_voxels(const karst_materials *materials, karst_brick brick) {
    return brick_select(brick, is_liquid, materials);
}

karst_mask karst_brick_voxels_of(karst_brick brick, karst_material material) {
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (brick_layer_material(brick, layer) == material) {
            return brick_layer_voxels(brick, layer);
        }
    }
    return mask_all(false);
}

uint32_t karst_brick_sum_levels(karst_brick brick, const karst_mask *voxels) {
    const uint8_t *levels = karst_brick_channel(brick, KARST_CHANNEL_LIQUID);
    return levels ? level_kernels()->sum(levels, voxels) : KARST_LIQUID_FULL * mask_count(voxels);
}

void karst_distances_flip(int8_t *distances, const karst_mask *voxels) {
    FOR_EACH_BIT (voxel, voxels) {
        distances[voxel] = (int8_t)(distances[voxel] != 0 ? -distances[voxel] : 1);
    }
}

void karst_distances_flood(int8_t *distances, const karst_mask *wet) {
    uint8_t is_wet[BRICK_VOXELS];
    level_kernels()->mask_to_bytes(wet, is_wet);
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        distances[voxel] = (int8_t)(is_wet[voxel] ? -MAX(distances[voxel], 1) : distances[voxel]);
    }
}

void karst_brick_read_ground(const karst_materials *materials, karst_brick brick,
                             int8_t *distances) {
    karst_mask wet = karst_brick_wet_voxels(materials, brick);
    karst_brick_read_channel(brick, KARST_CHANNEL_DISTANCE, distances);
    karst_distances_flip(distances, &wet);
}

karst_brick karst_brick_with_levels(karst_brick old, karst_material liquid, const uint8_t *levels,
                                    karst_layer *layers, void *bytes) {
    size_t count = brick_layers(old, layers);
    karst_layer *layer = karst_layer_for(layers, &count, liquid);
    karst_mask solid = brick_solid(old), filled = levels_other_than(levels, 0), flipped;
    for (size_t z = 0; z < 8; z++) {
        uint64_t wet = filled.words[z] & (layer->voxels.words[z] | ~solid.words[z]);
        flipped.words[z] = wet ^ layer->voxels.words[z];
        layer->voxels.words[z] = wet;
    }
    if (mask_is_empty(&layer->voxels)) {
        memmove(layer, layer + 1, (--count - (size_t)(layer - layers)) * sizeof *layer);
    }
    const void *channels[CHANNEL_COUNT] = {[KARST_CHANNEL_LIQUID] = levels,
                                           [KARST_CHANNEL_PAINT] =
                                               karst_brick_channel(old, KARST_CHANNEL_PAINT)};
    int8_t distances[BRICK_VOXELS];
    if (brick_band(old)) {
        karst_brick_read_channel(old, KARST_CHANNEL_DISTANCE, distances);
        karst_distances_flip(distances, &flipped);
        channels[KARST_CHANNEL_DISTANCE] = distances;
    }
    return karst_brick_encode(layers, count, channels, bytes);
}

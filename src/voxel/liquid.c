// The liquid in bricks.
#include "voxel/liquid.h"

#ifdef KARST_X86_64
#include <emmintrin.h>
#endif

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

karst_mask karst_levels_other_than(const uint8_t *levels, uint8_t value) {
    karst_mask others;
    for (size_t z = 0; z < 8; z++) {
        const uint8_t *slice = levels + 64 * z;
#ifdef KARST_X86_64
        uint64_t equal = 0;
        for (size_t part = 0; part < 4; part++) {
            __m128i flags = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)slice + part),
                                           _mm_set1_epi8((char)value));
            equal |= (uint64_t)_mm_movemask_epi8(flags) << 16 * part;
        }
        others.words[z] = ~equal;
#else
        uint8_t flags[64];
        for (size_t i = 0; i < 64; i++) {
            flags[i] = slice[i] != value;
        }
        others.words[z] = slice_of_flags(flags);
#endif
    }
    return others;
}

karst_mask karst_differing_voxels(const void *first, const void *second) {
    uint8_t differences[BRICK_VOXELS];
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        differences[voxel] = ((const uint8_t *)first)[voxel] ^ ((const uint8_t *)second)[voxel];
    }
    return karst_levels_other_than(differences, 0);
}

uint64_t karst_levels_telling_rows(const uint8_t *levels, const karst_mask *solid,
                                   uint64_t defaults[BRICK_ROWS]) {
    karst_mask_to_bytes(solid, (uint8_t *)defaults);
    karst_mask differing = karst_differing_voxels(levels, defaults);
    uint64_t rows = 0;
    for (size_t z = 0; z < 8; z++) {
        rows |= differing_bytes(differing.words[z], 0) << 8 * z;
    }
    return rows;
}

uint32_t karst_brick_sum_levels(karst_brick brick, const karst_mask *voxels) {
    const uint8_t *levels = karst_brick_channel(brick, KARST_CHANNEL_LIQUID);
    if (!levels) {
        return KARST_LIQUID_FULL * mask_count(voxels);
    }
    uint8_t chosen[BRICK_VOXELS];
    karst_mask_to_bytes(voxels, chosen);
    // Halves fit 16 bits, which doubles the lanes.
    uint16_t halves[2] = {0, 0};
    for (size_t voxel = 0; voxel < BRICK_VOXELS / 2; voxel++) {
        halves[0] += levels[voxel] & chosen[voxel];
        halves[1] += levels[BRICK_VOXELS / 2 + voxel] & chosen[BRICK_VOXELS / 2 + voxel];
    }
    return (uint32_t)halves[0] + halves[1];
}

void karst_distances_flip(int8_t *distances, const karst_mask *voxels) {
    FOR_EACH_BIT (voxel, voxels) {
        distances[voxel] = (int8_t)(distances[voxel] != 0 ? -distances[voxel] : 1);
    }
}

void karst_distances_flood(int8_t *distances, const karst_mask *wet) {
    uint8_t is_wet[BRICK_VOXELS];
    karst_mask_to_bytes(wet, is_wet);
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
    karst_mask solid = brick_solid(old), filled = karst_levels_other_than(levels, 0), flipped;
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

// Hashes of what bricks hold, by material name.
#include "voxel/content_hash.h"

#include "voxel/liquid.h"

// Levels change in every tick of a flood, so they go by rows. `part` is NULL for the whole brick.
static uint64_t hash_levels(karst_brick brick, const karst_mask *part) {
    const uint8_t *levels = karst_brick_channel(brick, KARST_CHANNEL_LIQUID);
    uint64_t defaults[BRICK_ROWS], hash = 0;
    for (uint64_t rest = level_kernels()->telling_rows(levels, &brick.data->solid, defaults);
         rest != 0; rest &= rest - 1) {
        uint32_t row = lowest_bit(rest);
        uint64_t difference;
        memcpy(&difference, levels + (size_t)8 * row, sizeof difference);
        difference ^= defaults[row];
        difference &= part ? (row_flags(part, row) >> 7) * 0xFF : UINT64_MAX;
        if (difference != 0) {
            hash += hash_pair(difference, (row + 1) * HASH_STEP, LANE_CHANNEL);
        }
    }
    return hash;
}

// Default values add nothing, so it makes no difference whether the channel is stored.
static uint64_t hash_channel(karst_brick brick, karst_channel channel, const karst_mask *part) {
    if (channel == KARST_CHANNEL_LIQUID && brick_channels(brick) & LIQUID_BIT) {
        return mask_is_full(part) ? hash_levels(brick, NULL) : hash_levels(brick, part);
    }
    const void *values = karst_brick_channel(brick, channel);
    uint64_t hash = 0;
    for (uint32_t voxel = 0; values && voxel < BRICK_VOXELS; voxel++) {
        uint16_t value = channel_get(channel, values, voxel);
        if (mask_get(part, voxel) &&
            value != channel_default(channel, mask_get(&brick.data->solid, voxel))) {
            uint64_t place = hash_pair(voxel, channel, LANE_CHANNEL);
            hash += hash_pair(place, value, LANE_CHANNEL);
        }
    }
    return hash;
}

// `part` is NULL for the whole brick.
static uint64_t hash_band(karst_brick brick, const karst_mask *part) {
    const karst_band *band = brick_band(brick);
    uint64_t hash = 0;
    size_t next = 0;
    for (uint64_t rest = band ? band->rows : 0; rest != 0; rest &= rest - 1) {
        uint32_t row = lowest_bit(rest);
        uint64_t difference = band->values[next++] ^ default_row(&brick.data->solid, row);
        if (part) {
            difference &= (row_flags(part, row) >> 7) * 0xFF;
        }
        hash += difference != 0 ? hash_distance_row(difference, row) : 0;
    }
    return hash;
}

static uint64_t hash_part(const karst_materials *materials, karst_brick brick,
                          const karst_mask *part) {
    uint64_t hash = 0;
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        karst_mask voxels = brick_layer_voxels(brick, layer);
        voxels = mask_and(&voxels, part);
        if (!mask_is_empty(&voxels)) {
            hash += hash_layer(materials, &voxels, brick_layer_material(brick, layer));
        }
    }
    for (karst_channel channel = 1; brick_channels(brick) >> channel != 0; channel++) {
        hash += hash_channel(brick, channel, part);
    }
    return brick_channels(brick) == 0 ? hash
                                      : hash + hash_band(brick, mask_is_full(part) ? NULL : part);
}

static uint64_t hash_whole(const karst_materials *materials, karst_brick brick) {
    const karst_mask all = mask_all(true);
    if (!brick.data) {
        return brick.uniform == KARST_AIR ? 0 : hash_layer(materials, &all, brick.uniform);
    }
    if (brick.data->palette_size == 1 && brick.data->channels == 0) {
        return hash_layer(materials, &brick.data->solid, brick.data->palette[0]);
    }
    return hash_part(materials, brick, &all);
}

uint64_t karst_brick_hash(const karst_materials *materials, karst_brick brick, karst_int3 at,
                          const karst_mask *part) {
    return hash_placed(part ? hash_part(materials, brick, part) : hash_whole(materials, brick), at);
}

uint64_t karst_chunk_hash(const karst_materials *materials, const karst_chunk *chunk,
                          karst_int3 at) {
    karst_int3 first = int3_scale(at, KARST_CHUNK_SIZE / KARST_BRICK_SIZE);
    uint64_t hash = 0;
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        hash += karst_brick_hash(materials, chunk_brick(chunk, index),
                                 int3_add(first, place_at(index)), NULL);
    }
    return hash;
}

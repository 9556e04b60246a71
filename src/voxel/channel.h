// The table of channels. Code that copies, compares, hashes or saves bricks works from it, so a new
// channel needs only a tag and a row.
#ifndef KARST_VOXEL_CHANNEL_H
#define KARST_VOXEL_CHANNEL_H

#include "voxel/band.h"

#include <karst/voxel.h>

enum {
    CHANNEL_COUNT = 3,
    ALL_CHANNELS_BYTES = BAND_MAX_BYTES + 3 * BRICK_VOXELS,
    DISTANCE_BIT = 1 << KARST_CHANNEL_DISTANCE,
    LIQUID_BIT = 1 << KARST_CHANNEL_LIQUID,
};

typedef struct karst_channel_info {
    uint8_t width;       // Bytes a voxel: 1 or 2.
    uint16_t air, solid; // What a voxel reads as when its brick lacks the channel.
} karst_channel_info;

static inline karst_channel_info channel_info(karst_channel channel) {
    static const karst_channel_info table[CHANNEL_COUNT] = {
        [KARST_CHANNEL_DISTANCE] = {1, KARST_DISTANCE_LIMIT, (uint8_t)-KARST_DISTANCE_LIMIT},
        [KARST_CHANNEL_LIQUID] = {1, 0, KARST_LIQUID_FULL},
        [KARST_CHANNEL_PAINT] = {2, 0, 0},
    };
    return table[channel];
}

static inline size_t channel_bytes(karst_channel channel) {
    return (size_t)channel_info(channel).width * BRICK_VOXELS;
}

// The bytes that a set of channels takes in a brick, where they begin at `start`.
static inline size_t channels_bytes(uint32_t set, const void *start) {
    size_t bytes = set & DISTANCE_BIT ? band_bytes(((const karst_band *)start)->rows) : 0;
    for (uint32_t channel = 1; channel < CHANNEL_COUNT && set >> channel != 0; channel++) {
        bytes += set >> channel & 1 ? channel_bytes(channel) : 0;
    }
    return bytes;
}

static inline uint16_t channel_get(karst_channel channel, const void *values, uint32_t voxel) {
    return channel_info(channel).width == 1 ? ((const uint8_t *)values)[voxel]
                                            : ((const uint16_t *)values)[voxel];
}

static inline void channel_set(karst_channel channel, void *values, uint32_t voxel,
                               uint16_t value) {
    if (channel_info(channel).width == 1) {
        ((uint8_t *)values)[voxel] = (uint8_t)value;
    } else {
        ((uint16_t *)values)[voxel] = value;
    }
}

static inline uint16_t channel_default(karst_channel channel, bool solid) {
    return solid ? channel_info(channel).solid : channel_info(channel).air;
}

#endif

// Bricks: reading the bytes of layout.h, and making them. A brick is taken apart into layers, one
// mask a material, and put together from them; edits, hashes and counts all work on those.
#ifndef KARST_VOXEL_BRICK_H
#define KARST_VOXEL_BRICK_H

#include "voxel/channel.h"
#include "voxel/layout.h"
#include "voxel/mask.h"

enum {
    BRICK_MAX_PLANES = 9,
    BRICK_MAX_BYTES = (BRICK_PALETTE_OFFSET + 2 * BRICK_VOXELS + BRICK_ALIGNMENT - 1) /
                          BRICK_ALIGNMENT * BRICK_ALIGNMENT +
                      BRICK_MAX_PLANES * BRICK_PLANE_BYTES + ALL_CHANNELS_BYTES,
};

typedef struct karst_brick_data {
    uint64_t cells;
    karst_mask solid;
    uint16_t channels;
    uint16_t palette_size;
    karst_material palette[];
} karst_brick_data;

// A view of a brick, valid as long as whatever holds its bytes.
typedef struct karst_brick {
    const karst_brick_data *data; // NULL if the brick is uniform.
    karst_material uniform;
} karst_brick;

static inline karst_brick brick_uniform(karst_material material) {
    return (karst_brick){NULL, material};
}

static inline size_t brick_planes_offset(size_t palette_size) {
    return align_up(BRICK_PALETTE_OFFSET + 2 * palette_size, BRICK_ALIGNMENT);
}

static inline size_t brick_channels_offset(size_t palette_size) {
    return brick_planes_offset(palette_size) + (size_t)bits_for(palette_size) * BRICK_PLANE_BYTES;
}

static inline const karst_mask *brick_planes(const karst_brick_data *data) {
    return (const karst_mask *)((const uint8_t *)data + brick_planes_offset(data->palette_size));
}

// A multiple of BRICK_ALIGNMENT; 0 for a uniform brick.
static inline size_t brick_bytes(karst_brick brick) {
    if (!brick.data) {
        return 0;
    }
    size_t offset = brick_channels_offset(brick.data->palette_size);
    return brick.data->channels == 0
               ? offset
               : offset +
                     channels_bytes(brick.data->channels, (const uint8_t *)brick.data + offset);
}

static inline uint32_t brick_channels(karst_brick brick) {
    return brick.data ? brick.data->channels : 0;
}

static inline karst_mask brick_solid(karst_brick brick) {
    return brick.data ? brick.data->solid : mask_all(brick.uniform != KARST_AIR);
}

static inline bool brick_is_air(karst_brick brick) {
    return brick.data ? brick.data->cells == 0 : brick.uniform == KARST_AIR;
}

// The number of materials in the brick, other than air.
static inline uint32_t brick_layer_count(karst_brick brick) {
    return brick.data ? brick.data->palette_size : brick.uniform != KARST_AIR;
}

static inline karst_material brick_layer_material(karst_brick brick, uint32_t layer) {
    return brick.data ? brick.data->palette[layer] : brick.uniform;
}

static inline karst_mask brick_layer_voxels(karst_brick brick, uint32_t layer) {
    if (!brick.data) {
        return mask_all(true);
    }
    karst_mask voxels = brick.data->solid;
    const karst_mask *planes = brick_planes(brick.data);
    for (uint32_t p = 0; p < bits_for(brick.data->palette_size); p++) {
        voxels = layer >> p & 1 ? mask_and(&voxels, &planes[p]) : mask_without(&voxels, &planes[p]);
    }
    return voxels;
}

typedef bool (*karst_material_test)(const void *context, karst_material material);

// The voxels, other than air, whose materials pass a test.
static ALWAYS_INLINE karst_mask brick_select(karst_brick brick, karst_material_test passes,
                                             const void *context) {
    karst_mask selected = {{0}};
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (passes(context, brick_layer_material(brick, layer))) {
            karst_mask voxels = brick_layer_voxels(brick, layer);
            selected = mask_or(&selected, &voxels);
        }
    }
    return selected;
}

// Takes a brick apart, and returns the number of layers. `layers` has room for 512.
static inline size_t brick_layers(karst_brick brick, karst_layer *layers) {
    uint32_t count = brick_layer_count(brick);
    for (uint32_t layer = 0; layer < count; layer++) {
        layers[layer].voxels = brick_layer_voxels(brick, layer);
        layers[layer].material = brick_layer_material(brick, layer);
    }
    return count;
}

static inline karst_material brick_get(karst_brick brick, uint32_t voxel) {
    if (!brick.data) {
        return brick.uniform;
    }
    if (!mask_get(&brick.data->solid, voxel)) {
        return KARST_AIR;
    }
    const karst_mask *planes = brick_planes(brick.data);
    uint32_t layer = 0;
    for (uint32_t p = 0; p < bits_for(brick.data->palette_size); p++) {
        layer |= (uint32_t)mask_get(&planes[p], voxel) << p;
    }
    return brick.data->palette[layer];
}

// The stored distances, or NULL if all are at the limit.
static inline const karst_band *brick_band(karst_brick brick) {
    if (!(brick_channels(brick) & DISTANCE_BIT)) {
        return NULL;
    }
    return (const karst_band *)((const uint8_t *)brick.data +
                                brick_channels_offset(brick.data->palette_size));
}

// The eight distances of row y + 8z, with x = 0 in the lowest byte.
static inline uint64_t brick_distance_row(karst_brick brick, uint32_t row) {
    if (!brick.data) {
        return channel_default(KARST_CHANNEL_DISTANCE, brick.uniform != KARST_AIR) * EVERY_BYTE;
    }
    return band_row(brick_band(brick), &brick.data->solid, row);
}

static inline int8_t brick_distance(karst_brick brick, uint32_t voxel) {
    return (int8_t)(brick_distance_row(brick, voxel / 8) >> voxel % 8 * 8);
}

// The stored values of a channel other than the distance, or NULL if it holds only its defaults.
const void *karst_brick_channel(karst_brick brick, karst_channel channel);

// Gives the 512 values of a channel, stored or not.
void karst_brick_read_channel(karst_brick brick, karst_channel channel, void *values);

// Copies the stored channels to `values`, and lists them as karst_brick_encode() takes them.
void karst_brick_read_channels(karst_brick brick, uint16_t (*values)[BRICK_VOXELS],
                               const void **channels);

// Gives the 512 materials.
void karst_brick_read(karst_brick brick, karst_material *voxels);

bool karst_brick_equal(karst_brick a, karst_brick b);

// The layer of a material in a list that is in rising order, inserted empty if it is not there.
karst_layer *karst_layer_for(karst_layer *layers, size_t *count, karst_material material);

// Splits 512 materials into the layers that karst_brick_encode() takes, and returns their number.
// `layers` has room for 512.
size_t karst_brick_split(const karst_material *voxels, karst_layer *layers);

// Makes the canonical brick in `bytes`, which has room for BRICK_MAX_BYTES and is aligned to 8. The
// layers are not empty, not air, disjoint, and in rising order of material. `channels` is NULL, or
// has each channel's 512 values or NULL. Distances are settled.
karst_brick karst_brick_encode(const karst_layer *layers, size_t count, const void *const *channels,
                               void *bytes);

#endif

// Bricks: reading the bytes of layout.h, and making them.
#include "voxel/brick.h"

#include "voxel/levels.h"

#include <stddef.h>
#include <string.h>

#ifdef KARST_X86_64
#include <emmintrin.h>
#endif

_Static_assert(offsetof(karst_brick_data, cells) == BRICK_CELLS_OFFSET &&
                   offsetof(karst_brick_data, solid) == BRICK_SOLID_OFFSET &&
                   offsetof(karst_brick_data, channels) == BRICK_CHANNELS_OFFSET &&
                   offsetof(karst_brick_data, palette_size) == BRICK_PALETTE_SIZE_OFFSET &&
                   offsetof(karst_brick_data, palette) == BRICK_PALETTE_OFFSET,
               "the struct must match layout.h");

// What a channel other than the distance reads as where it is not stored.
static void fill_defaults(karst_channel channel, const karst_mask *solid, void *values) {
    if (channel == KARST_CHANNEL_LIQUID) {
        level_kernels()->mask_to_bytes(solid, values);
        return;
    }
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        channel_set(channel, values, voxel, channel_default(channel, mask_get(solid, voxel)));
    }
}

const void *karst_brick_channel(karst_brick brick, karst_channel channel) {
    if (!(brick_channels(brick) >> channel & 1)) {
        return NULL;
    }
    const uint8_t *start =
        (const uint8_t *)brick.data + brick_channels_offset(brick.data->palette_size);
    return start + channels_bytes(brick.data->channels & ((1U << channel) - 1), start);
}

void karst_brick_read_channel(karst_brick brick, karst_channel channel, void *values) {
    karst_mask solid = brick_solid(brick);
    if (channel == KARST_CHANNEL_DISTANCE) {
        karst_band_unpack(brick_band(brick), &solid, values);
        return;
    }
    const void *stored = karst_brick_channel(brick, channel);
    if (stored) {
        memcpy(values, stored, channel_bytes(channel));
        return;
    }
    fill_defaults(channel, &solid, values);
}

void karst_brick_read_channels(karst_brick brick, uint16_t (*values)[BRICK_VOXELS],
                               const void **channels) {
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        channels[channel] = NULL;
        if (brick_channels(brick) >> channel & 1) {
            karst_brick_read_channel(brick, channel, values[channel]);
            channels[channel] = values[channel];
        }
    }
}

// Spreads four bits over the four 16-bit lanes of a word.
static uint64_t spread_nibble(uint64_t bits) {
    return (bits & 15) * 0x0000200040008001U & 0x0001000100010001U;
}

void karst_brick_read(karst_brick brick, karst_material *voxels) {
    enum { FEW_LAYERS = 8 };
    uint32_t layers = brick_layer_count(brick);
    if (!brick.data || layers > FEW_LAYERS) {
        for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
            voxels[voxel] = brick_get(brick, voxel);
        }
        return;
    }
    uint64_t quads[BRICK_VOXELS / 4] = {0};
    for (uint32_t layer = 0; layer < layers; layer++) {
        karst_mask mask = brick_layer_voxels(brick, layer);
        uint64_t material = brick_layer_material(brick, layer);
        for (uint32_t quad = 0; quad < COUNT_OF(quads); quad++) {
            quads[quad] |= spread_nibble(mask.words[quad / 16] >> quad % 16 * 4) * material;
        }
    }
    memcpy(voxels, quads, sizeof quads);
}

bool karst_brick_equal(karst_brick a, karst_brick b) {
    if (!a.data || !b.data) {
        return a.data == b.data && a.uniform == b.uniform;
    }
    size_t size = brick_bytes(a);
    return a.data == b.data || (size == brick_bytes(b) && memcmp(a.data, b.data, size) == 0);
}

karst_layer *karst_layer_for(karst_layer *layers, size_t *count, karst_material material) {
    size_t low = 0;
    size_t high = *count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (layers[middle].material < material) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == *count || layers[low].material != material) {
        memmove(&layers[low + 1], &layers[low], (*count - low) * sizeof *layers);
        layers[low] = (karst_layer){.material = material};
        ++*count;
    }
    return &layers[low];
}

// One bit for each of 64 voxels that holds the material.
static uint64_t match_slice(const karst_material *voxels, karst_material material) {
#ifdef KARST_X86_64
    // Every such processor has SSE2.
    const __m128i *rows = (const __m128i *)voxels, wanted = _mm_set1_epi16((int16_t)material);
    uint64_t matches = 0;
    for (size_t row = 0; row < 8; row += 2) {
        __m128i flags = _mm_packs_epi16(_mm_cmpeq_epi16(_mm_loadu_si128(&rows[row]), wanted),
                                        _mm_cmpeq_epi16(_mm_loadu_si128(&rows[row + 1]), wanted));
        matches |= (uint64_t)_mm_movemask_epi8(flags) << 8 * row;
    }
#else
    uint8_t flags[64];
    for (size_t i = 0; i < 64; i++) {
        flags[i] = voxels[i] == material;
    }
    uint64_t matches = slice_of_flags(flags);
#endif
    return matches;
}

size_t karst_brick_split(const karst_material *voxels, karst_layer *layers) {
    if (memcmp(voxels, voxels + 1, (BRICK_VOXELS - 1) * sizeof *voxels) == 0) {
        layers[0] = (karst_layer){mask_all(true), voxels[0]};
        return voxels[0] != KARST_AIR;
    }
    size_t count = 0;
    for (size_t z = 0; z < 8; z++) {
        const karst_material *slice = voxels + 64 * z;
        for (uint64_t left = ~match_slice(slice, KARST_AIR); left != 0;) {
            karst_material material = slice[lowest_bit(left)];
            uint64_t matches = match_slice(slice, material);
            karst_layer_for(layers, &count, material)->voxels.words[z] = matches;
            left &= ~matches;
        }
    }
    return count;
}

static bool holds_only_defaults(karst_channel channel, const void *values,
                                const karst_mask *solid) {
    uint16_t defaults[BRICK_VOXELS];
    fill_defaults(channel, solid, defaults);
    return memcmp(values, defaults, channel_bytes(channel)) == 0;
}

// Returns the bytes that a channel takes, or 0 if it says nothing.
static size_t encode_channel(karst_channel channel, const void *values, const karst_mask *solid,
                             void *bytes) {
    if (channel == KARST_CHANNEL_DISTANCE) {
        return karst_band_pack(values, solid, bytes);
    }
    if (channel == KARST_CHANNEL_LIQUID) {
        return level_kernels()->encode(values, solid, bytes) ? BRICK_VOXELS : 0;
    }
    if (holds_only_defaults(channel, values, solid)) {
        return 0;
    }
    memcpy(bytes, values, channel_bytes(channel));
    return channel_bytes(channel);
}

// Appends channels to a brick that is otherwise whole.
static void encode_channels(karst_brick_data *data, const void *const *channels) {
    uint8_t *end = (uint8_t *)data + brick_channels_offset(data->palette_size);
    for (karst_channel channel = 0; channel < (karst_channel)CHANNEL_COUNT; channel++) {
        size_t size =
            channels[channel] ? encode_channel(channel, channels[channel], &data->solid, end) : 0;
        data->channels |= (uint16_t)((size != 0) << channel);
        end += size;
    }
}

static void encode_planes(karst_mask *planes, const karst_layer *layers, size_t count) {
    for (uint32_t p = 0; p < bits_for(count); p++) {
        karst_mask plane = {{0}};
        for (size_t layer = 1; layer < count; layer++) {
            if (layer >> p & 1) {
                plane = mask_or(&plane, &layers[layer].voxels);
            }
        }
        planes[p] = plane;
    }
}

karst_brick karst_brick_encode(const karst_layer *layers, size_t count, const void *const *channels,
                               void *bytes) {
    karst_brick_data *data = bytes;
    uint8_t *planes = (uint8_t *)bytes + brick_planes_offset(count);
    memset(planes - BRICK_ALIGNMENT, 0, BRICK_ALIGNMENT); // The palette's padding.
    karst_mask solid = {{0}};
    for (size_t layer = 0; layer < count; layer++) {
        solid = mask_or(&solid, &layers[layer].voxels);
        data->palette[layer] = layers[layer].material;
    }
    data->cells = mask_cells(&solid);
    data->solid = solid;
    data->channels = 0;
    data->palette_size = (uint16_t)count;
    encode_planes((karst_mask *)planes, layers, count);
    if (channels) {
        encode_channels(data, channels);
    }
    if (data->channels == 0 && (count == 0 || (count == 1 && mask_is_full(&solid)))) {
        return brick_uniform(count == 0 ? KARST_AIR : layers[0].material);
    }
    return (karst_brick){data, KARST_AIR};
}

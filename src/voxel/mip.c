// Reducing voxels to the next level.
#include "voxel/mip.h"

// Up to this many materials are reduced on their masks, and more voxel by voxel.
enum { FEW_MATERIALS = 8 };

static karst_material commonest_solid(const karst_material *materials, size_t count) {
    karst_material best = KARST_AIR;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;
        for (size_t j = i; j < count; j++) {
            alike += materials[j] == materials[i];
        }
        if (materials[i] != KARST_AIR && (alike > most || (alike == most && materials[i] < best))) {
            best = materials[i];
            most = alike;
        }
    }
    return best;
}

// Adds the 4³ cells of a child, laid out as by mask_cells(), to its octant of a mask.
static void place_cells(karst_mask *mask, uint32_t octant, uint64_t cells) {
    karst_int3 at = int3_scale(octant_at(octant), 4);
    for (int z = 0; z < 4; z++) {
        uint64_t rows = cells >> 16 * z & 0xFFFF;
        rows = (rows | rows << 8) & 0x00FF00FF;
        rows = (rows | rows << 4) & 0x0F0F0F0F;
        mask->words[at.z + z] |= rows << (at.x + 8 * at.y);
    }
}

// How many voxels of each cell of slice z are set. Cell (x, y) is the byte x / 2 + 2y of the first
// word if x is even, and else of the second.
static void count_in_cells(const karst_mask *voxels, size_t z, uint64_t counts[2]) {
    uint64_t sums[2] = {0, 0};
    for (size_t slice = 2 * z; slice < 2 * z + 2; slice++) {
        uint64_t word = voxels->words[slice];
        uint64_t pairs = word - (word >> 1 & 0x5555555555555555U);
        sums[0] += pairs & 0x3333333333333333U;
        sums[1] += pairs >> 2 & 0x3333333333333333U;
    }
    for (size_t odd = 0; odd < 2; odd++) {
        uint64_t nibbles = (sums[odd] + (sums[odd] >> 8)) & 0x00FF00FF00FF00FFU;
        counts[odd] = (nibbles | nibbles << 4) & 0x0F0F0F0F0F0F0F0FU;
    }
}

// Gives each layer of a brick the cells in which it is the commonest.
static void contest_cells(karst_brick brick, uint64_t *cells) {
    uint64_t most[4][2] = {{0}};
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        karst_mask voxels = brick_layer_voxels(brick, layer);
        cells[layer] = 0;
        for (size_t z = 0; z < 4; z++) {
            uint64_t counts[2];
            count_in_cells(&voxels, z, counts);
            for (size_t odd = 0; odd < 2; odd++) {
                // A byte's top bit survives the subtraction if its count is the greater.
                uint64_t wins =
                    ((counts[odd] | 0x80 * EVERY_BYTE) - most[z][odd] - EVERY_BYTE) >> 7 &
                    EVERY_BYTE;
                most[z][odd] ^= (most[z][odd] ^ counts[odd]) & wins * 0xFF;
                // The product gathers the eight flags onto every other bit of its top 16.
                uint64_t low = (wins & UINT32_MAX) * 0x01041040U >> 24 & 0x55;
                uint64_t high = (wins >> 32) * 0x01041040U >> 24 & 0x55;
                cells[layer] |= (low | high << 8) << (16 * z + odd);
            }
        }
        for (uint32_t earlier = 0; earlier < layer; earlier++) {
            cells[earlier] &= ~cells[layer];
        }
    }
}

// Reduces eight bricks to layers, on their masks. False if they hold too many materials.
static bool reduce_few(const karst_brick *children, karst_layer *layers, size_t *count) {
    *count = 0;
    for (uint32_t octant = 0; octant < 8; octant++) {
        karst_brick child = children[octant];
        uint32_t child_layers = brick_layer_count(child);
        if (child_layers > FEW_MATERIALS || *count > FEW_MATERIALS) {
            return false;
        }
        uint64_t cells[FEW_MATERIALS] = {child.data ? child.data->cells : UINT64_MAX};
        if (child_layers > 1) {
            contest_cells(child, cells);
        }
        for (uint32_t layer = 0; layer < child_layers; layer++) {
            if (cells[layer] != 0) {
                karst_material material = brick_layer_material(child, layer);
                place_cells(&karst_layer_for(layers, count, material)->voxels, octant,
                            cells[layer]);
            }
        }
    }
    return true;
}

void karst_mip_voxels(const karst_material *voxels, karst_box box, karst_material *cells) {
    FOR_EACH_IN_BOX (at, box) {
        karst_material under[8];
        for (uint32_t corner = 0; corner < 8; corner++) {
            under[corner] = voxels[place_index(int3_add(int3_scale(at, 2), octant_at(corner)))];
        }
        cells[place_index(at)] = commonest_solid(under, 8);
    }
}

// Reduces eight bricks to the layers of one, and returns their number. `layers` has room for 512.
static size_t reduce_bricks(const karst_brick *children, karst_layer *layers) {
    size_t count;
    if (reduce_few(children, layers, &count)) {
        return count;
    }
    karst_material cells[BRICK_VOXELS];
    for (uint32_t octant = 0; octant < 8; octant++) {
        karst_material voxels[BRICK_VOXELS];
        karst_brick_read(children[octant], voxels);
        karst_mip_voxels(voxels, box_cube(int3_scale(octant_at(octant), 4), 4), cells);
    }
    return karst_brick_split(cells, layers);
}

// Gathers the bricks under the place `at` of the next level, and says whether they are all alike
// and uniform.
static bool gather(const karst_chunk *chunk, karst_int3 at, karst_brick *children) {
    bool alike = true;
    for (uint32_t octant = 0; octant < 8; octant++) {
        children[octant] =
            chunk_brick(chunk, place_index(int3_add(int3_scale(at, 2), octant_at(octant))));
        alike = alike && !children[octant].data && children[octant].uniform == children[0].uniform;
    }
    return alike;
}

// Takes every other distance of eight bricks, along each axis.
static void sample_distances(const karst_brick *children, int8_t *distances) {
    for (uint32_t octant = 0; octant < 8; octant++) {
        int8_t *first = distances + place_index(int3_scale(octant_at(octant), 4));
        for (uint32_t row = 0; row < 16; row++) {
            uint32_t y = row % 4;
            uint32_t z = row / 4;
            uint64_t even = brick_distance_row(children[octant], 2 * y + 16 * z);
            even &= 0x00FF00FF00FF00FFU;
            even = (even | even >> 8) & 0x0000FFFF0000FFFFU;
            uint32_t four = (uint32_t)(even | even >> 16);
            memcpy(first + (size_t)8 * y + (size_t)64 * z, &four, sizeof four);
        }
    }
}

// The highest that a material stands in the eight voxels from `first` on, as a fill level of them
// all.
static uint8_t reduce_fill(const karst_material *voxels, const uint8_t *fills, karst_int3 first,
                           karst_material material) {
    uint32_t top = 0;
    bool has_level = false;
    for (uint32_t corner = 0; corner < 8; corner++) {
        uint32_t index = place_index(int3_add(first, octant_at(corner)));
        if (voxels[index] == material) {
            top = MAX(top, (uint32_t)octant_at(corner).y * UINT8_MAX + fills[index]);
            has_level |= fills[index] != UINT8_MAX;
        }
    }
    return has_level ? (uint8_t)((top + 1) / 2) : UINT8_MAX;
}

// Gives the fill levels of the layers that eight bricks were reduced to. False if they store none.
static bool reduce_fills(const karst_brick *children, const karst_layer *layers, size_t count,
                         uint8_t *fills) {
    uint32_t channels = 0;
    for (uint32_t octant = 0; octant < 8; octant++) {
        channels |= brick_channels(children[octant]);
    }
    if (!(channels >> KARST_CHANNEL_LIQUID & 1)) {
        return false;
    }
    karst_material voxels[8][BRICK_VOXELS];
    uint8_t levels[8][BRICK_VOXELS];
    for (uint32_t octant = 0; octant < 8; octant++) {
        karst_brick_read(children[octant], voxels[octant]);
        karst_brick_read_channel(children[octant], KARST_CHANNEL_LIQUID, levels[octant]);
    }
    memset(fills, 0, BRICK_VOXELS);
    for (size_t layer = 0; layer < count; layer++) {
        FOR_EACH_BIT (cell, &layers[layer].voxels) {
            uint32_t octant = octant_of(int3_shift_down(place_at(cell), 2));
            fills[cell] = reduce_fill(voxels[octant], levels[octant], int3_scale(place_at(cell), 2),
                                      layers[layer].material);
        }
    }
    return true;
}

void karst_mip_reduce(karst_writer *writer, uint32_t octant, const karst_chunk *child,
                      bool is_smooth) {
    karst_layer layers[BRICK_VOXELS];
    int8_t distances[BRICK_VOXELS];
    uint8_t fills[BRICK_VOXELS];
    const void *channels[CHANNEL_COUNT] = {[KARST_CHANNEL_DISTANCE] = is_smooth ? distances : NULL};
    karst_box bricks = box_cube(int3_scale(octant_at(octant), 4), 4);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_brick children[8];
        if (gather(child, at, children)) {
            karst_write_brick(writer, place_index(at), children[0]);
            continue;
        }
        if (is_smooth) {
            sample_distances(children, distances);
        }
        size_t count = reduce_bricks(children, layers);
        channels[KARST_CHANNEL_LIQUID] =
            reduce_fills(children, layers, count, fills) ? fills : NULL;
        karst_write_encoded(writer, place_index(at), layers, count,
                            is_smooth || channels[KARST_CHANNEL_LIQUID] ? channels : NULL);
    }
}

// The brick at `at`, `levels` above the chunk's own, made in `bytes`.
// NOLINTNEXTLINE(misc-no-recursion): it is three calls deep.
static karst_brick reduce_levels(const karst_chunk *chunk, karst_int3 at, int levels,
                                 karst_layer *layers, void *bytes) {
    karst_brick children[8];
    uint64_t child_bytes[8][(BRICK_MAX_BYTES - ALL_CHANNELS_BYTES) / sizeof(uint64_t)];
    if (levels == 1 && gather(chunk, at, children)) {
        return children[0];
    }
    for (uint32_t octant = 0; levels > 1 && octant < 8; octant++) {
        karst_int3 child = int3_add(int3_scale(at, 2), octant_at(octant));
        children[octant] = reduce_levels(chunk, child, levels - 1, layers, child_bytes[octant]);
    }
    return karst_brick_encode(layers, reduce_bricks(children, layers), NULL, bytes);
}

karst_brick karst_chunk_summary(const karst_chunk *chunk, bool is_smooth, void *bytes) {
    karst_layer layers[BRICK_VOXELS];
    karst_brick summary =
        reduce_levels(chunk, int3_splat(0), CHUNK_SHIFT - BRICK_SHIFT, layers, bytes);
    if (!is_smooth) {
        return summary;
    }
    int8_t distances[BRICK_VOXELS];
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        distances[index] = brick_distance(chunk_brick(chunk, index), 0);
    }
    const void *channels[CHANNEL_COUNT] = {[KARST_CHANNEL_DISTANCE] = distances};
    return karst_brick_encode(layers, brick_layers(summary, layers), channels, bytes);
}

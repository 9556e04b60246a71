// Laying a liquid out in towers and back, and letting it fall.
#include "sim/liquid/towers.h"

#include "base/error.h"

#include <stdlib.h>

void karst_towers_release(karst_towers *towers) {
    karst_heap *heap = towers->basin->survey->heap;
    ARRAY_RELEASE(heap, &towers->list);
    ARRAY_RELEASE(heap, &towers->storeys);
    ARRAY_RELEASE(heap, &towers->layers);
    ARRAY_RELEASE(heap, &towers->levels);
    ARRAY_RELEASE(heap, &towers->tracts);
}

// Building ----------------------------------------------------------------------------------------

static int compare_tracts(const void *first, const void *second) {
    karst_int3 a = (*(const karst_tract *const *)first)->at;
    karst_int3 b = (*(const karst_tract *const *)second)->at;
    return a.z != b.z ? a.z - b.z : a.x != b.x ? a.x - b.x : a.y - b.y;
}

// Makes the tower at one place of some tracts that lie one above another. There is room for it.
static void add_tower(karst_towers *towers, const karst_tract *const *tracts, size_t count,
                      uint32_t x, uint32_t z) {
    karst_storey *storeys = towers->storeys.items;
    uint32_t first = (uint32_t)towers->storeys.count, end = first;
    bool is_frontier = false;
    for (size_t i = 0; i < count; i++) {
        is_frontier |= tracts[i]->frontier >> (x + 8 * z) & 1;
        for (uint64_t rest = tracts[i]->bricks.words[z] >> x & EVERY_BYTE; rest != 0;
             rest &= rest - 1, end++) {
            uint32_t index = x + lowest_bit(rest) + 64 * z;
            karst_int3 at = place_within(tracts[i]->at, index);
            storeys[end] =
                (karst_storey){tracts[i]->draft, index, at,
                               .is_stacked = end != first && storeys[end - 1].at.y == at.y - 1};
        }
    }
    towers->storeys.count = end;
    if (end != first) {
        towers->list.items[towers->list.count++] =
            (karst_tower){storeys[first].at.x, storeys[first].at.z,       first, end,
                          .north = NO_TOWER,   .is_frontier = is_frontier};
    }
}

// Makes the towers at one z of some tracts that have the same z, and finds their neighbours.
static karst_result add_row(karst_towers *towers, const karst_tract *const *tracts, size_t count,
                            uint32_t z) {
    const size_t start = towers->list.count;
    TRY(ARRAY_RESERVE(towers->basin->survey->heap, &towers->list, start + 8 * count));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && tracts[end]->at.x == tracts[first]->at.x) {
            end++;
        }
        for (uint32_t x = 0; x < 8; x++) {
            add_tower(towers, tracts + first, end - first, x, z);
        }
    }
    karst_tower *list = towers->list.items;
    size_t north = start != 0 ? start - list[start - 1].in_row : 0;
    for (size_t i = start; i < towers->list.count; i++) {
        while (north < start && list[north].x < list[i].x) {
            north++;
        }
        if (north < start && list[north].x == list[i].x && list[north].z == list[i].z - 1) {
            list[i].north = (int32_t)north;
        }
        list[i].has_west = i != start && list[i - 1].x == list[i].x - 1;
        list[i].in_row = (uint32_t)(towers->list.count - start);
        list[i].column = (uint32_t)(COLUMNS * start + 8 * (i - start));
    }
    return KARST_OK;
}

karst_result karst_towers_build(karst_towers *towers) {
    const karst_basin *basin = towers->basin;
    karst_heap *heap = towers->basin->survey->heap;
    towers->list.count = towers->storeys.count = 0;
    TRY(ARRAY_RESERVE(heap, &towers->tracts, basin->tracts.count));
    const karst_tract **tracts = towers->tracts.items;
    size_t count = 0, storeys = 0;
    for (size_t i = 0; i < basin->tracts.count; i++) {
        tracts[count] = basin_tract_at(basin, i);
        size_t bricks = mask_count(&tracts[count]->bricks);
        storeys += bricks;
        count += bricks != 0;
    }
    TRY(ARRAY_RESERVE(heap, &towers->storeys, storeys));
    TRY(ARRAY_RESERVE(heap, &towers->layers, 8 * storeys));
    TRY(ARRAY_RESERVE(heap, &towers->levels, BRICK_VOXELS * storeys));
    qsort(tracts, count, sizeof(karst_tract *), compare_tracts);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && tracts[end]->at.z == tracts[first]->at.z) {
            end++;
        }
        for (uint32_t z = 0; z < 8; z++) {
            TRY(add_row(towers, tracts + first, end - first, z));
        }
    }
    return KARST_OK;
}

// Reading and writing -----------------------------------------------------------------------------

// Exchanges y and z, which is a transposition of 8 × 8 bytes.
static karst_mask in_layers(karst_mask mask) {
    static const uint64_t low_halves[] = {0x00FF00FF00FF00FFU, 0x0000FFFF0000FFFFU,
                                          0x00000000FFFFFFFFU};
    UNROLLED
    for (uint32_t step = 0; step < 3; step++) {
        uint32_t apart = 1U << step;
        UNROLLED
        for (uint32_t z = 0; z < 8; z++) {
            if (!(z & apart)) {
                uint64_t moved =
                    (mask.words[z] >> 8 * apart ^ mask.words[z + apart]) & low_halves[step];
                mask.words[z] ^= moved << 8 * apart;
                mask.words[z + apart] ^= moved;
            }
        }
    }
    return mask;
}

// The same for 512 levels, in either direction.
static void transpose_levels(uint8_t *restrict to, const uint8_t *restrict from) {
    for (size_t y = 0; y < 8; y++) {
        UNROLLED
        for (size_t z = 0; z < 8; z++) {
            memcpy(to + 64 * y + 8 * z, from + 64 * z + 8 * y, 8);
        }
    }
}

void karst_towers_read_levels(karst_towers *towers, size_t storey) {
    karst_storey *own = &towers->storeys.items[storey];
    karst_brick brick = draft_brick(own->draft, own->index);
    uint8_t *levels = towers->levels.items + storey * BRICK_VOXELS;
    const uint8_t *stored = karst_brick_channel(brick, KARST_CHANNEL_LIQUID);
    if (stored) {
        transpose_levels(levels, stored);
    } else {
        karst_mask solid = in_layers(brick_solid(brick));
        level_kernels()->mask_to_bytes(&solid, levels);
    }
    own->has_levels = true;
}

// `below` is the storey before it, and becomes this one.
static void read_storey(karst_towers *towers, size_t index, karst_brick *below) {
    karst_storey *storey = &towers->storeys.items[index];
    karst_layer_bits *layers = &towers->layers.items[8 * index];
    karst_brick brick = draft_brick(storey->draft, storey->index);
    storey->has_levels = storey->is_changed = false;
    storey->is_uniform = !brick.data;
    storey->repeats =
        storey->is_stacked && !brick.data && !below->data && brick.uniform == below->uniform;
    *below = brick;
    if (!brick.data) {
        uint64_t wet = brick.uniform == towers->liquid ? UINT64_MAX : 0;
        for (size_t y = 0; y < 8; y++) {
            layers[y] = (karst_layer_bits){brick.uniform == KARST_AIR ? UINT64_MAX : wet, wet, wet};
        }
        return;
    }
    karst_mask solid = in_layers(brick.data->solid), partial = {{0}};
    karst_mask wet = in_layers(karst_brick_voxels_of(brick, towers->liquid));
    if (brick.data->channels & LIQUID_BIT) {
        karst_towers_read_levels(towers, index);
        partial = levels_other_than(towers->levels.items + index * BRICK_VOXELS, KARST_LIQUID_FULL);
    }
    for (size_t y = 0; y < 8; y++) {
        uint64_t own = wet.words[y];
        layers[y] = (karst_layer_bits){own | ~solid.words[y], own, own & ~partial.words[y]};
    }
}

void karst_towers_read(karst_towers *towers, karst_material liquid) {
    towers->liquid = liquid;
    karst_brick below = brick_uniform(KARST_AIR);
    for (size_t i = 0; i < towers->storeys.count; i++) {
        read_storey(towers, i, &below);
    }
}

karst_result karst_towers_write(karst_towers *towers, karst_layer *scratch) {
    for (size_t i = 0; i < towers->storeys.count; i++) {
        const karst_storey *storey = &towers->storeys.items[i];
        if (storey->is_changed) {
            uint8_t levels[BRICK_VOXELS];
            karst_brick_room room;
            transpose_levels(levels, towers->levels.items + i * BRICK_VOXELS);
            karst_brick made = karst_brick_with_levels(draft_brick(storey->draft, storey->index),
                                                       towers->liquid, levels, scratch, room.bytes);
            TRY(karst_drafts_put(towers->basin->drafts, storey->draft, storey->index, made));
        }
    }
    return KARST_OK;
}

// Falling -----------------------------------------------------------------------------------------

static void note_levels(karst_layer_bits *bits, const uint8_t *levels) {
    uint8_t is_wet[COLUMNS], is_full[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++) {
        is_wet[column] = levels[column] != 0;
        is_full[column] = levels[column] == KARST_LIQUID_FULL;
    }
    bits->wet = bits->open & slice_of_flags(is_wet);
    bits->full = bits->open & slice_of_flags(is_full);
}

static void drop_layer(karst_towers *towers, size_t layer, uint64_t columns) {
    uint8_t *restrict upper = towers_change(towers, layer);
    uint8_t *restrict lower = towers_change(towers, layer - 1);
    const karst_mask slice = {{columns}};
    uint8_t moves[COLUMNS];
    for (uint32_t row = 0; row < 8; row++) {
        uint64_t flags = (row_flags(&slice, row) >> 7) * 0xFF;
        memcpy(moves + (size_t)8 * row, &flags, sizeof flags);
    }
    for (size_t column = 0; column < COLUMNS; column++) {
        uint8_t room = (uint8_t)(KARST_LIQUID_FULL - lower[column]);
        uint8_t moved = (uint8_t)MIN(upper[column], room) & moves[column];
        upper[column] -= moved;
        lower[column] += moved;
    }
    note_levels(&towers->layers.items[layer], upper);
    note_levels(&towers->layers.items[layer - 1], lower);
}

// Layers go from below, so a column of liquid drops as one.
void karst_towers_fall(karst_towers *towers) {
    const karst_layer_bits *layers = towers->layers.items;
    for (size_t i = 0; i < towers->storeys.count; i++) {
        const karst_storey *storey = &towers->storeys.items[i];
        for (size_t layer = 8 * i + !storey->is_stacked;
             layer < 8 * i + storey_telling_layers(storey); layer++) {
            uint64_t columns = layers[layer].wet & layers[layer - 1].open & ~layers[layer - 1].full;
            if (columns != 0) {
                drop_layer(towers, layer, columns);
            }
        }
    }
}

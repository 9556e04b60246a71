// Bricks, chunks and materials to bytes and back.
#include "voxel/codec.h"

#include "voxel/liquid.h"

#include <stdlib.h>

// A flood writes its bricks to the log in every tick, so levels go by the rows that say something.
static uint8_t *put_levels(uint8_t *out, const uint8_t *levels, const karst_mask *solid) {
    uint64_t defaults[BRICK_ROWS], rows = level_kernels()->telling_rows(levels, solid, defaults);
    for (out = put_bytes(out, &rows, sizeof rows); rows != 0; rows &= rows - 1) {
        out = put_bytes(out, levels + (size_t)8 * lowest_bit(rows), 8);
    }
    return out;
}

static void take_levels(karst_reader *reader, const karst_mask *solid, uint8_t *levels) {
    uint64_t rows;
    take_bytes(reader, &rows, sizeof rows);
    level_kernels()->mask_to_bytes(solid, levels);
    for (; rows != 0; rows &= rows - 1) {
        take_bytes(reader, levels + (size_t)8 * lowest_bit(rows), 8);
    }
}

uint8_t *karst_put_brick(uint8_t *out, karst_brick brick, const karst_id_map *map) {
    const karst_brick_data *data = brick.data;
    if (!data) {
        return put_varint(out, (uint64_t)map_id(map, brick.uniform) << 1);
    }
    out = put_varint(out, (uint64_t)data->palette_size << 1 | 1);
    out = put_varint(out, data->channels);
    out = put_bytes(out, &data->solid, sizeof data->solid);
    // The palette keeps its order, so the planes hold under any map.
    for (uint32_t i = 0; i < data->palette_size; i++) {
        karst_material id = map_id(map, data->palette[i]);
        out = put_bytes(out, &id, sizeof id);
    }
    const uint8_t *next = (const uint8_t *)brick_planes(data);
    const uint8_t *levels =
        data->channels & LIQUID_BIT ? karst_brick_channel(brick, KARST_CHANNEL_LIQUID) : NULL;
    if (levels) {
        out = put_levels(put_bytes(out, next, (size_t)(levels - next)), levels, &data->solid);
        next = levels + BRICK_VOXELS;
    }
    return put_bytes(out, next, (size_t)((const uint8_t *)data + brick_bytes(brick) - next));
}

// Copies the rest of a mixed brick to where brick.h expects it, without trusting what it says.
static karst_brick take_unchecked(karst_reader *reader, uint32_t palette_size,
                                  karst_brick_room *room) {
    karst_brick_data *data = (karst_brick_data *)room->bytes;
    data->palette_size = (uint16_t)palette_size;
    data->channels = (uint16_t)take_bounded(reader, (1U << CHANNEL_COUNT) - 1);
    take_bytes(reader, &data->solid, sizeof data->solid);
    take_bytes(reader, data->palette, palette_size * sizeof *data->palette);
    karst_brick brick = {data, KARST_AIR};
    size_t planes = brick_planes_offset(palette_size);
    size_t known = brick_channels_offset(palette_size);
    take_bytes(reader, room->bytes + planes, known - planes);
    // The first word of a band says how long it is.
    karst_band *band = (karst_band *)(room->bytes + known);
    band->rows = 0;
    if (data->channels & DISTANCE_BIT) {
        take_bytes(reader, &band->rows, sizeof band->rows);
        known += sizeof band->rows;
    }
    if (data->channels & LIQUID_BIT) {
        size_t levels = (size_t)((const uint8_t *)karst_brick_channel(brick, KARST_CHANNEL_LIQUID) -
                                 room->bytes);
        take_bytes(reader, room->bytes + known, levels - known);
        take_levels(reader, &data->solid, room->bytes + levels);
        known = levels + BRICK_VOXELS;
    }
    take_bytes(reader, room->bytes + known, brick_bytes(brick) - known);
    return brick;
}

static int compare_layers(const void *a, const void *b) {
    return ((const karst_layer *)a)->material - ((const karst_layer *)b)->material;
}

// Splits an unchecked brick into rising layers. False unless its palette and planes are sound.
static bool split_checked(karst_brick brick, const karst_id_map *map, karst_layer *layers) {
    const karst_brick_data *data = brick.data;
    karst_mask unnamed = data->solid;
    for (uint32_t i = 0; i < data->palette_size; i++) {
        layers[i] = (karst_layer){brick_layer_voxels(brick, i), map_id(map, data->palette[i])};
        unnamed = mask_without(&unnamed, &layers[i].voxels);
        if (data->palette[i] == KARST_AIR || data->palette[i] >= map->count ||
            mask_is_empty(&layers[i].voxels)) {
            return false;
        }
    }
    for (uint32_t p = 0; p < bits_for(data->palette_size); p++) {
        karst_mask in_air = mask_without(&brick_planes(data)[p], &data->solid);
        unnamed = mask_or(&unnamed, &in_air);
    }
    qsort(layers, data->palette_size, sizeof *layers, compare_layers);
    for (uint32_t i = 1; i < data->palette_size; i++) {
        if (layers[i].material == layers[i - 1].material) {
            return false;
        }
    }
    return mask_is_empty(&unnamed);
}

// Whether a brick's band is just what its distances would be stored as, once they are settled.
static bool band_is_sound(karst_brick brick, int8_t *distances, karst_signs signs) {
    const karst_band *band = brick_band(brick);
    if (!band) {
        return true;
    }
    uint64_t packed[BAND_MAX_BYTES / sizeof(uint64_t)];
    karst_distances_settle(distances, &brick.data->solid, signs);
    size_t size = karst_band_pack(distances, &brick.data->solid, (karst_band *)packed);
    return size == band_bytes(band->rows) && memcmp(packed, band, size) == 0;
}

static karst_brick take_brick(karst_reader *reader, const karst_id_map *map, karst_signs signs,
                              karst_brick_parts *parts, karst_brick_room *room) {
    uint64_t tag = take_varint(reader);
    uint64_t number = tag >> 1;
    if (!reader_expect(reader, tag & 1 ? number <= BRICK_VOXELS : number < map->count)) {
        return brick_uniform(KARST_AIR);
    }
    if (!(tag & 1)) {
        return brick_uniform(map_id(map, (karst_material)number));
    }
    karst_brick unchecked = take_unchecked(reader, (uint32_t)number, room);
    if (!reader_expect(reader, split_checked(unchecked, map, parts->layers))) {
        return brick_uniform(KARST_AIR);
    }
    uint32_t stored = brick_channels(unchecked);
    const void *channels[CHANNEL_COUNT];
    karst_brick_read_channels(unchecked, parts->values, channels);
    int8_t *distances = (int8_t *)parts->values[KARST_CHANNEL_DISTANCE];
    if (!reader_expect(reader, band_is_sound(unchecked, distances, signs))) {
        return brick_uniform(KARST_AIR);
    }
    karst_brick brick = karst_brick_encode(parts->layers, number, channels, room->bytes);
    bool canonical = brick.data && brick_channels(brick) == stored;
    return reader_expect(reader, canonical) ? brick : brick_uniform(KARST_AIR);
}

karst_brick karst_take_brick(karst_reader *reader, const karst_id_map *map,
                             karst_brick_parts *parts, karst_brick_room *room) {
    return take_brick(reader, map, SIGNS_EXACT, parts, room);
}

karst_brick karst_take_coarse_brick(karst_reader *reader, const karst_id_map *map,
                                    karst_brick_parts *parts, karst_brick_room *room) {
    return take_brick(reader, map, SIGNS_COARSE, parts, room);
}

uint8_t *karst_put_chunk(uint8_t *out, const karst_chunk *chunk, const karst_id_map *map) {
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        out = put_brick(out, chunk_brick(chunk, index), map);
    }
    return out;
}

karst_result karst_take_chunk(karst_reader *reader, const karst_id_map *map, karst_heap *heap,
                              karst_writer *writer, karst_chunk **chunk) {
    karst_brick_parts *parts = karst_allocate(heap, sizeof *parts);
    if (!parts) {
        return FAIL_MEMORY();
    }
    karst_brick_room room = {{0}};
    karst_writer_begin(writer, NULL);
    for (uint32_t index = 0; index < CHUNK_BRICKS && !reader->failed; index++) {
        karst_write_brick(writer, index, karst_take_brick(reader, map, parts, &room));
    }
    karst_release(heap, parts, sizeof *parts);
    if (!reader_is_done(reader)) {
        return FAIL(KARST_ERROR_FORMAT, "its bricks are malformed");
    }
    return karst_writer_finish(writer, chunk);
}

// Among a material's coded flags: a value that is not the default follows.
enum { HAS_VISCOSITY = 1 << 16, HAS_REPOSE = 1 << 17 };

uint8_t *karst_put_material(uint8_t *out, const karst_material_desc *desc) {
    out = put_string(out, desc->name, strlen(desc->name));
    out = put_bytes(out, desc->colour, sizeof desc->colour);
    out = put_bytes(out, &desc->roughness, sizeof desc->roughness);
    out = put_bytes(out, &desc->emission, sizeof desc->emission);
    out = put_varint(out, desc->opacity);
    out = put_varint(out, desc->hardness);
    out = put_varint(out, desc->density);
    out = put_varint(out, desc->strength);
    out = put_bytes(out, desc->absorption, sizeof desc->absorption);
    out = put_bytes(out, desc->transmission, sizeof desc->transmission);
    out = put_bytes(out, desc->tiles, sizeof desc->tiles);
    bool has_repose = desc->flags & KARST_MATERIAL_LOOSE && desc->repose != DEFAULT_REPOSE;
    out = put_varint(out, desc->flags | (desc->viscosity > 1 ? HAS_VISCOSITY : 0) |
                              (has_repose ? HAS_REPOSE : 0));
    out = desc->viscosity > 1 ? put_varint(out, desc->viscosity) : out;
    return has_repose ? put_varint(out, desc->repose) : out;
}

void karst_take_material(karst_reader *reader, karst_material_desc *desc) {
    karst_material_desc taken = {.size = sizeof taken};
    take_text(reader, taken.name, sizeof taken.name);
    take_bytes(reader, taken.colour, sizeof taken.colour);
    take_bytes(reader, &taken.roughness, sizeof taken.roughness);
    take_bytes(reader, &taken.emission, sizeof taken.emission);
    taken.opacity = (karst_opacity)take_bounded(reader, KARST_TRANSLUCENT);
    taken.hardness = take_bounded(reader, UINT32_MAX);
    taken.density = take_bounded(reader, UINT32_MAX);
    taken.strength = take_bounded(reader, UINT32_MAX);
    take_bytes(reader, taken.absorption, sizeof taken.absorption);
    take_bytes(reader, taken.transmission, sizeof taken.transmission);
    take_bytes(reader, taken.tiles, sizeof taken.tiles);
    taken.flags = take_bounded(reader, UINT32_MAX);
    taken.viscosity = taken.flags & HAS_VISCOSITY ? take_bounded(reader, UINT32_MAX) : 1;
    taken.repose = taken.flags & HAS_REPOSE ? take_bounded(reader, UINT32_MAX) : DEFAULT_REPOSE;
    taken.flags &= ~(uint32_t)(HAS_VISCOSITY | HAS_REPOSE);
    reader_expect(reader, karst_material_read(&taken, desc) == KARST_OK);
}

bool karst_material_equal(const karst_material_desc *a, const karst_material_desc *b) {
    uint8_t first[CODED_MATERIAL_MAX_BYTES];
    uint8_t second[CODED_MATERIAL_MAX_BYTES];
    size_t size = (size_t)(karst_put_material(first, a) - first);
    return karst_put_material(second, b) == second + size && memcmp(first, second, size) == 0;
}

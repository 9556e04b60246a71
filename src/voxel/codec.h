// Bricks, chunks and materials to bytes and back, as docs/format.md describes. The bytes that are
// read are untrusted: they give a canonical brick, or they are refused.
#ifndef KARST_VOXEL_CODEC_H
#define KARST_VOXEL_CODEC_H

#include "base/bytes.h"
#include "voxel/writer.h"

enum {
    CODED_UNIFORM_MAX_BYTES = 3, // Any other brick takes no more than its brick_bytes().
    CODED_CHUNK_MAX_BYTES = CHUNK_BRICKS * BRICK_MAX_BYTES,
    CODED_MATERIAL_MAX_BYTES = 160,
};

// Turns the material ids of one table into those of another.
typedef struct karst_id_map {
    const karst_material *ids; // A permutation of the ids below `mapped`. The others stay the same.
    uint32_t mapped;
    uint32_t count; // Reading refuses the ids from here on.
} karst_id_map;

static inline karst_material map_id(const karst_id_map *map, karst_material id) {
    return id < map->mapped ? map->ids[id] : id;
}

// Room for the bytes of one brick.
typedef struct karst_brick_room {
    _Alignas(BRICK_ALIGNMENT) uint8_t bytes[BRICK_MAX_BYTES];
} karst_brick_room;

// A brick taken apart. It is too large for a stack.
typedef struct karst_brick_parts {
    karst_layer layers[BRICK_VOXELS + 1];
    uint16_t values[CHANNEL_COUNT][BRICK_VOXELS];
} karst_brick_parts;

// Writes any brick. put_brick() is the same, and quicker for the uniform ones.
uint8_t *karst_put_brick(uint8_t *out, karst_brick brick, const karst_id_map *map);

static inline uint8_t *put_brick(uint8_t *out, karst_brick brick, const karst_id_map *map) {
    return brick.data ? karst_put_brick(out, brick, map)
                      : put_varint(out, (uint64_t)map_id(map, brick.uniform) << 1);
}

// Reads a brick into `room`, with `parts` as scratch memory. It is air if the reader fails.
karst_brick karst_take_brick(karst_reader *reader, const karst_id_map *map,
                             karst_brick_parts *parts, karst_brick_room *room);

// The same for a brick above level 0.
karst_brick karst_take_coarse_brick(karst_reader *reader, const karst_id_map *map,
                                    karst_brick_parts *parts, karst_brick_room *room);

// The most bytes that a chunk's bricks take.
static inline size_t coded_chunk_bound(const karst_chunk *chunk) {
    return (size_t)CHUNK_BRICKS * CODED_UNIFORM_MAX_BYTES + chunk->brick_bytes;
}

// Writes the 512 bricks of a chunk.
uint8_t *karst_put_chunk(uint8_t *out, const karst_chunk *chunk, const karst_id_map *map);

// Makes a chunk from all that is left in a reader, with one reference for the caller.
karst_result karst_take_chunk(karst_reader *reader, const karst_id_map *map, karst_heap *heap,
                              karst_writer *writer, karst_chunk **chunk);

uint8_t *karst_put_material(uint8_t *out, const karst_material_desc *desc);

// Fails the reader unless karst_material_read() accepts the description.
void karst_take_material(karst_reader *reader, karst_material_desc *desc);

// Whether two descriptions agree in every field.
bool karst_material_equal(const karst_material_desc *a, const karst_material_desc *b);

#endif

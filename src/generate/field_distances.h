// The distance channel of a chunk from a field, which need not be a true distance itself.
//
// A cell has a distance if some cell within FIELD_MARGIN of it, on every axis, is on the other side
// of the surface. It is the field's value over its slope. All the others are at the limit.
// Call these from within karst_with_standard_floats().
#ifndef KARST_GENERATE_FIELD_DISTANCES_H
#define KARST_GENERATE_FIELD_DISTANCES_H

#include "field/field.h"

#include <karst/voxel.h>

enum {
    FIELD_MARGIN = KARST_DISTANCE_LIMIT / KARST_DISTANCE_ONE,
    FIELD_SIDE = KARST_CHUNK_SIZE + 2 * FIELD_MARGIN,
};

typedef struct karst_field_chunk {
    // The samples of the chunk and its margin, which the caller fills.
    float values[FIELD_SIDE * FIELD_SIDE * FIELD_SIDE];
    uint16_t numbers[FIELD_SIDE * FIELD_SIDE * FIELD_SIDE];

    // By the grid's z and y, a bit for each x of the chunk: whether air, [0], or solid, [1], is
    // near.
    uint64_t near[2][FIELD_SIDE][FIELD_SIDE];
    const karst_field_grid *grid;
    karst_field_tape tape;
    karst_field_instruction room[]; // For two tapes.
} karst_field_chunk;

static inline size_t field_chunk_size(const karst_field_tape *tape) {
    return sizeof(karst_field_chunk) + 2 * (size_t)tape->count * sizeof(karst_field_instruction);
}

// Comes after the samples have been filled from `grid`, with a reach of FIELD_MARGIN.
void karst_field_chunk_prepare(karst_field_chunk *chunk, const karst_field_tape *tape,
                               const karst_field_grid *grid);

// Gives the 512 distances of a brick. False, and they are not set, if all are at the limit.
bool karst_field_chunk_distances(karst_field_chunk *chunk, uint32_t brick, int8_t *distances);

#endif

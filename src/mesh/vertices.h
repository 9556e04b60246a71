// Smooth vertices, a batch at a time, and the reading of the samples that they come from.
#ifndef KARST_MESH_VERTICES_H
#define KARST_MESH_VERTICES_H

#include "mesh/block.h"

#include <float.h>
#include <math.h>

enum { BATCH = 64, BATCH_ALIGNMENT = 32 };

typedef float batch_floats[BATCH];

// Vertices lie on a lattice of this many steps a cell, and never on a cell's side. So positions are
// exact wherever the block is, and a distance of zero makes no triangle collapse.
enum { CELL_STEPS = 1024 };

typedef struct karst_vertices {
    _Alignas(BATCH_ALIGNMENT)
        batch_floats position[3]; // In cells, from the block's first inner sample.
    batch_floats normal[3];
    karst_material material[BATCH];
} karst_vertices;

// From 1 to BATCH spots of one slice. The list can be read on to a whole number of lanes.
typedef struct karst_spots {
    const uint32_t *list;
    size_t count;
    uint32_t pitch;
    int32_t z;
} karst_spots;

// The product stands in for a division, and is exact for any block.
static ALWAYS_INLINE uint32_t spot_row(const karst_spots *spots, size_t index) {
    uint64_t reciprocal = ((uint64_t)1 << 40) / spots->pitch + 1;
    return (uint32_t)(spots->list[index] * reciprocal >> 40);
}

static ALWAYS_INLINE void locate_spot(const karst_spots *spots, size_t index, int32_t at[3]) {
    at[1] = (int32_t)spot_row(spots, index);
    at[0] = (int32_t)(spots->list[index] - at[1] * spots->pitch);
    at[2] = spots->z;
}

static ALWAYS_INLINE void find_addresses(const karst_sample_array *array, const karst_spots *spots,
                                         const char **restrict addresses) {
    const char *slice = sample_address(array, 0, 0, spots->z);
    ptrdiff_t step = array->strides[0];
    ptrdiff_t skip = array->strides[1] - (ptrdiff_t)spots->pitch * step; // At the end of each row.
    for (size_t i = 0; i < spots->count; i++) {
        addresses[i] =
            slice + ((ptrdiff_t)spots->list[i] * step + (ptrdiff_t)spot_row(spots, i) * skip);
    }
}

// The array that gives a block its shape.
static inline const karst_sample_array *block_shape(const karst_block *block) {
    return block->distances.data ? &block->distances : &block->materials;
}

// Reads a shape of any type as a distance.
static ALWAYS_INLINE float read_distance(karst_sample_type type, const char *address) {
    if (type == KARST_SAMPLE_FLOAT) {
        float distance;
        memcpy(&distance, address, sizeof distance);
        return distance;
    }
    if (type == KARST_SAMPLE_INT8) {
        return (float)*(const int8_t *)address;
    }
    return (float)(2 * (read_material(type, address) == KARST_AIR) - 1);
}

// Floats are told apart by their bits, which no denormal mode changes.
static ALWAYS_INLINE bool read_solid(karst_sample_type type, const char *address) {
    if (type == KARST_SAMPLE_FLOAT) {
        int32_t bits;
        memcpy(&bits, address, sizeof bits);
        return bits <= 0;
    }
    return type == KARST_SAMPLE_INT8 ? *(const int8_t *)address <= 0
                                     : read_material(type, address) != KARST_AIR;
}

static ALWAYS_INLINE karst_material block_material(const karst_block *block, int32_t x, int32_t y,
                                                   int32_t z) {
    const karst_sample_array *materials = &block->materials;
    return materials->data ? read_material(materials->type, sample_address(materials, x, y, z)) : 1;
}

// Puts an offset of a few cells, of either sign, on the lattice of vertices.
static inline float snap_offset(float cells) {
    return (float)(int32_t)(cells * CELL_STEPS + copysignf(0.5F, cells)) * (1.0F / CELL_STEPS);
}

// Writes a batch to a mesh that has room for it, from vertex `first` on, as near no border.
static ALWAYS_INLINE void store_vertices(const karst_vertices *restrict vertices, size_t count,
                                         int32_t level, const karst_mesh *mesh, size_t first) {
    float cell_size = (float)(1 << level);
    float *restrict positions = mesh->positions + 3 * first;
    for (size_t i = 0; i < count; i++) {
        positions[3 * i] = vertices->position[0][i] * cell_size + 0.5F;
        positions[3 * i + 1] = vertices->position[1][i] * cell_size + 0.5F;
        positions[3 * i + 2] = vertices->position[2][i] * cell_size + 0.5F;
    }
    if (mesh->normals) {
        float *restrict normals = mesh->normals + 3 * first;
        for (size_t i = 0; i < count; i++) {
            normals[3 * i] = vertices->normal[0][i];
            normals[3 * i + 1] = vertices->normal[1][i];
            normals[3 * i + 2] = vertices->normal[2][i];
        }
    }
    if (mesh->materials) {
        memcpy(mesh->materials + first, vertices->material, count * sizeof *mesh->materials);
    }
    if (mesh->secondary_positions) {
        memcpy(mesh->secondary_positions + 3 * first, positions, 3 * count * sizeof *positions);
    }
    if (mesh->borders) {
        memset(mesh->borders + first, 0, count * sizeof *mesh->borders);
    }
}

#endif

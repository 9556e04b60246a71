// Blocks for the tests of the blocky meshers, and a slow model of their faces, cell by cell.
#ifndef KARST_TESTS_MESH_BLOCKY_FIXTURE_H
#define KARST_TESTS_MESH_BLOCKY_FIXTURE_H

#include "base/box.h"
#include "base/compiler.h"
#include "support/test.h"

#include <karst/quads.h>

typedef struct grid {
    karst_box inner; // From 0.
    karst_box box;   // With the padding.
    karst_material *materials;
} grid;

// Air, for grid_destroy().
grid grid_create(karst_int3 size, int32_t padding);
void grid_destroy(grid *block);

// Overlapping boxes of air and of the given materials, and a few single cells.
void grid_scatter(grid *block, uint64_t *seed, const karst_material *materials, size_t count);

karst_samples grid_samples(const grid *block);

static inline karst_material grid_get(const grid *block, karst_int3 at) {
    return box_holds(block->box, at) ? block->materials[box_index(block->box, at)] : KARST_AIR;
}

static inline void grid_set(grid *block, karst_int3 at, karst_material material) {
    block->materials[box_index(block->box, at)] = material;
}

// Buffers with dirty, unaligned scratch memory, and their release.
karst_quads quads_create(size_t capacity);
void quads_destroy(karst_quads *quads);
karst_mesh triangles_create(size_t vertices, size_t indices);
void triangles_destroy(karst_mesh *mesh);

// These measure first, and then mesh into buffers of just that size.
karst_quads quads_of(const karst_samples *samples, const karst_blocky_desc *desc);
karst_mesh triangles_of(const karst_samples *samples, const karst_blocky_desc *desc);

// Counts the faces of a box of cells that the quads miss, repeat, invent, or give the wrong
// material or shading.
size_t count_wrong_faces(const grid *block, karst_box box, const karst_blocky_desc *desc,
                         const karst_quads *quads);

#endif

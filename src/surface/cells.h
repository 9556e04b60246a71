// Reading a box of cells out of bricks, as the plain arrays that the meshers take.
#ifndef KARST_SURFACE_CELLS_H
#define KARST_SURFACE_CELLS_H

#include "surface/looks.h"

#include <karst/mesh.h>

// Some chunks of one level, which the grid's maker keeps alive. NULL is air.
typedef struct karst_chunk_grid {
    karst_box extent;
    const karst_chunk *const *chunks; // x runs fastest.
    const karst_looks *looks;         // Tells the liquids, where the distances are the ground's.
    bool is_drained;                  // Liquids read as air.
} karst_chunk_grid;

// `at` is in bricks. Outside the grid there is air.
static inline karst_brick grid_brick(const karst_chunk_grid *grid, karst_int3 at) {
    karst_int3 place = int3_shift_down(at, CHUNK_SHIFT - BRICK_SHIFT);
    const karst_chunk *chunk =
        box_holds(grid->extent, place) ? grid->chunks[box_index(grid->extent, place)] : NULL;
    return chunk ? chunk_brick(chunk, place_index(at)) : brick_uniform(KARST_AIR);
}

// What a box of cells holds.
typedef struct karst_contents {
    bool has_air, has_solid;
    bool has_distances, has_fills; // One of its bricks stores them.
    bool has_materials;            // There may be solid materials other than `material`.
    karst_material material;       // Air if nothing is solid.
} karst_contents;

karst_contents karst_cells_survey(const karst_chunk_grid *grid, karst_box cells);

// Packed arrays over a box of cells. All but `materials` may be NULL.
typedef struct karst_cell_arrays {
    karst_box cells;
    karst_material *materials;
    int8_t *distances;
    uint8_t *fills;
} karst_cell_arrays;

// Fills the part of the arrays that is in a box. It is quickest for whole bricks along x.
void karst_cells_read(const karst_chunk_grid *grid, karst_box part,
                      const karst_cell_arrays *arrays);

// Fills all but a box that has been read with air. Distances mirror those within, so that the
// surface closes on the box's faces.
void karst_cells_close(karst_box part, const karst_cell_arrays *arrays);

// The cells of a block, with its padding.
static inline karst_box samples_cells(const karst_samples *samples) {
    karst_int3 first = int3_subtract(int3_shift_down(samples->origin, samples->level),
                                     int3_splat(samples->padding));
    return (karst_box){first, int3_add(first, samples->dimensions)};
}

// A block over some cells of a level, with no data.
static inline karst_samples samples_over(karst_box cells, int32_t level, int32_t padding) {
    karst_samples block = karst_samples_defaults();
    block.dimensions = int3_add(int3_subtract(cells.max, cells.min), int3_splat(2 * padding));
    block.padding = padding;
    block.level = level;
    block.origin = int3_scale(cells.min, 1 << level);
    return block;
}

// Points a block's arrays at its cells, which the arrays cover.
void karst_cells_lend(const karst_cell_arrays *arrays, karst_samples *samples);

#endif

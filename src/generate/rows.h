// One bit for each cell of a chunk. Shapes are drawn as whole rows along x, a word at a time; the
// rows are then folded, in place, into the masks of bricks.
#ifndef KARST_GENERATE_ROWS_H
#define KARST_GENERATE_ROWS_H

#include "voxel/layout.h"
#include "voxel/mask.h"

typedef struct karst_rows {
    uint64_t words[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE]; // By z and y. Bit x is the cell.
    bool is_used; // If not, all is clear and `words` is unset.
} karst_rows;

// An ellipsoid with a vertical axis. Lengths are in voxels.
typedef struct karst_ellipsoid {
    float x, y, z; // From the anchor that it is drawn at.
    float radius, half_height;
} karst_ellipsoid;

// Sets the cells of a chunk whose centres are in an ellipsoid. Only the way from the anchor to a
// cell counts, so neighbouring chunks draw parts of the very same shape.
void karst_rows_draw(karst_rows *rows, karst_box cells, int32_t level, karst_int3 anchor,
                     karst_ellipsoid ellipsoid);

// The distances from each cell of a chunk to the nearest of some ellipsoids.
typedef struct karst_ellipsoid_distances {
    int8_t cells[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE][KARST_CHUNK_SIZE]; // By z, y and x.
    bool is_used; // If not, all are at the limit and `cells` is unset.
} karst_ellipsoid_distances;

// Adds the ellipsoid that karst_rows_draw() would draw.
void karst_ellipsoid_gauge(karst_ellipsoid_distances *distances, karst_box cells, int32_t level,
                           karst_int3 anchor, karst_ellipsoid ellipsoid);

// Ends the drawing.
void karst_rows_fold(karst_rows *rows);

static inline karst_mask folded_brick(const karst_rows *rows, uint32_t brick) {
    karst_mask mask = {{0}};
    for (uint32_t z = 0; rows->is_used && z < 8; z++) {
        mask.words[z] = rows->words[brick / 64 * 8 + z][brick % 64];
    }
    return mask;
}

#endif

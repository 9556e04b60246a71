// The distances to the ground of a height field in one chunk: a cell's height over its column's
// top, shortened by the slope there.
#ifndef KARST_GENERATE_SLOPES_H
#define KARST_GENERATE_SLOPES_H

#include "generate/gauge.h"

enum {
    SLOPES_EDGE = KARST_CHUNK_SIZE + 1,
    SLOPES_REACH = 32, // Cells farther above or below their top than this are at the limit.
};

typedef struct karst_slopes {
    // By z and x: the top in 1/256 cell over the chunk's floor, and the distance that a cell of
    // height adds, in 1/256 of a step.
    int32_t tops[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE];
    int32_t gains[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE];
    // By a brick's z and x: only the cells between these two heights are short of the limit.
    int32_t lowest[8][8], highest[8][8];
} karst_slopes;

// What a proof must add above and below the tops, in cells.
static inline int32_t slopes_reach(const karst_generate_request *request) {
    return wants_distances(request) ? SLOPES_REACH + 1 : 0;
}

// Which voxel of a cell its column is sampled at: the middle one, or where distances are taken.
static inline int32_t column_offset(const karst_generate_request *request) {
    return wants_distances(request) ? 0 : (1 << request->level) / 2;
}

// Takes SLOPES_EDGE² heights in voxels, x fastest. A cell of the chunk's floor is just solid under
// the height `floor`. Call it from within karst_with_standard_floats().
void karst_slopes_measure(karst_slopes *slopes, const float *heights, int32_t floor, int32_t level);

// Gives the 512 distances of a brick. False, and they are not set, if all are at the limit.
bool karst_slopes_distances(const karst_slopes *slopes, uint32_t brick, int8_t *distances);

#endif

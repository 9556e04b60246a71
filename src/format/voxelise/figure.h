// A mesh on its way to voxels: its triangles in fixed point, in a box of whole chunks.
#ifndef KARST_FORMAT_VOXELISE_FIGURE_H
#define KARST_FORMAT_VOXELISE_FIGURE_H

#include "base/heap.h"
#include "voxel/mask.h"

// Positions are in 1/256 voxel from the centre of the box's first voxel, and are not negative.
typedef struct karst_figure {
    karst_heap *heap;
    karst_int3 size;           // In voxels.
    ARRAY(karst_int3) corners; // Three for each triangle.
} karst_figure;

// Finds the voxels whose centres the triangles enclose: a mask for each brick, x fastest.
karst_result karst_figure_fill(const karst_figure *figure, karst_mask *bricks);

#endif

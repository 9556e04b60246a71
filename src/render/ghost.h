// A stamp as the brush preview shows it: a small grid of colours, turned as the stamp is.
#ifndef KARST_RENDER_GHOST_H
#define KARST_RENDER_GHOST_H

#include "gpu/gpu.h"

#include <karst/edit.h>

// Zero it to start.
typedef struct karst_ghost {
    karst_prefab *prefab;      // A reference, or NULL while the grid is of nothing.
    karst_placement placement; // At the origin.
    uint32_t shift;            // A cell is 2^shift voxels a side.
    gpu_room cells;            // Over the stamp's bounds, x fastest. 0 is none.
} karst_ghost;

// Uploads a stamp's grid, unless it has only moved since the last call.
karst_result karst_ghost_follow(karst_ghost *ghost, karst_gpu *gpu, karst_heap *heap,
                                const karst_op *stamp);

void karst_ghost_release(karst_ghost *ghost);

#endif

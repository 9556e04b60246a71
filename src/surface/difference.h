// Finding the cells that differ between two versions of a chunk, in what meshers read of them.
#ifndef KARST_SURFACE_DIFFERENCE_H
#define KARST_SURFACE_DIFFERENCE_H

#include "voxel/chunk.h"

// Gives a tight box for each brick that has such cells, from the chunk's corner, and returns their
// number.
size_t karst_chunk_differences(const karst_chunk *before, const karst_chunk *after,
                               bool with_distances, karst_box boxes[CHUNK_BRICKS]);

#endif

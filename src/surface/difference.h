// Finding the cells that differ between two versions of a chunk, in what meshers read of them.
#ifndef KARST_SURFACE_DIFFERENCE_H
#define KARST_SURFACE_DIFFERENCE_H

#include "surface/looks.h"

// Boxes are from the chunk's corner.
typedef struct karst_differences {
    size_t count;
    karst_box ground[CHUNK_BRICKS]; // A tight one for each brick that differs with liquids as air.
    karst_box all;                  // Around those, and the wet bricks that differ at all.
} karst_differences;

void karst_chunk_differences(const karst_chunk *before, const karst_chunk *after,
                             const karst_looks *looks, bool with_distances,
                             karst_differences *found);

#endif

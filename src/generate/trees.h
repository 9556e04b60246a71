// The trees of the `terrain` world. The ground is divided into plots of one tree at most, and a
// tree depends only on the seed and its plot. A chunk grows every tree that can reach it and keeps
// its own part, so it never looks at a neighbour. Call these from within
// karst_with_standard_floats().
#ifndef KARST_GENERATE_TREES_H
#define KARST_GENERATE_TREES_H

#include "generate/land.h"
#include "generate/rows.h"

enum {
    TREE_LAST_LEVEL = 6, // Past this a tree is smaller than a cell.
    TREE_HEIGHT = 176,   // No tree is taller, in voxels.
};

typedef struct karst_forest {
    karst_rows wood, leaves, needles;
    karst_ellipsoid_distances *distances; // Optional.
} karst_forest;

// Whether a tree may have a part in a box of cells. If `forest` is not NULL the box is a chunk, and
// the trees are drawn, with roots that run on into the ground.
bool karst_find_trees(const karst_land *land, karst_box cells, int32_t level, karst_forest *forest);

#endif

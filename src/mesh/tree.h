// The layout of a bounding volume hierarchy over triangles.
#ifndef KARST_MESH_TREE_H
#define KARST_MESH_TREE_H

#include "mesh/indexed.h"

enum { TREE_MAX_DEPTH = 72 };

typedef struct tree_bounds {
    float low[3], high[3];
} tree_bounds;

typedef struct tree_node {
    tree_bounds bounds;
    uint32_t first; // A leaf's first triangle, or else the first of two children.
    uint32_t count; // Of a leaf's triangles, or else 0.
} tree_node;

typedef struct tree_triangle {
    float corners[3][3]; // In the mesh's order.
    uint32_t index;
} tree_triangle;

struct karst_mesh_tree {
    karst_heap heap;
    karst_winding winding;
    ARRAY(tree_node) nodes; // The root is the first. There are none without triangles.
    ARRAY(tree_triangle) triangles;
};

#endif

// Builds a bounding volume hierarchy from the top down, by the surface area heuristic over a few
// bins of each node's longest axis.
#include "mesh/tree.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

// Past FREE_DEPTH nodes are halved, so that no mesh makes a deeper tree than a cast can walk.
enum { LEAF_TRIANGLES = 4, BINS = 16, FREE_DEPTH = TREE_MAX_DEPTH - 30 };

static const tree_bounds no_bounds = {{INFINITY, INFINITY, INFINITY},
                                      {-INFINITY, -INFINITY, -INFINITY}};

typedef struct bin {
    tree_bounds bounds;
    uint32_t count;
} bin;

// How triangles fall into bins.
typedef struct binning {
    int axis;
    double low, scale;
} binning;

static void take_in(tree_bounds *bounds, const float low[3], const float high[3]) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = MIN(bounds->low[axis], low[axis]);
        bounds->high[axis] = MAX(bounds->high[axis], high[axis]);
    }
}

static void take_in_triangle(tree_bounds *bounds, const tree_triangle *triangle) {
    for (int k = 0; k < 3; k++) {
        take_in(bounds, triangle->corners[k], triangle->corners[k]);
    }
}

static float centre_of(const tree_triangle *triangle, int axis) {
    const float(*corners)[3] = triangle->corners;
    return corners[0][axis] / 4 + corners[1][axis] / 4 + corners[2][axis] / 4; // Cannot overflow.
}

static double extent_of(const tree_bounds *bounds, int axis) {
    return (double)bounds->high[axis] - bounds->low[axis];
}

// Adds a bin to a running sum, and gives the cost of casting against the sum's triangles.
static double add_bin(bin *sum, const bin *more) {
    take_in(&sum->bounds, more->bounds.low, more->bounds.high);
    sum->count += more->count;
    double x = extent_of(&sum->bounds, 0);
    double y = extent_of(&sum->bounds, 1);
    double z = extent_of(&sum->bounds, 2);
    return sum->count * (x * y + y * z + z * x);
}

// False if all the centres are at one point.
static bool choose_binning(const tree_triangle *triangles, uint32_t count, binning *chosen) {
    tree_bounds centres = no_bounds;
    for (uint32_t i = 0; i < count; i++) {
        const float centre[3] = {centre_of(triangles + i, 0), centre_of(triangles + i, 1),
                                 centre_of(triangles + i, 2)};
        take_in(&centres, centre, centre);
    }
    int axis = extent_of(&centres, 1) > extent_of(&centres, 0);
    axis = extent_of(&centres, 2) > extent_of(&centres, axis) ? 2 : axis;
    double extent = extent_of(&centres, axis);
    *chosen = (binning){axis, centres.low[axis], extent > 0 ? BINS / extent : 0};
    return extent > 0;
}

static int bin_of(const binning *bins, const tree_triangle *triangle) {
    int place = (int)((centre_of(triangle, bins->axis) - bins->low) * bins->scale);
    return MIN(place, BINS - 1);
}

// The first bin of the second child. The end bins are never empty, so neither is a child.
static int choose_cut(const tree_triangle *triangles, uint32_t count, const binning *chosen) {
    bin bins[BINS];
    for (int i = 0; i < BINS; i++) {
        bins[i] = (bin){no_bounds, 0};
    }
    for (uint32_t i = 0; i < count; i++) {
        bin *into = &bins[bin_of(chosen, triangles + i)];
        take_in_triangle(&into->bounds, triangles + i);
        into->count++;
    }
    double costs[BINS] = {0};
    bin below = {no_bounds, 0};
    bin above = {no_bounds, 0};
    for (int cut = 1; cut < BINS; cut++) {
        costs[cut] += add_bin(&below, &bins[cut - 1]);
        costs[BINS - cut] += add_bin(&above, &bins[BINS - cut]);
    }
    int best = BINS / 2;
    for (int cut = 1; cut < BINS; cut++) {
        best = costs[cut] < costs[best] ? cut : best;
    }
    return best;
}

// Moves the first child's triangles to the front, and counts them.
static uint32_t partition(tree_triangle *triangles, uint32_t count, int depth) {
    binning bins;
    if (depth >= FREE_DEPTH || !choose_binning(triangles, count, &bins)) {
        return count / 2;
    }
    int cut = choose_cut(triangles, count, &bins);
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (bin_of(&bins, triangles + i) < cut) {
            tree_triangle moved = triangles[i];
            triangles[i] = triangles[below];
            triangles[below++] = moved;
        }
    }
    return below;
}

static karst_result build_node(karst_mesh_tree *tree, uint32_t place, uint32_t first,
                               uint32_t count, int depth) {
    tree_node node = {no_bounds, first, count};
    if (count <= LEAF_TRIANGLES) {
        for (uint32_t i = first; i < first + count; i++) {
            take_in_triangle(&node.bounds, tree->triangles.items + i);
        }
    } else {
        TRY(ARRAY_RESERVE(&tree->heap, &tree->nodes, tree->nodes.count + 2));
        node = (tree_node){no_bounds, (uint32_t)tree->nodes.count, 0};
        tree->nodes.count += 2;
        uint32_t below = partition(tree->triangles.items + first, count, depth);
        TRY(build_node(tree, node.first, first, below, depth + 1));
        TRY(build_node(tree, node.first + 1, first + below, count - below, depth + 1));
        for (uint32_t child = node.first; child < node.first + 2; child++) {
            const tree_bounds *bounds = &tree->nodes.items[child].bounds;
            take_in(&node.bounds, bounds->low, bounds->high);
        }
    }
    tree->nodes.items[place] = node;
    return KARST_OK;
}

static karst_result build(karst_mesh_tree *tree, const karst_mesh *mesh) {
    uint32_t count = (uint32_t)(mesh->index_count / 3);
    if (count == 0) {
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(&tree->heap, &tree->triangles, count));
    TRY(ARRAY_RESERVE(&tree->heap, &tree->nodes, count));
    for (size_t corner = 0; corner < mesh->index_count; corner++) {
        tree_triangle *triangle = &tree->triangles.items[corner / 3];
        memcpy(triangle->corners[corner % 3], mesh_position(mesh, mesh_index(mesh, corner)),
               sizeof triangle->corners[0]);
        triangle->index = (uint32_t)(corner / 3);
    }
    tree->winding = mesh->winding;
    tree->nodes.count = 1;
    return build_node(tree, 0, 0, count, 0);
}

karst_result karst_mesh_tree_create(const karst_mesh *mesh, const karst_allocator *allocator,
                                    karst_mesh_tree **tree) {
    REQUIRE(tree);
    *tree = NULL;
    karst_mesh ours;
    TRY(karst_mesh_read(&ours, mesh));
    void *made;
    TRY(karst_heap_create_owner(allocator, sizeof(karst_mesh_tree), &made));
    karst_result result = build(made, &ours);
    if (result != KARST_OK) {
        karst_mesh_tree_destroy(made);
        return result;
    }
    *tree = made;
    return KARST_OK;
}

void karst_mesh_tree_destroy(karst_mesh_tree *tree) {
    if (tree) {
        ARRAY_RELEASE(&tree->heap, &tree->nodes);
        ARRAY_RELEASE(&tree->heap, &tree->triangles);
        karst_heap_destroy_owner(tree, sizeof *tree);
    }
}

// Ray casts against a tree of triangles. The triangle test follows Woop, Benthin and Wald's
// "Watertight Ray/Triangle Intersection" (2013): space is sheared so that the ray is an axis, and
// then two triangles work out the same number, but for its sign, for the edge that they share.
#include "base/error.h"
#include "mesh/tree.h"

#include <math.h>

// Boxes grow by this share of the largest coordinate, far more than rounding moves a triangle.
#define BOX_SLACK 0x1p-44

typedef struct caster {
    double origin[3];
    double inverse[3];                    // Of the unit direction.
    double low_origin[3], high_origin[3]; // Moved so that boxes seem to have the slack.
    int u, v, along;                      // `along` is the direction's longest axis.
    double shear_u, shear_v;
    double reach; // Shrinks to each hit.
    const tree_triangle *nearest;
    double weights[3];
} caster;

// A node that the ray enters.
typedef struct visit {
    const tree_node *node;
    double entry;
} visit;

static karst_result aim(caster *cast, const karst_mesh_ray *ray, double direction[3]) {
    bool sound = ray->reach >= 0;
    int along = 0;
    for (int axis = 0; axis < 3; axis++) {
        sound &= isfinite(ray->origin[axis]) && isfinite(ray->direction[axis]);
        along = fabs(ray->direction[axis]) > fabs(ray->direction[along]) ? axis : along;
    }
    if (!sound || ray->direction[along] == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a ray needs a finite origin, a finite direction that is "
                                          "not zero, and a reach of 0 or more");
    }
    for (int axis = 0; axis < 3; axis++) {
        direction[axis] = ray->direction[axis] / fabs(ray->direction[along]);
    }
    *cast = (caster){.u = (along + 1) % 3, .v = (along + 2) % 3, .along = along};
    cast->reach = ray->reach;
    cast->shear_u = direction[cast->u] * direction[along];
    cast->shear_v = direction[cast->v] * direction[along];
    double length = sqrt(dot_product(direction, direction));
    for (int axis = 0; axis < 3; axis++) {
        cast->origin[axis] = ray->origin[axis];
        cast->inverse[axis] = length / direction[axis];
    }
    return KARST_OK;
}

static void allow_slack(caster *cast, const tree_bounds *root) {
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        largest += fabs(cast->origin[axis]) + fabsf(root->low[axis]) + fabsf(root->high[axis]);
    }
    for (int axis = 0; axis < 3; axis++) {
        cast->low_origin[axis] = cast->origin[axis] + largest * BOX_SLACK;
        cast->high_origin[axis] = cast->origin[axis] - largest * BOX_SLACK;
    }
}

// A ray that lies in a face's plane gives NaN there, which both comparisons pass over.
static bool enters(const caster *cast, const tree_node *node, visit *found) {
    double entry = 0;
    double leaving = cast->reach;
    for (int axis = 0; axis < 3; axis++) {
        double low = (node->bounds.low[axis] - cast->low_origin[axis]) * cast->inverse[axis];
        double high = (node->bounds.high[axis] - cast->high_origin[axis]) * cast->inverse[axis];
        double first = cast->inverse[axis] < 0 ? high : low;
        double last = cast->inverse[axis] < 0 ? low : high;
        entry = MAX(first, entry);
        leaving = MIN(last, leaving);
    }
    *found = (visit){node, entry};
    return entry <= leaving;
}

static void try_triangle(caster *cast, const tree_triangle *triangle) {
    double u[3], v[3], depth[3], weights[3];
    for (int k = 0; k < 3; k++) {
        const float *corner = triangle->corners[k];
        depth[k] = corner[cast->along] - cast->origin[cast->along];
        u[k] = corner[cast->u] - cast->origin[cast->u] - cast->shear_u * depth[k];
        v[k] = corner[cast->v] - cast->origin[cast->v] - cast->shear_v * depth[k];
    }
    bool positive = false;
    bool negative = false;
    for (int k = 0; k < 3; k++) {
        weights[k] = u[(k + 1) % 3] * v[(k + 2) % 3] - v[(k + 1) % 3] * u[(k + 2) % 3];
        positive |= weights[k] > 0;
        negative |= weights[k] < 0;
    }
    if (positive == negative) {
        return;
    }
    double sum = weights[0] + weights[1] + weights[2];
    double distance = dot_product(weights, depth) / sum * cast->inverse[cast->along];
    if (distance >= 0 && distance <= cast->reach) {
        cast->reach = distance;
        cast->nearest = triangle;
        for (int k = 0; k < 3; k++) {
            cast->weights[k] = weights[k] / sum;
        }
    }
}

static void walk(caster *cast, const karst_mesh_tree *tree) {
    visit stack[TREE_MAX_DEPTH + 2];
    size_t count = enters(cast, tree->nodes.items, stack);
    while (count > 0) {
        visit next = stack[--count];
        if (next.entry > cast->reach) {
            continue;
        }
        for (uint32_t i = 0; i < next.node->count; i++) {
            try_triangle(cast, tree->triangles.items + next.node->first + i);
        }
        if (next.node->count == 0) {
            const tree_node *children = tree->nodes.items + next.node->first;
            visit *added = stack + count;
            size_t entered = enters(cast, children, added);
            entered += enters(cast, children + 1, added + entered);
            if (entered == 2 && added[0].entry < added[1].entry) { // The nearer goes on top.
                visit nearer = added[0];
                added[0] = added[1];
                added[1] = nearer;
            }
            count += entered;
        }
    }
}

karst_result karst_mesh_tree_cast(const karst_mesh_tree *tree, const karst_mesh_ray *ray,
                                  karst_mesh_hit *hit) {
    REQUIRE(tree);
    REQUIRE(ray);
    REQUIRE(hit);
    *hit = (karst_mesh_hit){0};
    caster cast;
    double direction[3];
    TRY(aim(&cast, ray, direction));
    if (tree->nodes.count > 0) {
        allow_slack(&cast, &tree->nodes.items->bounds);
        walk(&cast, tree);
    }
    if (!cast.nearest) {
        return KARST_OK;
    }
    const float(*corners)[3] = cast.nearest->corners;
    triangle_cross(corners[0], corners[1], corners[2], hit->normal);
    double length = sqrt(dot_product(hit->normal, hit->normal));
    double scale = length > 0 ? (tree->winding == KARST_CLOCKWISE ? -1 : 1) / length : 0;
    for (int k = 0; k < 3; k++) {
        hit->normal[k] *= scale;
        hit->weights[k] = cast.weights[k];
    }
    hit->found = true;
    hit->from_behind = dot_product(hit->normal, direction) > 0;
    hit->triangle = cast.nearest->index;
    hit->distance = cast.reach;
    return KARST_OK;
}

// Prefabs of one material, in the shapes that a convex decomposition finds hard.
#ifndef KARST_TESTS_BOWL_H
#define KARST_TESTS_BOWL_H

#include "base/box.h"

#include <karst/hull.h>

#include <math.h>
#include <stdlib.h>

// Whether the voxel whose centre is at a point is solid.
typedef bool (*shape_test)(double x, double y, double z);

// The lower half of the shell between the radii 51.2 and 64.
static inline bool in_bowl(double x, double y, double z) {
    double radius = sqrt(x * x + y * y + z * z);
    return y < 0 && radius >= 0.8 * 64 && radius <= 64;
}

// Samples a shape within `reach` of the origin. `allocator` may be NULL.
static inline karst_result shape_prefab(shape_test is_solid, int32_t reach,
                                        const karst_allocator *allocator, karst_prefab **prefab) {
    karst_material_desc stone = karst_material_defaults();
    stone.name[0] = 's';
    karst_prefab_desc desc = karst_prefab_defaults();
    desc.box = box_cube(int3_splat(-reach), 2 * reach);
    karst_material *voxels = calloc(MAX(box_volume(desc.box), 1), sizeof *voxels);
    FOR_EACH_IN_BOX (at, desc.box) {
        voxels[box_index(desc.box, at)] = is_solid(at.x + 0.5, at.y + 0.5, at.z + 0.5);
    }
    desc.voxels = voxels;
    desc.palette = &stone;
    desc.palette_count = 1;
    desc.allocator = allocator;
    karst_result result = karst_prefab_create(&desc, prefab);
    free(voxels);
    return result;
}

// Whether a point is in a hull, or within a hundredth of a voxel of all its planes.
static inline bool hull_holds(const karst_hull *hull, double x, double y, double z) {
    for (const uint8_t *at = hull->indices; at < hull->indices + hull->index_count; at += 3) {
        double sides[3][3];
        for (int i = 0; i < 3; i++) {
            double first = (double)hull->positions[3 * at[0] + i];
            sides[0][i] = (double)hull->positions[3 * at[1] + i] - first;
            sides[1][i] = (double)hull->positions[3 * at[2] + i] - first;
            sides[2][i] = (double[]){x, y, z}[i] - first;
        }
        double height = 0, length_squared = 0;
        for (int i = 0; i < 3; i++) {
            int u = (i + 1) % 3, v = (i + 2) % 3;
            double normal = sides[0][u] * sides[1][v] - sides[0][v] * sides[1][u];
            height += normal * sides[2][i];
            length_squared += normal * normal;
        }
        if (height > 0 && height * height > 1e-4 * length_squared) {
            return false;
        }
    }
    return true;
}

static inline bool hulls_hold(const karst_hulls *hulls, double x, double y, double z) {
    bool is_held = false;
    for (size_t i = 0; i < karst_hulls_count(hulls) && !is_held; i++) {
        is_held = hull_holds(karst_hulls_at(hulls, i), x, y, z);
    }
    return is_held;
}

typedef struct hull_cover {
    size_t bare_corners; // Of solid voxels that lie beside air.
    double volume_ratio; // Of the hulls, added up, to the voxels.
} hull_cover;

static inline hull_cover measure_cover(const karst_prefab *prefab, const karst_hulls *hulls) {
    hull_cover cover = {0, 0};
    double voxels = 0;
    const karst_box corners = box_grow(karst_prefab_solid_bounds(prefab), 1);
    FOR_EACH_IN_BOX (at, corners) {
        int solid = 0;
        for (int i = 0; i < 8; i++) {
            karst_int3 voxel = {at.x - (i & 1), at.y - (i >> 1 & 1), at.z - (i >> 2)};
            solid += karst_prefab_get(prefab, voxel) != KARST_AIR;
        }
        voxels += solid / 8.0;
        cover.bare_corners += solid % 8 != 0 && !hulls_hold(hulls, at.x, at.y, at.z);
    }
    for (size_t i = 0; i < karst_hulls_count(hulls); i++) {
        cover.volume_ratio += karst_hulls_at(hulls, i)->volume / voxels;
    }
    return cover;
}

#endif

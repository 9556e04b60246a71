// Between Godot's global positions and a world's grid.
#ifndef KG_SPACE_H
#define KG_SPACE_H

#include "boxes.h"
#include "engine.h"

#include <karst/voxel.h>

typedef struct kg_space {
    gd_transform to_global; // From the grid, in which a voxel is one unit.
    gd_basis to_grid;
    gd_basis turn; // Of `to_global`, without its scale.
    double voxel;  // A voxel's global edge.
} kg_space;

kg_space kg_space_of(gd_transform node, double voxel_size);

// What is not finite or is out of range comes out past Karst's limits, so that Karst refuses it.
karst_point kg_to_point(const kg_space *space, gd_vector3 position);
karst_fixed kg_to_length(const kg_space *space, double length);
karst_fixed kg_to_fixed(double number);
karst_int3 kg_to_direction(const kg_space *space, gd_vector3 direction);
karst_int3 kg_to_voxel(const kg_space *space, gd_vector3 position);
karst_box kg_to_box(const kg_space *space, gd_aabb box); // Around it, within the limits.

// The corners of a box that has turned with the grid, about its centre.
void kg_to_corners(const kg_space *space, gd_vector3 centre, gd_vector3 size,
                   karst_point corners[2]);

gd_vector3 kg_from_point(const kg_space *space, karst_point point);
double kg_from_length(const kg_space *space, karst_fixed length);
gd_vector3 kg_from_direction(const kg_space *space, karst_int3 direction); // Turned only.
gd_aabb kg_from_box(const kg_space *space, karst_box box);
gd_aabb kg_aabb_of(karst_box box); // Still in voxels.

// Places a mesh whose vertices are in voxels from a voxel's lowest corner.
gd_transform kg_place(const kg_space *space, karst_int3 origin);

// A global rotation as the grid sees it.
gd_basis kg_to_rotation(const kg_space *space, gd_basis rotation);

static inline float kg_dot(gd_vector3 a, gd_vector3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline gd_vector3 kg_along(gd_vector3 from, gd_vector3 way, double times) {
    return (gd_vector3){(float)(from.x + way.x * times), (float)(from.y + way.y * times),
                        (float)(from.z + way.z * times)};
}

static inline gd_vector3 kg_centre_of(gd_aabb box) {
    return kg_along(box.position, box.size, 0.5);
}

float kg_length(gd_vector3 vector);
float kg_scale_of(gd_basis basis, int axis);

#endif

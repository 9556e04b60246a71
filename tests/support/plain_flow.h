// The rule of docs/liquids.md for one liquid, as a plain sweep over every voxel of a tank.
#ifndef KARST_TESTS_PLAIN_FLOW_H
#define KARST_TESTS_PLAIN_FLOW_H

#include <karst/karst.h>

enum { PLAIN_WALL = -1 };

typedef struct plain_tank {
    karst_box box; // All outside it is wall.
    int viscosity;
    int16_t *levels; // Or PLAIN_WALL. x fastest, then y, then z.

    // Scratch memory.
    int32_t *well_of, *members;
    struct plain_well *wells;
    struct plain_link *links;
    struct plain_claim *claims;
    size_t well_count, link_count;
} plain_tank;

// Copies a loaded box of a world, in which the liquid's voxels are full. It aborts without memory.
plain_tank plain_tank_of(karst_world *world, karst_box box, karst_material liquid, int viscosity);
void plain_tank_release(plain_tank *tank);

// False if nothing moved.
bool plain_tank_tick(plain_tank *tank);

// The first voxel at which a world differs, as an index of `levels`, or -1.
int64_t plain_tank_difference(const plain_tank *tank, karst_world *world, karst_material liquid);

#endif

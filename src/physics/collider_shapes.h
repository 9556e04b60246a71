// Making the collider of one block.
#ifndef KARST_PHYSICS_COLLIDER_SHAPES_H
#define KARST_PHYSICS_COLLIDER_SHAPES_H

#include "physics/skin.h"
#include "voxel/store.h"

#include <karst/collider.h>

enum {
    COLLIDER_SHIFT = 5,
    COLLIDER_PADDING = 2, // How far a block looks past its faces, in voxels.
    COLLIDER_SPAN = KARST_COLLIDER_SIZE + 2 * COLLIDER_PADDING,
    COLLIDER_ROWS = KARST_COLLIDER_SIZE + 2 * KARST_BRICK_SIZE,
};

// Zero it, and set the first three.
typedef struct karst_collider_maker {
    karst_store *store;
    karst_collider_kind kind;
    karst_skin skin;
    uint64_t colliding[KARST_MAX_MATERIALS / 64]; // A bit for each material.

    // What collides, by z and y, from one brick before the block on each axis.
    uint64_t rows[COLLIDER_ROWS * COLLIDER_ROWS];
    int8_t samples[COLLIDER_SPAN][COLLIDER_SPAN][COLLIDER_SPAN];
    ARRAY(karst_collider_box) boxes;
} karst_collider_maker;

void karst_collider_maker_release(karst_collider_maker *maker);

// Gives NULL for a block that has no shapes. Hold no lock.
karst_result karst_collider_make(karst_collider_maker *maker, karst_int3 block,
                                 karst_collider **collider);

// NULL is allowed, in both.
void karst_collider_destroy(karst_heap *heap, karst_collider *collider);
bool karst_collider_equal(const karst_collider *a, const karst_collider *b);

#endif

// A world beside a plain array of its voxels, against which bodies are tested one voxel at a time.
#ifndef KARST_TESTS_PHYSICS_MODEL_H
#define KARST_TESTS_PHYSICS_MODEL_H

#include "base/point.h"
#include "support/worlds.h"

#include <karst/physics.h>

typedef struct model {
    karst_world *world;
    karst_box box; // All that is loaded.
    karst_material *voxels;
} model;

// Takes the world over.
model model_of(karst_world *world, karst_box box);
void model_release(model *scene);

bool model_touches(const karst_body *body, karst_point position, karst_int3 voxel);

// What karst_world_overlap() should say. Of the built-in materials only water does not collide.
karst_contact_outcome model_overlap(const model *scene, const karst_body *body,
                                    karst_point position);

static inline bool point_equal(karst_point a, karst_point b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

#endif

// A piece of debris: its body, and the job that finds its hulls.
#ifndef KARST_PHYSICS_DEBRIS_H
#define KARST_PHYSICS_DEBRIS_H

#include "base/error.h"
#include "base/jobs.h"
#include "physics/skin.h"
#include "voxel/store.h"

#include <karst/debris.h>

// What debris needs of its world.
typedef struct karst_debris_home {
    struct karst_world *world;
    karst_store *store;
    karst_jobs *jobs;
    float voxel_size;
} karst_debris_home;

struct karst_debris {
    karst_job job;
    karst_debris_home home;
    karst_debris_body body;
    karst_skin skin;
    karst_hulls_desc wanted;
    karst_box field_box; // In the prefab.
    int8_t *field;       // In a smooth world, a distance for each voxel of that box.

    karst_mutex lock; // Guards the next three.
    bool is_done;
    karst_hulls *hulls;
    karst_failure failure;
    karst_condition done;
};

// karst_debris_create().
karst_result karst_debris_make(karst_debris_home home, const karst_prefab *voxels,
                               const karst_debris_desc *desc, karst_debris **debris);

// Makes the prefab that karst_debris_settle() stamps, in the world's coordinates.
karst_result karst_debris_imprint(const karst_debris *debris, karst_point position,
                                  karst_quaternion orientation, karst_prefab **imprint);

#endif

// Debris: pieces of a world as rigid bodies for the game's physics engine, and their way back.
//
//     karst_world_cut(world, &blast, NULL, &removed);
//     karst_prefab_shatter(removed, pieces, 8, &count);
//     karst_debris_create(world, pieces[0], NULL, &debris);
//     ... the body flies, and comes to rest ...
//     karst_debris_settle(debris, position, orientation, NULL);
//
// Any thread may call any function here, except that nothing may overlap a debris's destruction.
#ifndef KARST_DEBRIS_H
#define KARST_DEBRIS_H

#include <karst/edit.h>
#include <karst/hull.h>
#include <karst/mesh.h>

#define KARST_MAX_SHARDS 256 // Of one prefab.

// Applies a carve or an explosion as karst_world_apply() does, and gives the caller a prefab of the
// voxels that it took away, but for those that do not collide. The prefab has the world's
// coordinates and ids.
KARST_API karst_result karst_world_cut(karst_world *world, const karst_op *op, karst_report *report,
                                       karst_prefab **removed);

// Gives the caller the pieces of a prefab that connect across faces, from the largest down and in
// the same coordinates. If there are more than `capacity`, the last one holds all the rest.
KARST_API karst_result karst_prefab_split(const karst_prefab *prefab, karst_prefab **pieces,
                                          size_t capacity, size_t *count);

// Breaks a prefab into at most `capacity` chunky shards, up to KARST_MAX_SHARDS, and gives them to
// the caller in the same coordinates. The same prefab always breaks in the same way. A shard of a
// prefab that is not convex may be in several pieces.
KARST_API karst_result karst_prefab_shatter(const karst_prefab *prefab, karst_prefab **shards,
                                            size_t capacity, size_t *count);

typedef struct karst_debris_desc {
    uint32_t size;
    const karst_hulls_desc *hulls; // Optional. Copied, without its origin.
} karst_debris_desc;

KARST_API void karst_debris_init(karst_debris_desc *desc, size_t size);

static inline karst_debris_desc karst_debris_defaults(void) {
    karst_debris_desc desc;
    karst_debris_init(&desc, sizeof desc);
    return desc;
}

// One piece of a world, with its mass, its mesh and its hulls.
typedef struct karst_debris karst_debris;

// Weighs and meshes a prefab that is not empty, and has one of the world's workers find its hulls.
// `desc` may be NULL for the defaults. The caller owns the debris, and destroys it before the
// world. Destroying NULL is allowed.
KARST_API karst_result karst_debris_create(karst_world *world, const karst_prefab *voxels,
                                           const karst_debris_desc *desc, karst_debris **debris);
KARST_API void karst_debris_destroy(karst_debris *debris);

// The debris owns this, and all that it points to.
typedef struct karst_debris_body {
    uint32_t size;
    const karst_prefab *voxels;
    uint64_t voxel_count;
    karst_point centre;   // Of mass, in the prefab. Put the body there, and nothing seems to move.
    double mass;          // In kg.
    double inertia[3][3]; // About the centre, in kg m².
    // In voxels from the centre, with normals and the prefab's entries as its materials. It is
    // smooth if the world is.
    const karst_mesh *mesh;
} karst_debris_body;

// What a physics engine needs, apart from the hulls.
KARST_API const karst_debris_body *karst_debris_get_body(const karst_debris *debris);

// Gives the hulls, in voxels from the centre, which the debris owns. Without `wait` that is NULL
// until a worker has made them. A world with no workers makes them in the first call.
KARST_API karst_result karst_debris_get_hulls(karst_debris *debris, bool wait,
                                              const karst_hulls **hulls);

// A rotation. It may have any length but zero. This struct will not grow.
typedef struct karst_quaternion {
    double x, y, z, w;
} karst_quaternion;

// Stamps the debris into the loaded air or liquid around it, as one op, with its centre at
// `position`. A voxel takes the material that its own centre lies in. So quarter turns keep every
// voxel that finds room, and other angles nearly their number. `report` may be NULL.
KARST_API karst_result karst_debris_settle(const karst_debris *debris, karst_point position,
                                           karst_quaternion orientation, karst_report *report);

#endif

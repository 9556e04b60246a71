// Paths for bodies that walk or fly, through what is loaded. The same world gives the same path on
// every machine. One thread at a time may use a path, while any other edits the world.
#ifndef KARST_PATH_H
#define KARST_PATH_H

#include <karst/physics.h>

#define KARST_MAX_FLYING_RADIUS 32      // In voxels.
#define KARST_MAX_PATH_SPAN (1 << 16)   // From the start to the goal, in voxels along an axis.
#define KARST_MAX_PATH_EFFORT (1 << 22) // The places that one search may try.

// The points that a body has yet to pass on its way to a goal.
typedef struct karst_path karst_path;

typedef struct karst_path_desc {
    uint32_t size;
    karst_point from, to; // A walker's feet, which drop to the ground, or a flying ball's centre.
    // The kind of character that walks it, which must outlive the path. It does not jump. With
    // NULL, a ball of `radius` flies.
    const karst_controller *walker;
    karst_fixed radius;
    karst_fixed drop; // How far a walker may fall, up to 1,024 voxels. 20 voxels.
    uint32_t spacing; // How far apart a walker's places are tried, from 1 to 16 voxels. 2.
    uint32_t effort;  // The most places that a search may try. 200,000.
} karst_path_desc;

KARST_API void karst_path_init(karst_path_desc *desc, size_t size);

static inline karst_path_desc karst_path_defaults(void) {
    karst_path_desc desc;
    karst_path_init(&desc, sizeof desc);
    return desc;
}

// Finds a short path, which the caller owns and destroys before the world. Fails with
// KARST_ERROR_NOT_FOUND if there is none or the body does not fit at an end, with
// KARST_ERROR_NOT_LOADED if an end is not loaded, and with KARST_ERROR_LIMIT once the effort is
// spent.
KARST_API karst_result karst_path_find(karst_world *world, const karst_path_desc *desc,
                                       karst_path **path);

// NULL is allowed.
KARST_API void karst_path_destroy(karst_path *path);

// The points that are still ahead, with straight lines between them. The last is the goal. They
// last until the path is next steered along or updated.
KARST_API const karst_point *karst_path_points(const karst_path *path, size_t *count);

// Passes the points that a body at `position` has reached, and says whether any is left.
KARST_API bool karst_path_advance(karst_path *path, karst_point position);

// Advances a walker's path, and gives the input that takes the character along it for one tick. One
// that starts at rest gets there: a path is walked in this way before it is returned.
KARST_API karst_result karst_path_steer(karst_path *path, const karst_character *character,
                                        karst_character_input *input);

// Keeps a path valid under edits: if the rest can no longer be followed, it finds a new one from
// `position`. It costs nothing while no chunk has changed. If it fails as karst_path_find() does,
// the path is left as it was. `changed` may be NULL.
KARST_API karst_result karst_path_update(karst_path *path, karst_point position, bool *changed);

#endif

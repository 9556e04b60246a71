// Streaming: the world keeps in memory what its viewers need, and lets the rest go.
//
// Around each viewer lie full detail, then mips that are reduced from it, and then far shells that
// come from the generator at their own resolution. All of them show edits. Ops and queries see
// only full detail. Any thread may call these.
#ifndef KARST_STREAM_H
#define KARST_STREAM_H

#include <karst/base.h>

#define KARST_MAX_DETAIL_RADIUS 30     // In chunks.
#define KARST_MAX_MIP_RADIUS 48        // In chunks.
#define KARST_MAX_FAR_RADIUS 8192      // In chunks.
#define KARST_MAX_SIMULATION_RADIUS 32 // In chunks.

// A place that the world is kept in memory around, such as a player's.
typedef struct karst_viewer karst_viewer;

typedef enum karst_shell_shape {
    KARST_SHELL_SPHERE,
    KARST_SHELL_CUBE, // By Chebyshev distance. It holds about twice as much.
} karst_shell_shape;

// Radii are in chunks of 64 voxels, and every voxel within one is covered. A radius that is not
// past the one before it adds nothing, so a server sets the last two to 0.
typedef struct karst_viewer_desc {
    uint32_t size;
    karst_point position;
    float facing[3];        // What lies this way comes first. Of any length; zero for no way.
    uint32_t detail_radius; // Full detail. At least 1, and 16 by default.
    uint32_t mip_radius;    // Mips. 24 by default. Past it, cells double as the distance does.
    uint32_t far_radius;    // Far shells. 640 by default, which is 4 km at 10 cm a voxel.
    karst_shell_shape shape;
    // Things fall and flow this far from the viewer's chunk along each axis, and wait where no
    // viewer is that near. With 0 the viewer has no say. The default of 8 lies within the default
    // detail, so that a tick has nothing to load.
    uint32_t simulation_radius;
} karst_viewer_desc;

KARST_API void karst_viewer_init(karst_viewer_desc *desc, size_t size);

static inline karst_viewer_desc karst_viewer_defaults(void) {
    karst_viewer_desc desc;
    karst_viewer_init(&desc, sizeof desc);
    return desc;
}

// Adds a viewer. The world owns it until it is destroyed, or the world is.
KARST_API karst_result karst_viewer_create(karst_world *world, const karst_viewer_desc *desc,
                                           karst_viewer **viewer);

// Removes a viewer. Later updates unload what only it wanted. NULL is allowed.
KARST_API void karst_viewer_destroy(karst_viewer *viewer);

// Moves a viewer, by any distance. With a NULL `facing` it keeps the way it faces.
KARST_API karst_result karst_viewer_move(karst_viewer *viewer, karst_point position,
                                         const float facing[3]);

// Changes all that describes a viewer.
KARST_API karst_result karst_viewer_change(karst_viewer *viewer, const karst_viewer_desc *desc);

// Does the calling thread's share of streaming: call it once a frame. It takes at least one small
// step unless another thread is at it, stops once `microseconds` have passed, and waits for no
// worker, disk or edit. A worker goes on with what is left, except for unloading. In a world
// without workers the steps include making chunks and saving; with them, it saves only once the
// unsaved edits have far outgrown their budget.
//
// It unloads every chunk that no viewer wants and that karst_world_load() does not hold. A failure
// tells of a chunk that could not be made; the rest go on, and it is tried again unless damaged.
KARST_API karst_result karst_world_update(karst_world *world, uint32_t microseconds);

// Updates until all that the viewers want is loaded and current. For loading screens and tools.
// `progress` may be NULL.
KARST_API karst_result karst_world_load_wanted(karst_world *world, const karst_progress *progress);

// Whether a box is loaded in full detail, and all that follows the world, such as a renderer or a
// mesh cache, has caught up with it. Colliders count where their last update asked for them.
KARST_API bool karst_world_is_ready(karst_world *world, karst_box box);

// Sets the budget for karst_world_used_bytes(): 1 GiB by default. While the world or a renderer's
// mirror is above 90% of its budget, the viewers' detail and mip radii shrink; below 70% they grow
// back. Edited chunks that are out of range may take an eighth of it before they are written out.
KARST_API karst_result karst_world_set_budget(karst_world *world, size_t bytes);

typedef struct karst_stream_stats {
    uint32_t size;
    uint32_t resident_chunks; // Of all levels.
    uint32_t wanted_chunks;
    uint32_t waiting_chunks; // Wanted, and not yet loaded or current.
    float pressure;          // The fullest budget's share that is in use.
    float radius_scale;      // What the detail and mip radii are multiplied by: 1, or less.
    uint64_t made_chunks;    // Since the world was made.
    bool is_settled;         // The last update left nothing to load, rebuild or unload.
    uint8_t reserved[7];
} karst_stream_stats;

// Fills the statistics, whose `size` must be set.
KARST_API karst_result karst_world_get_stream_stats(karst_world *world, karst_stream_stats *stats);

#endif

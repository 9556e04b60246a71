// A world: a generator, a seed and the ops applied since.
//
// Any thread may call any function here at any time, except that nothing may overlap
// karst_world_destroy(). Edits take turns, and no query sees half of one. Boxes are in voxels.
// Outside a bounded world there is only air, which is always loaded and which no op changes.
#ifndef KARST_WORLD_H
#define KARST_WORLD_H

#include <karst/edit.h>
#include <karst/generate.h>

#define KARST_MAX_REGION_CHUNKS (1 << 18) // The most chunks that one load or query may span.
#define KARST_MAX_WORKERS 256             // Of one world.

typedef struct karst_world_desc {
    uint32_t size;
    const karst_generator *generator; // Copied. By default the empty world's, or the file's.
    uint32_t seed;
    const void *parameters; // For the generator. Copied.
    size_t parameter_bytes;
    float voxel_size; // In metres. 0.1 by default.
    // Materials that take the ids from 1, ahead of the generator's. One with the name of a
    // generator's material stands in for it. Copied.
    const karst_material_desc *materials;
    size_t material_count;
    // Threads beside the caller's, or tasks at a time on `tasks`. With 0 all work is done on the
    // calling thread. By default, one less than the machine has cores.
    uint32_t workers;
    const karst_task_system *tasks;   // Optional. Copied.
    const karst_allocator *allocator; // Optional. Copied.
    // The memory for the latest ops and their undo images. Older ones are read from the world's
    // file, or without one are forgotten. 16 MiB by default.
    size_t history_bytes;
    // How long a change waits for others to share its save. 1000 by default. Saving has a thread of
    // its own, except that with no workers the first edit after that time does it.
    uint32_t save_delay_ms;
    // Keeps the distance to the surface beside each voxel, for smooth meshes and pictures. It is
    // fixed when a world is made, and a file remembers it.
    bool smooth;
    uint8_t reserved[3];
} karst_world_desc;

KARST_API void karst_world_init(karst_world_desc *desc, size_t size);

static inline karst_world_desc karst_world_defaults(void) {
    karst_world_desc desc;
    karst_world_init(&desc, sizeof desc);
    return desc;
}

// Makes a world with nothing loaded, and no file. The caller owns it.
KARST_API karst_result karst_world_create(const karst_world_desc *desc, karst_world **world);

// Frees a world, after its feeds, surfaces and renderers have been destroyed. NULL is allowed. A
// world with a file saves first, but only karst_world_flush() can tell of a failure.
KARST_API void karst_world_destroy(karst_world *world);

// Gives the box that holds the world. False if the world is endless, and the box is then all that
// coordinates can address. `bounds` may be NULL.
KARST_API bool karst_world_bounds(const karst_world *world, karst_box *bounds);

// Gives a box outside which all is air: the bounds, or for a model or a field in endless air, a box
// around that and all that was built. KARST_ERROR_LIMIT if there is none. It may wait for the disk.
KARST_API karst_result karst_world_extent(karst_world *world, karst_box *extent);

// A voxel's edge, in metres.
KARST_API float karst_world_voxel_size(const karst_world *world);

// Whether the world keeps distances.
KARST_API bool karst_world_is_smooth(const karst_world *world);

// The bytes that the world holds in memory.
KARST_API size_t karst_world_used_bytes(const karst_world *world);

// Materials ---------------------------------------------------------------------------------------

// Adds a material, or changes the one of that name. It is logged as an op, which undo passes over.
// `material` receives its id, and may be NULL.
KARST_API karst_result karst_world_set_material(karst_world *world, const karst_material_desc *desc,
                                                karst_material *material);

// Fills a description, whose `size` must be set.
KARST_API karst_result karst_world_get_material(karst_world *world, karst_material material,
                                                karst_material_desc *desc);

// Finds a material by its name, in any letter case. "air" is a name too.
KARST_API karst_result karst_world_find_material(karst_world *world, const char *name,
                                                 karst_material *material);

// The number of materials, air included. Their ids run from 0 without gaps.
KARST_API uint32_t karst_world_material_count(karst_world *world);

// Loading -----------------------------------------------------------------------------------------

// Brings every chunk of a box into memory, on the workers and the calling thread, and waits for
// them. They stay until they are unloaded. `progress` may be NULL. KARST_ERROR_FORMAT names a chunk
// that is damaged in the world's file; all the sound ones have then been loaded.
KARST_API karst_result karst_world_load(karst_world *world, karst_box box,
                                        const karst_progress *progress);

// Lets the chunks of a box leave memory again. No edit is lost.
KARST_API karst_result karst_world_unload(karst_world *world, karst_box box);

// Whether every voxel of a box can be read. Those past the coordinate limits never can.
KARST_API bool karst_world_is_loaded(karst_world *world, karst_box box);

// Edits -------------------------------------------------------------------------------------------

// Applies an op, whole or not at all. `report` may be NULL. It is refused if it touches a chunk
// that is not loaded, unless it has `load_first`, or if its bounds lie wholly outside a bounded
// world.
KARST_API karst_result karst_world_apply(karst_world *world, const karst_op *op,
                                         karst_report *report);

// Reports what karst_world_apply() would do, and changes no voxel. `load_first` still loads.
KARST_API karst_result karst_world_dry_run(karst_world *world, const karst_op *op,
                                           karst_report *report);

// Sets the voxels of a loaded box from an array in which x runs fastest, then y, then z. It is an
// op like any other: it has the same size limit, and leaves indestructible voxels alone.
KARST_API karst_result karst_world_write(karst_world *world, karst_box box,
                                         const karst_material *voxels, karst_report *report);

// Queries, which fail with KARST_ERROR_NOT_LOADED where they need a chunk that is not in memory ---

// Gives the material of one voxel.
KARST_API karst_result karst_world_get(karst_world *world, karst_int3 voxel,
                                       karst_material *material);

// Copies the voxels of a box to an array in which x runs fastest, then y, then z.
KARST_API karst_result karst_world_read(karst_world *world, karst_box box, karst_material *voxels);

// The same for the distances. Those of a blocky world are all at the limit.
KARST_API karst_result karst_world_read_distances(karst_world *world, karst_box box,
                                                  int8_t *distances);

// Copies a box into a prefab, which the caller owns and which may outlive the world. Its entries
// are the world's ids, and its voxel (0, 0, 0) is the world's `origin`.
KARST_API karst_result karst_world_copy(karst_world *world, karst_box box, karst_int3 origin,
                                        karst_prefab **prefab);

// Counts a box's voxels into counts[material], for the materials below `capacity`.
KARST_API karst_result karst_world_count(karst_world *world, karst_box box, uint64_t *counts,
                                         size_t capacity);

// The coarse grid: how many of each brick's 512 voxels are not air. `bricks` is in bricks, and the
// array is ordered as for karst_world_read().
KARST_API karst_result karst_world_read_coarse(karst_world *world, karst_box bricks,
                                               uint16_t *solid_counts);

// Casts a ray, in exact integers. Meeting an unloaded chunk is an outcome here, not a failure.
KARST_API karst_result karst_world_cast(karst_world *world, const karst_ray *ray, karst_hit *hit);

// The same for a ray that passes through liquids, as a tool's does.
KARST_API karst_result karst_world_aim(karst_world *world, const karst_ray *ray, karst_hit *hit);

// A hash of what a box holds and where, by material name: ids and history do not change it. The
// hashes of boxes that meet on brick borders add up to the hash of their union.
KARST_API karst_result karst_world_hash_region(karst_world *world, karst_box box, uint64_t *hash);

// A hash of how the world differs from its generator's output: 0 while it does not. It needs no
// chunk loaded, and takes constant time.
KARST_API uint64_t karst_world_hash(karst_world *world);

// The change feed ---------------------------------------------------------------------------------

// One consumer's place in the feed. One thread at a time.
typedef struct karst_feed karst_feed;

// Starts following a world; the first entries load all that is in memory. The caller owns the feed.
KARST_API karst_result karst_feed_create(karst_world *world, karst_feed **feed);
KARST_API void karst_feed_destroy(karst_feed *feed);

// Takes up to `capacity` entries, oldest first, and returns how many. They are stored `stride`
// bytes apart, which is sizeof(karst_change) for a plain array.
KARST_API size_t karst_feed_poll(karst_feed *feed, karst_change *changes, size_t capacity,
                                 size_t stride);

#endif

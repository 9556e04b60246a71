// A world's surface: blocks of its samples for the meshers, and the mesh cache, which keeps the
// meshes of a streamed and edited world current.
#ifndef KARST_SURFACE_H
#define KARST_SURFACE_H

#include <karst/quads.h>

// Samples -----------------------------------------------------------------------------------------

// Where a world's samples go, and what was found among them.
typedef struct karst_sampling {
    uint32_t size;
    size_t capacity; // Of each buffer, in samples.
    karst_material *materials;
    // In 1/32 of a voxel up to level 2, and of a cell above it. NULL suits a blocky world: the
    // smooth meshers then go by the materials. They are the ground's, so above 0 in a liquid.
    int8_t *distances;
    uint8_t *fills; // For karst_mesh_liquids(). Optional.
    // In voxels. All outside it is air and need not be loaded, so that a mesh closes on its faces.
    // Everywhere, by default.
    karst_box region;
    bool load_first;   // Waits for the chunks that are not in memory, instead of failing. False.
    bool skip_uniform; // A uniform block is not written, and its arrays get no data. False.

    // Set by the call. A uniform block is all `material`, with no distances or fill levels of its
    // own.
    bool is_uniform;
    karst_material material;
    bool has_distances; // Some brick under the block carries KARST_CHANNEL_DISTANCE.
    uint8_t reserved[1];
} karst_sampling;

KARST_API void karst_sampling_init(karst_sampling *sampling, size_t size);

static inline karst_sampling karst_sampling_defaults(void) {
    karst_sampling sampling;
    karst_sampling_init(&sampling, sizeof sampling);
    return sampling;
}

// Reads the block that the dimensions, padding, level and origin of `samples` describe, and points
// its arrays at the buffers. The origin is a multiple of 2^level. Above level 0 the samples are the
// cells of the streamer's coarse chunks. It sees no half of an op, and fails with
// KARST_ERROR_NOT_LOADED where it lacks a chunk. Any thread.
KARST_API karst_result karst_world_sample(karst_world *world, karst_sampling *sampling,
                                          karst_samples *samples);

// The mesh cache ----------------------------------------------------------------------------------
//
// It meshes what the world's viewers see, and has the streamer load the chunks that this takes. So
// call karst_world_update() every frame, and then:
//
//     karst_surface_update(surface, 1000);
//     for (karst_surface_event event; karst_surface_poll(surface, &event);) { ... }
//
// A world may have several. Any thread may make these calls, but only one at a time for a surface.

#define KARST_MAX_SURFACE_REGIONS 1024 // Boxes in karst_surface_set_regions().
#define KARST_MAX_PLUG_IN_PADDING 8    // In samples.

// A mesh cache of one world.
typedef struct karst_surface karst_surface;

// What a vertex has beside its position.
enum {
    KARST_VERTEX_NORMAL = 1 << 0,
    KARST_VERTEX_MATERIAL = 1 << 1,
    KARST_VERTEX_TEXTURE = 1 << 2,   // `uvs` and `tiles`. Not for the smooth meshers.
    KARST_VERTEX_OCCLUSION = 1 << 3, // Shades quads too. Not for the smooth meshers.
    KARST_VERTEX_MORPH = 1 << 4,     // Only for Marching Cubes.
};

// A game's own mesher. Start from a zeroed struct.
typedef struct karst_plug_in_mesher {
    uint32_t size;
    int32_t padding;     // The samples that it reads around a block, on each side.
    size_t scratch_size; // In bytes.
    // Fills a mesh, as those of karst/mesh.h do: every buffer that is not NULL, or else it sets the
    // counts that it needs and returns KARST_ERROR_LIMIT, to be called again. It is called from
    // several threads at once, must not call the world, and is spared blocks that are all one
    // material. The samples have no liquids, and have distances in a smooth world.
    // karst_plug_in_error() can say why it fails.
    karst_result (*mesh)(void *user, const karst_samples *samples, karst_mesh *mesh);
    void *user;
} karst_plug_in_mesher;

// What a mesh cache makes, and for where.
typedef struct karst_surface_desc {
    uint32_t size;
    // KARST_MESHER_GREEDY. Surface Nets and Dual Contouring cannot meet another level, so they mesh
    // only full detail.
    karst_mesher mesher;
    const karst_plug_in_mesher *plug_in; // Takes the place of `mesher`. Optional. Copied.
    bool packed_quads;                   // Leaves out the triangles of a blocky mesher. False.
    uint32_t attributes;                 // KARST_VERTEX_*. Normals and materials.
    karst_winding winding;               // KARST_COUNTER_CLOCKWISE.
    int32_t atlas_columns, atlas_rows;   // As in karst_blocky_desc. 16.
    // The voxels of one mesh in full detail: 16, 32 or 64 along each axis. 32. A coarse mesh is
    // always a whole chunk.
    karst_int3 block_size;
    int32_t coarsest_level; // Nothing beyond its reach is meshed. KARST_MAX_LEVEL.
    // In a smooth world, a coarse chunk that loses more detail than this, as karst/detail.h
    // measures it, is split from `detail_reach` times as far away. 0, for distance alone.
    float detail_bar;
    float detail_reach; // From 1 to 16. 4.
    // Liquids get meshes of their own. Either way they are air to the mesher above. True.
    bool liquids;
    bool tight_bounds;    // Has the workers fit each mesh's `bounds`. False.
    bool opaque_cutouts;  // Leaves out the faces inside foliage, for drawing it solid. False.
    bool transitions;     // Closes the seams between levels. True.
    bool follows_viewers; // Without, only karst_surface_set_regions() counts. True.
    // Bytes of shown meshes. Near it, the viewers' radii shrink as for karst_world_set_budget(),
    // which counts the meshes too. 0, for no limit.
    size_t budget;
} karst_surface_desc;

KARST_API void karst_surface_init(karst_surface_desc *desc, size_t size);

static inline karst_surface_desc karst_surface_defaults(void) {
    karst_surface_desc desc;
    karst_surface_init(&desc, sizeof desc);
    return desc;
}

// Makes a mesh cache. The caller owns it. From now on karst_world_is_ready() waits for its meshes.
// `desc` may be NULL for the defaults.
KARST_API karst_result karst_surface_create(karst_world *world, const karst_surface_desc *desc,
                                            karst_surface **surface);

// Frees a surface and all its meshes, before its world is destroyed. NULL is allowed.
KARST_API void karst_surface_destroy(karst_surface *surface);

// Sets the boxes of voxels whose chunks are loaded and meshed in full detail wherever the viewers
// are, such as those around bodies that need colliders. Copied.
KARST_API karst_result karst_surface_set_regions(karst_surface *surface, const karst_box *boxes,
                                                 size_t count);

// One block's mesh, a chunk's liquids, or a transition of either. It is never empty. The surface
// owns it, and changes nothing in it but `finer_faces`. It lasts until the poll after its
// KARST_SURFACE_REMOVE.
typedef struct karst_surface_mesh {
    uint32_t size;
    uintptr_t user;        // The caller's to set. 0.
    karst_chunk_key chunk; // Gives the level.
    karst_int3 origin;     // The chunk's lowest voxel, which positions and quads are from.
    karst_box box;         // The block's voxels. A smooth mesh can reach a cell outside them.
    karst_box bounds; // With `tight_bounds`, the whole cells that hold it, in voxels from `origin`.
    karst_face transition; // The face of the chunk that it closes, or KARST_FACE_NONE.
    uint32_t finer_faces;  // For karst_uses_secondary(), if the triangles have `borders`.

    const karst_mesh *triangles; // With 32-bit indices. NULL for `packed_quads`.
    const float *morph_targets;  // x, y and z for each vertex, as from karst_mesh_morph().
    // A blocky mesher gives these even with triangles, of which quad i has 4 vertices from 4i on
    // and 6 indices from 6i on.
    const karst_quad *quads;
    size_t quad_count;
    // The opaque and cutout quads come first, in rising order of karst_face, and each face's end at
    // these counts. The rest are translucent.
    uint32_t face_ends[6];

    // The liquids of karst_mesh_liquids(). They have `triangles` even with `packed_quads`, and no
    // quads, `borders` or morph targets. So many of their first indices are translucent.
    bool is_liquid;
    uint32_t translucent_indices;
} karst_surface_mesh;

// The steps of a mesh's life, in order.
typedef enum karst_surface_event_kind {
    KARST_SURFACE_PREPARE, // A new mesh. Do the slow work, such as uploading, but keep it hidden.
    KARST_SURFACE_SHOW,    // Draw a prepared mesh from now on.
    KARST_SURFACE_RESEAM,  // A shown mesh has new `finer_faces`.
    KARST_SURFACE_REMOVE,  // Forget a shown mesh.
} karst_surface_event_kind;

// What to do with one mesh. This struct will not grow.
typedef struct karst_surface_event {
    karst_surface_event_kind kind;
    karst_surface_mesh *mesh;
} karst_surface_event;

// Starts a frame's budget for the polls, which includes the caller's time between them. A failure
// tells of one in the frames before. Work that ran out of memory is tried again; a chunk that its
// mesher fails on has no mesh until it next changes.
KARST_API karst_result karst_surface_update(karst_surface *surface, uint32_t microseconds);

// Works in small steps until it has an event, and returns false once there is no time or work left.
// It waits for no mesher, takes at least one step a frame, and overshoots by at most one. A step is
// some bookkeeping, one KARST_SURFACE_PREPARE, or all the other events of one op or one change of
// level: so poll until it is false, and no frame shows a hole. In a world without workers, meshing
// a chunk is a step too; in any other, a worker goes on with the bookkeeping after the last poll.
KARST_API bool karst_surface_poll(karst_surface *surface, karst_surface_event *event);

// What a mesh cache holds, and has done.
typedef struct karst_surface_stats {
    uint32_t size;
    uint32_t shown_meshes;
    size_t shown_bytes;
    uint32_t waiting_chunks; // They lack a mesh that is wanted.
    // Since the surface was made: the cells whose meshes were made or remade, and the transitions.
    uint64_t meshed_cells, meshed_transitions;
    bool is_settled; // The last poll left nothing to load, mesh or hand over.
    uint8_t reserved[7];
} karst_surface_stats;

// Fills the statistics, whose `size` must be set.
KARST_API karst_result karst_surface_get_stats(karst_surface *surface, karst_surface_stats *stats);

#endif

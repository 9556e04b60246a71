// Triangles in karst::render: the raster path, which draws the world from a mesh cache, and the
// game's own meshes, which either path draws. Threads are as in karst/render.h.
#ifndef KARST_RASTER_H
#define KARST_RASTER_H

#include <karst/gpu.h>
#include <karst/surface.h>

#define KARST_MAX_POOL_BYTES ((uint64_t)1 << 31) // These two bound `pool_bytes`,
#define KARST_MIN_POOL_BYTES ((uint64_t)1 << 20) // and a renderer's `own_mesh_bytes`.
#define KARST_MAX_INSTANCES (1 << 16)            // In one frame.
#define KARST_MAX_SHADOW_CASCADES 4              // Shadow maps.
#define KARST_MAX_SHADOW_SIZE 4096               // Texels along a side of one.

// The raster path ---------------------------------------------------------------------------------

// Put one in karst_renderer_desc.raster. The renderer then meshes what the world's viewers see: as
// cubes, or as a smooth surface in a smooth world.
typedef struct karst_raster_desc {
    uint32_t size;
    // The GPU memory that is reserved for the world's meshes, once. Near it, the viewers' radii
    // shrink. 0, for 176 MiB in a blocky world and 384 in a smooth one, whose meshes are larger.
    uint64_t pool_bytes;
    // Also keeps the mirror, and traces the light through it. Without, the lighting is always
    // plain, only the sun casts shadows, and those come from shadow maps. False.
    bool mirror;
    karst_mesher smooth_mesher;     // Marching Cubes, the one that has coarse levels.
    bool transitions;               // These three are as in karst_surface_desc.
    float detail_bar, detail_reach; // A blocky world makes no use of them.
    bool occlusion_culling;         // It changes a frame's cost, and none of its pixels. True.
    bool counts_fragments;          // For the statistics. It may slow a frame. False.
    uint8_t reserved[2];
} karst_raster_desc;

KARST_API void karst_raster_init(karst_raster_desc *desc, size_t size);

static inline karst_raster_desc karst_raster_defaults(void) {
    karst_raster_desc desc;
    karst_raster_init(&desc, sizeof desc);
    return desc;
}

// The renderer's own mesh cache, or NULL if it ray marches. Set its regions and read its
// statistics, but leave updating, polling and destroying it to the renderer.
KARST_API karst_surface *karst_renderer_surface(karst_renderer *renderer);

// What the raster path holds, and has drawn.
typedef struct karst_raster_stats {
    uint32_t size;
    uint32_t meshes;         // Of the world, in the pool.
    uint32_t fading_meshes;  // The fades of those, in or out, that are under way.
    uint32_t refused_meshes; // Left out because the pool is full, until the radii have shrunk.
    uint64_t triangles;      // Of all in the pool. A quad is two.
    uint64_t reserved_bytes, used_bytes; // Of the pool.
    uint64_t device_bytes;               // All the GPU memory that the renderer holds.
    bool is_short_of_room;               // The pool is, or has been, so full as to cost detail.
    // These are of the last frame, and only karst_renderer_read_raster_stats() fills them: what
    // culling left for the views and for the shadow maps, and with `counts_fragments` the pixels
    // that the world's opaque triangles covered in the views, whether hidden or not.
    uint32_t drawn_triangles, shadow_triangles, fragments;
} karst_raster_stats;

// Each fills the statistics, whose `size` must be set. The second waits for the last frame.
KARST_API karst_result karst_renderer_get_raster_stats(const karst_renderer *renderer,
                                                       karst_raster_stats *stats);
KARST_API karst_result karst_renderer_read_raster_stats(karst_renderer *renderer,
                                                        karst_raster_stats *stats);

// The game's own meshes ---------------------------------------------------------------------------

typedef struct karst_gpu_mesh karst_gpu_mesh; // See karst/gpu_mesh.h.
typedef uint32_t karst_mesh_id;               // Never 0.

// Copies a mesh to the GPU: its positions, its indices, and its normals and materials if it has
// them. Without normals it is shaded flat, and without materials it is of material 1. Fails with
// KARST_ERROR_LIMIT if karst_renderer_desc.own_mesh_bytes has no room for it.
KARST_API karst_result karst_renderer_add_mesh(karst_renderer *renderer, const karst_mesh *mesh,
                                               karst_mesh_id *id);

// Frees a mesh without waiting for the frames that use it. A later mesh may get its id.
KARST_API karst_result karst_renderer_remove_mesh(karst_renderer *renderer, karst_mesh_id id);

// One appearance of a mesh in a frame. It is opaque, is lit as the world is, casts the sun's
// shadow, and shows in depths, hits and picks. Neighbours in the array that have the same mesh are
// drawn at once.
typedef struct karst_instance {
    uint32_t size;
    karst_mesh_id mesh;
    karst_point position; // Of the mesh's origin.
    float axes[3][3];     // Where its x, y and z axes point, in voxels. The identity.
    // Takes the place of the mesh's own, unless it is KARST_AIR, the default.
    karst_material material;
    uint32_t tint; // 0xRRGGBBAA in sRGB, which multiplies the colour. Alpha is ignored. White.
    const karst_gpu_mesh *gpu_mesh; // Takes the place of `mesh`. Optional.
} karst_instance;

KARST_API void karst_instance_init(karst_instance *instance, size_t size);

static inline karst_instance karst_instance_defaults(void) {
    karst_instance instance;
    karst_instance_init(&instance, sizeof instance);
    return instance;
}

#endif

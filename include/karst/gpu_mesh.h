// Meshes that never leave the GPU: a field and its brushes are sampled there, and turned into
// Marching Cubes triangles. Only the brushes cross the bus.
//
// The triangles are those that karst_mesh_smooth() makes of karst_field_block()'s samples, but that
// the GPU works in floats. Whichever thread may use the renderer may use its meshes.
#ifndef KARST_GPU_MESH_H
#define KARST_GPU_MESH_H

#include <karst/field_mesh.h>
#include <karst/raster.h>
#include <karst/render.h>

#define KARST_MAX_GPU_MESH_SAMPLES 513            // Along one axis.
#define KARST_MAX_GPU_MESH_CAPACITY (1 << 26)     // Vertices, and triangles.
#define KARST_MAX_GPU_MESH_BRUSHES 8191           // Of those that reach the samples.
#define KARST_MAX_GPU_MESH_INSTRUCTIONS (1 << 17) // Of the field and those brushes together.

// The sizes of a mesh, which are fixed when it is made.
typedef struct karst_gpu_mesh_desc {
    uint32_t size;
    karst_int3 samples; // Along each axis, from 2. 129 by default. Each takes 5 bytes.
    // The room for the mesh. A vertex takes 16 bytes, and a triangle 12. 2^19 each by default.
    uint32_t vertex_capacity, triangle_capacity;
    // Draws it through mesh shaders, and not indirectly. A device without them refuses. False.
    bool mesh_shaders;
    uint8_t reserved[3];
} karst_gpu_mesh_desc;

KARST_API void karst_gpu_mesh_init(karst_gpu_mesh_desc *desc, size_t size);

static inline karst_gpu_mesh_desc karst_gpu_mesh_defaults(void) {
    karst_gpu_mesh_desc desc;
    karst_gpu_mesh_init(&desc, sizeof desc);
    return desc;
}

// On the game's own device, whether it has enabled VK_EXT_mesh_shader's meshShader.
KARST_API bool karst_renderer_has_mesh_shaders(const karst_renderer *renderer);

// Makes an empty mesh, which the caller owns and destroys before the renderer ends or turns to
// another world. A karst_instance draws it, with a cell as its unit. Each material is the world's
// of that name, or else number 1. `desc` may be NULL for the defaults.
KARST_API karst_result karst_gpu_mesh_create(karst_renderer *renderer,
                                             const karst_gpu_mesh_desc *desc,
                                             karst_gpu_mesh **mesh);

// Waits for the GPU, and frees the mesh. NULL is allowed.
KARST_API void karst_gpu_mesh_destroy(karst_gpu_mesh *mesh);

// Meshes a field or a brush tape anew, ahead of the next frame. Sample (i, j, k) lies at the centre
// of that cell. It keeps no pointer, and sends the base field only if that or the cells have
// changed. A field that is refused leaves the mesh as it was.
KARST_API karst_result karst_gpu_mesh_update(karst_gpu_mesh *mesh, const karst_field_cells *cells);

// About the last update.
typedef struct karst_gpu_mesh_stats {
    uint32_t size;
    uint32_t vertices, triangles; // What the whole surface needs.
    uint32_t brushes;             // Those that reach the samples.
    uint32_t uploaded_bytes;
    // GPU times: of the upload, of finding the blocks that are all air or all solid, of sampling
    // the others, and of making the triangles. They are of all the updates that went ahead of the
    // newest frame, or of this call.
    double upload_ms, survey_ms, evaluate_ms, extract_ms;
} karst_gpu_mesh_stats;

// Waits for the last update, and fills the statistics, whose `size` must be set. If the surface did
// not fit, so that parts of it are missing, it fills them and fails with KARST_ERROR_LIMIT.
KARST_API karst_result karst_gpu_mesh_read_stats(karst_gpu_mesh *mesh, karst_gpu_mesh_stats *stats);

// Waits and fails as above, and copies out positions, normals, materials and indices as a mesher
// would. It needs no scratch memory. Positions are in cells, and materials are the field's own
// numbers. Blocks of 8³ cells come in any order, and each has its own copy of the vertices on its
// sides.
KARST_API karst_result karst_gpu_mesh_read(karst_gpu_mesh *mesh, karst_mesh *copy);

#endif

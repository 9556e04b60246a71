// A buffer that holds many meshes, in the forms that the vertex shaders pull.
#ifndef KARST_RENDER_RASTER_MESH_POOL_H
#define KARST_RENDER_RASTER_MESH_POOL_H

#include "gpu/gpu.h"
#include "mesh/indexed.h"
#include "render/pool.h"
#include "render/raster_shared.h"

#include <karst/mesh.h>

// Zero it to start.
typedef struct mesh_pool {
    karst_gpu_buffer *buffer;
    uint64_t bytes;
    karst_range_pool ranges; // In units of POOL_UNIT.
} mesh_pool;

// The first `kept_bytes` are never handed out. After a failure the pool is as it was.
karst_result karst_mesh_pool_init(mesh_pool *pool, karst_gpu *gpu, karst_heap *heap, uint64_t bytes,
                                  uint64_t kept_bytes, const char *purpose);
void karst_mesh_pool_release(mesh_pool *pool, karst_gpu *gpu);

static inline uint32_t mesh_pool_first(const mesh_pool *pool, pool_block block) {
    return pool_range_of(&pool->ranges, block)->offset;
}

static inline uint64_t triangle_units(const karst_mesh *mesh) {
    return mesh->vertex_count + (mesh->index_count + 3) / 4;
}

// Where a vertex is drawn, as karst_uses_secondary() has it.
static inline const float *drawn_position(const karst_mesh *mesh, size_t vertex,
                                          uint32_t finer_faces) {
    bool is_secondary =
        finer_faces && mesh->borders && karst_uses_secondary(mesh->borders[vertex], finer_faces);
    return (is_secondary ? mesh->secondary_positions : mesh->positions) + 3 * vertex;
}

// Uploads a mesh's vertices and then its indices, counter-clockwise, from a unit on.
karst_result karst_mesh_pool_write(const mesh_pool *pool, karst_gpu *gpu, uint32_t first,
                                   const karst_mesh *mesh, uint32_t finer_faces);

#endif

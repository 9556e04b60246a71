// Packing triangle meshes into a pool.
#include "render/raster/mesh_pool.h"

#include "base/error.h"

#include <math.h>

enum { PIECE = 3 << 14 }; // Of vertices or indices, that are uploaded at once.

_Static_assert(sizeof(pooled_vertex) == POOL_UNIT, "a unit is a vertex");

karst_result karst_mesh_pool_init(mesh_pool *pool, karst_gpu *gpu, karst_heap *heap, uint64_t bytes,
                                  uint64_t kept_bytes, const char *purpose) {
    karst_result result = karst_pool_init(&pool->ranges, heap, (uint32_t)(kept_bytes / POOL_UNIT),
                                          (uint32_t)((bytes - kept_bytes) / POOL_UNIT));
    if (result == KARST_OK) {
        result = karst_gpu_buffer_create(gpu, bytes, purpose, &pool->buffer);
    }
    pool->bytes = bytes;
    if (result != KARST_OK) {
        karst_mesh_pool_release(pool, gpu);
    }
    return result;
}

void karst_mesh_pool_release(mesh_pool *pool, karst_gpu *gpu) {
    karst_pool_release(&pool->ranges);
    karst_gpu_buffer_destroy(gpu, pool->buffer);
    *pool = (mesh_pool){0};
}

static uint32_t signed_byte(float value) {
    return (uint32_t)(value * 127 + 256.5F) & 0xFF;
}

// As pack_normal() in gbuffer.glsl.
static uint32_t pack_normal(const float normal[3]) {
    float sum = fabsf(normal[0]) + fabsf(normal[1]) + fabsf(normal[2]);
    if (!(sum > 0 && isfinite(sum))) {
        return NO_NORMAL;
    }
    float x = normal[0] / sum, y = normal[1] / sum;
    bool is_folded = normal[2] < 0;
    return signed_byte(is_folded ? copysignf(1 - fabsf(y), x) : x) |
           signed_byte(is_folded ? copysignf(1 - fabsf(x), y) : y) << 8;
}

static pooled_vertex pack_vertex(const karst_mesh *mesh, size_t vertex, uint32_t finer_faces) {
    const float *position = drawn_position(mesh, vertex, finer_faces);
    uint32_t normal = mesh->normals ? pack_normal(mesh->normals + 3 * vertex) : NO_NORMAL;
    uint32_t material = mesh->materials ? mesh->materials[vertex] : 1;
    return (pooled_vertex){position[0], position[1], position[2], normal | material << 16};
}

static void pack_indices(const karst_mesh *mesh, size_t first, size_t count, uint32_t *indices) {
    size_t turn = mesh->winding == KARST_CLOCKWISE;
    for (size_t i = 0; i < count; i += 3) {
        indices[i] = mesh_index(mesh, first + i);
        indices[i + 1] = mesh_index(mesh, first + i + 1 + turn);
        indices[i + 2] = mesh_index(mesh, first + i + 2 - turn);
    }
}

karst_result karst_mesh_pool_write(const mesh_pool *pool, karst_gpu *gpu, uint32_t first,
                                   const karst_mesh *mesh, uint32_t finer_faces) {
    uint64_t offset = (uint64_t)first * POOL_UNIT;
    void *staged = NULL;
    for (size_t done = 0; done < mesh->vertex_count; done += PIECE) {
        size_t count = MIN(mesh->vertex_count - done, PIECE);
        TRY(karst_gpu_upload(gpu, pool->buffer, offset, count * POOL_UNIT, &staged));
        for (size_t i = 0; i < count; i++) {
            ((pooled_vertex *)staged)[i] = pack_vertex(mesh, done + i, finer_faces);
        }
        offset += count * POOL_UNIT;
    }
    for (size_t done = 0; done < mesh->index_count; done += PIECE) {
        size_t count = MIN(mesh->index_count - done, PIECE);
        TRY(karst_gpu_upload(gpu, pool->buffer, offset, count * sizeof(uint32_t), &staged));
        pack_indices(mesh, done, count, staged);
        offset += count * sizeof(uint32_t);
    }
    return KARST_OK;
}

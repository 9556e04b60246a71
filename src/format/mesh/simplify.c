// Simplifies a block's mesh through meshoptimizer. Collapsing edges leaves a mesh's boundary as it
// was if no vertex on it moves, so the blocks still close one another.
#include "format/mesh/export.h"

#include <meshoptimizer.h>

static bool has_one_material(const karst_mesh *mesh, const uint32_t corners[3]) {
    const karst_material *materials = mesh->materials;
    return materials[corners[0]] == materials[corners[1]] &&
           materials[corners[1]] == materials[corners[2]];
}

karst_result karst_simplify(karst_heap *heap, karst_mesh *mesh, float share, float error) {
    if (mesh->index_count == 0) {
        return KARST_OK;
    }
    size_t bytes = mesh->index_count * sizeof(uint32_t);
    uint32_t *plain = karst_allocate(heap, bytes);
    if (!plain) {
        return FAIL_MEMORY();
    }
    // A triangle between two materials is held back, and so its edges count as boundary too.
    uint32_t *indices = mesh->indices;
    size_t plain_count = 0;
    size_t held = 0;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        bool is_plain = has_one_material(mesh, indices + i);
        memmove(is_plain ? plain + plain_count : indices + held, indices + i, 3 * sizeof *indices);
        *(is_plain ? &plain_count : &held) += 3;
    }
    const size_t stride = 3 * sizeof(float);
    size_t wanted = (size_t)((double)mesh->index_count * share);
    float extent = meshopt_simplifyScale(mesh->positions, mesh->vertex_count, stride);
    mesh->index_count =
        held + meshopt_simplify(indices + held, plain, plain_count, mesh->positions,
                                mesh->vertex_count, stride, wanted - MIN(wanted, held),
                                MIN(error / extent, 1), meshopt_SimplifyLockBorder, NULL);
    karst_release(heap, plain, bytes);
    return KARST_OK;
}

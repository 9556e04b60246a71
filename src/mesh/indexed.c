// Reading a finished mesh, which may have come from anywhere.
#include "mesh/indexed.h"

#include "base/error.h"
#include "base/options.h"

#include <math.h>

static karst_result check_layout(const karst_mesh *mesh) {
    if ((uint32_t)mesh->winding > KARST_CLOCKWISE ||
        (uint32_t)mesh->index_type > KARST_INDEX_UINT16) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh's `winding` or `index_type` does not exist");
    }
    if (mesh->index_count % 3 != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh has %zu indices, and each triangle needs three",
                    mesh->index_count);
    }
    if (MAX(mesh->index_count, mesh->vertex_count) / 3 > KARST_MAX_TRIANGLES) {
        return FAIL(KARST_ERROR_LIMIT, "the mesh is past the limit of %d triangles",
                    KARST_MAX_TRIANGLES);
    }
    if ((mesh->vertex_count > 0 && !mesh->positions) || (mesh->index_count > 0 && !mesh->indices)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh's `positions` or `indices` are NULL");
    }
    return KARST_OK;
}

karst_result karst_mesh_read(karst_mesh *ours, const karst_mesh *theirs) {
    *ours = karst_mesh_defaults();
    TRY(karst_options_read(ours, sizeof *ours, theirs, "karst_mesh"));
    TRY(check_layout(ours));
    for (size_t i = 0; i < 3 * ours->vertex_count; i++) {
        if (!isfinite(ours->positions[i])) {
            return FAIL(KARST_ERROR_ARGUMENT, "the position of vertex %zu is not finite", i / 3);
        }
    }
    for (size_t i = 0; i < ours->index_count; i++) {
        if (mesh_index(ours, i) >= ours->vertex_count) {
            return FAIL(KARST_ERROR_ARGUMENT, "triangle %zu uses vertex %u, and there are only %zu",
                        i / 3, mesh_index(ours, i), ours->vertex_count);
        }
    }
    return KARST_OK;
}

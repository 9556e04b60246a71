// Fills a caller's karst_mesh.
#include "mesh/output.h"

#include "base/error.h"
#include "base/options.h"

#include <string.h>

void karst_mesh_init(karst_mesh *mesh, size_t size) {
    const karst_mesh empty = {0};
    karst_options_write(mesh, size, &empty, sizeof empty);
}

karst_result karst_mesh_open(karst_mesh *output, karst_mesh *theirs) {
    *output = (karst_mesh){0};
    TRY(karst_options_read(output, sizeof *output, theirs, "karst_mesh"));
    if (theirs->size < offsetof(karst_mesh, index_count) + sizeof theirs->index_count) {
        return FAIL(KARST_ERROR_ARGUMENT, "the karst_mesh is cut short: start from its defaults");
    }
    output->vertex_count = theirs->vertex_count = 0;
    output->index_count = theirs->index_count = 0;
    if (output->winding != KARST_COUNTER_CLOCKWISE && output->winding != KARST_CLOCKWISE) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no winding %d", (int)output->winding);
    }
    if (output->index_type != KARST_INDEX_UINT32 && output->index_type != KARST_INDEX_UINT16) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no index type %d", (int)output->index_type);
    }
    if (output->vertex_capacity > 0 && !output->positions) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh has a `vertex_capacity` but no `positions`");
    }
    if (output->index_capacity > 0 && !output->indices) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh has an `index_capacity` but no `indices`");
    }
    return KARST_OK;
}

karst_result karst_mesh_require_scratch(const karst_mesh *output, size_t size) {
    size_t given = output->scratch ? output->scratch_size : 0;
    if (given < size) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the mesher needs %zu bytes of scratch memory, and was given %zu", size, given);
    }
    return KARST_OK;
}

void karst_mesh_add_indices(karst_mesh *output, const uint32_t *indices, size_t count) {
    size_t first = output->index_count;
    output->index_count += count;
    if (count == 0 || output->index_count > output->index_capacity) {
        return;
    }
    size_t second = output->winding == KARST_CLOCKWISE ? 2 : 1;
    if (output->index_type == KARST_INDEX_UINT16) {
        uint16_t *narrow = (uint16_t *)output->indices + first;
        for (size_t i = 0; i < count; i += 3) {
            narrow[i] = (uint16_t)indices[i];
            narrow[i + 1] = (uint16_t)indices[i + second];
            narrow[i + 2] = (uint16_t)indices[i + 3 - second];
        }
        return;
    }
    uint32_t *wide = (uint32_t *)output->indices + first;
    if (output->winding == KARST_COUNTER_CLOCKWISE) {
        memcpy(wide, indices, count * sizeof *wide);
        return;
    }
    for (size_t i = 0; i < count; i += 3) {
        wide[i] = indices[i];
        wide[i + 1] = indices[i + 2];
        wide[i + 2] = indices[i + 1];
    }
}

karst_result karst_mesh_close(const karst_mesh *output, karst_mesh *theirs) {
    theirs->vertex_count = output->vertex_count;
    theirs->index_count = output->index_count;
    // The highest index of each type is left free, since graphics APIs restart strips with it.
    bool narrow = output->index_type == KARST_INDEX_UINT16;
    if (output->vertex_count > (narrow ? UINT16_MAX : UINT32_MAX)) {
        return FAIL(KARST_ERROR_LIMIT, "the mesh has %zu vertices, which overflow %d-bit indices",
                    output->vertex_count, narrow ? 16 : 32);
    }
    if (output->vertex_count > output->vertex_capacity ||
        output->index_count > output->index_capacity) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the mesh needs room for %zu vertices and %zu indices, and the buffers hold "
                    "%zu and %zu",
                    output->vertex_count, output->index_count, output->vertex_capacity,
                    output->index_capacity);
    }
    return KARST_OK;
}

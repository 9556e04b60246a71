// Meshing into buffers that grow.
#include "physics/skin.h"

#include "base/error.h"

static karst_result make_room(karst_skin *skin, size_t vertices, size_t indices) {
    karst_mesh *mesh = &skin->mesh;
    mesh->vertex_capacity = mesh->index_capacity = 0;
    TRY(ARRAY_RESERVE(skin->heap, &skin->positions, 3 * vertices));
    TRY(ARRAY_RESERVE(skin->heap, &skin->indices, indices));
    if (skin->is_for_drawing) {
        TRY(ARRAY_RESERVE(skin->heap, &skin->normals, 3 * vertices));
        TRY(ARRAY_RESERVE(skin->heap, &skin->materials, vertices));
    }
    mesh->positions = skin->positions.items;
    mesh->normals = skin->normals.items;
    mesh->materials = skin->materials.items;
    mesh->indices = skin->indices.items;
    mesh->vertex_capacity = vertices;
    mesh->index_capacity = indices;
    return KARST_OK;
}

static karst_result run_mesher(karst_skin *skin, const karst_samples *samples) {
    karst_blocky_desc blocky = karst_blocky_defaults();
    blocky.without_t_junctions = !skin->is_for_drawing;
    return skin->is_smooth ? karst_mesh_smooth(samples, KARST_MESHER_MARCHING_CUBES, &skin->mesh)
                           : karst_mesh_blocky(samples, &blocky, &skin->mesh);
}

karst_result karst_skin_make(karst_skin *skin, const karst_samples *samples) {
    karst_mesh *mesh = &skin->mesh;
    karst_mesh_sizes sizes = {.scratch = karst_blocky_scratch_size()};
    TRY(skin->is_smooth ? karst_smooth_sizes(samples, KARST_MESHER_MARCHING_CUBES, &sizes)
                        : KARST_OK);
    TRY(ARRAY_RESERVE(skin->heap, &skin->scratch, sizes.scratch));
    if (mesh->size == 0) {
        *mesh = karst_mesh_defaults();
    }
    mesh->scratch = skin->scratch.items;
    mesh->scratch_size = sizes.scratch;
    karst_result result = run_mesher(skin, samples);
    if (result != KARST_ERROR_LIMIT || mesh->vertex_count == 0) {
        return result;
    }
    TRY(make_room(skin, MAX(mesh->vertex_count, mesh->vertex_capacity),
                  MAX(mesh->index_count, mesh->index_capacity)));
    return run_mesher(skin, samples);
}

void karst_skin_trim(karst_skin *skin) {
    ARRAY_RELEASE(skin->heap, &skin->scratch);
    skin->mesh.scratch = NULL;
    skin->mesh.scratch_size = 0;
}

void karst_skin_release(karst_skin *skin) {
    karst_skin_trim(skin);
    ARRAY_RELEASE(skin->heap, &skin->positions);
    ARRAY_RELEASE(skin->heap, &skin->normals);
    ARRAY_RELEASE(skin->heap, &skin->materials);
    ARRAY_RELEASE(skin->heap, &skin->indices);
}

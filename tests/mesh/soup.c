// Joins the meshes of many blocks, and counts the faults of the whole.
#include "mesh/soup.h"

#include "support/test.h"

#include <math.h>

void soup_add(soup *all, const karst_mesh *mesh, karst_int3 origin, uint32_t finer_faces) {
    void *grown =
        realloc(all->triangles, (all->count + mesh->index_count / 3 + 1) * sizeof *all->triangles);
    assert_non_null(grown);
    all->triangles = grown;
    for (size_t i = 0; i < mesh->index_count; i++) {
        size_t vertex = ((const uint32_t *)mesh->indices)[i];
        assert_true(vertex < mesh->vertex_count);
        bool moves = finer_faces != 0 && karst_uses_secondary(mesh->borders[vertex], finer_faces);
        const float *position = (moves ? mesh->secondary_positions : mesh->positions) + 3 * vertex;
        double *corner = all->triangles[all->count + i / 3][i % 3];
        corner[0] = origin.x + (double)position[0];
        corner[1] = origin.y + (double)position[1];
        corner[2] = origin.z + (double)position[2];
    }
    all->count += mesh->index_count / 3;
}

faults count_faults(soup *all) {
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_count = mesh.index_count = 3 * all->count;
    uint32_t *indices = mesh.indices = calloc(mesh.index_count + 1, sizeof *indices);
    mesh.positions = calloc(mesh.vertex_count + 1, sizeof(float[3]));
    assert_non_null(indices);
    assert_non_null(mesh.positions);
    for (uint32_t i = 0; i < mesh.index_count; i++) {
        indices[i] = i;
        for (int axis = 0; axis < 3; axis++) {
            double exact = all->triangles[i / 3][i % 3][axis] - floor(all->triangles[0][0][axis]);
            mesh.positions[3 * i + axis] = (float)exact;
            assert_true((float)exact == exact); // Rounding could close a crack.
        }
    }
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(karst_mesh_validate(&mesh, NULL, &report));
    free(mesh.positions);
    free(indices);
    free(all->triangles);
    *all = (soup){0};
    return (faults){report.boundary_edges + report.miswound_edges, report.crowded_edges,
                    report.pinched_vertices, report.degenerate_triangles, report.volume};
}

faults mesh_faults(const karst_mesh *mesh) {
    soup all = {0};
    soup_add(&all, mesh, (karst_int3){0, 0, 0}, 0);
    return count_faults(&all);
}

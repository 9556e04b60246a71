// Marching Cubes (Lorensen and Cline, 1987): a vertex on each edge that the surface crosses, and in
// each cell the triangles of its case.
#include "mesh/border.h"
#include "mesh/exact.h"
#include "mesh/output.h"
#include "mesh/sweep.h"

static void add_crossings(karst_sweep *sweep, int axis, int32_t z) {
    karst_sweep_find_crossed(sweep, axis, z, sweep->edges[axis], sweep->picked);
    for (spot_queue edges = sweep_queue(sweep, sweep->picked, z); queue_next(&edges);) {
        karst_vertices found;
        size_t first = sweep->output.vertex_count;
        karst_sweep_expect(sweep, edges.batch.count, 0);
        sweep->kernels->crossings(&sweep->block, &edges.batch, axis, &found);
        if (sweep->exact) {
            karst_exact_crossings(sweep->exact, &sweep->block, &edges.batch, axis, &found);
        }
        if (karst_sweep_add_vertices(sweep, &edges.batch, &found,
                                     sweep->vertices[edge_map(axis, z)])) {
            karst_border_store(&sweep->block, &found, edges.batch.count, &sweep->output, first);
        }
    }
}

static void add_triangles(karst_sweep *sweep, int32_t z) {
    karst_cell_layer layer = {.below = sweep_solid(sweep, z), .above = sweep_solid(sweep, z + 1)};
    for (uint32_t edge = 0; edge < CELL_EDGES; edge++) {
        layer.vertices[edge] =
            sweep->vertices[cell_edge_map(edge, z)] + cell_edge_offset(sweep, edge);
    }
    sweep->kernels->crossed_cells(&layer, sweep->edges, sweep->pitch, sweep->plane_size,
                                  sweep->picked);
    for (spot_queue cells = sweep_queue(sweep, sweep->picked, z); queue_next(&cells);) {
        uint32_t indices[16 * BATCH];
        karst_sweep_expect(sweep, 0, 6 * cells.batch.count);
        size_t count = sweep->kernels->cell_triangles(&layer, &cells.batch, indices);
        karst_mesh_add_indices(&sweep->output, indices, count);
    }
}

void karst_cubes_step(karst_sweep *sweep, int32_t z) {
    if (sweep_is_crossed(sweep, z, z)) {
        add_crossings(sweep, 0, z);
        add_crossings(sweep, 1, z);
    }
    if (z > sweep->low[2] && sweep_is_crossed(sweep, z - 1, z)) {
        add_crossings(sweep, 2, z - 1);
        add_triangles(sweep, z - 1);
    }
}

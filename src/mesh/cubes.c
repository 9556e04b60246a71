// Marching Cubes (Lorensen and Cline, 1987): a vertex on each edge that the surface crosses, and in
// each cell the triangles of its case.
#include "mesh/border.h"
#include "mesh/output.h"
#include "mesh/plane.h"
#include "mesh/sweep.h"

static void add_crossings(karst_sweep *sweep, int axis, int32_t z) {
    karst_sweep_find_crossed(sweep, axis, z, sweep->edges[axis], sweep->picked);
    for (spot_queue edges = sweep_queue(sweep, sweep->picked, z); queue_next(&edges);) {
        karst_vertices found;
        size_t first = sweep->output.vertex_count;
        sweep->kernels->crossings(&sweep->block, edges.batch, axis, &found);
        if (karst_sweep_add_vertices(sweep, edges.batch, &found,
                                     sweep->vertices[edge_map(axis, z)])) {
            karst_border_store(&sweep->block, &found, edges.batch.count, &sweep->output, first);
        }
    }
}

// Picks the cells whose corners are not all alike.
static void pick_cells(const karst_sweep *sweep) {
    const uint8_t *rows[4] = {sweep->solid[0], sweep->solid[0] + sweep->pitch / 8, sweep->solid[1],
                              sweep->solid[1] + sweep->pitch / 8};
    const uint8_t *along_x = sweep->edges[0];
    const uint8_t *along_y = sweep->edges[1];
    uint8_t *restrict picked = sweep->picked;
    for (size_t i = 0, size = sweep->plane_size; i < size; i += 8) {
        uint64_t any = 0;
        uint64_t all = UINT64_MAX;
        for (int row = 0; row < 4; row++) {
            any |= plane_word(rows[row] + i) | plane_word_after(rows[row] + i);
            all &= plane_word(rows[row] + i) & plane_word_after(rows[row] + i);
        }
        plane_set_word(picked + i, any & ~all & plane_word(along_x + i) & plane_word(along_y + i));
    }
}

static void add_triangles(karst_sweep *sweep, int32_t z) {
    karst_cell_layer layer = {.below = sweep->solid[z & 1], .above = sweep->solid[(z + 1) & 1]};
    for (uint32_t edge = 0; edge < CELL_EDGES; edge++) {
        layer.vertices[edge] =
            sweep->vertices[cell_edge_map(edge, z)] + cell_edge_offset(sweep, edge);
    }
    pick_cells(sweep);
    for (spot_queue cells = sweep_queue(sweep, sweep->picked, z); queue_next(&cells);) {
        uint32_t indices[16 * BATCH];
        size_t count = sweep->kernels->cell_triangles(&layer, cells.batch, indices);
        karst_mesh_add_indices(&sweep->output, indices, count);
    }
}

void karst_cubes_step(karst_sweep *sweep, int32_t z) {
    if (sweep->content[z & 1] == HAS_BOTH) {
        add_crossings(sweep, 0, z);
        add_crossings(sweep, 1, z);
    }
    if (z > sweep->low[2] && sweep_layer_is_crossed(sweep)) {
        add_crossings(sweep, 2, z - 1);
        add_triangles(sweep, z - 1);
    }
}

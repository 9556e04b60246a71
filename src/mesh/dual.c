// The dual meshers, Surface Nets and Dual Contouring: a vertex in each cell that the surface passes
// through, and a quad across each edge that it crosses. They differ only in where the vertex goes.
#include "mesh/exact.h"
#include "mesh/output.h"
#include "mesh/plane.h"
#include "mesh/sweep.h"

static void keep_tangents(karst_sweep *sweep, int axis, int32_t z) {
    karst_tangent *tangents = sweep->tangents[edge_map(axis, z)];
    karst_sweep_find_crossed(sweep, axis, z, sweep->edges[axis], sweep->picked);
    for (spot_queue edges = sweep_queue(sweep, sweep->picked, z); queue_next(&edges);) {
        karst_vertices found;
        sweep->kernels->sharp_crossings(&sweep->block, &edges.batch, axis, &found);
        if (sweep->exact) {
            karst_exact_crossings(sweep->exact, &sweep->block, &edges.batch, axis, &found);
        }
        for (size_t i = 0; i < edges.batch.count; i++) {
            float along = found.position[axis][i] + KARST_SMOOTH_PADDING; // Not negative.
            tangents[edges.batch.list[i]] =
                (karst_tangent){along - (float)(int32_t)along,
                                {found.normal[0][i], found.normal[1][i], found.normal[2][i]}};
        }
    }
}

// Finds the edges from slice z that get a quad.
static void find_quads(karst_sweep *sweep, int axis, int32_t z) {
    uint8_t *quads = sweep->quads[edge_map(axis, z)];
    int32_t first = axis == 2 ? sweep->block.padding : sweep->low[2] + 1;
    if (z >= first && z < sweep->high[2]) {
        karst_sweep_find_crossed(sweep, axis, z, sweep->owned[axis], quads);
    } else {
        memset(quads, 0, sweep->plane_size);
    }
}

// Picks the cells that some quad touches, so that no vertex goes unused.
static void pick_cells(const karst_sweep *sweep) {
    const uint8_t *along_x[2] = {sweep->quads[edge_map(0, 0)], sweep->quads[edge_map(0, 1)]};
    const uint8_t *along_y[2] = {sweep->quads[edge_map(1, 0)], sweep->quads[edge_map(1, 1)]};
    const uint8_t *along_z = sweep->quads[edge_map(2, 0)];
    uint8_t *restrict picked = sweep->picked;
    size_t row = sweep->pitch / 8;
    for (size_t i = 0, size = sweep->plane_size; i < size; i += 8) {
        uint64_t touched = 0;
        for (size_t k = 0; k < 2; k++) {
            touched |= plane_word(along_x[k] + i) | plane_word(along_x[k] + i + row);
            touched |= plane_word(along_y[k] + i) | plane_word_after(along_y[k] + i);
            touched |= plane_word(along_z + i + k * row) | plane_word_after(along_z + i + k * row);
        }
        // The spot before a row's first is no cell.
        plane_set_word(picked + i, touched & plane_word(sweep->edges[0] + i));
    }
}

static void add_cell_vertices(karst_sweep *sweep, int32_t z) {
    const karst_tangent *tangents[CELL_EDGES];
    bool is_contoured = sweep->mesher == KARST_MESHER_DUAL_CONTOURING;
    for (uint32_t edge = 0; edge < CELL_EDGES && is_contoured; edge++) {
        tangents[edge] = sweep->tangents[cell_edge_map(edge, z)] + cell_edge_offset(sweep, edge);
    }
    pick_cells(sweep);
    for (spot_queue cells = sweep_queue(sweep, sweep->picked, z); queue_next(&cells);) {
        karst_vertices found;
        karst_sweep_expect(sweep, cells.batch.count, 0);
        if (is_contoured) {
            sweep->kernels->contour_vertices(&sweep->block, &cells.batch, tangents, &found);
        } else {
            sweep->kernels->net_vertices(&sweep->block, &cells.batch, &found);
        }
        if (sweep->exact) {
            karst_exact_normals(sweep->exact, &sweep->block, cells.batch.count, &found);
        }
        karst_sweep_add_vertices(sweep, &cells.batch, &found, sweep->vertices[z & 1]);
    }
}

static void add_quads(karst_sweep *sweep, int axis, int32_t z) {
    karst_mesh *output = &sweep->output;
    karst_quad_edges around = {.solid = sweep_solid(sweep, z), .positions = output->positions};
    for (int corner = 0; corner < 4; corner++) {
        uint32_t back[3] = {0};
        back[(axis + 1) % 3] = corner == 0 || corner == 3;
        back[(axis + 2) % 3] = corner < 2;
        around.vertices[corner] =
            sweep->vertices[(z ^ back[2]) & 1] - back[0] - (size_t)back[1] * sweep->pitch;
    }
    const uint8_t *quads = sweep->quads[edge_map(axis, z)];
    for (spot_queue edges = sweep_queue(sweep, quads, z); queue_next(&edges);) {
        if (output->vertex_count > output->vertex_capacity) {
            output->index_count += 6 * edges.batch.count; // There are no positions to look at.
            continue;
        }
        uint32_t indices[8 * BATCH];
        karst_sweep_expect(sweep, 0, 6 * edges.batch.count);
        sweep->kernels->quads(&around, &edges.batch, indices);
        karst_mesh_add_indices(output, indices, 6 * edges.batch.count);
    }
}

void karst_dual_step(karst_sweep *sweep, int32_t z) {
    bool is_contoured = sweep->mesher == KARST_MESHER_DUAL_CONTOURING;
    if (is_contoured && sweep_is_crossed(sweep, z, z)) {
        keep_tangents(sweep, 0, z);
        keep_tangents(sweep, 1, z);
    }
    if (z == sweep->low[2] || !sweep_is_crossed(sweep, z - 1, z)) {
        return;
    }
    if (is_contoured) {
        keep_tangents(sweep, 2, z - 1);
    }
    find_quads(sweep, 0, z - 1);
    find_quads(sweep, 1, z - 1);
    find_quads(sweep, 2, z - 1);
    find_quads(sweep, 0, z);
    find_quads(sweep, 1, z);
    add_cell_vertices(sweep, z - 1);
    for (int axis = 0; axis < 3; axis++) {
        add_quads(sweep, axis, z - 1);
    }
}

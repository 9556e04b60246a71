// The one vertex that Surface Nets (Gibson, 1998) and Dual Contouring (Ju, Losasso, Schaefer and
// Warren, 2002) put in each cell that the surface passes through.
#ifndef KARST_MESH_CELL_VERTICES_H
#define KARST_MESH_CELL_VERTICES_H

#include "base/bits.h"
#include "mesh/cell.h"
#include "mesh/vertices.h"

// A crossing, kept at its edge's spot until the cells around it have their vertices.
typedef struct karst_tangent {
    float share; // Of the way along the edge.
    float normal[3];
} karst_tangent;

typedef struct cell_corners {
    float distance[CELL_CORNERS][BATCH];
} cell_corners;

// Reads the corners of the cells, and puts each vertex at its cell's lowest.
static ALWAYS_INLINE void read_corners(const karst_block *restrict block, karst_sample_type type,
                                       karst_spots spots, cell_corners *restrict corners,
                                       karst_vertices *restrict vertices) {
    const karst_sample_array shape = *block_shape(block);
    for (size_t i = 0; i < spots.count; i++) {
        int32_t at[3];
        locate_spot(&spots, i, at);
        const char *lowest = sample_address(&shape, at[0], at[1], at[2]);
        UNROLLED for (int corner = 0; corner < CELL_CORNERS; corner++) {
            corners->distance[corner][i] = read_distance(
                type, lowest + (corner & 1) * shape.strides[0] +
                          (corner >> 1 & 1) * shape.strides[1] + (corner >> 2) * shape.strides[2]);
        }
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            vertices->position[axis][i] = (float)(at[axis] - block->padding);
        }
    }
}

// A vertex takes the material of the solid corner nearest the surface, and the upper on a tie.
static ALWAYS_INLINE void choose_materials(const karst_block *restrict block, karst_spots spots,
                                           const cell_corners *restrict corners,
                                           karst_vertices *restrict vertices) {
    static const int32_t upwards[CELL_CORNERS] = {0, 1, 4, 5, 2, 3, 6, 7};
    int32_t chosen[BATCH];
    for (size_t i = 0; i < spots.count; i++) {
        float nearest = -FARTHEST;
        int32_t best = 0;
        UNROLLED for (int k = 0; k < CELL_CORNERS; k++) {
            float distance = corners->distance[upwards[k]][i];
            bool is_better = (distance <= 0) & (distance >= nearest);
            nearest = is_better ? distance : nearest;
            best = is_better ? upwards[k] : best;
        }
        chosen[i] = best;
    }
    for (size_t i = 0; i < spots.count; i++) {
        int32_t at[3];
        locate_spot(&spots, i, at);
        vertices->material[i] = block_material(
            block, at[0] + (chosen[i] & 1), at[1] + (chosen[i] >> 1 & 1), at[2] + (chosen[i] >> 2));
    }
}

static ALWAYS_INLINE void read_cells(const karst_block *block, karst_spots spots,
                                     cell_corners *corners, karst_vertices *vertices) {
    karst_sample_type type = block_shape(block)->type;
    if (type == KARST_SAMPLE_FLOAT) {
        read_corners(block, KARST_SAMPLE_FLOAT, spots, corners, vertices);
    } else if (type == KARST_SAMPLE_INT8) {
        read_corners(block, KARST_SAMPLE_INT8, spots, corners, vertices);
    } else if (type == KARST_SAMPLE_UINT8) {
        read_corners(block, KARST_SAMPLE_UINT8, spots, corners, vertices);
    } else {
        read_corners(block, KARST_SAMPLE_UINT16, spots, corners, vertices);
    }
    for (size_t i = 0; i < spots.count; i++) {
        UNROLLED for (int corner = 0; corner < CELL_CORNERS; corner++) {
            corners->distance[corner][i] = within_reach(corners->distance[corner][i]);
        }
        vertices->material[i] = 1;
    }
    if (block->materials.data) {
        choose_materials(block, spots, corners, vertices);
    }
}

// Surface Nets ------------------------------------------------------------------------------------

// The slope along an axis of the trilinear blend of a cell's corners, at a point in it.
static ALWAYS_INLINE float blended_slope(const cell_corners *corners, size_t i, uint32_t axis,
                                         const float point[3]) {
    float rise[4];
    UNROLLED for (uint32_t k = 0; k < 4; k++) {
        rise[k] = corners->distance[edge_end(4 * axis + k)][i] -
                  corners->distance[edge_start(4 * axis + k)][i];
    }
    float u = point[axis == 0 ? 1 : 0];
    float v = point[axis == 2 ? 1 : 2];
    return (rise[0] * (1 - u) + rise[1] * u) * (1 - v) + (rise[2] * (1 - u) + rise[3] * u) * v;
}

// Puts each cell's vertex at the mean of its crossings.
static ALWAYS_INLINE void find_net_vertices(const karst_block *block, karst_spots spots,
                                            karst_vertices *restrict vertices) {
    cell_corners corners;
    read_cells(block, spots, &corners, vertices);
    for (size_t i = 0; i < spots.count; i++) {
        float point[3] = {0, 0, 0};
        float crossings = 0;
        UNROLLED for (uint32_t edge = 0; edge < CELL_EDGES; edge++) {
            float from = corners.distance[edge_start(edge)][i];
            float to = corners.distance[edge_end(edge)][i];
            float weight = fabsf((from > 0 ? 1.0F : 0.0F) - (to > 0 ? 1.0F : 0.0F));
            crossings += weight;
            point[edge / 4] += weight * zero_between(from, to);
            UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
                if (edge_start(edge) >> axis & 1) {
                    point[axis] += weight;
                }
            }
        }
        float each = 1 / MAX(crossings, 1.0F);
        UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
            point[axis] = snap_in_cell(point[axis] * each);
            vertices->position[axis][i] += point[axis];
        }
        UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
            vertices->normal[axis][i] = blended_slope(&corners, i, axis, point);
        }
    }
    normalise_normals(vertices, spots.count);
}

// Dual Contouring ---------------------------------------------------------------------------------

// For each cell, the sums that give a point's squared distances from the tangent planes.
typedef struct plane_sums {
    float matrix[6][BATCH]; // Of n nᵀ: xx, yy, zz, then yz, zx, xy.
    float target[3][BATCH]; // Of n (n · p).
    float point[3][BATCH];  // Of the crossings p.
    float count[BATCH];
} plane_sums;

// A bit for each edge whose ends differ.
static ALWAYS_INLINE void find_crossed_edges(const cell_corners *restrict corners, size_t count,
                                             uint32_t *restrict crossed) {
    for (size_t i = 0; i < count; i++) {
        uint32_t edges = 0;
        UNROLLED for (uint32_t edge = 0; edge < CELL_EDGES; edge++) {
            bool starts_in_air = corners->distance[edge_start(edge)][i] > 0;
            bool ends_in_air = corners->distance[edge_end(edge)][i] > 0;
            edges |= (uint32_t)(starts_in_air ^ ends_in_air) << edge;
        }
        crossed[i] = edges;
    }
}

static ALWAYS_INLINE void sum_planes(const karst_tangent *const tangents[CELL_EDGES], uint32_t spot,
                                     uint32_t crossed, plane_sums *restrict sums,
                                     karst_vertices *restrict vertices, size_t i) {
    float matrix[6] = {0};
    float target[3] = {0};
    float point[3] = {0};
    float normal[3] = {0};
    sums->count[i] = (float)MAX(count_bits(crossed), 1);
    for (; crossed != 0; crossed &= crossed - 1) {
        uint32_t edge = lowest_bit(crossed);
        const karst_tangent *tangent = &tangents[edge][spot];
        const float *n = tangent->normal;
        float p[3];
        UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
            p[axis] = (float)(edge_start(edge) >> axis & 1) +
                      (float)(1U << edge / 4 >> axis & 1) * tangent->share;
        }
        float height = n[0] * p[0] + n[1] * p[1] + n[2] * p[2];
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            matrix[axis] += n[axis] * n[axis];
            matrix[3 + axis] += n[(axis + 1) % 3] * n[(axis + 2) % 3];
            target[axis] += n[axis] * height;
            point[axis] += p[axis];
            normal[axis] += n[axis];
        }
    }
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        sums->matrix[axis][i] = matrix[axis];
        sums->matrix[3 + axis][i] = matrix[3 + axis];
        sums->target[axis][i] = target[axis];
        sums->point[axis][i] = point[axis];
        vertices->normal[axis][i] = normal[axis];
    }
}

// The product of a symmetric matrix, ordered as in plane_sums, and a vector.
static ALWAYS_INLINE void multiply_symmetric(const float m[6], const float v[3], float out[3]) {
    out[0] = m[0] * v[0] + m[5] * v[1] + m[4] * v[2];
    out[1] = m[5] * v[0] + m[1] * v[1] + m[3] * v[2];
    out[2] = m[4] * v[0] + m[3] * v[1] + m[2] * v[2];
}

// Moves from the mean of the crossings towards the point nearest all the planes, in damped steps.
// They converge across a crease, and hardly move in a direction that the planes leave open.
static ALWAYS_INLINE void fit_to_planes(const plane_sums *restrict sums, size_t i, float point[3]) {
    const float damping = 0.1F;
    float matrix[6];
    float m[6];
    UNROLLED for (int k = 0; k < 6; k++) {
        matrix[k] = sums->matrix[k][i];
        m[k] = k < 3 ? matrix[k] + damping : matrix[k];
    }
    const float adjugate[6] = {m[1] * m[2] - m[3] * m[3], m[2] * m[0] - m[4] * m[4],
                               m[0] * m[1] - m[5] * m[5], m[4] * m[5] - m[0] * m[3],
                               m[5] * m[3] - m[1] * m[4], m[3] * m[4] - m[2] * m[5]};
    float scale = 1 / (m[0] * adjugate[0] + m[5] * adjugate[5] + m[4] * adjugate[4]);
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        point[axis] = sums->point[axis][i] / sums->count[i];
    }
    UNROLLED for (int round = 0; round < 3; round++) {
        float pull[3];
        float step[3];
        multiply_symmetric(matrix, point, pull);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            pull[axis] = sums->target[axis][i] - pull[axis];
        }
        multiply_symmetric(adjugate, pull, step);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            point[axis] += step[axis] * scale;
        }
    }
}

// `tangents` has, for each edge of a cell, an array that is indexed by the cell's spot.
static ALWAYS_INLINE void find_contour_vertices(const karst_block *block, karst_spots spots,
                                                const karst_tangent *const tangents[CELL_EDGES],
                                                karst_vertices *restrict vertices) {
    cell_corners corners;
    uint32_t crossed[BATCH];
    plane_sums sums;
    read_cells(block, spots, &corners, vertices);
    find_crossed_edges(&corners, spots.count, crossed);
    for (size_t i = 0; i < spots.count; i++) {
        sum_planes(tangents, spots.list[i], crossed[i], &sums, vertices, i);
    }
    for (size_t i = 0; i < spots.count; i++) {
        float point[3];
        fit_to_planes(&sums, i, point);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            vertices->position[axis][i] += snap_in_cell(point[axis]);
        }
    }
    normalise_normals(vertices, spots.count);
}

#endif

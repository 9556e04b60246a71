// The one vertex that Surface Nets (Gibson, 1998) and Dual Contouring (Ju, Losasso, Schaefer and
// Warren, 2002) put in each cell that the surface passes through.
#ifndef KARST_MESH_CELL_VERTICES_H
#define KARST_MESH_CELL_VERTICES_H

#include "mesh/smooth_kernels.h"
#include "mesh/vertex_lanes.h"

typedef struct cell_corners {
    _Alignas(BATCH_ALIGNMENT) batch_floats distances[CELL_CORNERS];
} cell_corners;

static ALWAYS_INLINE void find_corner_offsets(const karst_sample_array *array,
                                              ptrdiff_t offsets[CELL_CORNERS]) {
    UNROLLED for (int corner = 0; corner < CELL_CORNERS; corner++) {
        offsets[corner] = corner % 2 * array->strides[0] + corner / 2 % 2 * array->strides[1] +
                          corner / 4 * array->strides[2];
    }
}

// A vertex takes the material of the solid corner nearest the surface, and the upper on a tie.
static inline void choose_materials(const karst_sample_array *materials, const karst_spots *spots,
                                    const cell_corners *corners, karst_vertices *vertices) {
    static const uint8_t downwards[CELL_CORNERS] = {7, 6, 3, 2, 5, 4, 1, 0};
    _Alignas(BATCH_ALIGNMENT) batch_floats chosen;
    for (size_t i = 0; i < spots->count; i += LANES) {
        lanes nearest = lanes_splat(-FLT_MAX);
        lanes best = lanes_splat(0);
        UNROLLED for (int k = 0; k < CELL_CORNERS; k++) {
            lanes distance = lanes_load(corners->distances[downwards[k]] + i);
            distance = lanes_if_positive(distance, lanes_splat(-FLT_MAX), distance);
            best = lanes_if_greater(distance, nearest, lanes_splat(downwards[k]), best);
            nearest = lanes_max(nearest, distance);
        }
        lanes_store(chosen + i, best);
    }
    const char *addresses[BATCH];
    ptrdiff_t offsets[CELL_CORNERS];
    find_addresses(materials, spots, addresses);
    find_corner_offsets(materials, offsets);
    for (size_t i = 0; i < spots->count; i++) {
        vertices->material[i] =
            read_material(materials->type, addresses[i] + offsets[(int)chosen[i]]);
    }
}

// Reads the corners of the cells, and gives each vertex its material and its cell's lowest corner.
static inline void read_cells(const karst_block *block, const karst_spots *spots,
                              cell_corners *corners, karst_vertices *vertices) {
    const karst_sample_array *shape = block_shape(block);
    const char *addresses[BATCH];
    ptrdiff_t offsets[CELL_CORNERS];
    start_vertices(block, spots, vertices, addresses);
    find_corner_offsets(shape, offsets);
    gather_distances(shape->type, addresses, spots->count, offsets, CELL_CORNERS,
                     corners->distances);
    if (block->materials.data) {
        choose_materials(&block->materials, spots, corners, vertices);
    }
}

static ALWAYS_INLINE lanes corner_distance(const cell_corners *corners, size_t i, uint32_t corner) {
    return lanes_load(corners->distances[corner] + i);
}

// 1 if the surface crosses an edge, and otherwise 0.
static ALWAYS_INLINE lanes edge_weight(const cell_corners *corners, size_t i, uint32_t edge) {
    const lanes zero = lanes_splat(0);
    const lanes one = lanes_splat(1);
    lanes from = lanes_if_positive(corner_distance(corners, i, edge_start(edge)), one, zero);
    lanes to = lanes_if_positive(corner_distance(corners, i, edge_end(edge)), one, zero);
    return lanes_absolute(lanes_subtract(to, from));
}

// The sum of a cell's crossings, and their number.
typedef struct crossing_sum {
    lanes point[3], count;
} crossing_sum;

static ALWAYS_INLINE crossing_sum no_crossings(void) {
    return (crossing_sum){{lanes_splat(0), lanes_splat(0), lanes_splat(0)}, lanes_splat(0)};
}

static ALWAYS_INLINE void add_crossing(crossing_sum *sum, uint32_t edge, lanes weight,
                                       lanes share) {
    sum->count = lanes_add(sum->count, weight);
    sum->point[edge / 4] = lanes_add(sum->point[edge / 4], lanes_multiply(weight, share));
    UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
        if (edge_start(edge) >> axis & 1) {
            sum->point[axis] = lanes_add(sum->point[axis], weight);
        }
    }
}

static ALWAYS_INLINE void mean_crossing(const crossing_sum *sum, lanes point[3]) {
    lanes each = lanes_divide(lanes_splat(1), lanes_max(sum->count, lanes_splat(1)));
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        point[axis] = lanes_multiply(sum->point[axis], each);
    }
}

// Surface Nets ------------------------------------------------------------------------------------

// The slope along an axis of the trilinear blend of a cell's corners, at a point in it.
static ALWAYS_INLINE lanes blended_slope(const cell_corners *corners, size_t i, uint32_t axis,
                                         const lanes point[3]) {
    lanes rise[4];
    UNROLLED for (uint32_t k = 0; k < 4; k++) {
        rise[k] = lanes_subtract(corner_distance(corners, i, edge_end(4 * axis + k)),
                                 corner_distance(corners, i, edge_start(4 * axis + k)));
    }
    lanes u = point[axis == 0 ? 1 : 0];
    lanes v = point[axis == 2 ? 1 : 2];
    return lanes_blend(lanes_blend(rise[0], rise[1], u), lanes_blend(rise[2], rise[3], u), v);
}

// Puts each cell's vertex at the mean of its crossings.
static inline void find_net_vertices(const karst_block *block, const karst_spots *spots,
                                     karst_vertices *vertices) {
    cell_corners corners;
    read_cells(block, spots, &corners, vertices);
    for (size_t i = 0; i < spots->count; i += LANES) {
        crossing_sum sum = no_crossings();
        UNROLLED for (uint32_t edge = 0; edge < CELL_EDGES; edge++) {
            add_crossing(&sum, edge, edge_weight(&corners, i, edge),
                         zero_between(corner_distance(&corners, i, edge_start(edge)),
                                      corner_distance(&corners, i, edge_end(edge))));
        }
        lanes point[3];
        mean_crossing(&sum, point);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            move_vertices(vertices, i, axis, point[axis]);
            lanes_store(vertices->normal[axis] + i, blended_slope(&corners, i, axis, point));
        }
    }
    normalise_normals(vertices, spots->count);
}

// Dual Contouring ---------------------------------------------------------------------------------

// The sums that give a point's squared distances from the tangent planes of a cell's crossings.
typedef struct plane_sum {
    lanes matrix[3][3]; // Of n nᵀ.
    lanes target[3];    // Of n (n · p), where p is the crossing.
    lanes normal[3];    // Of n.
    crossing_sum crossings;
} plane_sum;

// `tangent` is a karst_tangent, and holds anything at all where the weight is 0.
static ALWAYS_INLINE void add_plane(plane_sum *sum, uint32_t edge, lanes weight, lanes tangent[4]) {
    UNROLLED for (int k = 0; k < 4; k++) {
        tangent[k] = lanes_if_positive(weight, tangent[k], lanes_splat(0));
    }
    const lanes *normal = tangent + 1;
    add_crossing(&sum->crossings, edge, weight, tangent[0]);
    lanes height = lanes_multiply(normal[edge / 4], tangent[0]);
    UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
        height = edge_start(edge) >> axis & 1 ? lanes_add(height, normal[axis]) : height;
    }
    UNROLLED for (int row = 0; row < 3; row++) {
        sum->target[row] = lanes_add(sum->target[row], lanes_multiply(normal[row], height));
        sum->normal[row] = lanes_add(sum->normal[row], normal[row]);
        UNROLLED for (int column = 0; column <= row; column++) {
            sum->matrix[row][column] = sum->matrix[column][row] =
                lanes_add(sum->matrix[row][column], lanes_multiply(normal[row], normal[column]));
        }
    }
}

// Moves from the mean of the crossings towards the point nearest all the planes, in damped steps.
// They converge across a crease, and hardly move in a direction that the planes leave open.
static ALWAYS_INLINE void fit_to_planes(const plane_sum *sum, lanes point[3]) {
    enum { STEPS = 3 };
    lanes damped[3][3];
    memcpy(damped, sum->matrix, sizeof damped);
    UNROLLED for (int k = 0; k < 3; k++) {
        damped[k][k] = lanes_add(damped[k][k], lanes_splat(0.1F));
    }
    lanes adjugate[3][3];
    UNROLLED for (int k = 0; k < 9; k++) {
        const lanes *a = damped[(k / 3 + 1) % 3];
        const lanes *b = damped[(k / 3 + 2) % 3];
        adjugate[k / 3][k % 3] = lanes_subtract(lanes_multiply(a[(k + 1) % 3], b[(k + 2) % 3]),
                                                lanes_multiply(a[(k + 2) % 3], b[(k + 1) % 3]));
    }
    lanes scale = lanes_divide(lanes_splat(1), lanes_dot(damped[0], adjugate[0]));
    mean_crossing(&sum->crossings, point);
    UNROLLED for (int step = 0; step < STEPS; step++) {
        lanes pull[3];
        UNROLLED for (int k = 0; k < 3; k++) {
            pull[k] = lanes_subtract(sum->target[k], lanes_dot(sum->matrix[k], point));
        }
        UNROLLED for (int k = 0; k < 3; k++) {
            point[k] = lanes_add(point[k], lanes_multiply(lanes_dot(adjugate[k], pull), scale));
        }
    }
}

#define GENTLE_SPREAD 0.015F
#define SPREAD_TO_SHARP 0.02F // This much more is a crease.

// On a gentle curve the tangent planes meet as far to one side of the surface as the mean of the
// crossings lies to the other. So only where the normals spread, at a crease, does the fit count in
// full. The spread is their variance, which is about 0.01 on a sphere with a radius of 10 cells,
// and 0.04 or more across a crease of 30°.
static ALWAYS_INLINE void allow_for_curvature(const plane_sum *sum, lanes point[3]) {
    lanes count = lanes_max(sum->crossings.count, lanes_splat(1));
    lanes agreement =
        lanes_divide(lanes_dot(sum->normal, sum->normal), lanes_multiply(count, count));
    lanes excess = lanes_subtract(lanes_splat(1 - GENTLE_SPREAD), agreement);
    lanes half_sharpness =
        lanes_clamp(lanes_multiply(excess, lanes_splat(0.5F / SPREAD_TO_SHARP)), 0, 0.5F);
    lanes mean[3];
    mean_crossing(&sum->crossings, mean);
    UNROLLED for (int k = 0; k < 3; k++) {
        point[k] =
            lanes_blend(point[k], mean[k], lanes_subtract(lanes_splat(0.5F), half_sharpness));
    }
}

// `tangents` has, for each edge of a cell, an array that is indexed by the cell's spot. All twelve
// lie in the scratch memory.
static inline void find_contour_vertices(const karst_block *block, const karst_spots *spots,
                                         const karst_tangent *const tangents[CELL_EDGES],
                                         karst_vertices *vertices) {
    cell_corners corners;
    read_cells(block, spots, &corners, vertices);
    for (size_t i = 0; i < spots->count; i += LANES) {
        const char *group[LANES];
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
            group[lane] = (const char *)&tangents[0][spots->list[MIN(i + lane, spots->count - 1)]];
        }
        plane_sum sum = {.crossings = no_crossings()};
        UNROLLED for (uint32_t edge = 0; edge < CELL_EDGES; edge++) {
            ptrdiff_t offset = (const char *)tangents[edge] - (const char *)tangents[0];
            lanes tangent[4];
            lanes_gather_four(group, offset, tangent);
            add_plane(&sum, edge, edge_weight(&corners, i, edge), tangent);
        }
        lanes point[3];
        fit_to_planes(&sum, point);
        allow_for_curvature(&sum, point);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            move_vertices(vertices, i, axis, point[axis]);
            lanes_store(vertices->normal[axis] + i, sum.normal[axis]);
        }
    }
    normalise_normals(vertices, spots->count);
}

#endif

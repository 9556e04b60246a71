// Crossings: the points where the surface cuts the edges between samples, and its normals there.
// They are the vertices of Marching Cubes, and what Dual Contouring fits its vertices to.
#ifndef KARST_MESH_CROSSINGS_H
#define KARST_MESH_CROSSINGS_H

#include "mesh/vertex_lanes.h"

// The samples that are read around an edge: at each end, `reach` to either side along each axis.
// They are numbered from the line along the edge, which the ends share.
enum { PLAIN_REACH = 1, SHARP_REACH = 2, STENCIL_MOST = 10 * SHARP_REACH + 2 };

typedef struct stencil {
    int axis;
    _Alignas(BATCH_ALIGNMENT) batch_floats distances[STENCIL_MOST];
} stencil;

// The number of the sample that is some steps from an end, along the axis `turn` after the edge's.
static ALWAYS_INLINE int32_t stencil_index(int32_t reach, int end, int turn, int32_t steps) {
    if (turn == 0 || steps == 0) {
        return reach + end + steps;
    }
    return 2 * reach * (2 * end + turn) + 2 + reach + steps - (steps > 0);
}

// The distance some steps along a line of `count` samples. Past its ends it goes on straight.
static ALWAYS_INLINE float read_along(karst_sample_type type, const char *address, ptrdiff_t stride,
                                      int32_t at, int32_t count, int32_t steps) {
    if (steps == 0) {
        return read_distance(type, address);
    }
    int32_t way = steps < 0 ? -1 : 1;
    int32_t room = steps < 0 ? at : count - 1 - at;
    int32_t taken = MIN(steps * way, room);
    const char *end = address + taken * way * stride;
    float last = read_distance(type, end);
    float rise = last - read_distance(type, end - way * stride);
    rise = MIN(rise, FARTHEST);
    return last + (float)(steps * way - taken) * MAX(rise, -FARTHEST);
}

// Reads the stencil of one edge that is near an end of the array.
static ALWAYS_INLINE void read_cut_stencil(karst_sample_type type, const karst_block *block,
                                           const int32_t at[3], int32_t reach, stencil *around,
                                           size_t i) {
    const karst_sample_array *shape = block_shape(block);
    const char *start = sample_address(shape, at[0], at[1], at[2]);
    UNROLLED for (int end = 0; end < 2; end++) {
        const char *address = start + end * shape->strides[around->axis];
        UNROLLED for (int turn = 0; turn < 3; turn++) {
            int along = (around->axis + turn) % 3;
            UNROLLED for (int32_t steps = -reach; steps <= reach; steps++) {
                float distance =
                    read_along(type, address, shape->strides[along],
                               at[along] + (turn == 0 ? end : 0), block->dimensions[along], steps);
                distance = MIN(distance, FARTHEST);
                around->distances[stencil_index(reach, end, turn, steps)][i] =
                    MAX(distance, -FARTHEST);
            }
        }
    }
}

// A bit for each of a batch's edges whose stencil is all inside the array.
static ALWAYS_INLINE uint64_t find_whole_stencils(const karst_block *block, size_t count, int axis,
                                                  int32_t reach, const karst_vertices *starts) {
    uint64_t whole = UINT64_MAX >> (BATCH - count);
    for (size_t i = 0; i < count && block->padding <= reach; i += LANES) {
        lanes room = lanes_splat(1);
        UNROLLED for (int along = 0; along < 3; along++) {
            int32_t before = reach - 1 - block->padding;
            int32_t after = block->dimensions[along] - reach - (along == axis) - block->padding;
            lanes place = lanes_load(starts->position[along] + i);
            room = lanes_min(room, lanes_min(lanes_subtract(place, lanes_splat((float)before)),
                                             lanes_subtract(lanes_splat((float)after), place)));
        }
        whole &= ~((uint64_t)lanes_greater_bits(lanes_splat(1), room) << i);
    }
    return whole;
}

static ALWAYS_INLINE void read_stencils(const karst_block *block, const karst_spots *spots,
                                        int32_t reach, stencil *around, karst_vertices *vertices) {
    const karst_sample_array *shape = block_shape(block);
    const char *addresses[BATCH];
    start_vertices(block, spots, vertices, addresses);
    ptrdiff_t offsets[STENCIL_MOST];
    UNROLLED for (int line = 0; line < 6; line++) {
        UNROLLED for (int32_t steps = -reach; steps <= reach; steps++) {
            offsets[stencil_index(reach, line / 3, line % 3, steps)] =
                line / 3 * shape->strides[around->axis] +
                steps * shape->strides[(around->axis + line) % 3];
        }
    }
    size_t offset_count = 10 * (size_t)reach + 2;
    size_t lane_count = align_up(spots->count, LANES);
    uint64_t whole = find_whole_stencils(block, spots->count, around->axis, reach, vertices);
    // The others borrow a whole stencil for the gathering, and are then read one by one.
    uint64_t others = ~whole & UINT64_MAX >> (BATCH - lane_count);
    if (whole == 0) {
        memset(around->distances, 0, offset_count * sizeof(batch_floats));
    } else {
        for (uint64_t left = others; left != 0; left &= left - 1) {
            addresses[lowest_bit(left)] = addresses[lowest_bit(whole)];
        }
        gather_distances(shape->type, addresses, spots->count, offsets, offset_count,
                         around->distances);
    }
    for (others &= UINT64_MAX >> (BATCH - spots->count); others != 0; others &= others - 1) {
        int32_t at[3];
        locate_spot(spots, lowest_bit(others), at);
        if (shape->type == KARST_SAMPLE_FLOAT) {
            read_cut_stencil(KARST_SAMPLE_FLOAT, block, at, reach, around, lowest_bit(others));
        } else {
            read_cut_stencil(shape->type, block, at, reach, around, lowest_bit(others));
        }
    }
}

// Twice the slope at an end. With the sharp reach it is that of the straightest of the three
// parabolas through the end, so that a crease to one side does not blur it: Harten and Osher's
// essentially non-oscillatory difference.
static ALWAYS_INLINE lanes slope_at(const stencil *around, size_t i, int32_t reach, int end,
                                    int turn) {
    lanes rise[2 * SHARP_REACH + 1];
    UNROLLED for (int32_t steps = -reach; steps <= reach; steps++) {
        rise[reach + steps] =
            lanes_load(around->distances[stencil_index(reach, end, turn, steps)] + i);
    }
    lanes central = lanes_subtract(rise[reach + 1], rise[reach - 1]);
    if (reach == PLAIN_REACH) {
        return central;
    }
    lanes bend[3];
    UNROLLED for (int k = 0; k < 3; k++) {
        bend[k] = lanes_subtract(lanes_subtract(rise[k + 2], rise[k + 1]),
                                 lanes_subtract(rise[k + 1], rise[k]));
    }
    lanes before = lanes_absolute(bend[0]);
    lanes after = lanes_absolute(bend[2]);
    lanes change = lanes_if_greater(before, after, lanes_subtract(bend[1], bend[2]),
                                    lanes_subtract(bend[0], bend[1]));
    // The middle one is the least upset by noise, so another must be twice as straight.
    lanes bar = lanes_multiply(lanes_min(before, after), lanes_splat(2));
    return lanes_if_greater(lanes_absolute(bend[1]), bar, lanes_add(central, change), central);
}

typedef struct crossing {
    lanes slopes[2][3]; // At each end, along the edge's axis and the two after it.
    lanes rise;         // Of the distance along the edge.
    lanes share;        // Of the way along the edge.
    lanes blend;        // The upper end's part in the normal.
} crossing;

// Where the slopes at an edge's ends disagree, a crease runs between them, and the surface is the
// tangent plane of one end: the one that is met first if it is convex, and last if it is concave.
static ALWAYS_INLINE void follow_crease(crossing *edge) {
    const lanes zero = lanes_splat(0);
    const lanes one = lanes_splat(1);
    lanes turn = zero;
    lanes size = zero;
    UNROLLED for (int k = 0; k < 3; k++) {
        turn =
            lanes_add(turn, lanes_absolute(lanes_subtract(edge->slopes[1][k], edge->slopes[0][k])));
        size = lanes_add(size, lanes_absolute(lanes_add(edge->slopes[1][k], edge->slopes[0][k])));
    }
    // In the unit in which the distance rises along the edge from -share to 1 - share.
    lanes slopes[2];
    UNROLLED for (int end = 0; end < 2; end++) {
        slopes[end] = lanes_divide(edge->slopes[end][0], lanes_add(edge->rise, edge->rise));
        slopes[end] = lanes_max(slopes[end], lanes_splat(1e-6F));
    }
    lanes by_lower = lanes_divide(edge->share, slopes[0]);
    lanes by_upper = lanes_subtract(one, lanes_divide(lanes_subtract(one, edge->share), slopes[1]));
    lanes upper_is_first = lanes_if_greater(by_lower, by_upper, one, zero);
    lanes takes_upper =
        lanes_if_greater(slopes[1], slopes[0], upper_is_first, lanes_subtract(one, upper_is_first));
    lanes found = lanes_if_positive(takes_upper, by_upper, by_lower);
    lanes off_middle = lanes_absolute(lanes_subtract(found, lanes_splat(0.5F)));
    lanes is_creased = lanes_if_greater(turn, lanes_multiply(size, lanes_splat(0.15F)),
                                        lanes_subtract(lanes_splat(0.51F), off_middle), zero);
    edge->blend = lanes_if_positive(is_creased, takes_upper, edge->blend);
    edge->share = lanes_if_positive(is_creased, found, edge->share);
}

static ALWAYS_INLINE void place_crossings(const stencil *around, size_t i, int32_t reach,
                                          karst_vertices *vertices) {
    lanes lower = lanes_load(around->distances[reach] + i);
    lanes upper = lanes_load(around->distances[reach + 1] + i);
    crossing edge;
    edge.rise = lanes_subtract(upper, lower);
    edge.share = edge.blend = zero_between(lower, upper);
    UNROLLED for (int line = 0; line < 6; line++) {
        edge.slopes[line / 3][line % 3] = slope_at(around, i, reach, line / 3, line % 3);
    }
    if (reach == SHARP_REACH) {
        follow_crease(&edge);
    }
    move_vertices(vertices, i, around->axis, edge.share);
    UNROLLED for (int turn = 0; turn < 3; turn++) {
        lanes slope = lanes_blend(edge.slopes[0][turn], edge.slopes[1][turn], edge.blend);
        if (turn == 0) { // In a thin wall or gap, slopes see past the far side; the edge does not.
            lanes agreement =
                lanes_if_positive(upper, slope, lanes_subtract(lanes_splat(0), slope));
            slope = lanes_if_positive(agreement, slope, edge.rise);
        }
        lanes_store(vertices->normal[(around->axis + turn) % 3] + i, slope);
    }
}

// Finds the crossings on the edges that run along an axis from some spots. Each takes the material
// of its edge's solid end.
static ALWAYS_INLINE void find_crossings(const karst_block *block, const karst_spots *spots,
                                         int axis, int32_t reach, karst_vertices *vertices) {
    stencil around;
    around.axis = axis;
    read_stencils(block, spots, reach, &around, vertices);
    for (size_t i = 0; i < spots->count; i += LANES) {
        place_crossings(&around, i, reach, vertices);
    }
    normalise_normals(vertices, spots->count);
    const karst_sample_array materials = block->materials;
    if (materials.data) {
        const char *addresses[BATCH];
        find_addresses(&materials, spots, addresses);
        for (size_t i = 0; i < spots->count; i++) {
            ptrdiff_t step = (around.distances[reach][i] > 0) * materials.strides[axis];
            vertices->material[i] = read_material(materials.type, addresses[i] + step);
        }
    }
}

static inline void find_plain_crossings(const karst_block *block, const karst_spots *spots,
                                        int axis, karst_vertices *found) {
    find_crossings(block, spots, axis, PLAIN_REACH, found);
}

static inline void find_sharp_crossings(const karst_block *block, const karst_spots *spots,
                                        int axis, karst_vertices *found) {
    find_crossings(block, spots, axis, SHARP_REACH, found);
}

#endif

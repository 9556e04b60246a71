// The arithmetic that all smooth vertices share, LANES of them at a time. It follows one of the
// lanes_*.h. A loop over a batch runs on to a whole number of lanes, and the extra ones are
// dropped.
#ifndef KARST_MESH_VERTEX_LANES_H
#define KARST_MESH_VERTEX_LANES_H

#include "base/bits.h"
#include "mesh/vertices.h"

// Distances are cut off here, so that sums of them cannot overflow.
#define FARTHEST 1e30F

// Not a number becomes `high`.
static ALWAYS_INLINE lanes lanes_clamp(lanes value, float low, float high) {
    return lanes_max(lanes_min(value, lanes_splat(high)), lanes_splat(low));
}

static ALWAYS_INLINE lanes lanes_if_positive(lanes value, lanes then, lanes otherwise) {
    return lanes_if_greater(value, lanes_splat(0), then, otherwise);
}

static ALWAYS_INLINE lanes lanes_blend(lanes from, lanes to, lanes share) {
    return lanes_add(from, lanes_multiply(lanes_subtract(to, from), share));
}

static ALWAYS_INLINE lanes lanes_dot(const lanes a[3], const lanes b[3]) {
    return lanes_add(lanes_add(lanes_multiply(a[0], b[0]), lanes_multiply(a[1], b[1])),
                     lanes_multiply(a[2], b[2]));
}

static ALWAYS_INLINE lanes within_reach(lanes distance) {
    return lanes_clamp(distance, -FARTHEST, FARTHEST);
}

// How far from one sample to the next the distance is zero, if their signs differ.
static ALWAYS_INLINE lanes zero_between(lanes from, lanes to) {
    lanes span = lanes_add(lanes_absolute(from), lanes_absolute(to));
    return lanes_divide(lanes_absolute(from), lanes_max(span, lanes_splat(FLT_MIN)));
}

// Puts a share of a cell on the lattice of vertices.
static ALWAYS_INLINE lanes snap_in_cell(lanes share) {
    lanes steps = lanes_add(lanes_multiply(share, lanes_splat(CELL_STEPS)), lanes_splat(0.5F));
    return lanes_multiply(lanes_floor(lanes_clamp(steps, 1, CELL_STEPS - 1)),
                          lanes_splat(1.0F / CELL_STEPS));
}

static ALWAYS_INLINE void move_vertices(karst_vertices *vertices, size_t i, int axis, lanes share) {
    float *position = vertices->position[axis] + i;
    lanes_store(position, lanes_add(lanes_load(position), snap_in_cell(share)));
}

// Gives the normals unit length, whatever their scale. One with no direction points up.
static ALWAYS_INLINE void normalise_normals(karst_vertices *vertices, size_t count) {
    const lanes one = lanes_splat(1);
    for (size_t i = 0; i < count; i += LANES) {
        lanes normal[3];
        lanes size = lanes_splat(0);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            normal[axis] = lanes_load(vertices->normal[axis] + i);
            size = lanes_max(size, lanes_absolute(normal[axis]));
        }
        lanes scale = lanes_divide(one, lanes_max(size, lanes_splat(FLT_MIN)));
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            normal[axis] = lanes_multiply(normal[axis], scale);
        }
        normal[1] = lanes_if_positive(size, normal[1], one);
        scale = lanes_divide(one, lanes_root(lanes_dot(normal, normal)));
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            lanes_store(vertices->normal[axis] + i, lanes_multiply(normal[axis], scale));
        }
    }
}

// Puts each vertex at its spot's sample, with material 1, and finds that sample in the block's
// shape.
static ALWAYS_INLINE void start_vertices(const karst_block *restrict block,
                                         const karst_spots *spots,
                                         karst_vertices *restrict vertices,
                                         const char **restrict addresses) {
    const lanes pitch = lanes_splat((float)spots->pitch);
    const lanes padding = lanes_splat((float)block->padding);
    for (size_t i = 0; i < spots->count; i += LANES) {
        lanes spot = lanes_from_integers(spots->list + i);
        lanes y = lanes_floor(lanes_divide(spot, pitch));
        lanes x = lanes_subtract(spot, lanes_multiply(y, pitch));
        lanes_store(vertices->position[0] + i, lanes_subtract(x, padding));
        lanes_store(vertices->position[1] + i, lanes_subtract(y, padding));
        lanes_store(vertices->position[2] + i, lanes_splat((float)(spots->z - block->padding)));
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
            vertices->material[i + lane] = 1;
        }
    }
    find_addresses(block_shape(block), spots, addresses);
    for (size_t i = spots->count; i % LANES != 0; i++) {
        addresses[i] = addresses[0];
    }
}

static ALWAYS_INLINE void gather_as(karst_sample_type type, const char *const *addresses,
                                    size_t count, const ptrdiff_t *offsets, size_t offset_count,
                                    batch_floats *distances) {
    for (size_t i = 0; i < count; i += LANES) {
        const char *group[LANES];
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
            group[lane] = addresses[i + lane];
        }
        for (size_t k = 0; k < offset_count; k++) {
            lanes_store(distances[k] + i, within_reach(lanes_gather(type, group, offsets[k])));
        }
    }
}

// Reads the distances at some offsets from each address, into an aligned row for each offset.
static inline void gather_distances(karst_sample_type type, const char *const *addresses,
                                    size_t count, const ptrdiff_t *offsets, size_t offset_count,
                                    batch_floats *distances) {
    if (type == KARST_SAMPLE_FLOAT) {
        gather_as(KARST_SAMPLE_FLOAT, addresses, count, offsets, offset_count, distances);
    } else if (type == KARST_SAMPLE_INT8) {
        gather_as(KARST_SAMPLE_INT8, addresses, count, offsets, offset_count, distances);
    } else if (type == KARST_SAMPLE_UINT8) {
        gather_as(KARST_SAMPLE_UINT8, addresses, count, offsets, offset_count, distances);
    } else {
        gather_as(KARST_SAMPLE_UINT16, addresses, count, offsets, offset_count, distances);
    }
}

#endif

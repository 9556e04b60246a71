// Crossings: the points where the surface cuts the edges between samples, and its normals there.
// They are the vertices of Marching Cubes, and what Dual Contouring fits its vertices to.
#ifndef KARST_MESH_CROSSINGS_H
#define KARST_MESH_CROSSINGS_H

#include "mesh/vertices.h"

// What is read at the lower and the upper end of each edge.
typedef struct edge_ends {
    float distance[2][BATCH];
    float slope[2][3][BATCH]; // The gradient, doubled.
} edge_ends;

// The samples along one axis through a sample.
typedef struct sample_line {
    karst_sample_type type;
    const char *address;
    ptrdiff_t stride;
    int32_t at, count;
    bool is_clear; // No end of the array is near enough to matter.
} sample_line;

// The distance some steps along a line. Past the array's end it goes on straight.
static ALWAYS_INLINE float read_along(sample_line line, int32_t steps) {
    int32_t to = line.at + steps;
    if (line.is_clear || (to >= 0 && to < line.count)) {
        return read_distance(line.type, line.address + steps * line.stride);
    }
    int32_t beyond = to < 0 ? -to : to - (line.count - 1);
    int32_t inwards = to < 0 ? 1 : -1;
    const char *end = line.address + (steps + beyond * inwards) * line.stride;
    float last = read_distance(line.type, end);
    return last + (float)beyond * (last - read_distance(line.type, end + inwards * line.stride));
}

// The slope of the straightest of the three parabolas through a sample, so that a crease to one
// side does not blur it. These are the essentially non-oscillatory differences of Harten and Osher.
static ALWAYS_INLINE float sharp_slope(sample_line line) {
    float d[5];
    for (int32_t i = 0; i < 5; i++) {
        d[i] = within_reach(read_along(line, i - 2));
    }
    float before = d[0] - 2 * d[1] + d[2];
    float around = d[1] - 2 * d[2] + d[3];
    float after = d[2] - 2 * d[3] + d[4];
    // The middle one is the least upset by noise, so another must be clearly straighter.
    float bends[3] = {0, before - around, around - after};
    size_t side = 1 + (fabsf(after) < fabsf(before));
    bool is_creased = 2 * MIN(fabsf(before), fabsf(after)) < fabsf(around);
    return d[3] - d[1] + bends[side * is_creased];
}

static ALWAYS_INLINE void read_ends(const karst_block *block, const karst_sample_array *shape,
                                    karst_sample_type type, const int32_t at[3], int axis,
                                    bool is_sharp, bool is_clear, edge_ends *ends, size_t i) {
    const char *start = sample_address(shape, at[0], at[1], at[2]);
    UNROLLED for (int end = 0; end < 2; end++) {
        const char *address = start + end * shape->strides[axis];
        ends->distance[end][i] = read_distance(type, address);
        UNROLLED for (int along = 0; along < 3; along++) {
            sample_line line = {type,
                                address,
                                shape->strides[along],
                                at[along] + (along == axis ? end : 0),
                                block->dimensions[along],
                                is_clear};
            ends->slope[end][along][i] =
                is_sharp ? sharp_slope(line) : read_along(line, 1) - read_along(line, -1);
        }
    }
}

// Reads the ends of the edges, and gives each vertex its material and its edge's lower end.
static ALWAYS_INLINE void read_edges(const karst_block *restrict block, karst_sample_type type,
                                     karst_spots spots, int axis, bool is_sharp,
                                     edge_ends *restrict ends, karst_vertices *restrict vertices) {
    const karst_sample_array shape = *block_shape(block);
    int32_t reach = is_sharp ? 2 : 1;
    uint32_t
        clear[3]; // How many samples, from `reach` on, start an edge that is clear of the ends.
    for (int along = 0; along < 3; along++) {
        clear[along] = (uint32_t)MAX(block->dimensions[along] - 2 * reach - (along == axis), 0);
    }
    for (size_t i = 0; i < spots.count; i++) {
        int32_t at[3];
        locate_spot(&spots, i, at);
        if ((uint32_t)(at[0] - reach) < clear[0] && (uint32_t)(at[1] - reach) < clear[1] &&
            (uint32_t)(at[2] - reach) < clear[2]) {
            read_ends(block, &shape, type, at, axis, is_sharp, true, ends, i);
        } else {
            read_ends(block, &shape, type, at, axis, is_sharp, false, ends, i);
        }
        vertices->position[0][i] = (float)(at[0] - block->padding);
        vertices->position[1][i] = (float)(at[1] - block->padding);
        vertices->position[2][i] = (float)(at[2] - block->padding);
        vertices->material[i] = 1;
        if (block->materials.data) {
            const char *lower = sample_address(&block->materials, at[0], at[1], at[2]);
            bool is_upper = !read_solid(type, sample_address(&shape, at[0], at[1], at[2]));
            vertices->material[i] = read_material(
                block->materials.type, lower + is_upper * block->materials.strides[axis]);
        }
    }
}

// Where the slopes at an edge's ends disagree, a crease runs between them, and the surface is the
// tangent plane of one end. Changes `share`, and `blend`, which is the upper end's part in the
// normal.
static ALWAYS_INLINE void follow_creases(const edge_ends *restrict ends, size_t count, int axis,
                                         float *restrict share, float *restrict blend) {
    for (size_t i = 0; i < count; i++) {
        float lower = within_reach(ends->distance[0][i]);
        float upper = within_reach(ends->distance[1][i]);
        float scale = copysignf(0.5F, upper - lower) / (fabsf(upper - lower) + FLT_MIN);
        float turn = 0;
        float size = 0;
        UNROLLED for (int along = 0; along < 3; along++) {
            turn += fabsf(ends->slope[1][along][i] - ends->slope[0][along][i]);
            size += fabsf(ends->slope[1][along][i] + ends->slope[0][along][i]);
        }
        // Scaled so that the distance rises by 1 along the edge, from -share to 1 - share.
        float lower_slope = ends->slope[0][axis][i] * scale;
        float upper_slope = ends->slope[1][axis][i] * scale;
        float by_lower = share[i] / MAX(lower_slope, 1e-6F);
        float by_upper = 1 - (1 - share[i]) / MAX(upper_slope, 1e-6F);
        bool takes_upper = (upper_slope > lower_slope) == (by_upper < by_lower);
        float found = takes_upper ? by_upper : by_lower;
        bool is_creased = (turn > 0.15F * size) & (fabsf(found - 0.5F) < 0.51F);
        blend[i] = is_creased ? (takes_upper ? 1.0F : 0.0F) : blend[i];
        share[i] = is_creased ? found : share[i];
    }
}

static ALWAYS_INLINE void place_crossings(const edge_ends *restrict ends, size_t count, int axis,
                                          bool is_sharp, karst_vertices *restrict vertices) {
    float share[BATCH];
    float blend[BATCH];
    for (size_t i = 0; i < count; i++) {
        share[i] =
            zero_between(within_reach(ends->distance[0][i]), within_reach(ends->distance[1][i]));
        blend[i] = share[i];
    }
    if (is_sharp) {
        follow_creases(ends, count, axis, share, blend);
    }
    for (size_t i = 0; i < count; i++) {
        UNROLLED for (int along = 0; along < 3; along++) {
            vertices->normal[along][i] = within_reach(ends->slope[0][along][i]) * (1 - blend[i]) +
                                         within_reach(ends->slope[1][along][i]) * blend[i];
        }
    }
    float *restrict position = vertices->position[axis];
    float *restrict normal = vertices->normal[axis];
    for (size_t i = 0; i < count; i++) {
        position[i] += snap_in_cell(share[i]);
        // In a thin wall or gap the slopes see past the far side; the edge itself knows the way
        // out.
        float rise = within_reach(ends->distance[1][i] - ends->distance[0][i]);
        normal[i] = normal[i] * copysignf(1, rise) > 0 ? normal[i] : rise;
    }
    normalise_normals(vertices, count);
}

// Finds the crossings on the edges that run along an axis from some spots. Sharp ones keep to one
// side of a crease, and read two samples past each end instead of one.
static ALWAYS_INLINE void find_crossings(const karst_block *block, karst_spots spots, int axis,
                                         bool is_sharp, karst_vertices *vertices) {
    edge_ends ends;
    karst_sample_type type = block_shape(block)->type;
    is_sharp = is_sharp && block->distances.data; // Materials alone hold no creases.
    if (type == KARST_SAMPLE_FLOAT) {
        read_edges(block, KARST_SAMPLE_FLOAT, spots, axis, is_sharp, &ends, vertices);
    } else if (type == KARST_SAMPLE_INT8) {
        read_edges(block, KARST_SAMPLE_INT8, spots, axis, is_sharp, &ends, vertices);
    } else if (type == KARST_SAMPLE_UINT8) {
        read_edges(block, KARST_SAMPLE_UINT8, spots, axis, false, &ends, vertices);
    } else {
        read_edges(block, KARST_SAMPLE_UINT16, spots, axis, false, &ends, vertices);
    }
    place_crossings(&ends, spots.count, axis, is_sharp, vertices);
}

#endif

// Morph targets: the nearest points on the surface of the next coarser level.
//
// A vertex searches the eight coarse cells around the sample nearest to it, and works from that
// sample. So its target is the same whichever block it is found in.
#include "base/error.h"
#include "base/options.h"
#include "base/vector.h"
#include "mesh/cell.h"
#include "mesh/lanes_plain.h"
#include "mesh/vertex_lanes.h"

// The shortest way yet from the vertex to the surface, in coarse cells.
typedef struct search {
    karst_vector way;
    float squared_length;
} search;

static void try_way(search *best, karst_vector way) {
    if (vector_dot(way, way) < best->squared_length) {
        *best = (search){way, vector_dot(way, way)};
    }
}

// The corners are from the vertex.
static void try_triangle(search *best, const karst_vector corners[3]) {
    karst_vector normal = vector_cross(vector_subtract(corners[1], corners[0]),
                                       vector_subtract(corners[2], corners[0]));
    bool is_over = vector_dot(normal, normal) > 0;
    for (int k = 0; k < 3; k++) {
        karst_vector back = vector_subtract(corners[k], corners[(k + 1) % 3]);
        if (vector_dot(vector_cross(back, corners[k]), normal) <= 0) {
            float share = lanes_clamp(vector_dot(corners[k], back) / vector_dot(back, back), 0, 1);
            try_way(best, vector_subtract(corners[k], vector_scale(back, share)));
            is_over = false;
        }
    }
    if (is_over) {
        try_way(best,
                vector_scale(normal, vector_dot(normal, corners[0]) / vector_dot(normal, normal)));
    }
}

// Searches the cell whose lowest corner is the sample `at`, and is `corner` from the vertex.
static void try_cell(search *best, const karst_block *block, const int32_t at[3],
                     const float corner[3]) {
    const karst_sample_array *shape = block_shape(block);
    float distances[CELL_CORNERS];
    uint32_t solid = 0;
    for (int32_t k = 0; k < CELL_CORNERS; k++) {
        const char *address =
            sample_address(shape, at[0] + k % 2, at[1] + k / 2 % 2, at[2] + k / 4);
        distances[k] = within_reach(read_distance(shape->type, address));
        solid |= (uint32_t)read_solid(shape->type, address) << k;
    }
    uint64_t triangles = karst_cell_triangles[solid];
    karst_vector corners[3];
    for (uint32_t i = 0; i < triangles_index_count(triangles); i++) {
        uint32_t edge = triangles_edge(triangles, i);
        uint32_t start = edge_start(edge);
        float point[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            point[axis] = corner[axis] + (float)(start >> axis & 1);
        }
        point[edge / 4] += snap_in_cell(zero_between(distances[start], distances[edge_end(edge)]));
        corners[i % 3] = (karst_vector){point[0], point[1], point[2]};
        if (i % 3 == 2) {
            try_triangle(best, corners);
        }
    }
}

// Searches from a point that is `offset` from a sample: first its own cell, then those that could
// hold something nearer.
static search find_surface(const karst_block *block, const int32_t sample[3],
                           const float offset[3]) {
    search best = {{0, 0, 0}, INFINITY};
    for (uint32_t other_sides = 0; other_sides < 8; other_sides++) {
        int32_t at[3];
        float corner[3];
        float squared_gap = 0;
        bool exists = true;
        for (int axis = 0; axis < 3; axis++) {
            bool is_across = other_sides >> axis & 1;
            int32_t step = (offset[axis] < 0) != is_across ? -1 : 0;
            at[axis] = sample[axis] + step;
            corner[axis] = (float)step - offset[axis];
            squared_gap += is_across ? offset[axis] * offset[axis] : 0;
            exists = exists && at[axis] >= 0 && at[axis] + 1 < block->dimensions[axis];
        }
        if (exists && squared_gap < best.squared_length) {
            try_cell(&best, block, at, corner);
        }
    }
    return best;
}

// Finds the block's sample nearest to a position, and the cells from it to the position.
static bool locate(const karst_block *block, karst_int3 origin, const float position[3],
                   int32_t sample[3], float offset[3]) {
    const double origins[3] = {origin.x, origin.y, origin.z};
    for (int axis = 0; axis < 3; axis++) {
        double voxels = origins[axis] - block->origin[axis] + position[axis] - 0.5;
        double place = voxels / (1 << block->level) + block->padding + 0.5;
        if (!(place >= 0 && place < block->dimensions[axis])) {
            return false;
        }
        sample[axis] = (int32_t)place;
        offset[axis] = (float)(place - sample[axis] - 0.5);
    }
    return true;
}

static karst_result open_coarse(karst_block *block, const karst_samples *coarse) {
    TRY(karst_block_open(block, coarse, KARST_SMOOTH_PADDING));
    TRY(karst_block_check_cells(block));
    const int32_t *size = block->dimensions;
    return karst_block_check_finite(block, (const int32_t[3]){0, 0, 0},
                                    (const int32_t[3]){size[0] - 1, size[1] - 1, size[2] - 1});
}

karst_result karst_mesh_morph(const karst_mesh *mesh, karst_int3 origin,
                              const karst_samples *coarse, float *targets, karst_level_jump *jump) {
    karst_mesh fine = {0};
    TRY(karst_options_read(&fine, sizeof fine, mesh, "karst_mesh"));
    if (fine.vertex_count > (fine.positions ? fine.vertex_capacity : 0)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh does not hold its %zu vertices",
                    fine.vertex_count);
    }
    karst_block block;
    TRY(open_coarse(&block, coarse));
    float cell_size = (float)(1 << block.level);
    karst_level_jump found = {0};
    double total = 0;
    for (size_t i = 0; i < fine.vertex_count; i++) {
        const float *position = fine.positions + 3 * i;
        int32_t sample[3];
        float offset[3];
        if (!locate(&block, origin, position, sample, offset)) {
            return FAIL(KARST_ERROR_ARGUMENT, "vertex %zu lies outside the coarse block", i);
        }
        search best = find_surface(&block, sample, offset);
        float length = vector_length(best.way) * cell_size;
        total += length;
        found.largest = MAX(found.largest, length);
        found.stranded += isinf(best.squared_length) != 0;
        if (targets) {
            targets[3 * i] = position[0] + snap_offset(best.way.x) * cell_size;
            targets[3 * i + 1] = position[1] + snap_offset(best.way.y) * cell_size;
            targets[3 * i + 2] = position[2] + snap_offset(best.way.z) * cell_size;
        }
    }
    if (jump) {
        found.mean = (float)(total / (double)MAX(fine.vertex_count - found.stranded, 1));
        *jump = found;
    }
    return KARST_OK;
}

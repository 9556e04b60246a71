// Secondary positions, as in Lengyel's "Voxel-Based Terrain for Real-Time Virtual Simulations"
// (2010). Only the outermost layer of cells is squeezed.
#include "mesh/border.h"

uint16_t karst_border_shift(const karst_block *block, const float point[3], float shift[3]) {
    uint32_t borders = 0;
    for (int axis = 0; axis < 3; axis++) {
        float cells = (float)(block_last_corner(block, axis) - block->padding);
        shift[axis] = 0;
        for (int side = 0; side < 2; side++) {
            float depth = side == 0 ? point[axis] : cells - point[axis];
            if (depth < 1) {
                borders |= (depth == 0 ? 0x101U : 1U) << (2 * axis + side);
                shift[axis] += (1 - depth) * (side == 0 ? TRANSITION_WIDTH : -TRANSITION_WIDTH);
            }
        }
    }
    return (uint16_t)borders;
}

void karst_border_set(const karst_mesh *mesh, size_t vertex, int32_t level, uint16_t borders,
                      const float shift[3]) {
    if (mesh->borders) {
        mesh->borders[vertex] = borders;
    }
    for (int axis = 0; axis < 3 && mesh->secondary_positions; axis++) {
        mesh->secondary_positions[3 * vertex + axis] =
            mesh->positions[3 * vertex + axis] + snap_offset(shift[axis]) * (float)(1 << level);
    }
}

static bool is_near_border(const karst_block *block, const karst_vertices *vertices, size_t i) {
    bool is_near = false;
    for (int axis = 0; axis < 3; axis++) {
        float last = (float)(block_last_corner(block, axis) - block->padding - 1);
        is_near |= (vertices->position[axis][i] < 1) | (vertices->position[axis][i] > last);
    }
    return is_near;
}

void karst_border_store(const karst_block *block, const karst_vertices *vertices, size_t count,
                        const karst_mesh *mesh, size_t first) {
    for (size_t i = 0; i < count && (mesh->borders || mesh->secondary_positions); i++) {
        if (!is_near_border(block, vertices, i)) {
            continue;
        }
        const float point[3] = {vertices->position[0][i], vertices->position[1][i],
                                vertices->position[2][i]};
        float shift[3];
        uint16_t borders = karst_border_shift(block, point, shift);
        float outwards = 0;
        for (int axis = 0; axis < 3; axis++) {
            outwards += shift[axis] * vertices->normal[axis][i];
        }
        for (int axis = 0; axis < 3; axis++) {
            shift[axis] -= outwards * vertices->normal[axis][i];
        }
        karst_border_set(mesh, first + i, block->level, borders, shift);
    }
}

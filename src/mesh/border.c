// Secondary positions, as in Lengyel's "Voxel-Based Terrain for Real-Time Virtual Simulations"
// (2010). Only the outermost layer of cells is squeezed.
#include "mesh/border.h"

// The share of a cell by which a block draws back from a face.
#define TRANSITION_WIDTH 0.5F

static float cells_along(const karst_block *block, int axis) {
    return (float)(block_last_corner(block, axis) - block->padding);
}

// Gives the cells that a vertex moves when the block draws back from every face near it, and
// returns its `borders`.
static uint16_t find_shift(const karst_block *block, const karst_vertices *vertices, size_t i,
                           float shift[3]) {
    uint32_t borders = 0;
    for (int axis = 0; axis < 3; axis++) {
        float place = vertices->position[axis][i];
        shift[axis] = 0;
        for (int side = 0; side < 2; side++) {
            float depth = side == 0 ? place : cells_along(block, axis) - place;
            if (depth < 1) {
                borders |= (depth == 0 ? 0x101U : 1U) << (2 * axis + side);
                shift[axis] += (1 - depth) * (side == 0 ? TRANSITION_WIDTH : -TRANSITION_WIDTH);
            }
        }
    }
    return (uint16_t)borders;
}

static void store_shift(const karst_block *block, uint16_t borders, const float shift[3],
                        const karst_mesh *mesh, size_t index) {
    if (mesh->borders) {
        mesh->borders[index] = borders;
    }
    for (int axis = 0; axis < 3 && mesh->secondary_positions; axis++) {
        mesh->secondary_positions[3 * index + axis] +=
            snap_offset(shift[axis]) * (float)(1 << block->level);
    }
}

void karst_border_store(const karst_block *block, const karst_vertices *vertices, size_t count,
                        const karst_mesh *mesh, size_t first) {
    if (!mesh->borders && !mesh->secondary_positions) {
        return;
    }
    const float cells[3] = {cells_along(block, 0), cells_along(block, 1), cells_along(block, 2)};
    for (size_t i = 0; i < count; i++) {
        float depth = 1;
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            float place = vertices->position[axis][i];
            depth = MIN(depth, MIN(place, cells[axis] - place));
        }
        if (depth >= 1) {
            continue;
        }
        float shift[3];
        uint16_t borders = find_shift(block, vertices, i, shift);
        float outwards = 0;
        for (int axis = 0; axis < 3; axis++) {
            outwards += shift[axis] * vertices->normal[axis][i];
        }
        for (int axis = 0; axis < 3; axis++) {
            shift[axis] -= outwards * vertices->normal[axis][i];
        }
        store_shift(block, borders, shift, mesh, first + i);
    }
}

void karst_border_store_halfway(const karst_block *block, const karst_vertices *vertex,
                                const karst_mesh *mesh, size_t index) {
    float shift[3];
    uint16_t borders = find_shift(block, vertex, 0, shift);
    for (int axis = 0; axis < 3; axis++) {
        shift[axis] /= 2;
    }
    store_shift(block, borders, shift, mesh, index);
}

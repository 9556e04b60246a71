// The plain reference for the inner loops of the smooth meshers.
#include "mesh/lanes_plain.h"
#include "mesh/smooth_loops.h"

static ALWAYS_INLINE uint32_t scan_as(karst_sample_type type, const karst_block *block, int32_t z,
                                      uint8_t *restrict plane, uint32_t pitch) {
    const karst_sample_array shape = *block_shape(block);
    int32_t width = block->dimensions[0];
    uint32_t content = 0;
    for (int32_t y = 0; y < block->dimensions[1]; y++, plane += pitch / 8) {
        for (int32_t first = 0; first < width; first += 8) {
            int32_t count = MIN(width - first, 8);
            uint32_t solid = 0;
            for (int32_t i = 0; i < count; i++) {
                const char *address = sample_address(&shape, first + i, y, z);
                solid |= (uint32_t)read_solid(type, address) << i;
                if (type == KARST_SAMPLE_FLOAT && !isfinite(read_distance(type, address))) {
                    return HAS_NOT_FINITE;
                }
            }
            plane[first / 8] = (uint8_t)solid;
            content |= (solid != 0 ? HAS_SOLID : 0) | (solid != (1U << count) - 1 ? HAS_AIR : 0);
        }
    }
    return content;
}

static uint32_t scan(const karst_block *block, int32_t z, uint8_t *plane, uint32_t pitch) {
    switch (block_shape(block)->type) {
    case KARST_SAMPLE_FLOAT:
        return scan_as(KARST_SAMPLE_FLOAT, block, z, plane, pitch);
    case KARST_SAMPLE_INT8:
        return scan_as(KARST_SAMPLE_INT8, block, z, plane, pitch);
    case KARST_SAMPLE_UINT8:
        return scan_as(KARST_SAMPLE_UINT8, block, z, plane, pitch);
    default:
        return scan_as(KARST_SAMPLE_UINT16, block, z, plane, pitch);
    }
}

static size_t list_spots(const uint8_t *plane, size_t size, uint32_t *spots) {
    size_t count = 0;
    for (size_t byte = 0; byte < size; byte += 8) {
        for (uint64_t word = plane_word(plane + byte); word != 0; word &= word - 1) {
            spots[count++] = (uint32_t)byte * 8 + lowest_bit(word);
        }
    }
    return count;
}

static size_t write_cell_triangles(const karst_cell_layer *layer, const karst_spots *spots,
                                   uint32_t *indices) {
    size_t count = 0;
    for (size_t i = 0; i < spots->count; i++) {
        uint32_t spot = spots->list[i];
        uint64_t triangles =
            karst_cell_triangles[case_between(layer->below, layer->above, spots->pitch, spot)];
        for (uint32_t k = 0; k < triangles_index_count(triangles); k++) {
            indices[count++] = layer->vertices[triangles_edge(triangles, k)][spot];
        }
    }
    return count;
}

static bool odd_diagonal_is_shorter(const float *positions, const uint32_t corners[4]) {
    float excess = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const float *along = positions + axis;
        float even = along[3 * (size_t)corners[0]] - along[3 * (size_t)corners[2]];
        float odd = along[3 * (size_t)corners[1]] - along[3 * (size_t)corners[3]];
        excess += odd * odd - even * even;
    }
    return excess < 0;
}

static void write_quads(const karst_quad_edges *edges, const karst_spots *spots,
                        uint32_t *indices) {
    for (size_t i = 0; i < spots->count; i++) {
        uint32_t spot = spots->list[i];
        uint32_t corners[4];
        for (int k = 0; k < 4; k++) {
            corners[k] = edges->vertices[k][spot];
        }
        const uint32_t *order = quad_order(plane_bit(edges->solid, spot),
                                           odd_diagonal_is_shorter(edges->positions, corners));
        for (int k = 0; k < 6; k++) {
            indices[6 * i + k] = corners[order[k]];
        }
    }
}

const karst_smooth_kernels karst_smooth_reference = {
    .scan = scan,
    .crossed_cells = pick_crossed_cells,
    .list = list_spots,
    .crossings = find_plain_crossings,
    .sharp_crossings = find_sharp_crossings,
    .net_vertices = find_net_vertices,
    .contour_vertices = find_contour_vertices,
    .store = store_vertices,
    .cell_triangles = write_cell_triangles,
    .quads = write_quads,
};

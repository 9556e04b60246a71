// The plain reference for the inner loops of the smooth meshers.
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

static size_t write_cell_triangles(const karst_cell_layer *layer, karst_spots spots,
                                   uint32_t *indices) {
    size_t count = 0;
    for (size_t i = 0; i < spots.count; i++) {
        uint32_t spot = spots.list[i];
        uint64_t triangles =
            karst_cell_triangles[case_between(layer->below, layer->above, spots.pitch, spot)];
        for (uint32_t k = 0; k < triangles_index_count(triangles); k++) {
            indices[count++] = layer->vertices[triangles_edge(triangles, k)][spot];
        }
    }
    return count;
}

const karst_smooth_kernels karst_smooth_reference = {
    .scan = scan,
    .list = list_spots,
    .crossings = find_plain_crossings,
    .sharp_crossings = find_sharp_crossings,
    .net_vertices = find_net_vertices,
    .contour_vertices = find_contour_vertices,
    .store = store_vertices,
    .cell_triangles = write_cell_triangles,
    .quads = write_quads,
};

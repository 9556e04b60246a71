// The kernels that are the same C for every instruction set. Each set's file includes this once,
// and its compiler turns the loops into that set's vector instructions.
#ifndef KARST_MESH_SMOOTH_LOOPS_H
#define KARST_MESH_SMOOTH_LOOPS_H

#include "mesh/crossings.h"
#include "mesh/plane.h"
#include "mesh/smooth_kernels.h"

// Takes four bits at a time, there or not, which leaves few branches to be guessed wrong.
static inline size_t list_spots(const uint8_t *plane, size_t size, uint32_t *spots) {
    size_t count = 0;
    for (size_t byte = 0; byte < size; byte += 8) {
        uint64_t word = plane_word(plane + byte);
        uint32_t *next = spots + count;
        count += count_bits(word);
        while (word != 0) {
            UNROLLED for (int i = 0; i < 4; i++) {
                *next++ = (uint32_t)byte * 8 + lowest_bit(word | (uint64_t)1 << 63);
                word &= word - 1;
            }
        }
    }
    return count;
}

static inline void find_plain_crossings(const karst_block *block, karst_spots spots, int axis,
                                        karst_vertices *found) {
    find_crossings(block, spots, axis, false, found);
}

static inline void find_sharp_crossings(const karst_block *block, karst_spots spots, int axis,
                                        karst_vertices *found) {
    find_crossings(block, spots, axis, true, found);
}

static ALWAYS_INLINE float squared_span(const float *positions, size_t from, size_t to) {
    float x = positions[3 * to] - positions[3 * from];
    float y = positions[3 * to + 1] - positions[3 * from + 1];
    float z = positions[3 * to + 2] - positions[3 * from + 2];
    return x * x + y * y + z * z;
}

// The corners of a quad's two triangles, by which way it faces and which diagonal cuts it.
static inline const uint32_t *quad_order(uint32_t starts_solid, bool cuts_odd_corners) {
    static const uint32_t orders[2][2][8] = {{{0, 2, 1, 0, 3, 2}, {1, 3, 2, 1, 0, 3}},
                                             {{0, 1, 2, 0, 2, 3}, {1, 2, 3, 1, 3, 0}}};
    return orders[starts_solid][cuts_odd_corners];
}

static inline void write_quads(const karst_quad_edges *restrict edges, karst_spots spots,
                               uint32_t *restrict indices) {
    for (size_t i = 0; i < spots.count; i++) {
        uint32_t spot = spots.list[i];
        uint32_t corners[4];
        UNROLLED for (int k = 0; k < 4; k++) {
            corners[k] = edges->vertices[k][spot - edges->back[k]];
        }
        const uint32_t *order =
            quad_order(plane_pair(edges->solid, spot) & 1,
                       squared_span(edges->positions, corners[1], corners[3]) <
                           squared_span(edges->positions, corners[0], corners[2]));
        UNROLLED for (int k = 0; k < 6; k++) {
            indices[6 * i + k] = corners[order[k]];
        }
    }
}

#endif

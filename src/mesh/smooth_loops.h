// The kernels that are the same C for every instruction set. It follows one of the lanes_*.h.
#ifndef KARST_MESH_SMOOTH_LOOPS_H
#define KARST_MESH_SMOOTH_LOOPS_H

#include "mesh/cell_vertices.h"
#include "mesh/crossings.h"
#include "mesh/plane.h"
#include "mesh/smooth_kernels.h"

static inline void pick_crossed_cells(const karst_cell_layer *layer, uint8_t *const edges[2],
                                      uint32_t pitch, size_t size, uint8_t *restrict picked) {
    const uint8_t *rows[4] = {layer->below, layer->below + pitch / 8, layer->above,
                              layer->above + pitch / 8};
    const uint8_t *along_x = edges[0];
    const uint8_t *along_y = edges[1];
    for (size_t i = 0; i < size; i += 8) {
        uint64_t first = plane_word(rows[0] + i);
        uint64_t differs = 0;
        UNROLLED for (int row = 0; row < 4; row++) {
            differs |=
                (plane_word(rows[row] + i) ^ first) | (plane_word_after(rows[row] + i) ^ first);
        }
        plane_set_word(picked + i, differs & plane_word(along_x + i) & plane_word(along_y + i));
    }
}

// The corners of a quad's two triangles, by which way it faces and which diagonal cuts it.
static inline const uint32_t *quad_order(uint32_t starts_solid, bool cuts_odd_corners) {
    static const uint32_t orders[2][2][8] = {{{0, 2, 1, 0, 3, 2}, {1, 3, 2, 1, 0, 3}},
                                             {{0, 1, 2, 0, 2, 3}, {1, 2, 3, 1, 3, 0}}};
    return orders[starts_solid][cuts_odd_corners];
}

#endif

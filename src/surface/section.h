// A chunk's 4³ sections of 16³ cells, of which its blocks are made. Section (x, y, z) has the
// number x + 4y + 16z, and a set of them is a word.
#ifndef KARST_SURFACE_SECTION_H
#define KARST_SURFACE_SECTION_H

#include "base/bits.h"
#include "base/box.h"

#include <karst/voxel.h>

enum { SECTION_SHIFT = 4, SECTION_CELLS = 1 << SECTION_SHIFT, SECTIONS = 64 };

#define ALL_SECTIONS UINT64_MAX

// Declares `index`, and runs it over the set bits of a word.
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a declarator.
#define FOR_EACH_IN_WORD(index, word)                                                              \
    for (uint64_t index##_rest = (word), index = 0;                                                \
         index##_rest != 0 && ((index) = lowest_bit(index##_rest), true);                          \
         index##_rest &= index##_rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline karst_box whole_chunk_cells(void) {
    return box_cube(int3_splat(0), KARST_CHUNK_SIZE);
}

// The section that holds a cell of the chunk.
static inline uint32_t section_of(karst_int3 cell) {
    karst_int3 at = int3_shift_down(cell, SECTION_SHIFT);
    return (uint32_t)(at.x | at.y << 2 | at.z << 4);
}

// A section's lowest cell.
static inline karst_int3 section_corner(uint64_t section) {
    karst_int3 at = {(int32_t)(section & 3), (int32_t)(section >> 2 & 3), (int32_t)(section >> 4)};
    return int3_scale(at, SECTION_CELLS);
}

// The sections that a box of cells touches. It may reach outside the chunk.
static inline uint64_t sections_in(karst_box cells) {
    karst_box box = box_coarsen(box_intersection(cells, whole_chunk_cells()), SECTION_SHIFT);
    if (box_is_empty(box)) {
        return 0;
    }
    uint64_t row = (1U << box.max.x) - (1U << box.min.x);
    uint64_t rows = 0x1111U >> 4 * (4 - box.max.y + box.min.y) << 4 * box.min.y;
    uint64_t slices = 0x0001000100010001U >> 16 * (4 - box.max.z + box.min.z) << 16 * box.min.z;
    return row * rows * slices;
}

// The sections at which the boxes of a size start, as they fill a chunk.
static inline uint64_t sections_every(karst_int3 size) {
    static const uint64_t along[3][3] = {
        {0xF, 0x5, 1}, {0x1111, 0x0101, 1}, {0x0001000100010001U, 0x0000000100000001U, 1}};
    return along[0][size.x / 32] * along[1][size.y / 32] * along[2][size.z / 32];
}

// The box of a size that starts at a section.
static inline karst_box section_box(uint64_t section, karst_int3 size) {
    return (karst_box){section_corner(section), int3_add(section_corner(section), size)};
}

// The cells within `reach` of the plane of a cube's face, and of the face itself.
static inline karst_box face_slab(karst_box cube, karst_face face, int32_t reach) {
    int32_t *low[3] = {&cube.min.x, &cube.min.y, &cube.min.z};
    int32_t *high[3] = {&cube.max.x, &cube.max.y, &cube.max.z};
    *(face & 1 ? low : high)[face / 2] = *(face & 1 ? high : low)[face / 2];
    return box_grow(cube, reach);
}

#endif

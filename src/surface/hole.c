// Cutting a box of cells out of a list of quads.
#include "surface/hole.h"

#include "base/bits.h"

#include <string.h>

// A box of a chunk's cells, with a byte for each axis.
typedef struct packed_box {
    uint32_t first, last;
} packed_box;

static packed_box pack_box(karst_box cells) {
    return (packed_box){(uint32_t)(cells.min.x | cells.min.y << 8 | cells.min.z << 16),
                        (uint32_t)(cells.max.x | cells.max.y << 8 | cells.max.z << 16) - 0x010101};
}

// Where the axes of a face's width and height are in a packed box, by a byte for each face's axis.
static ALWAYS_INLINE uint32_t width_shift(karst_face face) {
    return 0x00001008U >> 8 * (face / 2) & 0xFF;
}

static ALWAYS_INLINE uint32_t height_shift(karst_face face) {
    return 0x00080010U >> 8 * (face / 2) & 0xFF;
}

// It reads the quad as two words, so that a loop over one face's quads vectorises.
static ALWAYS_INLINE packed_box box_of_quad(const karst_quad *quad, karst_face face) {
    uint32_t first;
    uint32_t rest;
    memcpy(&first, quad, sizeof first);
    memcpy(&rest, (const char *)quad + sizeof first, sizeof rest);
    first &= 0xFFFFFF;
    return (packed_box){first, first + ((rest >> 16 & 63) << width_shift(face)) +
                                   ((rest >> 22 & 63) << height_shift(face))};
}

// A byte's top bit survives a subtraction unless that borrows.
static ALWAYS_INLINE bool boxes_meet(packed_box a, packed_box b) {
    const uint32_t tops = 0x808080;
    return (((a.last | tops) - b.first) & ((b.last | tops) - a.first) & tops) == tops;
}

static karst_quad quad_over(karst_quad quad, packed_box box) {
    karst_face face = karst_quad_face(quad);
    uint32_t size = box.last - box.first;
    quad.x = (uint8_t)box.first;
    quad.y = (uint8_t)(box.first >> 8);
    quad.z = (uint8_t)(box.first >> 16);
    quad.shape = (uint16_t)((size >> width_shift(face) & 63) |
                            (size >> height_shift(face) & 63) << 6 | (uint32_t)face << 12);
    return quad;
}

// Writes the parts of a quad that lie outside a box that it meets, and returns their number.
static uint32_t cut_quad(karst_quad quad, packed_box hole, karst_quad *rims) {
    packed_box rest = box_of_quad(&quad, karst_quad_face(quad));
    uint32_t count = 0;
    for (uint32_t one = 1; one <= 0x10000; one <<= 8) {
        uint32_t axis = 0xFF * one;
        if ((rest.first & axis) < (hole.first & axis)) {
            uint32_t last = (rest.last & ~axis) | ((hole.first & axis) - one);
            rims[count++] = quad_over(quad, (packed_box){rest.first, last});
            rest.first = (rest.first & ~axis) | (hole.first & axis);
        }
        if ((rest.last & axis) > (hole.last & axis)) {
            uint32_t first = (rest.first & ~axis) | ((hole.last & axis) + one);
            rims[count++] = quad_over(quad, (packed_box){first, rest.last});
            rest.last = (rest.last & ~axis) | (hole.last & axis);
        }
    }
    return count;
}

// Lists the quads that meet the hole, in rising order, and returns their number.
static uint32_t find_struck(const karst_quad *quads, size_t count, karst_face face, packed_box hole,
                            uint32_t *restrict struck) {
    if (face == KARST_FACE_NONE) {
        for (size_t i = 0; i < count; i++) {
            struck[i] = boxes_meet(box_of_quad(&quads[i], karst_quad_face(quads[i])), hole);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            struck[i] = boxes_meet(box_of_quad(&quads[i], face), hole);
        }
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t meets = struck[i];
        struck[found] = i;
        found += meets;
    }
    return found;
}

void karst_cut_hole(const karst_quad *quads, uint32_t count, karst_face face, karst_box cells,
                    uint32_t *struck, karst_remains *remains) {
    const packed_box hole = pack_box(cells);
    uint32_t struck_count = find_struck(quads, count, face, hole, struck);
    uint32_t rim_count = 0;
    for (uint32_t i = 0; i < struck_count; i++) {
        const karst_quad *quad = &quads[struck[i]];
        packed_box box = box_of_quad(quad, karst_quad_face(*quad));
        if (!boxes_meet((packed_box){box.last, box.first}, hole)) { // It is not all inside.
            rim_count += cut_quad(*quad, hole, remains->rims + rim_count);
        }
    }
    uint32_t kept = count - struck_count;
    uint32_t move_count = 0;
    for (uint32_t from = count, last = struck_count; from-- > kept;) {
        bool is_struck = struck[last - 1] == from;
        remains->moves[move_count] = (karst_quad_move){from, struck[move_count]};
        move_count += !is_struck;
        last -= is_struck;
    }
    remains->kept = kept;
    remains->move_count = move_count;
    remains->rim_count = rim_count;
}

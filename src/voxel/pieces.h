// The connected pieces of a mask, and where they touch its faces. Places connect across faces only.
#ifndef KARST_VOXEL_PIECES_H
#define KARST_VOXEL_PIECES_H

#include "voxel/mask.h"

enum { FACE_COUNT = 6, MAX_PIECES = 256 };

static inline karst_face face_opposite(karst_face face) {
    return (karst_face)(face ^ 1);
}

static inline bool masks_meet(const karst_mask *a, const karst_mask *b) {
    karst_mask both = mask_and(a, b);
    return !mask_is_empty(&both);
}

// All of `open` that connects to a place of `seeds` within it.
karst_mask karst_mask_flood(const karst_mask *open, const karst_mask *seeds);

// Takes out the piece that holds the lowest place of a mask that is not empty.
karst_mask karst_mask_take_piece(karst_mask *left);

// The 8 × 8 places on a face, as bit u + 8v, where u and v are the other two axes in order. A mask
// touches its neighbour's where that and the opposite face's have a bit in common.
static ALWAYS_INLINE uint64_t mask_face(const karst_mask *mask, karst_face face) {
    uint32_t layer = face & 1 ? 7 : 0;
    if (face >= KARST_FACE_NEGATIVE_Z) {
        return mask->words[layer];
    }
    uint64_t places = 0;
    for (uint32_t z = 0; z < 8; z++) {
        uint64_t word = mask->words[z];
        uint64_t row =
            face >= KARST_FACE_NEGATIVE_Y ? word >> 8 * layer & 0xFF : byte_column(word, layer);
        places |= row << 8 * z;
    }
    return places;
}

// Sets a mask's places in rows of bits along x, from bit `shift` on. `rows` is the word of its
// first row, and the steps lead to those of the next y and the next z.
static inline void mask_add_to_rows(const karst_mask *mask, uint64_t *rows, size_t y_step,
                                    size_t z_step, uint32_t shift) {
    for (size_t z = 0; z < 8; z++) {
        size_t row = z * z_step;
        for (uint64_t rest = mask->words[z]; rest != 0; rest >>= 8, row += y_step) {
            rows[row] |= (rest & 0xFF) << shift;
        }
    }
}

// The index of the place that a bit of a face stands for.
static inline uint32_t face_place(karst_face face, uint32_t bit) {
    uint32_t layer = face & 1 ? 7 : 0, u = bit % 8, v = bit / 8;
    const uint32_t places[3] = {layer + 8 * u + 64 * v, u + 8 * layer + 64 * v, bit + 64 * layer};
    return places[face / 2];
}

// A mask with the places beside it.
karst_mask karst_mask_spread(const karst_mask *mask);

// The voxels of a brick that are in a shape or beside it.
karst_mask karst_mask_beside(karst_mask_source source, const void *shape, karst_int3 brick);

// The places of the neighbour beyond a face that a mask touches.
karst_mask karst_mask_across(const karst_mask *mask, karst_face face);

#endif

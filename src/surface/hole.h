// Cutting a box of cells out of a list of quads.
#ifndef KARST_SURFACE_HOLE_H
#define KARST_SURFACE_HOLE_H

#include <karst/quads.h>

enum { MOST_RIMS = 4 }; // What is left of a rectangle without a box.

typedef struct karst_quad_move {
    uint32_t from, to;
} karst_quad_move;

// What is left of a list. Order does not matter, so the quads that miss the box stay where they
// are, but for the last few, which fill the places of those that meet it.
typedef struct karst_remains {
    uint32_t kept, move_count, rim_count;
    karst_quad_move *moves;
    karst_quad *rims; // The parts outside the box of the quads that meet it.
} karst_remains;

// The quads all have `face`, unless that is KARST_FACE_NONE. For each, there must be room for one
// move, MOST_RIMS rims, and one number in `struck`, which is scratch memory.
void karst_cut_hole(const karst_quad *quads, uint32_t count, karst_face face, karst_box cells,
                    uint32_t *struck, karst_remains *remains);

#endif

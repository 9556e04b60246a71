// A blast's front while it spreads. blast_front.c takes it through one cubical shell after another,
// blast_face.c across each face of those, and blast_bricks.c into the bricks that it comes near.
#ifndef KARST_EDIT_BLAST_FRONT_H
#define KARST_EDIT_BLAST_FRONT_H

#include "edit/blast_plane.h"
#include "edit/editor.h"

enum { MOMENT_SHIFT = 4 }; // Costs are summed for spans of 16 units of time.

// A half-open box, in voxels from the centre's.
typedef struct karst_shell_part {
    int32_t min[3], max[3];
} karst_shell_part;

// The axes of a face: along its rows, across them, and outwards.
typedef struct karst_face_axes {
    int32_t u, v, w;
    int32_t sign;
} karst_face_axes;

typedef struct karst_front {
    const karst_editor *editor;
    karst_blast *blast;
    karst_heap *heap;
    int32_t origin[3]; // The centre's voxel.
    float centre[3];   // From the middle of that.
    uint64_t budget;
    uint32_t shared[8]; // The slowness of some uniform bricks, plus one, by their materials.
    uint32_t costs[(NEVER >> MOMENT_SHIFT) + 1];
    ARRAY(uint16_t) room; // For a plane's arrays.
    ARRAY(float) means;
    karst_stretch living[MAX_PLANE_ROWS];
} karst_front;

static ALWAYS_INLINE uint32_t voxel_cost(uint16_t slowness) {
    return slowness - (AIR_SLOWNESS - 1U);
}

static inline karst_face_axes axes_of_face(int32_t w, int32_t face) {
    return (karst_face_axes){w == 0, w == 2 ? 1 : 2, w, face % 2 ? 1 : -1};
}

static inline bool part_is_empty(karst_shell_part box) {
    return box.min[0] >= box.max[0] || box.min[1] >= box.max[1] || box.min[2] >= box.max[2];
}

static inline karst_shell_part part_union(karst_shell_part a, karst_shell_part b) {
    if (part_is_empty(a) || part_is_empty(b)) {
        return part_is_empty(a) ? b : a;
    }
    for (size_t axis = 0; axis < 3; axis++) {
        a.min[axis] = MIN(a.min[axis], b.min[axis]);
        a.max[axis] = MAX(a.max[axis], b.max[axis]);
    }
    return a;
}

// What lies in a face of a shell, of a box that has been grown.
static inline karst_shell_part part_on_face(karst_shell_part box, int32_t growth,
                                            karst_face_axes axes, int32_t shell) {
    for (int32_t axis = 0; axis < 3 && !part_is_empty(box); axis++) {
        int32_t plane = axes.sign * shell;
        box.min[axis] = MAX(box.min[axis] - growth, axis == axes.w ? plane : -shell);
        box.max[axis] = MIN(box.max[axis] + growth, (axis == axes.w ? plane : shell) + 1);
    }
    return box;
}

// Finds or adds the blast's brick at a place. It stays where it is until the next call.
karst_result karst_front_enter(karst_front *work, karst_int3 at, karst_blast_brick **brick);

// Gives a part of a shell's face its times, adds up its costs, and says where the front still
// lives.
karst_result karst_front_cross(karst_front *work, int32_t face, int32_t shell,
                               karst_shell_part part, karst_shell_part *living);

#endif

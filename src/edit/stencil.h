// A sphere, box or capsule made ready to be cut into bricks: it tells which cubes it touches, and
// gives the exact mask of the voxel centres that it holds.
#ifndef KARST_EDIT_STENCIL_H
#define KARST_EDIT_STENCIL_H

#include "base/cpu.h"
#include "base/point.h"
#include "voxel/mask.h"

#include <karst/edit.h>

typedef enum karst_cover { COVER_NONE, COVER_PART, COVER_ALL } karst_cover;

typedef struct karst_stencil karst_stencil;

// Gives the voxels of the brick whose lowest voxel is `corner`.
typedef void (*karst_stencil_kernel)(const karst_stencil *stencil, karst_int3 corner,
                                     karst_mask *mask);

struct karst_stencil {
    karst_shape shape; // A capsule of no length counts as a sphere.
    karst_box bounds;  // In voxels.
    karst_point start;
    karst_point axis; // From a capsule's start to its end, or a box's corner to the opposite one.
    karst_fixed radius;
    karst_stencil_kernel cut;
    bool has_spans; // karst_cut_spans_avx2() can cut it.
};

// `op` is checked, and is no tool. A field counts as its box.
void karst_stencil_init(karst_stencil *stencil, const karst_op *op, karst_simd simd);

// How much of a cube of voxels that meets the bounds is in the shape. COVER_PART promises nothing.
karst_cover karst_stencil_cover(const karst_stencil *stencil, karst_int3 corner, int32_t edge);

// The voxels of a shape in one brick of a chunk.
typedef struct karst_cut {
    karst_mask voxels;
    uint32_t brick;
} karst_cut;

// Cuts those bricks of a box, within one chunk and the bounds, that the shape may touch. Returns
// how many there are.
size_t karst_stencil_cut_bricks(const karst_stencil *stencil, karst_box bricks, karst_cut *cuts);

// Whether an op needs a chunk that meets its bounds.
static inline bool stencil_touches_chunk(const karst_stencil *stencil, karst_int3 chunk) {
    return karst_stencil_cover(stencil, int3_scale(chunk, KARST_CHUNK_SIZE), KARST_CHUNK_SIZE) !=
           COVER_NONE;
}

// The centre of a voxel near the shape, measured from the shape's start.
static inline karst_point stencil_offset(const karst_stencil *stencil, karst_int3 voxel) {
    return point_between(stencil->start, centre_of_voxel(voxel));
}

// Whether a point near a sphere or capsule, measured from its start, is within `radius` of its
// axis.
bool karst_stencil_is_within(const karst_stencil *stencil, karst_point point, karst_fixed radius);

// Whether a voxel near a sphere or capsule is in it.
bool karst_stencil_holds(const karst_stencil *stencil, karst_int3 voxel);

// karst_stencil_cut_bricks() for a sphere whose radius is at most SPANS_MAX_RADIUS voxels.
enum { SPANS_MAX_RADIUS = 64 };
size_t karst_cut_spans_avx2(const karst_stencil *stencil, karst_box bricks, karst_cut *cuts);

void karst_cut_sphere_avx2(const karst_stencil *stencil, karst_int3 corner, karst_mask *mask);
void karst_cut_capsule_avx2(const karst_stencil *stencil, karst_int3 corner, karst_mask *mask);

#endif

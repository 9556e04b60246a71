// A floor plan of the walls around a character, and how its disc slides along them.
#ifndef KARST_PHYSICS_WALLS_H
#define KARST_PHYSICS_WALLS_H

#include "base/cpu.h"
#include "physics/solids.h"
#include "physics/vector.h"

enum { WALLS_MARGIN = 8 }; // The clear rows after the last brick, so that reads may run over.

typedef struct karst_walls {
    karst_box voxels;  // What has been drawn: whole bricks along x and z.
    karst_flat centre; // Of the disc, from the plan's start.
    karst_fixed radius;
    karst_simd simd;
    // Bit x of row z: that column has a solid voxel between the two heights.
    _Alignas(32) uint64_t rows[64 + WALLS_MARGIN];
} karst_walls;

// How far from its centre a disc needs the plan, to slide by up to half its radius.
karst_fixed karst_walls_view(karst_fixed radius);

static inline void walls_init(karst_walls *walls, karst_fixed radius, karst_simd simd) {
    walls->voxels = (karst_box){{0, 0, 0}, {0, 0, 0}};
    walls->radius = radius;
    walls->simd = simd;
}

// Puts the disc at `centre`, and draws a box of voxels round it unless the plan has just those
// bricks.
void karst_walls_find(karst_walls *walls, karst_solids *solids, const karst_box *voxels,
                      karst_flat centre);

// From the nearest wall under the disc to its centre. False if there is none.
bool karst_walls_nearest(const karst_walls *walls, karst_flat *away);

// What the walls leave of a move: no longer than it, and zero if the disc cannot get on.
karst_flat karst_walls_slide(const karst_walls *walls, karst_flat move);

// Where a brick goes in the plan.
typedef struct walls_pen {
    uint64_t layers; // The bytes of a mask's word that lie between the two heights.
    uint64_t *rows;
    int32_t shift;
} walls_pen;

static ALWAYS_INLINE walls_pen walls_pen_at(karst_walls *walls, karst_int3 place) {
    karst_int3 origin = int3_scale(place, KARST_BRICK_SIZE);
    int32_t under = MAX(walls->voxels.min.y - origin.y, 0);
    int32_t over = MAX(origin.y + 8 - walls->voxels.max.y, 0);
    return (walls_pen){UINT64_MAX << 8 * under & UINT64_MAX >> 8 * over,
                       walls->rows + (origin.z - walls->voxels.min.z),
                       origin.x - walls->voxels.min.x};
}

#ifdef KARST_X86_64
enum { WALLS_TUNED_RADIUS = 7 * KARST_FIXED_ONE };

void karst_walls_draw_avx2(karst_walls *walls, karst_solids *solids);

// For a disc at (x, z) in the plan, whose radius is at most WALLS_TUNED_RADIUS.
bool karst_walls_nearest_avx2(const karst_walls *walls, int32_t x, int32_t z, karst_flat *away);
#endif

#endif

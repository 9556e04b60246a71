// Explosions. A front spreads from the centre, and takes longer to cross a voxel the harder that
// is. Every voxel is paid for in the order in which the front gets there, until the energy is
// spent: that moment is the blast's end. So a crater's volume follows the energy, and a blast that
// has little air to fill runs further.
#ifndef KARST_EDIT_BLAST_H
#define KARST_EDIT_BLAST_H

#include "base/heap.h"
#include "voxel/brick.h"

#include <karst/edit.h>

enum {
    // A voxel's slowness is its hardness and this. It costs its hardness and 1.
    AIR_SLOWNESS = 4,
    SHUT = UINT16_MAX, // The slowness of what resists the op.
    // Times are scaled so that the front would cross the whole reach, in air, by this one.
    LATEST_END = 1 << 14,
    NEVER = UINT16_MAX,
    MAX_BLAST_REACH = 268, // That of KARST_MAX_ENERGY.
};

// A brick that the front has come near.
typedef struct karst_blast_brick {
    uint16_t arrival[BRICK_VOXELS];
    uint32_t slowness;  // Where its values start in the blast's. Uniform bricks share theirs.
    karst_mask ground;  // The voxels that are neither air nor liquid.
    karst_brick stored; // Only while the op is staged.
} karst_blast_brick;

// Where a front got to, and when. Zero it to start.
typedef struct karst_blast {
    karst_box bricks;      // All that it could reach, and a voxel more.
    karst_box touched;     // Around those that it came near.
    ARRAY(uint32_t) slots; // For each of `bricks`: its place in `near` plus one, or 0.
    ARRAY(karst_blast_brick) near;
    ARRAY(uint16_t) slowness;
    float pace; // The time to cross a voxel, for each unit of slowness.
    int32_t reach;
    uint32_t end; // Voxels that the front came to before this are in the blast. 0 if there is none.
} karst_blast;

// How far from its centre's voxel a checked energy can change or read anything.
int32_t karst_blast_reach(karst_fixed energy);

// Checks what is particular to an op that is a blast.
karst_result karst_blast_check(const karst_op *op);

void karst_blast_release(karst_blast *blast, karst_heap *heap);

// Keeps the memory of a blast of a common size for the next one.
static inline void blast_clear(karst_blast *blast, karst_heap *heap) {
    if (blast->near.capacity > 4096) {
        karst_blast_release(blast, heap);
    }
    blast->end = 0;
}

// `at` is in bricks. NULL if the front did not come near.
static inline karst_blast_brick *blast_brick(const karst_blast *blast, karst_int3 at) {
    uint32_t slot =
        box_holds(blast->bricks, at) ? blast->slots.items[box_index(blast->bricks, at)] : 0;
    return slot != 0 ? &blast->near.items[slot - 1] : NULL;
}

static inline const uint16_t *blast_slowness(const karst_blast *blast,
                                             const karst_blast_brick *brick) {
    return blast->slowness.items + brick->slowness;
}

// The voxels of a brick that the front came to before a time.
karst_mask karst_blast_reached_avx2(const karst_blast_brick *brick, uint16_t end);

struct karst_editor;

// Fills the blast of the editor's report, under karst_with_standard_floats(). It fails if the front
// comes near a chunk that is not loaded.
karst_result karst_blast_spread(struct karst_editor *editor, const karst_op *op);

karst_int3 karst_blast_impulse(const karst_blast *blast, karst_point point);

#endif

// What meshing needs of the material table, as a copy that any thread may read.
#ifndef KARST_SURFACE_LOOKS_H
#define KARST_SURFACE_LOOKS_H

#include "voxel/store.h"

#include <karst/quads.h>

// Whoever made it guards the count of its references.
typedef struct karst_looks {
    uint32_t references;
    uint32_t count;
    uint64_t revision;
    uint64_t liquid_bits; // The material_bit() of each liquid.
    uint8_t *opacities;   // With KARST_AS_LIQUID.
    uint16_t tiles[];
} karst_looks;

// Hold the view lock. NULL if memory ran out.
karst_looks *karst_looks_copy(const karst_store *store, bool opaque_cutouts);

// NULL is allowed.
void karst_looks_release(karst_heap *heap, karst_looks *looks);

// A karst_material_test. The looks may be NULL, which has no liquids.
static inline bool looks_has_liquid(const void *context, karst_material material) {
    const karst_looks *looks = context;
    return looks && material < looks->count && looks->opacities[material] & KARST_AS_LIQUID;
}

// False is certain. `chunk` may be NULL.
static inline bool chunk_may_look_wet(const karst_chunk *chunk, const karst_looks *looks) {
    return chunk && (chunk->materials & looks->liquid_bits) != 0;
}

static inline karst_mask brick_liquids(karst_brick brick, const karst_looks *looks) {
    return brick_select(brick, looks_has_liquid, looks);
}

// Turns a row of stored distances into the ground's, given a bit for each voxel of liquid. Those
// store the opposite, though a coarse cell may have that of a voxel of air or ground under it.
static inline uint64_t ground_row(uint64_t distances, uint32_t liquids) {
    for (; liquids != 0; liquids &= liquids - 1) {
        uint32_t shift = 8 * lowest_bit(liquids);
        int8_t stored = (int8_t)(distances >> shift);
        distances ^= (uint64_t)(uint8_t)(stored ^ MAX(MAX(stored, -stored), 1)) << shift;
    }
    return distances;
}

#endif

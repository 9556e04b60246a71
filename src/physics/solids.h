// The store as collision sees it: for each brick, a mask of the voxels that collide.
#ifndef KARST_PHYSICS_SOLIDS_H
#define KARST_PHYSICS_SOLIDS_H

#include "voxel/store.h"

// One query's view of a store, which remembers the chunks that it has found. Hold the turn or the
// view lock while it lasts.
typedef struct karst_solids {
    const karst_store *store;
    bool met_unloaded;
    uint32_t known; // Bit n: entry n is set. A chunk's entry is the parity of its coordinates.
    karst_int3 places[8];
    const karst_chunk *chunks[8];
} karst_solids;

static inline void solids_init(karst_solids *solids, const karst_store *store) {
    solids->store = store;
    solids->met_unloaded = false;
    solids->known = 0;
}

// The voxel that holds a coordinate.
static inline int32_t voxel_at(karst_fixed coordinate) {
    return (int32_t)(coordinate >> KARST_FIXED_BITS);
}

// The first voxel that lies wholly at or past a coordinate.
static inline int32_t voxel_past(karst_fixed coordinate) {
    return voxel_at(coordinate + KARST_FIXED_ONE - 1);
}

static inline karst_fixed voxel_start(int32_t voxel) {
    return (karst_fixed)voxel * KARST_FIXED_ONE;
}

// How far a voxel is from the span between two coordinates; 0 if it touches it.
static inline karst_fixed voxel_distance(int32_t voxel, karst_fixed low, karst_fixed high) {
    karst_fixed apart = MAX(voxel_start(voxel) - high, low - voxel_start(voxel + 1));
    return MAX(apart, 0);
}

// The chunk at a place, or NULL if it is not loaded. Outside the world it has no occupied brick.
const karst_chunk *karst_solids_chunk(karst_solids *solids, karst_int3 at);

// The voxels of a brick whose materials collide.
karst_mask karst_solids_filter(const karst_solids *solids, karst_brick brick);

static inline bool solids_collides(const karst_solids *solids, karst_material material) {
    return material_entry(&solids->store->materials, material)->desc.flags &
           KARST_MATERIAL_COLLIDES;
}

// The same for an occupied brick, without a copy if all of it collides.
static inline const karst_mask *solids_mask(const karst_solids *solids, karst_brick brick,
                                            karst_mask *scratch) {
    bool whole = brick.data != NULL;
    for (uint32_t layer = 0; whole && layer < brick.data->palette_size; layer++) {
        whole = solids_collides(solids, brick.data->palette[layer]);
    }
    if (whole) {
        return &brick.data->solid;
    }
    *scratch = karst_solids_filter(solids, brick);
    return scratch;
}

// Hears of a brick, with its first voxel. Returns false to end the visit.
typedef bool (*solids_visitor)(void *context, const karst_solids *solids, karst_int3 origin,
                               karst_brick brick);

// Visits the occupied bricks of one chunk that are in a box of bricks, each slice from the top.
static ALWAYS_INLINE bool solids_visit_chunk(const karst_solids *solids, const karst_chunk *chunk,
                                             karst_int3 at, karst_box bricks, solids_visitor visit,
                                             void *context) {
    karst_int3 first = int3_scale(at, 8);
    karst_box part = box_intersection(box_from(bricks, first), box_cube(int3_splat(0), 8));
    uint64_t rows = EVERY_BYTE >> 8 * (8 - part.max.y + part.min.y) << 8 * part.min.y;
    uint64_t slice = ((1U << part.max.x) - (1U << part.min.x)) * rows;
    for (int32_t z = part.min.z; z < part.max.z; z++) {
        for (uint64_t rest = chunk->occupied.words[z] & slice; rest != 0;) {
            uint32_t index = highest_bit(rest) + 64 * (uint32_t)z;
            rest ^= (uint64_t)1 << (index & 63);
            karst_int3 origin = int3_scale(int3_add(first, place_at(index)), KARST_BRICK_SIZE);
            if (!visit(context, solids, origin, chunk_brick(chunk, index))) {
                return false;
            }
        }
    }
    return true;
}

// Visits the occupied bricks that a box of voxels touches. An unloaded chunk is passed over, and
// noted in `met_unloaded`.
static ALWAYS_INLINE void solids_visit(karst_solids *solids, karst_box voxels, solids_visitor visit,
                                       void *context) {
    karst_box bricks = box_coarsen(voxels, BRICK_SHIFT);
    karst_box chunks = box_coarsen(voxels, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, chunks) {
        const karst_chunk *chunk = karst_solids_chunk(solids, at);
        if (!chunk) {
            solids->met_unloaded = true;
        } else if (!solids_visit_chunk(solids, chunk, at, bricks, visit, context)) {
            return;
        }
    }
}

#endif

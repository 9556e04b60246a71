// The store as collision sees it: for each brick, a mask of the voxels that collide.
#ifndef KARST_PHYSICS_SOLIDS_H
#define KARST_PHYSICS_SOLIDS_H

#include "voxel/store.h"

#include <string.h>

// A view of a store, which remembers the chunks that it has found. Hold the turn or the view lock
// to use it, and start it again if the store has changed.
typedef struct karst_solids {
    const karst_store *store;
    bool met_unloaded;
    karst_int3 places[8]; // A chunk's entry is the parity of its coordinates.
    const karst_chunk *chunks[8];
} karst_solids;

static inline void solids_init(karst_solids *solids, const karst_store *store) {
    solids->store = store;
    solids->met_unloaded = false;
    memset(solids->places, 0x7F, sizeof solids->places); // No chunk is so far out.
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
const karst_chunk *karst_solids_look_up(const karst_store *store, int32_t x, int32_t y, int32_t z);

// The same, but looked up only once.
static ALWAYS_INLINE const karst_chunk *solids_chunk(karst_solids *solids, karst_int3 at) {
    uint32_t entry = (uint32_t)((at.x & 1) | (at.y & 1) << 1 | (at.z & 1) << 2);
    karst_int3 *known = &solids->places[entry];
    if (((known->x ^ at.x) | (known->y ^ at.y) | (known->z ^ at.z)) != 0) {
        *known = at;
        solids->chunks[entry] = karst_solids_look_up(solids->store, at.x, at.y, at.z);
    }
    return solids->chunks[entry];
}

// Gives `scratch`, with the voxels of one of a chunk's bricks whose materials collide.
const karst_mask *karst_solids_filter(const karst_solids *solids, const karst_chunk *chunk,
                                      uint32_t index, karst_mask *scratch);

// The bytes of a brick that is full, with a palette of air. It stands in for a uniform brick.
extern const karst_brick_data *const karst_full_brick;

// Reads a chunk's slots without a branch, as their kinds follow no pattern.
typedef struct solids_pages {
    const uint8_t *starts[2 + PAGE_COUNT]; // By the top two bits of a slot.
} solids_pages;

static ALWAYS_INLINE void pages_init(solids_pages *pages, const karst_chunk *chunk) {
    pages->starts[0] = (const uint8_t *)karst_full_brick;
    for (size_t i = 0; i < PAGE_COUNT; i++) {
        pages->starts[2 + i] = chunk->pages[i] ? chunk->pages[i]->bytes : NULL;
    }
}

static ALWAYS_INLINE const karst_brick_data *pages_brick(const solids_pages *pages, uint32_t slot) {
    uint32_t offset = slot & SLOT_OFFSET_MASK & (0 - slot / SLOT_MIXED);
    return (const karst_brick_data *)(pages->starts[slot >> SLOT_PAGE_SHIFT] + offset);
}

// True only if all of an occupied brick collides. Four reads cover a palette of up to four.
static ALWAYS_INLINE bool surely_collides(uint64_t passable, const karst_brick_data *data,
                                          uint32_t slot) {
    uint32_t last = data->palette_size - 1U;
    uint64_t doubt = (passable >> slot % 64 & ~slot >> 31) | passable >> data->palette[0] % 64 |
                     passable >> data->palette[last / 2] % 64 |
                     passable >> data->palette[(last + 1) / 2] % 64 |
                     passable >> data->palette[last] % 64;
    return ((doubt & 1) | last / 4) == 0;
}

// The bricks that a box of voxels touches, or the chunks for one of bricks. It is not empty.
static ALWAYS_INLINE karst_box coarser(karst_box box) {
    return (karst_box){int3_shift_down(box.min, 3),
                       int3_shift_down(int3_add(box.max, int3_splat(7)), 3)};
}

// Hears of a brick's place, in bricks, and its voxels that collide. Returns false to end the visit.
typedef bool (*solids_visitor)(void *context, karst_int3 place, const karst_mask *solid);

static ALWAYS_INLINE bool solids_visit_chunk(const karst_solids *solids, const karst_chunk *chunk,
                                             karst_int3 at, karst_box bricks, solids_visitor visit,
                                             void *context) {
    const karst_int3 first = int3_scale(at, 8);
    const karst_box part = box_intersection(box_from(bricks, first), box_cube(int3_splat(0), 8));
    const uint64_t rows = EVERY_BYTE >> 8 * (8 - part.max.y + part.min.y) << 8 * part.min.y;
    const uint64_t slice = ((1U << part.max.x) - (1U << part.min.x)) * rows;
    solids_pages pages;
    pages_init(&pages, chunk);
    const uint64_t passable = solids->store->materials.passable;
    for (int32_t z = part.min.z; z < part.max.z; z++) {
        for (uint64_t rest = chunk->occupied.words[z] & slice; rest != 0; rest &= rest - 1) {
            int32_t bit = (int32_t)lowest_bit(rest);
            uint32_t index = (uint32_t)(bit + 64 * z);
            uint32_t slot = chunk->slots[index & chunk->slot_mask];
            const karst_brick_data *data = pages_brick(&pages, slot);
            karst_mask scratch;
            const karst_mask *solid = surely_collides(passable, data, slot)
                                          ? &data->solid
                                          : karst_solids_filter(solids, chunk, index, &scratch);
            karst_int3 place = int3_add(first, (karst_int3){bit & 7, bit >> 3, z});
            if (!visit(context, place, solid)) {
                return false;
            }
        }
    }
    return true;
}

// Visits the occupied bricks in a box of bricks. An unloaded chunk is passed over, and noted in
// `met_unloaded`.
static ALWAYS_INLINE void solids_visit(karst_solids *solids, karst_box bricks, solids_visitor visit,
                                       void *context) {
    karst_box chunks = coarser(bricks);
    FOR_EACH_IN_BOX (at, chunks) {
        const karst_chunk *chunk = solids_chunk(solids, at);
        if (!chunk) {
            solids->met_unloaded = true;
        } else if (!solids_visit_chunk(solids, chunk, at, bricks, visit, context)) {
            return;
        }
    }
}

#endif

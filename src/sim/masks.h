// Sparse sets: a map from places to masks. It holds voxels by brick, or bricks by chunk.
#ifndef KARST_SIM_MASKS_H
#define KARST_SIM_MASKS_H

#include "base/bytes.h"
#include "base/map.h"
#include "voxel/chunk.h"
#include "voxel/pieces.h"

typedef karst_map karst_masks;

static inline void masks_init(karst_masks *set, karst_heap *heap) {
    karst_map_init(set, heap, sizeof(karst_mask));
}

static inline karst_mask *masks_at(const karst_masks *set, size_t index) {
    return map_value_at(set, index);
}

static inline karst_mask *masks_find(const karst_masks *set, karst_int3 place) {
    karst_chunk_key key = chunk_key(place, 0);
    return set->count != 0 ? karst_map_find(set, &key) : NULL;
}

static inline karst_mask masks_get(const karst_masks *set, karst_int3 place) {
    const karst_mask *found = masks_find(set, place);
    return found ? *found : mask_all(false);
}

// A member is a voxel of a set by brick, or a brick of a set by chunk.
static inline bool masks_hold(const karst_masks *set, karst_int3 member) {
    const karst_mask *found = masks_find(set, int3_shift_down(member, BRICK_SHIFT));
    return found && mask_get(found, place_index(member));
}

// Gives distances to a brick of a set of voxels, as karst_round_off() does.
void karst_masks_round_off(const karst_masks *voxels, karst_int3 brick, int8_t *distances);

// What stays in a mask when it moves down by 0 to 8, and what passes into the one below.
karst_mask karst_mask_lowered(const karst_mask *mask, uint32_t drop);
karst_mask karst_mask_spilled(const karst_mask *mask, uint32_t drop);

// These add to `set`, which is not the source.
karst_result karst_masks_add(karst_masks *set, karst_int3 place, const karst_mask *mask);
karst_result karst_masks_add_member(karst_masks *set, karst_int3 member);
karst_result karst_masks_add_all(karst_masks *set, const karst_masks *source);
karst_result karst_masks_add_spread(karst_masks *set, const karst_masks *source);
karst_result karst_masks_add_lowered(karst_masks *set, const karst_masks *source, uint32_t drop);
karst_result karst_masks_add_places(karst_masks *set, const karst_masks *source); // As members.

// Removes the places whose masks are empty.
void karst_masks_prune(karst_masks *set);

// The box around the members.
karst_box karst_masks_bounds(const karst_masks *set);

// Lists the keys of any map by brick: chunks in the order of swaps, and each chunk's from below.
karst_result karst_bricks_in_order(const karst_map *map, karst_places *bricks);

// To bytes and back, in the same order. Places that are read must be within ±`limit`.
karst_result karst_masks_encode(const karst_masks *set, karst_bytes *bytes);
karst_result karst_masks_decode(karst_reader *reader, int32_t limit, karst_masks *set);

#endif

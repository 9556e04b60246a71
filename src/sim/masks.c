// Sparse sets of voxels or bricks.
#include "sim/masks.h"

#include "edit/patch.h"
#include "voxel/rounding.h"

#include <stdlib.h>

karst_mask karst_mask_lowered(const karst_mask *mask, uint32_t drop) {
    karst_mask result;
    for (size_t z = 0; z < 8; z++) {
        result.words[z] = drop < 8 ? mask->words[z] >> 8 * drop : 0;
    }
    return result;
}

karst_mask karst_mask_spilled(const karst_mask *mask, uint32_t drop) {
    karst_mask result;
    for (size_t z = 0; z < 8; z++) {
        result.words[z] = drop > 0 ? mask->words[z] << 8 * (8 - drop) : 0;
    }
    return result;
}

static karst_mask voxels_in(const void *set, karst_int3 brick) {
    return masks_get(set, brick);
}

void karst_masks_round_off(const karst_masks *voxels, karst_int3 brick, int8_t *distances) {
    karst_round_off(voxels_in, voxels, brick, distances);
}

karst_result karst_masks_add(karst_masks *set, karst_int3 place, const karst_mask *mask) {
    if (mask_is_empty(mask)) {
        return KARST_OK;
    }
    karst_chunk_key key = chunk_key(place, 0);
    karst_mask *held = karst_map_put(set, &key);
    if (!held) {
        return FAIL_MEMORY();
    }
    *held = mask_or(held, mask);
    return KARST_OK;
}

karst_result karst_masks_add_member(karst_masks *set, karst_int3 member) {
    karst_mask one = mask_of_place(place_index(member));
    return karst_masks_add(set, int3_shift_down(member, BRICK_SHIFT), &one);
}

karst_result karst_masks_add_all(karst_masks *set, const karst_masks *source) {
    return karst_masks_add_lowered(set, source, 0);
}

karst_result karst_masks_add_spread(karst_masks *set, const karst_masks *source) {
    for (size_t i = 0; i < source->count; i++) {
        karst_int3 place = map_place_at(source, i);
        karst_mask within = karst_mask_spread(masks_at(source, i));
        TRY(karst_masks_add(set, place, &within));
        for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
            karst_mask beyond = karst_mask_across(masks_at(source, i), face);
            TRY(karst_masks_add(set, int3_add(place, karst_face_normal(face)), &beyond));
        }
    }
    return KARST_OK;
}

karst_result karst_masks_add_lowered(karst_masks *set, const karst_masks *source, uint32_t drop) {
    for (size_t i = 0; i < source->count; i++) {
        karst_int3 place = map_place_at(source, i);
        karst_mask within = karst_mask_lowered(masks_at(source, i), drop);
        karst_mask below = karst_mask_spilled(masks_at(source, i), drop);
        TRY(karst_masks_add(set, place, &within));
        TRY(karst_masks_add(set, (karst_int3){place.x, place.y - 1, place.z}, &below));
    }
    return KARST_OK;
}

karst_result karst_masks_add_places(karst_masks *set, const karst_masks *source) {
    for (size_t i = 0; i < source->count; i++) {
        TRY(karst_masks_add_member(set, map_place_at(source, i)));
    }
    return KARST_OK;
}

void karst_masks_prune(karst_masks *set) {
    for (size_t i = set->count; i-- > 0;) {
        if (mask_is_empty(masks_at(set, i))) {
            karst_chunk_key key = chunk_key(map_place_at(set, i), 0);
            karst_map_remove(set, &key);
        }
    }
}

karst_box karst_masks_bounds(const karst_masks *set) {
    karst_box bounds = box_cube(int3_splat(0), 0);
    for (size_t i = 0; i < set->count; i++) {
        karst_int3 corner = int3_scale(map_place_at(set, i), 8);
        bounds = box_union(bounds, box_move(mask_bounds(masks_at(set, i)), corner));
    }
    return bounds;
}

static int compare_bricks(const void *first, const void *second) {
    karst_int3 a = *(const karst_int3 *)first;
    karst_int3 b = *(const karst_int3 *)second;
    int order = compare_chunk_keys(chunk_key(int3_shift_down(a, BRICK_SHIFT), 0),
                                   chunk_key(int3_shift_down(b, BRICK_SHIFT), 0));
    return order != 0 ? order : (int)place_index(a) - (int)place_index(b);
}

karst_result karst_bricks_in_order(const karst_map *map, karst_places *bricks) {
    TRY(ARRAY_RESERVE(map->heap, bricks, map->count));
    bricks->count = map->count;
    for (size_t i = 0; i < map->count; i++) {
        bricks->items[i] = map_place_at(map, i);
    }
    qsort(bricks->items, bricks->count, sizeof *bricks->items, compare_bricks);
    return KARST_OK;
}

karst_result karst_masks_encode(const karst_masks *set, karst_bytes *bytes) {
    enum { ENTRY_BYTES = 3 * VARINT_MAX_BYTES + 1 + sizeof(karst_mask) };
    uint8_t *out;
    TRY(bytes_extend(set->heap, bytes, VARINT_MAX_BYTES + set->count * ENTRY_BYTES, &out));
    out = put_varint(out, set->count);
    for (size_t i = 0; i < set->count; i++) {
        out = put_int3(out, map_place_at(set, i));
        out = karst_put_sparse_mask(out, masks_at(set, i));
    }
    bytes_settle(bytes, out);
    return KARST_OK;
}

karst_result karst_masks_decode(karst_reader *reader, int32_t limit, karst_masks *set) {
    for (uint64_t left = take_varint(reader); left > 0 && !reader->failed; left--) {
        karst_int3 place = take_int3(reader, limit);
        karst_mask mask = karst_take_sparse_mask(reader);
        TRY(karst_masks_add(set, place, &mask));
    }
    return KARST_OK;
}

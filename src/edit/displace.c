// Finding room for the liquid that an op has displaced. It rises to the surface above where it was,
// and fills the nearest air from there, by a search through what was open before the op.
#include "edit/drafts.h"
#include "edit/stage.h"

#include "base/error.h"
#include "voxel/pieces.h"

#include <stdlib.h>

// The search gives up after this many voxels, and so many more for each that was displaced.
enum { LEAST_SEARCH = 1 << 18, SEARCH_PER_VOXEL = 8 };

// From deeper than this, the search starts under the surface.
enum { MAX_RISE = 1024 };

typedef struct berth {
    karst_draft *draft; // NULL where the world ends or is not loaded.
    karst_mask was_wet, passable, open, seen;
    bool is_changed;
    uint8_t levels[BRICK_VOXELS];
} berth;

typedef struct search {
    karst_editor *editor;
    karst_drafts drafts;
    karst_map berths; // By brick.
    ARRAY(karst_int3) queue;
    karst_material liquid;
    bool has_missed;
    karst_int3 missing; // The first voxel of the search that was not loaded.
} search;

static karst_mask air_or(karst_brick brick, const karst_mask *wet) {
    karst_mask all = mask_all(true), solid = brick_solid(brick);
    karst_mask air = mask_without(&all, &solid);
    return mask_or(&air, wet);
}

// The berth lasts until the next is asked for.
static karst_result find_berth(search *work, karst_int3 voxel, berth **found) {
    const karst_store *store = work->editor->store;
    karst_int3 brick = int3_shift_down(voxel, BRICK_SHIFT),
               chunk = int3_shift_down(voxel, CHUNK_SHIFT);
    karst_chunk_key key = chunk_key(brick, 0);
    if ((*found = karst_map_find(&work->berths, &key))) {
        return KARST_OK;
    }
    berth *made = *found = karst_map_put(&work->berths, &key);
    TRY(made ? KARST_OK : FAIL_MEMORY());
    if (!box_holds(store->bounds, voxel)) {
        return KARST_OK;
    }
    const karst_chunk *base = store_find(store, chunk_key(chunk, 0));
    if (!base && !work->has_missed) {
        work->has_missed = true;
        work->missing = voxel;
    }
    if (base) {
        TRY(karst_drafts_open(&work->drafts, chunk, base, &made->draft));
        karst_brick old = chunk_brick(base, place_index(brick)),
                    now = draft_brick(made->draft, place_index(brick));
        karst_mask wet = karst_brick_voxels_of(now, work->liquid);
        made->was_wet = karst_brick_voxels_of(old, work->liquid);
        made->passable = air_or(old, &made->was_wet);
        made->open = air_or(now, &wet);
        karst_brick_read_channel(now, KARST_CHANNEL_LIQUID, made->levels);
    }
    return KARST_OK;
}

static karst_result enqueue(search *work, karst_int3 voxel) {
    berth *place;
    TRY(find_berth(work, voxel, &place));
    if (mask_get(&place->passable, place_index(voxel)) &&
        !mask_get(&place->seen, place_index(voxel))) {
        mask_set(&place->seen, place_index(voxel));
        TRY(ARRAY_APPEND(work->berths.heap, &work->queue, voxel));
    }
    return KARST_OK;
}

static karst_result enqueue_surface(search *work, karst_int3 voxel) {
    for (const int32_t highest = voxel.y + MAX_RISE;; voxel.y++) {
        karst_int3 above = {voxel.x, voxel.y + 1, voxel.z};
        berth *place;
        TRY(find_berth(work, above, &place));
        if (voxel.y == highest || !mask_get(&place->was_wet, place_index(above))) {
            return enqueue(work, voxel);
        }
        // Another displaced voxel of this column leads to the same place.
        if (!mask_get(&place->open, place_index(above))) {
            return KARST_OK;
        }
    }
}

static karst_result enqueue_displaced(search *work, const karst_swap *swap) {
    const karst_chunk *base = store_find(work->editor->store, swap->key);
    FOR_EACH_BIT (index, &swap->bricks) {
        karst_mask before = karst_brick_voxels_of(chunk_brick(base, index), work->liquid);
        karst_mask after = karst_brick_voxels_of(chunk_brick(swap->chunk, index), work->liquid);
        karst_mask gone = mask_without(&before, &after);
        karst_int3 corner =
            int3_add(chunk_key_cells(swap->key).min, int3_scale(place_at(index), KARST_BRICK_SIZE));
        FOR_EACH_BIT (voxel, &gone) {
            TRY(enqueue_surface(work, int3_add(corner, place_at(voxel))));
        }
    }
    return KARST_OK;
}

static int compare_voxels(const void *first, const void *second) {
    karst_int3 a = *(const karst_int3 *)first, b = *(const karst_int3 *)second;
    return a.y != b.y ? a.y - b.y : a.z != b.z ? a.z - b.z : a.x - b.x;
}

// It starts from the lowest surface, wherever the chunks' borders are.
static karst_result pour(search *work, uint64_t volume) {
    qsort(work->queue.items, work->queue.count, sizeof(karst_int3), compare_voxels);
    uint64_t most = LEAST_SEARCH + SEARCH_PER_VOXEL * (volume / KARST_LIQUID_FULL);
    for (size_t next = 0; next < MIN(work->queue.count, most) && volume != 0; next++) {
        karst_int3 voxel = work->queue.items[next];
        berth *place;
        TRY(find_berth(work, voxel, &place));
        uint8_t *level = &place->levels[place_index(voxel)];
        if (mask_get(&place->open, place_index(voxel)) && *level != KARST_LIQUID_FULL) {
            uint64_t added = MIN(volume, (uint64_t)(KARST_LIQUID_FULL - *level));
            *level = (uint8_t)(*level + added);
            volume -= added;
            place->is_changed = true;
        }
        for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
            TRY(enqueue(work, int3_add(voxel, karst_face_normal(face))));
        }
    }
    return volume != 0 && work->has_missed
               ? karst_fail_not_loaded(chunk_key(int3_shift_down(work->missing, CHUNK_SHIFT), 0))
               : KARST_OK;
}

static karst_result displace(search *work, karst_material liquid, uint64_t volume) {
    karst_editor *editor = work->editor;
    work->liquid = liquid;
    work->has_missed = false;
    work->queue.count = 0;
    karst_map_clear(&work->berths);
    for (size_t i = 0; i < editor->swaps.count; i++) {
        TRY(enqueue_displaced(work, &editor->swaps.items[i]));
    }
    TRY(pour(work, volume));
    for (size_t i = 0; i < work->berths.count; i++) {
        const berth *place = map_value_at(&work->berths, i);
        uint32_t index = place_index(map_place_at(&work->berths, i));
        if (place->is_changed) {
            karst_brick_room room;
            TRY(karst_drafts_put(&work->drafts, place->draft, index,
                                 karst_brick_with_levels(draft_brick(place->draft, index), liquid,
                                                         place->levels, editor->layers,
                                                         room.bytes)));
        }
    }
    return KARST_OK;
}

static uint64_t displaced_volume(const karst_editor *editor, size_t listed) {
    karst_material material = editor->report->materials.items[listed];
    return material_is_liquid(&editor->store->materials, material)
               ? karst_report_liquid(editor->report, material, KARST_LIQUID_DESTROYED)
               : 0;
}

static karst_result restage(search *work) {
    karst_editor *editor = work->editor;
    for (size_t i = 0; i < editor->swaps.count; i++) {
        const karst_swap *swap = &editor->swaps.items[i];
        karst_draft *draft;
        TRY(karst_drafts_open(&work->drafts, chunk_key_place(swap->key),
                              store_find(editor->store, swap->key), &draft));
        FOR_EACH_BIT (index, &swap->bricks) {
            TRY(karst_drafts_put(&work->drafts, draft, index, chunk_brick(swap->chunk, index)));
        }
    }
    for (size_t i = 0; i < editor->report->materials.count; i++) {
        uint64_t volume = displaced_volume(editor, i);
        TRY(volume != 0 ? displace(work, editor->report->materials.items[i], volume) : KARST_OK);
    }
    karst_editor_unstage(editor);
    return karst_drafts_stage(&work->drafts, editor);
}

karst_result karst_stage_displacement(karst_editor *editor, bool *has_displaced,
                                      karst_int3 *missing) {
    *has_displaced = false;
    for (size_t i = 0; i < editor->report->materials.count; i++) {
        *has_displaced |= displaced_volume(editor, i) != 0;
    }
    if (!*has_displaced) {
        return KARST_OK;
    }
    karst_heap *heap = editor->store->heap;
    search work = {.editor = editor};
    karst_drafts_init(&work.drafts, heap);
    karst_map_init(&work.berths, heap, sizeof(berth));
    karst_result result = restage(&work);
    *missing = work.missing;
    karst_drafts_release(&work.drafts);
    karst_map_release(&work.berths);
    ARRAY_RELEASE(heap, &work.queue);
    return result;
}

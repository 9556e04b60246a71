// Staging an op, brick by brick, with exact counts.
#include "edit/editor.h"

#include "base/error.h"
#include "base/scratch.h"
#include "voxel/content_hash.h"

#include <string.h>

karst_result karst_editor_create(const karst_store *store, karst_editor **editor) {
    karst_editor *made = karst_allocate_zeroed(store->heap, sizeof *made);
    *editor = made;
    if (!made) {
        return FAIL_MEMORY();
    }
    made->store = store;
    made->simd = karst_simd_detect();
    karst_allocator allocator = karst_heap_allocator(store->heap);
    karst_result result = karst_report_create(&allocator, &made->spare_report);
    if (result == KARST_OK) {
        result = karst_writer_create(store->heap, &made->writer);
    }
    if (result != KARST_OK) {
        karst_editor_destroy(made);
        *editor = NULL;
    }
    return result;
}

void karst_editor_destroy(karst_editor *editor) {
    if (editor) {
        karst_heap *heap = editor->store->heap;
        karst_writer_destroy(editor->writer);
        karst_report_destroy(editor->spare_report);
        ARRAY_RELEASE(heap, &editor->swaps);
        karst_release(heap, editor, sizeof *editor);
    }
}

karst_result karst_editor_begin(karst_editor *editor, karst_report *report, uint64_t power) {
    editor->report = report ? report : editor->spare_report;
    editor->power = power;
    editor->held_back = editor->displaces = false;
    karst_report_clear(editor->report);
    return karst_report_reserve(editor->report, editor->store->materials.count);
}

karst_result karst_editor_end(karst_editor *editor, karst_result result) {
    karst_swaps_release(editor->swaps.items, editor->swaps.count);
    SCRATCH_CLEAR(editor->store->heap, &editor->swaps);
    if (result != KARST_OK) {
        karst_report_clear(editor->report);
    }
    return result;
}

void karst_editor_ease(karst_editor *editor) {
    karst_writer_ease(editor->writer);
    SCRATCH_CLEAR(editor->store->heap, &editor->swaps);
}

void karst_editor_unstage(karst_editor *editor) {
    karst_report *report = editor->report;
    (void)karst_editor_end(editor, KARST_OK);
    for (size_t i = 0; i < report->materials.count; i++) {
        karst_tally *tally = &report->tallies.items[report->materials.items[i]];
        *tally = (karst_tally){.too_hard = tally->too_hard, .is_listed = true};
    }
    report->chunks.count = 0;
    report->bounds = (karst_box){0};
}

karst_result karst_editor_open(karst_editor *editor, karst_int3 chunk) {
    editor->swap = (karst_swap){.key = chunk_key(chunk, 0)};
    editor->drift = 0;
    editor->before = store_find(editor->store, editor->swap.key);
    if (!editor->before) {
        return karst_fail_not_loaded(editor->swap.key);
    }
    karst_writer_begin(editor->writer, editor->before);
    return KARST_OK;
}

karst_result karst_editor_close(karst_editor *editor) {
    karst_swap *swap = &editor->swap;
    karst_report *report = editor->report;
    if (mask_is_empty(&swap->bricks)) {
        // A kernel that found no room for a brick has marked none.
        return karst_writer_check(editor->writer);
    }
    TRY(ARRAY_RESERVE(editor->store->heap, &editor->swaps, editor->swaps.count + 1));
    TRY(ARRAY_RESERVE(&report->heap, &report->chunks, report->chunks.count + 1));
    TRY(karst_writer_finish(editor->writer, &swap->chunk));
    swap->chunk->drift += editor->drift;
    swap->chunk->edited = true;
    editor->swaps.items[editor->swaps.count++] = *swap;
    report->chunks.items[report->chunks.count++] = swap->key;
    return KARST_OK;
}

// A brick on its way from one state to the next. Its layers are the editor's.
typedef struct rewrite {
    size_t count;
    karst_mask changed;
    karst_mask spared; // Voxels that resisted, or already held what was wanted.
} rewrite;

// Keeps the old brick's layers, less the voxels that are wanted for another material.
static ALWAYS_INLINE void take_away(karst_editor *editor, rewrite *work, karst_brick old,
                                    const karst_layer *wanted, size_t count, uint64_t power) {
    karst_mask asked = wanted[0].voxels;
    for (size_t i = 1; i < count; i++) {
        asked = mask_or(&asked, &wanted[i].voxels);
    }
    size_t same = 0;
    for (uint32_t layer = 0; layer < brick_layer_count(old); layer++) {
        karst_material material = brick_layer_material(old, layer);
        karst_mask voxels = brick_layer_voxels(old, layer);
        karst_mask hit = mask_and(&voxels, &asked);
        while (same + 1 < count && wanted[same].material < material) {
            same++;
        }
        if (wanted[same].material == material) {
            karst_mask already = mask_and(&hit, &wanted[same].voxels);
            work->spared = mask_or(&work->spared, &already);
            hit = mask_without(&hit, &already);
        }
        uint32_t hits = mask_count(&hit);
        if (hits != 0 && material_resists(editor, material, power)) {
            report_tally(editor->report, material)->too_hard += hits;
            work->spared = mask_or(&work->spared, &hit);
        } else if (hits != 0) {
            report_tally(editor->report, material)->removed += hits;
            work->changed = mask_or(&work->changed, &hit);
            voxels = mask_without(&voxels, &hit);
        }
        editor->layers[work->count].voxels = voxels;
        editor->layers[work->count].material = material;
        work->count += !mask_is_empty(&voxels);
    }
}

static ALWAYS_INLINE void put_in(karst_editor *editor, rewrite *work, const karst_layer *wanted,
                                 size_t count) {
    for (size_t i = wanted[0].material == KARST_AIR; i < count; i++) {
        karst_mask added = mask_without(&wanted[i].voxels, &work->spared);
        if (!mask_is_empty(&added)) {
            report_tally(editor->report, wanted[i].material)->added += mask_count(&added);
            work->changed = mask_or(&work->changed, &added);
            karst_layer *layer = karst_layer_for(editor->layers, &work->count, wanted[i].material);
            layer->voxels = mask_or(&layer->voxels, &added);
        }
    }
}

static karst_mask solid_after(const karst_editor *editor, const rewrite *work) {
    karst_mask solid = {{0}};
    for (size_t i = 0; i < work->count; i++) {
        solid = mask_or(&solid, &editor->layers[i].voxels);
    }
    return solid;
}

// Copies the old brick's channels, with the defaults in the voxels that changed.
static void carry_channels(karst_editor *editor, const rewrite *work, karst_brick old,
                           const void **channels) {
    karst_mask solid = solid_after(editor, work);
    karst_mask was_solid = brick_solid(old);
    karst_mask still_solid = mask_and(&solid, &was_solid);
    karst_mask flipped = mask_without(&work->changed, &still_solid);
    karst_brick_read_channels(old, editor->channels, channels);
    for (karst_channel channel = 0; channel < (karst_channel)CHANNEL_COUNT; channel++) {
        const karst_mask *reset = channel == KARST_CHANNEL_DISTANCE ? &flipped : &work->changed;
        if (channels[channel]) {
            FOR_EACH_BIT (voxel, reset) {
                channel_set(channel, editor->channels[channel], voxel,
                            channel_default(channel, mask_get(&solid, voxel)));
            }
        }
    }
}

// Books what a brick's liquids lack to be full.
static void account_levels(karst_editor *editor, karst_brick brick, int64_t sign) {
    for (uint32_t layer = 0; brick_channels(brick) & LIQUID_BIT && layer < brick_layer_count(brick);
         layer++) {
        karst_material material = brick_layer_material(brick, layer);
        if (material_is_liquid(&editor->store->materials, material)) {
            karst_mask voxels = brick_layer_voxels(brick, layer);
            report_tally(editor->report, material)->shortfall +=
                sign *
                (KARST_LIQUID_FULL * mask_count(&voxels) - karst_brick_sum_levels(brick, &voxels));
        }
    }
}

// Books a brick that has been written into the swap, the hash and the report's bounds.
static ALWAYS_INLINE void account(karst_editor *editor, uint32_t index, karst_brick old,
                                  karst_brick made, const karst_mask *changed) {
    const karst_materials *materials = &editor->store->materials;
    karst_int3 at = place_within(chunk_key_place(editor->swap.key), index);
    editor_mark(editor, index, brick_channels(old) | brick_channels(made), changed);
    if ((brick_channels(old) | brick_channels(made)) & LIQUID_BIT) {
        account_levels(editor, old, -1);
        account_levels(editor, made, 1);
    }
    editor->drift +=
        karst_brick_hash(materials, made, at, NULL) - karst_brick_hash(materials, old, at, NULL);
}

void karst_editor_write(karst_editor *editor, uint32_t index, const karst_layer *layers,
                        size_t count) {
    if (count == 0) {
        return;
    }
    karst_brick old = chunk_brick(editor->before, index);
    rewrite work = {0};
    take_away(editor, &work, old, layers, count, editor->power);
    put_in(editor, &work, layers, count);
    if (mask_is_empty(&work.changed)) {
        return;
    }
    const void *channels[CHANNEL_COUNT];
    if (brick_channels(old) != 0) {
        carry_channels(editor, &work, old, channels);
    }
    karst_brick made = karst_write_encoded(editor->writer, index, editor->layers, work.count,
                                           brick_channels(old) != 0 ? channels : NULL);
    account(editor, index, old, made, &work.changed);
}

// Marks the voxels in which two arrays of 512 bytes differ.
static void mark_differences(const void *first, const void *second, karst_mask *changed) {
    karst_mask differing = differing_voxels(first, second);
    *changed = mask_or(changed, &differing);
}

static void hold_back_resisting(karst_editor *editor, karst_brick old, const int8_t *before,
                                int8_t *distances) {
    for (uint32_t layer = 0; layer < brick_layer_count(old); layer++) {
        karst_material material = brick_layer_material(old, layer);
        if (material_resists(editor, material, editor->power) &&
            !material_is_liquid(&editor->store->materials, material)) {
            karst_mask voxels = brick_layer_voxels(old, layer);
            FOR_EACH_BIT (voxel, &voxels) {
                editor->held_back |= distances[voxel] > before[voxel];
                distances[voxel] = (int8_t)MIN(distances[voxel], before[voxel]);
            }
        }
    }
}

// Turns distances from the ground into those that are stored.
static void flip_liquids(karst_editor *editor, const rewrite *work, karst_brick old,
                         int8_t *distances) {
    const karst_materials *materials = &editor->store->materials;
    editor->held_back |= brick_is_wet(materials, old);
    for (size_t i = 0; i < work->count; i++) {
        if (material_is_liquid(materials, editor->layers[i].material)) {
            editor->held_back = true;
            karst_distances_flood(distances, &editor->layers[i].voxels);
        }
    }
}

void karst_editor_reshape(karst_editor *editor, uint32_t index, const karst_layer *layers,
                          size_t count, int8_t *distances) {
    karst_brick old = chunk_brick(editor->before, index);
    rewrite work = {0};
    take_away(editor, &work, old, layers, count, editor->power);
    put_in(editor, &work, layers, count);
    const void *channels[CHANNEL_COUNT] = {NULL};
    if (brick_channels(old) & ~(uint32_t)DISTANCE_BIT) {
        carry_channels(editor, &work, old, channels);
    }
    channels[KARST_CHANNEL_DISTANCE] = distances;
    int8_t before[BRICK_VOXELS];
    karst_brick_read_channel(old, KARST_CHANNEL_DISTANCE, before);
    hold_back_resisting(editor, old, before, distances);
    flip_liquids(editor, &work, old, distances);
    karst_mask solid = solid_after(editor, &work);
    karst_distances_settle(distances, &solid, SIGNS_EXACT);
    mark_differences(before, distances, &work.changed);
    if (!mask_is_empty(&work.changed)) {
        karst_brick made =
            karst_write_encoded(editor->writer, index, editor->layers, work.count, channels);
        account(editor, index, old, made, &work.changed);
    }
}

// Marks the voxels in which a channel differs between two bricks.
static void mark_channel_changes(karst_editor *editor, karst_brick old, karst_brick made,
                                 karst_mask *changed) {
    uint32_t stored = brick_channels(old) | brick_channels(made);
    for (karst_channel channel = 0; stored >> channel != 0; channel++) {
        // Where neither brick stores it, it differs only as the masks do.
        if (!(stored >> channel & 1)) {
            continue;
        }
        karst_brick_read_channel(old, channel, editor->channels[0]);
        karst_brick_read_channel(made, channel, editor->channels[1]);
        if (channel_info(channel).width == 1) {
            mark_differences(editor->channels[0], editor->channels[1], changed);
            continue;
        }
        for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
            if (editor->channels[0][voxel] != editor->channels[1][voxel]) {
                mask_set(changed, voxel);
            }
        }
    }
}

void karst_editor_put(karst_editor *editor, uint32_t index, karst_brick brick) {
    karst_brick old = chunk_brick(editor->before, index);
    if (karst_brick_equal(old, brick)) {
        return;
    }
    karst_mask all = mask_all(true);
    karst_mask solid = brick_solid(brick);
    editor->wanted[0] = (karst_layer){mask_without(&all, &solid), KARST_AIR};
    size_t count = 1 + brick_layers(brick, editor->wanted + 1);
    rewrite work = {0};
    take_away(editor, &work, old, editor->wanted, count, POWER_TO_UNDO);
    put_in(editor, &work, editor->wanted, count);
    mark_channel_changes(editor, old, brick, &work.changed);
    karst_write_brick(editor->writer, index, brick);
    account(editor, index, old, brick, &work.changed);
}

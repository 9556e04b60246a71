// The mirror's life, and the order of an update.
#include "render/mirror.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_POOL_BYTES = 1 << 30,
    // Enough for a viewer with the default radii, so that the map does not regrow during a flight.
    EXPECTED_NODES = 1 << 16,
    LEAST_BRICK_BYTES = 64 << 10,
    MATERIALS_BYTES = KARST_MAX_MATERIALS * sizeof(material_constants),
};

static karst_result reserve_pool(karst_mirror *mirror, uint64_t bytes) {
    if (bytes == 0) {
        bytes = MIN(DEFAULT_POOL_BYTES, karst_gpu_describe(mirror->gpu)->memory_bytes / 4);
    }
    uint64_t least = (uint64_t)mirror->window_entries * ENTRY_BYTES + LEAST_BRICK_BYTES;
    if (bytes < least) {
        return FAIL(KARST_ERROR_LIMIT,
                    "a mirror of %" PRIu64 " bytes is too small: at this radius it needs %" PRIu64,
                    bytes, least);
    }
    mirror->capacity = (uint32_t)(bytes / BRICK_ALIGNMENT);
    return karst_gpu_buffer_create(mirror->gpu, bytes, "the mirror", &mirror->buffer);
}

karst_result karst_mirror_init_bare(karst_mirror *mirror, karst_heap *heap, karst_store *store,
                                    karst_gpu *gpu) {
    *mirror = (karst_mirror){.heap = heap, .store = store, .gpu = gpu};
    karst_map_init(&mirror->nodes, heap, sizeof(mirror_node));
    karst_map_init(&mirror->waiting, heap, sizeof(waiting_chunk));
    karst_map_init(&mirror->edits, heap, sizeof(karst_mask));
    karst_map_init(&mirror->entries, heap, ENTRY_BYTES);
    return karst_gpu_buffer_create(gpu, MATERIALS_BYTES, "the material table", &mirror->materials);
}

karst_result karst_mirror_init(karst_mirror *mirror, karst_heap *heap, karst_store *store,
                               karst_gpu *gpu, const karst_renderer_desc *desc) {
    TRY(karst_mirror_init_bare(mirror, heap, store, gpu));
    mirror->window_entries =
        karst_windows_init(mirror->windows, store->bounds, (int32_t)desc->mirror_radius);
    TRY(reserve_pool(mirror, desc->mirror_bytes));
    TRY(karst_store_follow(store, &mirror->cursor));
    mirror->following = true;
    return KARST_OK;
}

static void drop_contents(karst_mirror *mirror) {
    for (size_t i = 0; i < mirror->nodes.count; i++) {
        karst_chunk_release(((mirror_node *)map_value_at(&mirror->nodes, i))->chunk);
    }
    karst_map_release(&mirror->nodes);
    karst_map_release(&mirror->waiting);
    karst_map_release(&mirror->edits);
    karst_map_release(&mirror->entries);
    karst_contours_drop(mirror);
    karst_pool_release(&mirror->pool);
    memset(mirror->holders, 0, sizeof mirror->holders);
}

void karst_mirror_release(karst_mirror *mirror) {
    if (mirror->following) {
        karst_store_unfollow(mirror->store, &mirror->cursor);
    }
    drop_contents(mirror);
    ARRAY_RELEASE(mirror->heap, &mirror->queue);
    ARRAY_RELEASE(mirror->heap, &mirror->victims);
    karst_gpu_buffer_destroy(mirror->gpu, mirror->buffer);
    karst_gpu_buffer_destroy(mirror->gpu, mirror->materials);
}

// Empties the mirror and its windows. All that the store holds comes in as they open again.
static karst_result start_over(karst_mirror *mirror) {
    drop_contents(mirror);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        mirror->windows[level].box = (karst_box){{0, 0, 0}, {0, 0, 0}};
        mirror->level_chunks[level] = 0;
    }
    TRY(karst_map_reserve(&mirror->nodes, MIN(mirror->window_entries, EXPECTED_NODES)));
    mirror->materials_revision = UINT64_MAX;
    karst_gpu_barrier(mirror->gpu);
    karst_gpu_clear(mirror->gpu, mirror->buffer, 0, (uint64_t)mirror->window_entries * ENTRY_BYTES);
    karst_gpu_barrier(mirror->gpu);
    return karst_pool_init(&mirror->pool, mirror->heap, mirror->window_entries,
                           mirror->capacity - mirror->window_entries);
}

// The feed has been read, so every chunk in the mirror is in the store too.
static karst_result move_windows(karst_mirror *mirror) {
    karst_box boxes[LEVEL_COUNT];
    karst_windows_place(mirror->windows, mirror->eye, boxes);
    karst_chunk_keys *keys = &mirror->queue;
    karst_mask all = mask_all(true);
    // All leave before any comes in, since newcomers and their ancestors reuse the entries.
    for (int level = 0; level < LEVEL_COUNT; level++) {
        karst_box old = karst_store_trim(mirror->store, level, mirror->windows[level].box);
        TRY(karst_list_keys(mirror->heap, &mirror->nodes, level, old, boxes[level], keys));
        for (size_t i = 0; i < keys->count; i++) {
            TRY(karst_mirror_notice(mirror, keys->items[i], NULL, &all));
        }
    }
    for (int level = 0; level < LEVEL_COUNT; level++) {
        karst_box old = mirror->windows[level].box;
        karst_box box = karst_store_trim(mirror->store, level, boxes[level]);
        TRY(karst_list_keys(mirror->heap, &mirror->store->chunks, level, box, old, keys));
        for (size_t i = 0; i < keys->count; i++) {
            karst_chunk_key key = keys->items[i];
            TRY(karst_mirror_notice(mirror, key, store_find(mirror->store, key), &all));
        }
        mirror->windows[level].box = boxes[level];
    }
    return KARST_OK;
}

// Retains all that has changed. One hold of the view lock covers it, so it sees only whole ops.
static karst_result read_store(karst_mirror *mirror) {
    TRY(karst_mirror_upload_materials(mirror));
    mirror->read_version = mirror->store->last_version;
    karst_change change;
    while (karst_feed_next(&mirror->store->feed, &mirror->cursor, &change)) {
        karst_chunk_key key = change.chunk;
        if (box_holds(mirror->windows[key.level].box, chunk_key_place(key))) {
            TRY(karst_mirror_notice(mirror, key, store_find(mirror->store, key), &change.bricks));
        }
    }
    return move_windows(mirror);
}

static karst_result update_bare(karst_mirror *mirror, karst_int3 eye) {
    mirror->materials_revision = mirror->sound ? mirror->materials_revision : UINT64_MAX;
    mirror->eye = int3_shift_down(eye, CHUNK_SHIFT);
    mirror->read_version = UINT64_MAX;
    karst_read_lock(&mirror->store->view);
    karst_result result = karst_mirror_upload_materials(mirror);
    karst_read_unlock(&mirror->store->view);
    mirror->sound = result == KARST_OK;
    return result;
}

karst_result karst_mirror_update(karst_mirror *mirror, karst_int3 eye, uint64_t deadline) {
    if (!mirror->buffer) {
        return update_bare(mirror, eye);
    }
    if (!mirror->sound) {
        TRY(start_over(mirror));
    }
    mirror->sound = false;
    karst_int3 eye_chunk = int3_shift_down(eye, CHUNK_SHIFT);
    mirror->full = mirror->full && int3_equal(mirror->eye, eye_chunk);
    mirror->eye = eye_chunk;

    karst_read_lock(&mirror->store->view);
    karst_result result = read_store(mirror);
    karst_read_unlock(&mirror->store->view);
    TRY(result);
    TRY(karst_mirror_upload_edits(mirror));
    TRY(karst_mirror_work_off_backlog(mirror, deadline));
    TRY(karst_mirror_upload_entries(mirror));
    mirror->sound = true;
    return KARST_OK;
}

uint32_t karst_mirror_top_level(const karst_mirror *mirror) {
    uint32_t level = KARST_MAX_LEVEL;
    while (level > 0 && mirror->level_chunks[level] == 0) {
        level--;
    }
    return level;
}

bool karst_mirror_holds(const karst_mirror *mirror, uint64_t materials) {
    uint64_t bits = materials;
    while (bits != 0 && mirror->holders[lowest_bit(bits)] == 0) {
        bits &= bits - 1;
    }
    return bits != 0;
}

bool karst_mirror_is_opaque(const karst_mirror *mirror, karst_int3 voxel) {
    karst_material material = KARST_AIR;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        karst_int3 cell = int3_shift_down(voxel, level);
        const mirror_node *node =
            mirror_find(mirror, chunk_key(int3_shift_down(cell, CHUNK_SHIFT), level));
        if (node && node->mirrored) {
            material = chunk_get(node->chunk, cell);
            break;
        }
    }
    if (material == KARST_AIR) {
        return false;
    }
    karst_read_lock(&mirror->store->view);
    uint32_t kind = medium_finish(&material_entry(&mirror->store->materials, material)->desc);
    karst_read_unlock(&mirror->store->view);
    return kind == 0;
}

karst_mirror_stats karst_mirror_measure(const karst_mirror *mirror) {
    uint64_t used = (uint64_t)mirror->window_entries + mirror->pool.used;
    karst_mirror_stats stats = {
        .size = sizeof stats,
        .waiting_chunks = mirror->full ? 0 : (uint32_t)mirror->waiting.count,
        .refused_chunks = mirror->full ? (uint32_t)mirror->waiting.count : 0,
        .reserved_bytes = (uint64_t)mirror->capacity * BRICK_ALIGNMENT + MATERIALS_BYTES,
        .used_bytes = used * BRICK_ALIGNMENT + MATERIALS_BYTES,
        .uploaded_bytes = mirror->uploaded_bytes,
        .uploaded_bricks = mirror->uploaded_bricks,
        .contour_bytes = karst_contours_bytes(mirror),
        .waiting_contours = mirror->contours.waiting,
    };
    for (int level = 0; level < LEVEL_COUNT; level++) {
        stats.chunks += mirror->level_chunks[level];
    }
    return stats;
}

// Chunks that a full pool refused count as dealt with: the streamer must go on, to make room.
void karst_mirror_report(const karst_mirror *mirror, karst_consumer *consumer) {
    karst_mirror_stats stats = karst_mirror_measure(mirror);
    uint64_t shown = mirror->read_version;
    uint64_t needed = stats.used_bytes;
    for (size_t i = 0; i < mirror->waiting.count; i++) {
        const waiting_chunk *waiting = map_value_at(&mirror->waiting, i);
        shown = mirror->full ? shown : MIN(shown, waiting->version - 1);
        needed += waiting->bytes;
    }
    consumer_report(consumer, shown, needed, mirror->buffer ? stats.reserved_bytes : 0);
}

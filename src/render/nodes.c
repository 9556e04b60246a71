// The mirror's nodes. They form an octree over the levels, through which a ray finds the finest
// chunk at any point; this file keeps it and the windows' entries in step.
#include "base/error.h"
#include "render/mirror.h"
#include "voxel/mip.h"

static karst_result queue_entry(karst_mirror *mirror, karst_chunk_key key,
                                const mirror_node *node) {
    // Two chunks may have one entry in turn as a window moves, and the later must win.
    uint32_t place[4] = {window_entry(&mirror->windows[key.level], chunk_key_place(key))};
    uint32_t *entry = karst_map_put(&mirror->entries, place);
    if (!entry) {
        return FAIL_MEMORY();
    }
    uint64_t cells = 0;
    uint32_t slots = 0;
    if (node->mirrored) {
        cells = mask_cells(&node->chunk->occupied);
        slots = node->base ? POINTER | pool_range_of(&mirror->pool, node->base)->offset
                           : node->chunk->slots[0];
    }
    entry[0] = (uint32_t)cells;
    entry[1] = (uint32_t)(cells >> 32);
    entry[2] = slots;
    entry[3] = node->finer | (node->mirrored ? ENTRY_MIRRORED : 0);
    return karst_contours_unlink(mirror, key);
}

karst_result karst_mirror_rewrite_entry(karst_mirror *mirror, karst_chunk_key key) {
    return queue_entry(mirror, key, mirror_find(mirror, key));
}

// Gives a node another chunk, or NULL.
static void hold(karst_mirror *mirror, mirror_node *node, const karst_chunk *chunk) {
    const karst_chunk *before = node->chunk;
    uint64_t had = before ? before->materials : 0, has = chunk ? chunk->materials : 0;
    for (uint64_t bits = had ^ has; bits != 0; bits &= bits - 1) {
        mirror->holders[lowest_bit(bits)] += has >> lowest_bit(bits) & 1 ? 1 : UINT32_MAX;
    }
    node->chunk = chunk ? karst_chunk_retain(chunk) : NULL;
    karst_chunk_release(before);
}

// Queues a node's entry and tells its ancestors. Nodes that have no more use are removed.
static karst_result publish(karst_mirror *mirror, karst_chunk_key key, mirror_node *node) {
    karst_news_of_chunk(&mirror->news, key);
    for (;;) {
        TRY(queue_entry(mirror, key, node));
        bool present = node->mirrored || node->finer != 0;
        if (!present && !node->chunk) {
            karst_map_remove(&mirror->nodes, &key);
        }
        if (key.level == KARST_MAX_LEVEL) {
            return KARST_OK;
        }
        uint8_t octant = (uint8_t)(1U << octant_of(chunk_key_place(key)));
        key = chunk_key(int3_shift_down(chunk_key_place(key), 1), key.level + 1);
        node = present ? karst_map_put(&mirror->nodes, &key) : mirror_find(mirror, key);
        if (!node) {
            return present ? FAIL_MEMORY() : KARST_OK;
        }
        if (((node->finer & octant) != 0) == present) {
            return KARST_OK;
        }
        node->finer ^= octant;
    }
}

void karst_mirror_free_blocks(karst_mirror *mirror, mirror_node *node) {
    karst_pool_give_back(&mirror->pool, node->base);
    karst_pool_give_back(&mirror->pool, node->patch);
    node->base = 0;
    node->patch = 0;
    node->patch_used = 0;
}

karst_result karst_mirror_show(karst_mirror *mirror, karst_chunk_key key) {
    mirror_node *node = mirror_find(mirror, key);
    bool is_new = !node->mirrored;
    mirror->level_chunks[key.level] += is_new;
    node->mirrored = true;
    karst_map_remove(&mirror->waiting, &key);
    TRY(publish(mirror, key, node));
    return is_new ? karst_contours_touch(mirror, key, ALL_BRICKS, false) : KARST_OK;
}

static karst_result hide(karst_mirror *mirror, karst_chunk_key key, mirror_node *node) {
    karst_mirror_free_blocks(mirror, node);
    mirror->level_chunks[key.level] -= node->mirrored;
    node->mirrored = false;
    TRY(publish(mirror, key, node));
    return karst_contours_touch(mirror, key, ALL_BRICKS, false);
}

static karst_result make_wait(karst_mirror *mirror, karst_chunk_key key, const karst_chunk *chunk) {
    waiting_chunk *waiting = karst_map_put(&mirror->waiting, &key);
    if (!waiting) {
        return FAIL_MEMORY();
    }
    *waiting = (waiting_chunk){chunk->version, karst_mirror_chunk_bytes(chunk)};
    return KARST_OK;
}

karst_result karst_mirror_evict(karst_mirror *mirror, karst_chunk_key key) {
    mirror_node *node = mirror_find(mirror, key);
    TRY(make_wait(mirror, key, node->chunk));
    return hide(mirror, key, node);
}

static karst_result forget(karst_mirror *mirror, karst_chunk_key key) {
    mirror_node *node = mirror_find(mirror, key);
    if (!node || !node->chunk) {
        return KARST_OK;
    }
    hold(mirror, node, NULL);
    karst_map_remove(&mirror->waiting, &key);
    karst_map_remove(&mirror->edits, &key);
    return hide(mirror, key, node);
}

static karst_result note_edit(karst_mirror *mirror, karst_chunk_key key, const karst_mask *bricks) {
    karst_mask *stale = karst_map_put(&mirror->edits, &key);
    if (!stale) {
        return FAIL_MEMORY();
    }
    *stale = mask_or(stale, bricks);
    return KARST_OK;
}

// Within one update a place is always given the same chunk, since the store is locked meanwhile.
karst_result karst_mirror_notice(karst_mirror *mirror, karst_chunk_key key,
                                 const karst_chunk *chunk, const karst_mask *bricks) {
    mirror->full = false;
    if (!chunk) {
        return forget(mirror, key);
    }
    mirror_node *node = karst_map_put(&mirror->nodes, &key);
    if (!node) {
        return FAIL_MEMORY();
    }
    hold(mirror, node, chunk);
    if (node->mirrored && !mask_is_empty(bricks)) {
        TRY(karst_contours_touch(mirror, key, mask_bounds(bricks), true));
        karst_news_of_edit(&mirror->news, key, mask_bounds(bricks));
    }
    if (chunk_is_uniform(chunk)) {
        karst_mirror_free_blocks(mirror, node);
        return karst_mirror_show(mirror, key);
    }
    return node->mirrored ? note_edit(mirror, key, bricks) : make_wait(mirror, key, chunk);
}

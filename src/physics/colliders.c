// Keeping the colliders near bodies current. They are made on the caller's thread, because a piece
// that is cut out must not meet the collider of the place that it has left.
#include "physics/colliders.h"

#include "base/clock.h"
#include "base/error.h"

enum { GRACE_UPDATES = 32 };

typedef enum block_state { BLOCK_STALE, BLOCK_CURRENT, BLOCK_UNLOADED } block_state;

typedef struct block {
    karst_collider *collider;
    uint64_t last_wanted;
    block_state state;
} block;

typedef struct collider_change {
    karst_collider *removed, *added;
} change;

karst_result karst_colliders_make(karst_store *store, karst_collider_kind kind,
                                  karst_colliders **colliders) {
    if (kind != KARST_COLLIDER_TRIANGLES && kind != KARST_COLLIDER_BOXES) {
        return FAIL(KARST_ERROR_ARGUMENT, "%d is no kind of collider", (int)kind);
    }
    karst_colliders *made = karst_allocate_zeroed(store->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->maker.store = store;
    made->maker.kind = kind;
    made->maker.skin = (karst_skin){.heap = store->heap, .is_smooth = store->is_smooth};
    made->materials_revision = UINT64_MAX;
    karst_map_init(&made->blocks, store->heap, sizeof(block));
    karst_result result = karst_store_follow(store, &made->cursor);
    if (result != KARST_OK) {
        karst_release(store->heap, made, sizeof *made);
        return result;
    }
    karst_mutex_init(&made->lock);
    *colliders = made;
    return KARST_OK;
}

static void forget_changes(karst_colliders *set) {
    for (size_t i = 0; i < set->changes.count; i++) {
        karst_collider_destroy(set->maker.store->heap, set->changes.items[i].removed);
    }
    set->changes.count = 0;
}

void karst_colliders_free(karst_colliders *colliders) {
    karst_store *store = colliders->maker.store;
    karst_store_unfollow(store, &colliders->cursor);
    forget_changes(colliders);
    for (size_t i = 0; i < colliders->blocks.count; i++) {
        karst_collider_destroy(store->heap,
                               ((block *)map_value_at(&colliders->blocks, i))->collider);
    }
    karst_map_release(&colliders->blocks);
    ARRAY_RELEASE(store->heap, &colliders->changes);
    karst_mutex_destroy(&colliders->lock);
    karst_collider_maker_release(&colliders->maker);
    karst_release(store->heap, colliders, sizeof *colliders);
}

static block *find_block(const karst_colliders *set, karst_int3 at) {
    karst_chunk_key key = chunk_key(at, 0);
    return karst_map_find(&set->blocks, &key);
}

// The blocks whose shapes can lie in a box, as smooth ones reach half a voxel past their own.
static karst_box blocks_for(karst_box box) {
    box = box_intersection(box, box_everywhere());
    return box_is_empty(box) ? box : box_coarsen(box_grow(box, 1), COLLIDER_SHIFT);
}

// Hold the view lock, for both.
static void follow_materials(karst_colliders *set) {
    const karst_materials *materials = &set->maker.store->materials;
    if (materials->revision == set->materials_revision) {
        return;
    }
    set->materials_revision = materials->revision;
    for (uint32_t id = 1; id < materials->count; id++) {
        uint64_t *word = &set->maker.colliding[id / 64], bit = (uint64_t)1 << id % 64;
        uint32_t flags = material_entry(materials, (karst_material)id)->desc.flags;
        *word = flags & KARST_MATERIAL_COLLIDES ? *word | bit : *word & ~bit;
    }
    for (size_t i = 0; i < set->blocks.count; i++) {
        ((block *)map_value_at(&set->blocks, i))->state = BLOCK_STALE;
    }
}

static void follow_feed(karst_colliders *set) {
    set->version = set->maker.store->last_version;
    for (karst_change news; karst_feed_next(&set->maker.store->feed, &set->cursor, &news);) {
        if (news.chunk.level != 0 || set->blocks.count == 0) {
            continue;
        }
        karst_box changed = chunk_key_cells(news.chunk);
        if (news.cause == KARST_CAUSE_EDIT && !news.merged && !mask_is_empty(&news.bricks)) {
            changed = box_move(box_scale(mask_bounds(&news.bricks), KARST_BRICK_SIZE), changed.min);
        }
        karst_box blocks = box_coarsen(box_grow(changed, COLLIDER_PADDING), COLLIDER_SHIFT);
        FOR_EACH_IN_BOX (at, blocks) {
            block *found = find_block(set, at);
            if (found) {
                found->state = BLOCK_STALE;
            }
        }
    }
}

// There is room for the change.
static void replace(karst_colliders *set, block *place, karst_collider *made) {
    if (karst_collider_equal(place->collider, made)) {
        karst_collider_destroy(set->maker.store->heap, made);
    } else {
        set->changes.items[set->changes.count++] = (change){place->collider, made};
        place->collider = made;
    }
}

static karst_result reserve_change(karst_colliders *set) {
    return ARRAY_RESERVE(set->maker.store->heap, &set->changes, set->changes.count + 1);
}

// A block that is not loaded keeps the collider that it had, for unloaded is not air.
static karst_result refresh(karst_colliders *set, karst_int3 at, block *place) {
    karst_collider *made;
    TRY(reserve_change(set));
    karst_result result = karst_collider_make(&set->maker, at, &made);
    if (result == KARST_ERROR_NOT_LOADED) {
        place->state = BLOCK_UNLOADED;
        return KARST_OK;
    }
    TRY(result);
    replace(set, place, made);
    place->state = BLOCK_CURRENT;
    return KARST_OK;
}

static karst_result cover(karst_colliders *set, karst_box region, uint64_t deadline,
                          bool *has_time) {
    karst_box blocks = blocks_for(region);
    FOR_EACH_IN_BOX (at, blocks) {
        karst_chunk_key key = chunk_key(at, 0);
        block *place = karst_map_put(&set->blocks, &key);
        if (!place) {
            return FAIL_MEMORY();
        }
        place->last_wanted = set->updates;
        if (place->state == BLOCK_STALE && *has_time) {
            TRY(refresh(set, at, place));
            *has_time = place->state == BLOCK_UNLOADED || karst_clock_now() < deadline;
        }
    }
    return KARST_OK;
}

static karst_result drop_unwanted(karst_colliders *set) {
    for (size_t i = set->blocks.count; i-- > 0;) {
        block *place = map_value_at(&set->blocks, i);
        if (set->updates - place->last_wanted >= GRACE_UPDATES) {
            TRY(reserve_change(set));
            replace(set, place, NULL);
            karst_chunk_key key = *(const karst_chunk_key *)map_key_at(&set->blocks, i);
            karst_map_remove(&set->blocks, &key);
        }
    }
    return KARST_OK;
}

static karst_result check_regions(const karst_box *regions, size_t count) {
    REQUIRE(regions || count == 0);
    uint64_t room = KARST_MAX_COLLIDERS;
    for (size_t i = 0; i < count; i++) {
        uint64_t blocks = box_volume(blocks_for(regions[i]));
        if (blocks > room) {
            return FAIL(KARST_ERROR_LIMIT, "the regions touch more than %d blocks of %d³ voxels",
                        KARST_MAX_COLLIDERS, KARST_COLLIDER_SIZE);
        }
        room -= blocks;
    }
    return KARST_OK;
}

static karst_result update(karst_colliders *colliders, const karst_box *regions, size_t count,
                           uint64_t deadline) {
    karst_store *store = colliders->maker.store;
    karst_read_lock(&store->view);
    follow_materials(colliders);
    follow_feed(colliders);
    karst_read_unlock(&store->view);
    colliders->updates++;
    bool has_time = true;
    for (size_t i = 0; i < count; i++) {
        TRY(cover(colliders, regions[i], deadline, &has_time));
    }
    return drop_unwanted(colliders);
}

karst_result karst_colliders_update(karst_colliders *colliders, const karst_box *regions,
                                    size_t count, uint32_t microseconds) {
    REQUIRE(colliders);
    const uint64_t deadline = karst_clock_now() + (uint64_t)microseconds * 1000;
    forget_changes(colliders);
    TRY(check_regions(regions, count));
    karst_mutex_lock(&colliders->lock);
    karst_result result = update(colliders, regions, count, deadline);
    karst_mutex_unlock(&colliders->lock);
    return result;
}

bool karst_colliders_change_at(const karst_colliders *colliders, size_t index,
                               karst_collider **removed, karst_collider **added) {
    bool is_there = index < colliders->changes.count;
    *removed = is_there ? colliders->changes.items[index].removed : NULL;
    *added = is_there ? colliders->changes.items[index].added : NULL;
    return is_there;
}

bool karst_colliders_are_ready(const karst_colliders *colliders, karst_box box) {
    karst_box blocks = blocks_for(box);
    FOR_EACH_IN_BOX (at, blocks) {
        const block *place = find_block(colliders, at);
        if (!place || place->state != BLOCK_CURRENT) {
            return false;
        }
    }
    return box_covers(box_everywhere(), box);
}

// Hold the view lock.
static bool has_news_near(const karst_colliders *set, karst_int3 at) {
    const karst_store *store = set->maker.store;
    karst_box voxels = box_cube(int3_scale(at, KARST_COLLIDER_SIZE), KARST_COLLIDER_SIZE);
    karst_box chunks = store_chunks_in(store, box_grow(voxels, COLLIDER_PADDING));
    bool has_news = store->materials.revision != set->materials_revision;
    FOR_EACH_IN_BOX (place, chunks) {
        const karst_chunk *chunk = store_find(store, chunk_key(place, 0));
        has_news |= chunk && chunk->version > set->version;
    }
    return has_news;
}

bool karst_colliders_caught_up(karst_colliders *colliders, karst_box box) {
    const karst_box blocks = blocks_for(box);
    bool is_current = true;
    karst_mutex_lock(&colliders->lock);
    karst_read_lock(&colliders->maker.store->view);
    for (size_t i = 0; i < colliders->blocks.count && is_current; i++) {
        karst_int3 at = map_place_at(&colliders->blocks, i);
        const block *place = map_value_at(&colliders->blocks, i);
        is_current = !box_holds(blocks, at) || place->last_wanted != colliders->updates ||
                     (place->state == BLOCK_CURRENT && !has_news_near(colliders, at));
    }
    karst_read_unlock(&colliders->maker.store->view);
    karst_mutex_unlock(&colliders->lock);
    return is_current;
}

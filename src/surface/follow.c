// Following the change feed, and marking the meshes that it outdates.
#include "surface/cache.h"
#include "surface/difference.h"

enum { INCOMING_STEP = 8 };

// What is out of date in a chunk's body, from its corner.
typedef struct dirt {
    uint64_t sections;
    karst_box cells;
} dirt;

static dirt dirt_in(karst_box cells) {
    return (dirt){sections_in(cells), box_intersection(cells, whole_chunk_cells())};
}

// Those that a node wants whose layers meet some of its cells.
static uint32_t transitions_over(const karst_node *node, karst_box cells) {
    uint32_t transitions = 0;
    FOR_EACH_IN_WORD (face, node->wanted & ALL_TRANSITIONS) {
        karst_box layer = face_slab(whole_chunk_cells(), (karst_face)face, 1);
        transitions |= (uint32_t)!box_is_empty(box_intersection(layer, cells)) << face;
    }
    return transitions;
}

static void outdate(karst_surface *surface, karst_node *node, dirt body, uint32_t transitions) {
    if (!node || node->wanted == 0) {
        return;
    }
    transitions = (transitions & node->wanted) | transitions_over(node, body.cells);
    node->dirty_cells =
        node->dirty_sections ? box_union(node->dirty_cells, body.cells) : body.cells;
    node->dirty_sections |= body.sections;
    node->dirty_transitions |= (uint8_t)transitions;
    if ((body.sections != 0 || transitions != 0) && !node->for_round.list) {
        seat_move(&node->for_round, &surface->outdated);
    }
}

// The boxes are from the chunk's corner.
static void outdate_own_level(karst_surface *surface, karst_chunk_key key, const karst_box *boxes,
                              size_t count) {
    const karst_box around = box_grow(box_cube(int3_splat(0), 1), 1);
    dirt found[NEIGHBOURHOOD_CHUNKS] = {0};
    for (size_t i = 0; i < count; i++) {
        karst_box reach = box_grow(boxes[i], surface->recipe.padding);
        karst_box chunks = box_coarsen(reach, CHUNK_SHIFT);
        FOR_EACH_IN_BOX (at, chunks) {
            dirt more = dirt_in(box_from(reach, int3_scale(at, KARST_CHUNK_SIZE)));
            dirt *all = &found[box_index(around, at)];
            *all = (dirt){all->sections | more.sections, box_union(all->cells, more.cells)};
        }
    }
    FOR_EACH_IN_BOX (at, around) {
        dirt body = found[box_index(around, at)];
        karst_chunk_key beside = chunk_key(int3_add(chunk_key_place(key), at), key.level);
        outdate(surface, body.sections != 0 ? node_find(surface, beside) : NULL, body, 0);
    }
}

// The smooth transitions of the level above that read some cells.
static void outdate_transitions(karst_surface *surface, karst_chunk_key key, karst_box cells) {
    karst_box chunks = tier_extent(key, TIER_COARSER);
    FOR_EACH_IN_BOX (at, chunks) {
        karst_node *node = node_find(surface, chunk_key(at, key.level + 1));
        uint32_t transitions = 0;
        FOR_EACH_IN_WORD (face, node ? node->wanted & ALL_TRANSITIONS : 0) {
            karst_box read = transition_cells(node->key, (karst_face)face);
            transitions |= (uint32_t)!box_is_empty(box_intersection(read, cells)) << face;
        }
        outdate(surface, node, (dirt){0}, transitions);
    }
}

// The meshes of the level below that morph towards some cells.
static void outdate_morphs(karst_surface *surface, karst_chunk_key key, karst_box cells) {
    karst_box reach = box_scale(box_grow(cells, MORPH_PADDING), 2);
    karst_box chunks = box_coarsen(reach, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, chunks) {
        outdate(surface, node_find(surface, chunk_key(at, key.level - 1)),
                dirt_in(box_from(reach, int3_scale(at, KARST_CHUNK_SIZE))), 0);
    }
}

// Whether there may be a liquid in or around a chunk, before its change or after.
static bool may_be_near_liquid(const karst_surface *surface, const karst_node *changed) {
    karst_box around = tier_extent(changed->key, TIER_OWN);
    bool is_near = chunk_may_look_wet(changed->incoming, surface->looks);
    FOR_EACH_IN_BOX (at, around) {
        const karst_node *node =
            is_near ? NULL : node_find(surface, chunk_key(at, changed->key.level));
        is_near |= node && chunk_may_look_wet(node->chunk, surface->looks);
    }
    return is_near;
}

// `reach` is from the node's corner.
static void outdate_liquids(karst_surface *surface, karst_node *node, karst_box reach) {
    if (node && node->wanted != 0 && surface->recipe.desc.liquids) {
        node->has_dirty_liquids = true;
        node->dirty_transitions |= (uint8_t)transitions_over(node, reach);
        if (!node->for_round.list) {
            seat_move(&node->for_round, &surface->outdated);
        }
    }
}

static void outdate_liquids_around(karst_surface *surface, karst_chunk_key key, karst_box cells) {
    karst_box reach = box_grow(cells, recipe_liquid_padding(&surface->recipe));
    karst_box chunks = box_coarsen(reach, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, chunks) {
        karst_chunk_key beside = chunk_key(int3_add(chunk_key_place(key), at), key.level);
        outdate_liquids(surface, node_find(surface, beside),
                        box_from(reach, int3_scale(at, KARST_CHUNK_SIZE)));
    }
}

static void note_change(karst_surface *surface, karst_node *node) {
    const karst_recipe *recipe = &surface->recipe;
    karst_differences found;
    karst_chunk_differences(node->chunk, node->incoming, surface->looks, recipe->reads_distances,
                            &found);
    if (!box_is_empty(found.all) && recipe->desc.liquids && may_be_near_liquid(surface, node)) {
        node->changed_round = surface->tasks.open_round;
        outdate_liquids_around(surface, node->key, found.all);
    }
    if (found.count == 0) {
        return;
    }
    node->changed_round = surface->tasks.open_round;
    outdate_own_level(surface, node->key, found.ground, found.count);
    karst_box cells = found.ground[0];
    for (size_t i = 1; i < found.count; i++) {
        cells = box_union(cells, found.ground[i]);
    }
    cells = box_move(cells, chunk_key_cells(node->key).min);
    if (recipe->family == FAMILY_SMOOTH && recipe->desc.transitions) {
        outdate_transitions(surface, node->key, cells);
    }
    if (node->key.level != 0 && recipe_morphs(recipe, node->key.level - 1)) {
        outdate_morphs(surface, node->key, cells);
    }
}

static void take_in(karst_surface *surface, karst_node *node) {
    if (node->chunk) {
        note_change(surface, node);
    }
    karst_chunk_release(node->chunk);
    node->chunk = node->incoming;
    node->incoming = NULL;
    while (node->awaited_by.first) {
        karst_node *waiting = OWNER_OF(node->awaited_by.first, karst_node, for_input);
        seat_move(&waiting->for_input, NULL);
        karst_node_wake(surface, waiting);
    }
}

static void change_looks(karst_surface *surface, karst_looks *looks) {
    if (surface->looks && karst_looks_outdate(&surface->recipe, surface->looks, looks)) {
        surface->looks_round = surface->tasks.open_round;
        for (size_t i = 0; i < surface->nodes.count; i++) {
            outdate(surface, node_at(surface, i), dirt_in(whole_chunk_cells()), 0);
            outdate_liquids(surface, node_at(surface, i), whole_chunk_cells());
        }
    }
    karst_looks_release(surface->heap, surface->looks);
    surface->looks = looks;
}

// Hold the view lock. A chunk that is held and has left the store is on its way back, unchanged.
static void drain_feed(karst_surface *surface) {
    const karst_store *store = surface->store;
    karst_change change;
    while (karst_feed_next(&store->feed, &surface->cursor, &change)) {
        karst_node *node = node_find(surface, change.chunk);
        bool is_news = node && node->holds != 0 && !node->incoming;
        const karst_chunk *chunk = is_news ? store_find(store, change.chunk) : NULL;
        if (chunk && chunk != node->chunk) {
            node->incoming = karst_chunk_retain(chunk);
            node->next_incoming = surface->incoming;
            surface->incoming = node;
        }
    }
    surface->read_version = store->last_version;
}

// All of it under one hold of the lock, so that no op is seen in part.
static karst_result read_feed(karst_surface *surface, bool *did_work) {
    karst_store *store = surface->store;
    karst_read_lock(&store->view);
    bool has_new_looks = !surface->looks || surface->looks->revision != store->materials.revision;
    karst_looks *looks = has_new_looks
                             ? karst_looks_copy(store, surface->recipe.desc.opaque_cutouts)
                             : surface->looks;
    if (looks) {
        drain_feed(surface);
    }
    karst_read_unlock(&store->view);
    if (!looks) {
        return FAIL_MEMORY();
    }
    if (has_new_looks) {
        change_looks(surface, looks);
    }
    *did_work = has_new_looks;
    return KARST_OK;
}

karst_result karst_follow_step(karst_surface *surface, bool *did_work) {
    if (!surface->incoming) {
        TRY(read_feed(surface, did_work));
    }
    for (size_t i = 0; i < INCOMING_STEP && surface->incoming; i++) {
        karst_node *node = surface->incoming;
        surface->incoming = node->next_incoming;
        take_in(surface, node);
        *did_work = true;
    }
    if (!surface->incoming) {
        surface->seen_version = surface->read_version;
    }
    return KARST_OK;
}

// The cache's nodes: their lives, their turns to be reviewed, and the chunks that they hold.
#include "surface/cache.h"

karst_node *karst_node_get(karst_surface *surface, karst_chunk_key key) {
    karst_node *node = node_find(surface, key);
    if (node || karst_map_reserve(&surface->nodes, 1) != KARST_OK) {
        return node;
    }
    node = recycler_take(&surface->node_records);
    if (node) {
        *node = (karst_node){.key = key};
        *(karst_node_entry *)karst_map_put(&surface->nodes, &key) = (karst_node_entry){node, 0};
    }
    return node;
}

void karst_node_tidy(karst_surface *surface, karst_node *node) {
    if (node->role != NODE_OUTSIDE || node->holds != 0 || node->wanted != 0) {
        return;
    }
    karst_node_unblock(surface, node);
    seat_move(&node->to_review, NULL);
    seat_move(&node->for_cover, NULL);
    karst_map_remove(&surface->nodes, &node->key);
    recycler_give_back(&surface->node_records, node);
}

// Reviews -----------------------------------------------------------------------------------------

static uint32_t ring_of(uint32_t distance) {
    uint32_t steps = distance / (KARST_CHUNK_SIZE / 2) + 4;
    uint32_t doublings = highest_bit(steps) - 2;
    return MIN(4 * doublings + (steps >> doublings & 3), REVIEW_RINGS - 1);
}

void karst_node_wake(karst_surface *surface, karst_node *node) {
    // A pinned leaf holds up a node that may be nearer, and a spent one holds memory.
    bool is_spent = node->role == NODE_OUTSIDE && node->wanted == 0;
    bool goes_first = is_spent || (node->role == NODE_LEAF && node->pins != 0);
    uint32_t ring = goes_first ? 0 : ring_of(karst_focus_distance(&surface->focus, node->key));
    if (node->to_review.list != &surface->reviews[ring]) {
        seat_move(&node->to_review, &surface->reviews[ring]);
        surface->busy_rings |= (uint64_t)1 << ring;
    }
}

void karst_node_unblock(karst_surface *surface, karst_node *node) {
    while (node->blocking.first) {
        karst_node *waiting = OWNER_OF(node->blocking.first, karst_node, for_cover);
        seat_move(&waiting->for_cover, NULL);
        karst_node_wake(surface, waiting);
    }
}

karst_node *karst_node_next(karst_surface *surface) {
    for (; surface->busy_rings != 0; surface->busy_rings &= surface->busy_rings - 1) {
        karst_link *link = surface->reviews[lowest_bit(surface->busy_rings)].first;
        if (link) {
            karst_node *node = OWNER_OF(link, karst_node, to_review);
            seat_move(&node->to_review, NULL);
            return node;
        }
    }
    return NULL;
}

// Inputs ------------------------------------------------------------------------------------------

karst_box karst_node_inputs(const karst_surface *surface, karst_chunk_key key, uint32_t part,
                            karst_tier tier) {
    const karst_recipe *recipe = &surface->recipe;
    karst_box chunks = {0};
    if (part == PART_BODY) {
        bool reads = tier == TIER_OWN || (tier == TIER_COARSER && recipe_morphs(recipe, key.level));
        chunks = reads ? tier_extent(key, tier) : chunks;
    } else if (tier == TIER_FINER && recipe->family == FAMILY_SMOOTH) {
        chunks = box_coarsen(transition_cells(key, (karst_face)lowest_bit(part)), CHUNK_SHIFT);
    }
    if (box_is_empty(chunks)) {
        return chunks;
    }
    int shift = CHUNK_SHIFT + tier_level(key, tier);
    return box_intersection(chunks, box_coarsen(surface->store->bounds, shift));
}

// The nodes of one part's inputs.
typedef struct inputs {
    size_t count;
    karst_node *nodes[TIER_CHUNKS];
} inputs;

// Nodes that are added, and then not held after all, are freed by their review.
static karst_result list_inputs(karst_surface *surface, karst_chunk_key key, uint32_t part,
                                inputs *found) {
    found->count = 0;
    for (karst_tier tier = TIER_FINER; tier < TIERS; tier++) {
        karst_box chunks = karst_node_inputs(surface, key, part, tier);
        FOR_EACH_IN_BOX (at, chunks) {
            karst_node *node = karst_node_get(surface, chunk_key(at, tier_level(key, tier)));
            if (!node) {
                return FAIL_MEMORY();
            }
            found->nodes[found->count++] = node;
        }
    }
    return KARST_OK;
}

// A chunk that is newer than what the cache has seen will come by the feed.
static void adopt_resident(karst_surface *surface, const inputs *held) {
    karst_read_lock(&surface->store->view);
    for (size_t i = 0; i < held->count; i++) {
        karst_node *node = held->nodes[i];
        const karst_chunk *chunk =
            node->holds++ == 0 ? store_find(surface->store, node->key) : NULL;
        if (chunk && chunk->version <= surface->seen_version) {
            node->chunk = karst_chunk_retain(chunk);
        }
    }
    karst_read_unlock(&surface->store->view);
}

static karst_result hold_inputs(karst_surface *surface, karst_chunk_key key, uint32_t part) {
    inputs found;
    karst_chunk_key fresh[TIER_CHUNKS];
    size_t fresh_count = 0;
    karst_result result = list_inputs(surface, key, part, &found);
    for (size_t i = 0; i < found.count; i++) {
        fresh[fresh_count] = found.nodes[i]->key;
        fresh_count += found.nodes[i]->holds == 0;
    }
    if (result == KARST_OK && fresh_count != 0) {
        result = karst_streamer_demand(surface->streamer, fresh, fresh_count);
    }
    if (result == KARST_OK) {
        adopt_resident(surface, &found);
    }
    for (size_t i = 0; result != KARST_OK && i < found.count; i++) {
        karst_node_wake(surface, found.nodes[i]);
    }
    return result;
}

static void release_inputs(karst_surface *surface, karst_chunk_key key, uint32_t part) {
    inputs found;
    karst_chunk_key freed[TIER_CHUNKS];
    size_t freed_count = 0;
    (void)list_inputs(surface, key, part, &found); // They are all there.
    for (size_t i = 0; i < found.count; i++) {
        karst_node *node = found.nodes[i];
        if (--node->holds == 0) {
            freed[freed_count++] = node->key;
            karst_chunk_release(node->chunk);
            node->chunk = NULL;
            karst_node_wake(surface, node);
        }
    }
    karst_streamer_withdraw(surface->streamer, freed, freed_count);
}

// Parts -------------------------------------------------------------------------------------------

void karst_node_set_parts(karst_surface *surface, karst_node *node, uint32_t wanted,
                          uint32_t made) {
    surface->waiting_nodes -= node->wanted != node->made;
    node->wanted = (uint8_t)wanted;
    node->made = (uint8_t)(made & wanted);
    surface->waiting_nodes += node->wanted != node->made;
}

karst_result karst_node_want(karst_surface *surface, karst_node *node, uint32_t parts) {
    for (uint32_t part = PART_BODY; part != 0; part >>= 1) {
        if (parts & ~node->wanted & part) {
            TRY(hold_inputs(surface, node->key, part));
            karst_node_set_parts(surface, node, node->wanted | part, node->made);
            karst_node_wake(surface, node);
        }
    }
    return KARST_OK;
}

void karst_node_drop(karst_surface *surface, karst_node *node, uint32_t parts) {
    parts &= node->wanted;
    if (parts == 0) {
        return;
    }
    karst_tasks_disown(surface, node, parts);
    for (karst_panel *panel = node->panels, *next; panel; panel = next) {
        next = panel->sibling;
        if (parts & slot_part(panel->slot)) {
            karst_handover_replace(surface, node, panel->slot, NULL);
        }
    }
    seat_move(&node->for_input, NULL);
    FOR_EACH_IN_WORD (bit, parts) {
        release_inputs(surface, node->key, 1U << bit);
    }
    karst_node_set_parts(surface, node, node->wanted & ~parts, node->made);
    uint32_t opened = node->visible & parts & ALL_TRANSITIONS;
    node->visible &= node->wanted;
    karst_seams_review(surface, node, opened);
    if (node->wanted == 0) {
        node->is_shown = node->is_broken = node->has_dirty_liquids = false;
        node->dirty_sections = node->dirty_transitions = 0;
        seat_move(&node->for_round, NULL);
    }
    karst_node_wake(surface, node);
    karst_node_unblock(surface, node);
}

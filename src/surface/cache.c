// The mesh cache's lifetime, and what it can be told and asked.
#include "surface/cache.h"

#include "base/options.h"

static karst_result start(karst_surface *surface, const karst_surface_desc *desc) {
    karst_store *store = surface->store;
    TRY(karst_recipe_read(desc, store->is_smooth, &surface->recipe));
    surface->focus.coarsest_level = surface->recipe.desc.coarsest_level;
    surface->focus.detail_reach = surface->recipe.desc.detail_reach;
    surface->extent = store->bounds;
    if (surface->recipe.family != FAMILY_BLOCKY) {
        // The cells between a bounded world's lowest samples and the air belong to chunks outside.
        surface->extent.min =
            int3_max(int3_add(store->bounds.min, int3_splat(-1)), box_everywhere().min);
    }
    TRY(karst_cover_plant(surface));
    TRY(karst_store_follow(store, &surface->cursor));
    surface->is_following = true;
    bool did_work = false;
    return karst_follow_step(surface, &did_work);
}

karst_result karst_cache_create(karst_store *store, karst_streamer *streamer, karst_jobs *jobs,
                                const karst_surface_desc *desc, karst_surface **surface) {
    karst_heap *heap = store->heap;
    karst_surface *made = karst_allocate_zeroed(heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->heap = made->focus.heap = heap;
    made->store = store;
    made->streamer = streamer;
    made->jobs = jobs;
    made->node_records = (karst_recycler){.heap = heap, .block_size = sizeof(karst_node)};
    made->is_halted = true;
    karst_mutex_init(&made->lock);
    karst_map_init(&made->nodes, heap, sizeof(karst_node_entry));
    karst_tasks_init(made);
    karst_sequel_init(made);
    consumer_report(&made->consumer, UINT64_MAX, 0, 0);
    karst_streamer_attach(streamer, &made->consumer);
    karst_result result = start(made, desc);
    if (result != KARST_OK) {
        karst_cache_destroy(made);
        return result;
    }
    *surface = made;
    return KARST_OK;
}

static void free_node(karst_surface *surface, karst_node *node) {
    if (node->holds != 0) {
        karst_streamer_withdraw(surface->streamer, &node->key, 1);
    }
    karst_chunk_release(node->chunk);
    karst_chunk_release(node->incoming);
    while (node->panels) {
        karst_panel *panel = node->panels;
        node->panels = panel->sibling;
        karst_panel_release(surface->heap, panel);
    }
    recycler_give_back(&surface->node_records, node);
}

void karst_cache_destroy(karst_surface *surface) {
    karst_sequel_release(surface);
    karst_streamer_detach(surface->streamer, &surface->consumer);
    if (surface->is_following) {
        karst_store_unfollow(surface->store, &surface->cursor);
    }
    karst_tasks_release(surface);
    karst_handover_release(surface);
    for (size_t i = 0; i < surface->nodes.count; i++) {
        free_node(surface, node_at(surface, i));
    }
    karst_map_release(&surface->nodes);
    recycler_release(&surface->node_records);
    karst_looks_release(surface->heap, surface->looks);
    karst_focus_release(&surface->focus);
    karst_mutex_destroy(&surface->lock);
    karst_release(surface->heap, surface, sizeof *surface);
}

karst_result karst_cache_set_regions(karst_surface *surface, const karst_box *boxes, size_t count) {
    cache_lock(surface);
    karst_result result =
        karst_focus_set_regions(&surface->focus, boxes, count, &surface->has_new_focus);
    karst_mutex_unlock(&surface->lock);
    return result;
}

// Readiness ---------------------------------------------------------------------------------------

// Whether the store has changed anything that a chunk's body reads, since the cache last looked.
static bool has_unseen_changes(const karst_surface *surface, karst_chunk_key key) {
    karst_store *store = surface->store;
    karst_box around = karst_node_inputs(surface, key, PART_BODY, TIER_OWN);
    karst_read_lock(&store->view);
    bool has_any = store->materials.revision != surface->looks->revision;
    FOR_EACH_IN_BOX (at, around) {
        const karst_chunk *chunk = store_find(store, chunk_key(at, key.level));
        has_any |= chunk && chunk->version > surface->seen_version;
    }
    karst_read_unlock(&store->view);
    return has_any;
}

static bool is_chunk_ready(const karst_surface *surface, karst_chunk_key key) {
    if (!(focus_judge(&surface->focus, key, 0) & VERDICT_MESHED)) {
        return true;
    }
    const karst_node *leaf = karst_cover_leaf(surface, key);
    return leaf->is_shown && !handover_is_pending(&surface->handover, leaf) &&
           !(focus_judge(&surface->focus, leaf->key, 0) & VERDICT_SPLIT) &&
           !karst_tasks_is_behind(leaf) && !has_unseen_changes(surface, leaf->key);
}

bool karst_cache_is_ready(karst_surface *surface, karst_box box) {
    karst_box chunks = store_chunks_in(surface->store, box);
    cache_lock(surface);
    bool is_ready = cache_follow_viewers(surface) == KARST_OK;
    FOR_EACH_IN_BOX (at, chunks) {
        is_ready = is_ready && is_chunk_ready(surface, chunk_key(at, 0));
    }
    karst_mutex_unlock(&surface->lock);
    return is_ready;
}

karst_result karst_surface_get_stats(karst_surface *surface, karst_surface_stats *stats) {
    REQUIRE(surface);
    karst_surface_stats ours;
    TRY(karst_options_read(&ours, sizeof ours, stats, "karst_surface_stats"));
    cache_lock(surface);
    const karst_tasks *tasks = &surface->tasks;
    ours = (karst_surface_stats){
        .shown_meshes = surface->handover.shown_meshes,
        .shown_bytes = surface->handover.shown_bytes,
        .waiting_chunks = (uint32_t)surface->waiting_nodes,
        .meshed_cells = tasks->meshed_cells,
        .meshed_transitions = tasks->meshed_transitions,
        .is_settled = surface->is_idle && !surface->has_new_focus && surface->waiting_nodes == 0 &&
                      tasks->round_left == 0 && surface->failure.result == KARST_OK,
    };
    karst_mutex_unlock(&surface->lock);
    karst_options_write(stats, stats->size, &ours, sizeof ours);
    return KARST_OK;
}

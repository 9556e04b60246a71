// The mesh cache's own state, which its lock guards.
//
// The world is cut into chunks of several levels by a tree whose leaves, where they touch, are at
// most one level apart (cover.c). Meshes are made out of sight, from the cache's own references to
// chunks, which always stand between two ops (follow.c). So showing them is only bookkeeping, and
// all that an op or a change of level does to the picture is one swap (handover.c).
//
// Edits are remeshed in rounds (tasks.c). A round takes all that is out of date, and is shown as a
// whole; what changes meanwhile waits for the next. So steady digging cannot starve it.
#ifndef KARST_SURFACE_CACHE_H
#define KARST_SURFACE_CACHE_H

#include "base/error.h"
#include "base/jobs.h"
#include "base/list.h"
#include "base/recycler.h"
#include "surface/build.h"
#include "surface/focus.h"

typedef struct karst_task karst_task;

typedef enum karst_node_role { NODE_OUTSIDE, NODE_LEAF, NODE_BRANCH } karst_node_role;

// All that the cache knows of one chunk. Only its own review frees it.
typedef struct karst_node {
    karst_chunk_key key;
    karst_seat to_review;

    // As an input of meshes.
    uint32_t holds;              // While there are any, the streamer is asked for the chunk.
    const karst_chunk *chunk;    // NULL until it has come.
    const karst_chunk *incoming; // A later version, whose differences have yet to be found.
    struct karst_node *next_incoming;
    uint64_t changed_round; // The round that carries its last change.
    karst_list awaited_by;  // Nodes, by `for_input`.

    // In the tree.
    uint8_t role, verdict;
    uint8_t pins;          // The nodes of the level below that can split only if this one does.
    bool is_pinning;       // It is a branch or wants to be one, and has pinned those above it.
    bool is_shown;         // Then it is a leaf with all the parts that its neighbours call for.
    bool has_understudies; // Its children are being meshed to take its place.
    karst_seat for_cover;  // It waits for another node to be split or meshed.
    karst_list blocking;   // Nodes, by `for_cover`.

    // Its meshes. The first four are sets of parts.
    uint8_t wanted, made, visible;
    uint8_t dirty_transitions;
    bool is_broken; // Its mesher failed, so there is nothing to patch.
    bool has_dirty_liquids;
    uint64_t dirty_sections;
    karst_box dirty_cells; // Counts only while some section is dirty.
    uint64_t swap;         // The last that changed what it shows.
    karst_panel *panels;
    karst_task *task;
    karst_seat for_input; // It waits for a chunk.
    karst_seat for_round; // It is out of date, and waits for the next round.
} karst_node;

// The value of a node's key. A sweep reads these in order, and few of the nodes themselves.
typedef struct karst_node_entry {
    karst_node *node;
    uint64_t judged_until; // Its verdict stands until the focus has travelled so far.
} karst_node_entry;

typedef struct karst_queued_event {
    karst_panel *panel; // With a reference.
    uint8_t kind;
    uint8_t finer_faces; // These two are set when its swap is sealed.
    bool ends_swap;
} karst_queued_event;

// The events of the swaps that wait to be delivered, and then of the one that a step is making.
typedef struct karst_handover {
    ARRAY(karst_queued_event) events;
    size_t prepared, delivered;   // How far each of the two passes over them has come.
    size_t sealed;                // Where the open swap starts.
    uint64_t swaps, sealed_swaps; // Those that have been delivered, and those that are complete.
    bool is_under_way;            // The next event must go with those before it.
    karst_panel *last_panel;      // That of the last event, which lasts until the next poll.
    uint32_t shown_meshes;
    size_t shown_bytes;
} karst_handover;

// The job in which a worker goes on with the steps that a frame had no time for.
typedef struct karst_sequel {
    karst_job job;
    karst_atomic waiters; // For the surface's lock, which it then gives up.
    karst_condition has_ended;
    bool is_submitted;
    bool has_swapped; // Since this frame began. The next then leaves the changes of level to it.
    bool has_levels;
    uint64_t nanoseconds; // That it may still take.
    size_t polled_events; // In the last frame.
} karst_sequel;

typedef struct karst_tasks {
    karst_recycler records;
    karst_list running, failed;
    karst_list held;      // Those of the round that are done.
    size_t round_left;    // Those of the round that are not.
    uint64_t open_round;  // The one that changes are now gathered for.
    uint64_t shown_round; // The last that was shown.
    bool is_issuing;
    uint64_t meshed_cells, meshed_transitions;
    uint64_t own_runs; // The builds that the polling thread has run, for want of workers.

    karst_mutex lock; // Guards the rest, which the workers share.
    karst_condition one_is_done;
    karst_list done;
    karst_workshop *workshops;
} karst_tasks;

// The reviews are in rings of about equal distance, four for each doubling.
enum { REVIEW_RINGS = 64 };

struct karst_surface {
    karst_link link; // The world's.
    karst_heap *heap;
    karst_store *store;
    karst_streamer *streamer;
    karst_jobs *jobs;
    karst_recipe recipe;
    karst_consumer consumer;
    karst_box extent; // The voxels whose chunks can have a mesh.

    karst_mutex lock;
    karst_focus focus;
    karst_map nodes; // karst_chunk_key to karst_node_entry.
    karst_recycler node_records;
    karst_list reviews[REVIEW_RINGS];
    uint64_t busy_rings; // A bit for each that may hold a review.
    size_t to_sweep;     // The nodes that have yet to be judged again.
    bool has_new_focus;
    size_t waiting_nodes, panel_count;

    karst_cursor cursor;
    bool is_following;
    karst_node *incoming;
    uint64_t read_version; // The store's, when the feed was last read to its end.
    uint64_t seen_version; // The same, once the differences have been found.
    karst_looks *looks;
    uint64_t looks_round; // The round that carries its last change.
    karst_list outdated;  // Nodes, by `for_round`.

    karst_tasks tasks;
    karst_handover handover;
    karst_sequel sequel;

    uint32_t stage;
    uint64_t deadline;
    bool has_stepped, is_halted, is_idle;
    karst_failure failure;
};

// nodes.c -----------------------------------------------------------------------------------------

static inline karst_node *node_find(const karst_surface *surface, karst_chunk_key key) {
    const karst_node_entry *found = karst_map_find(&surface->nodes, &key);
    return found ? found->node : NULL;
}

static inline karst_node *node_at(const karst_surface *surface, size_t index) {
    return ((const karst_node_entry *)map_value_at(&surface->nodes, index))->node;
}

// The chunks of a level that the tree can have.
static inline karst_box tree_extent(const karst_surface *surface, int32_t level) {
    return box_coarsen(surface->extent, CHUNK_SHIFT + level);
}

// Finds a node, or adds one. NULL if memory ran out.
karst_node *karst_node_get(karst_surface *surface, karst_chunk_key key);

// Frees a node if nothing needs it.
void karst_node_tidy(karst_surface *surface, karst_node *node);

// Has a node reviewed, or those that wait for its meshes or its split.
void karst_node_wake(karst_surface *surface, karst_node *node);
void karst_node_unblock(karst_surface *surface, karst_node *node);

// Takes the nearest node that is to be reviewed, or NULL.
karst_node *karst_node_next(karst_surface *surface);

// Has more parts made and kept current. The body comes first.
karst_result karst_node_want(karst_surface *surface, karst_node *node, uint32_t parts);

// Forgets parts, and removes their meshes. The body goes last. Reserve the handover first.
void karst_node_drop(karst_surface *surface, karst_node *node, uint32_t parts);

// Sets both, and keeps the count of waiting nodes.
void karst_node_set_parts(karst_surface *surface, karst_node *node, uint32_t wanted, uint32_t made);

// The chunks of the world that one part reads in a tier.
karst_box karst_node_inputs(const karst_surface *surface, karst_chunk_key key, uint32_t part,
                            karst_tier tier);

// cover.c -----------------------------------------------------------------------------------------

static inline karst_chunk_key key_across(karst_chunk_key key, uint32_t face) {
    int32_t *coordinates[3] = {&key.x, &key.y, &key.z};
    *coordinates[face / 2] += face & 1 ? 1 : -1;
    return key;
}

static inline bool is_on_face(uint32_t octant, uint32_t face) {
    return (octant >> face / 2 & 1) == (face & 1);
}

karst_result karst_cover_plant(karst_surface *surface);

// Moves a node of the tree on towards its verdict. Reserve the handover first.
karst_result karst_cover_review(karst_surface *surface, karst_node *node);

// The leaf that holds a chunk of level 0.
const karst_node *karst_cover_leaf(const karst_surface *surface, karst_chunk_key key);

// seams.c -----------------------------------------------------------------------------------------

// Shows or keeps back the transitions on both sides of some faces of a node, after a change there.
void karst_seams_review(karst_surface *surface, const karst_node *node, uint32_t transitions);

// follow.c ----------------------------------------------------------------------------------------

// Reads the feed to its end, or else marks what some of the chunks from it outdate.
karst_result karst_follow_step(karst_surface *surface, bool *did_work);

// tasks.c -----------------------------------------------------------------------------------------

void karst_tasks_init(karst_surface *surface);

// Waits for those that are running.
void karst_tasks_release(karst_surface *surface);

// Counts a frame for the scratch memory of the workshops that are free.
void karst_tasks_ease(karst_surface *surface);

// Starts on the parts that a node lacks, or has it wait for their inputs.
karst_result karst_tasks_order(karst_surface *surface, karst_node *node);

// Leaves some parts out of what a node's task will deliver.
void karst_tasks_disown(karst_surface *surface, karst_node *node, uint32_t parts);

// Whether a node has changes that are not shown yet.
bool karst_tasks_is_behind(const karst_node *node);

// These are steps: starting a round's next task, taking results in, and showing a round.
karst_result karst_tasks_issue(karst_surface *surface, bool *did_work);
karst_result karst_tasks_collect(karst_surface *surface, bool *did_work);
karst_result karst_tasks_publish(karst_surface *surface, bool *did_work);

// handover.c --------------------------------------------------------------------------------------

// Makes room for any swap of the panels that nodes have, and of some more.
karst_result karst_handover_reserve(karst_surface *surface, size_t fresh_panels);

// Brings the events up to date with a node's panels, and with the transitions that it should show.
void karst_handover_present(karst_surface *surface, karst_node *node, uint32_t transitions);

// Shows or hides a node's panel, unless it is so already.
void karst_handover_show(karst_surface *surface, karst_node *node, karst_panel *panel,
                         bool is_shown);

// Gives a node's slot another panel, or none. It takes over the reference.
void karst_handover_replace(karst_surface *surface, karst_node *node, uint32_t slot,
                            karst_panel *panel);

static inline bool handover_has_open_swap(const karst_handover *handover) {
    return handover->events.count != handover->sealed;
}

static inline size_t handover_backlog(const karst_handover *handover) {
    return handover->sealed - handover->delivered;
}

// Whether events of a node may have yet to be delivered.
static inline bool handover_is_pending(const karst_handover *handover, const karst_node *node) {
    return node->swap > handover->swaps && node->swap <= handover->sealed_swaps;
}

// Ends the open swap, if it has any events.
void karst_handover_seal(karst_handover *handover);

// Takes the next event of a backlog that is not empty.
karst_surface_event karst_handover_next(karst_surface *surface);

// Lets go of the last event's panel.
void karst_handover_forget(karst_surface *surface);

void karst_handover_release(karst_surface *surface);

// poll.c ------------------------------------------------------------------------------------------

void karst_sequel_init(karst_surface *surface);

// Waits for it if it is running.
void karst_sequel_release(karst_surface *surface);

// cache.c -----------------------------------------------------------------------------------------

karst_result karst_cache_create(karst_store *store, karst_streamer *streamer, karst_jobs *jobs,
                                const karst_surface_desc *desc, karst_surface **surface);
void karst_cache_destroy(karst_surface *surface);

// Whether all that will be shown of a loaded box of voxels has been handed over. Any thread.
bool karst_cache_is_ready(karst_surface *surface, karst_box box);

karst_result karst_cache_set_regions(karst_surface *surface, const karst_box *boxes, size_t count);

// It waits for at most one step of the sequel.
static inline void cache_lock(karst_surface *surface) {
    counter_add(&surface->sequel.waiters, 1);
    karst_mutex_lock(&surface->lock);
    counter_add(&surface->sequel.waiters, -1);
}

static inline karst_result cache_follow_viewers(karst_surface *surface) {
    return surface->recipe.desc.follows_viewers
               ? karst_focus_follow(&surface->focus, surface->streamer, &surface->has_new_focus)
               : KARST_OK;
}

// Keeps the first failure, for the next update to tell of.
static inline void cache_note_failure(karst_surface *surface, karst_result result) {
    if (surface->failure.result == KARST_OK) {
        karst_failure_keep(&surface->failure, result);
    }
}

#endif

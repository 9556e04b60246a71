// Sending builds to the workers, and taking their results in.
//
// A task that makes parts for the first time stands alone, and reads only chunks whose changes have
// all been shown. Any other belongs to a round. So a mesh that is made always fits the picture.
#include "surface/cache.h"

#include <string.h>

enum { COLLECT_STEP = 16, ROUND_PRIORITY = 0, FIRST_PRIORITY = 1 };

struct karst_task {
    karst_job job;
    karst_surface *surface;
    karst_link done_link;
    karst_seat seat;
    karst_node *node; // NULL once its result is of no use.
    uint32_t parts;   // Those that the node still wants of it.
    bool is_in_round;
    karst_build build;
    karst_failure failure;
};

static karst_task *first_in(const karst_list *list) {
    return list->first ? OWNER_OF(list->first, karst_task, seat) : NULL;
}

// The workers' side -------------------------------------------------------------------------------

static karst_workshop *borrow_workshop(karst_surface *surface) {
    karst_tasks *tasks = &surface->tasks;
    karst_mutex_lock(&tasks->lock);
    karst_workshop *workshop = tasks->workshops;
    tasks->workshops = workshop ? workshop->sibling : NULL;
    karst_mutex_unlock(&tasks->lock);
    workshop = workshop ? workshop : karst_allocate_zeroed(surface->heap, sizeof *workshop);
    if (workshop) {
        workshop->heap = surface->heap;
    }
    return workshop;
}

static void run_task(karst_job *job) {
    karst_task *task = OWNER_OF(job, karst_task, job);
    karst_tasks *tasks = &task->surface->tasks;
    karst_workshop *workshop = borrow_workshop(task->surface);
    karst_result result = workshop ? karst_build_run(&task->build, workshop) : FAIL_MEMORY();
    karst_failure_keep(&task->failure, result);
    karst_mutex_lock(&tasks->lock);
    if (workshop) {
        workshop->sibling = tasks->workshops;
        tasks->workshops = workshop;
    }
    list_append(&tasks->done, &task->done_link);
    karst_condition_wake_all(&tasks->one_is_done); // Once the lock goes, the surface may too.
    karst_mutex_unlock(&tasks->lock);
}

void karst_tasks_ease(karst_surface *surface) {
    karst_tasks *tasks = &surface->tasks;
    karst_mutex_lock(&tasks->lock);
    for (karst_workshop *workshop = tasks->workshops; workshop; workshop = workshop->sibling) {
        karst_workshop_ease(workshop);
    }
    karst_mutex_unlock(&tasks->lock);
}

// Ending ------------------------------------------------------------------------------------------

static void free_task(karst_surface *surface, karst_task *task) {
    karst_build *build = &task->build;
    for (size_t slot = 0; slot < PANEL_SLOTS; slot++) {
        if (build->after[slot] != build->before[slot]) {
            karst_panel_release(surface->heap, build->after[slot]);
        }
        karst_panel_release(surface->heap, build->before[slot]);
    }
    for (size_t tier = 0; tier < TIERS; tier++) {
        for (size_t i = 0; i < TIER_CHUNKS; i++) {
            if (build->chunks[tier][i]) {
                karst_chunk_release(build->chunks[tier][i]);
            }
        }
    }
    karst_looks_release(surface->heap, build->looks);
    seat_move(&task->seat, NULL);
    recycler_give_back(&surface->tasks.records, task);
}

// Gives a task's node its results.
static void deliver(karst_surface *surface, karst_task *task) {
    karst_node *node = task->node;
    karst_build *build = &task->build;
    bool has_failed = task->failure.result != KARST_OK;
    for (uint32_t slot = 0; slot < PANEL_SLOTS; slot++) {
        if (task->parts & slot_part(slot) &&
            (has_failed || build->after[slot] != build->before[slot])) {
            karst_handover_replace(surface, node, slot, has_failed ? NULL : build->after[slot]);
            build->after[slot] = build->before[slot];
        }
    }
    node->task = NULL;
    node->is_broken = has_failed;
    if (node->is_shown) {
        karst_handover_present(surface, node, node->visible & ALL_TRANSITIONS);
    }
    if ((node->made | task->parts) != node->made) {
        karst_node_set_parts(surface, node, node->wanted, node->made | task->parts);
        karst_node_unblock(surface, node);
    }
    bool is_lossy = node->verdict & VERDICT_LOSSY;
    bool is_judged_anew =
        task->parts & PART_BODY && build->blocks != 0 && build->is_lossy != is_lossy;
    node->verdict ^= is_judged_anew ? VERDICT_LOSSY : 0;
    if (is_judged_anew || node->wanted != node->made) {
        karst_node_wake(surface, node);
    }
}

static void tell_of_failure(karst_surface *surface, const karst_task *task) {
    karst_box voxels = chunk_key_voxels(task->build.key);
    cache_note_failure(surface, FAIL(task->failure.result, "cannot mesh " BOX_FORMAT ": %s",
                                     BOX_ARGUMENTS(voxels), task->failure.message));
}

// Takes in a task that no worker has any more.
static void finish(karst_surface *surface, karst_task *task) {
    karst_tasks *tasks = &surface->tasks;
    const karst_build *build = &task->build;
    if (task->node && task->failure.result != KARST_OK) {
        tell_of_failure(surface, task);
    }
    if (task->node && task->failure.result == KARST_ERROR_MEMORY) {
        seat_move(&task->seat, &tasks->failed);
        surface->is_halted = true;
        return;
    }
    tasks->round_left -= task->is_in_round;
    tasks->meshed_cells += build->meshed_cells;
    tasks->meshed_transitions += task->node ? count_bits(build->parts & ALL_TRANSITIONS) : 0;
    if (task->is_in_round) {
        seat_move(&task->seat, &tasks->held);
        return;
    }
    if (task->node) {
        deliver(surface, task);
    }
    free_task(surface, task);
}

static karst_task *take_done(karst_tasks *tasks, bool waits) {
    karst_mutex_lock(&tasks->lock);
    while (waits && !tasks->done.first) {
        karst_condition_wait(&tasks->one_is_done, &tasks->lock);
    }
    karst_link *link = tasks->done.first;
    if (link) {
        list_remove(&tasks->done, link);
    }
    karst_mutex_unlock(&tasks->lock);
    return link ? OWNER_OF(link, karst_task, done_link) : NULL;
}

static void abandon(karst_surface *surface, karst_task *task) {
    task->node->task = NULL;
    task->node = NULL;
    if (task->seat.list == &surface->tasks.running &&
        karst_jobs_cancel(surface->jobs, &task->job)) {
        finish(surface, task);
    }
}

void karst_tasks_disown(karst_surface *surface, karst_node *node, uint32_t parts) {
    if (node->task) {
        node->task->parts &= ~parts;
        if (node->task->parts == 0) {
            abandon(surface, node->task);
        }
    }
}

// Starting ----------------------------------------------------------------------------------------

static void launch(karst_surface *surface, karst_task *task) {
    seat_move(&task->seat, &surface->tasks.running);
    task->failure.result = KARST_OK;
    if (!task->node || karst_build_is_void(&task->build)) {
        for (size_t slot = 0; slot < PANEL_SLOTS; slot++) {
            task->build.after[slot] = NULL;
        }
        finish(surface, task);
    } else if (karst_jobs_workers(surface->jobs) == 0) {
        surface->tasks.own_runs++;
        run_task(&task->job);
        finish(surface, take_done(&surface->tasks, false));
    } else if (karst_jobs_submit(surface->jobs, &task->job) != KARST_OK) {
        karst_failure_keep(&task->failure, KARST_ERROR_MEMORY);
        finish(surface, task);
    }
}

// What is known of the chunks that some parts read.
typedef struct input_state {
    karst_node *missing; // One that has not come.
    uint64_t last_round; // The latest that changes one.
} input_state;

// With a `build`, it also gives that a reference to each chunk that it needs.
static input_state visit_inputs(const karst_surface *surface, karst_chunk_key key, uint32_t parts,
                                karst_build *build) {
    input_state state = {NULL, surface->looks_round};
    FOR_EACH_IN_WORD (bit, parts | PART_BODY) {
        for (karst_tier tier = TIER_FINER; tier < TIERS && !state.missing; tier++) {
            karst_box chunks = karst_node_inputs(surface, key, 1U << bit, tier);
            karst_box extent = tier_extent(key, tier);
            if (build && tier == TIER_OWN) {
                chunks = box_intersection(chunks, karst_build_reach(build));
            }
            FOR_EACH_IN_BOX (at, chunks) {
                karst_node *input = node_find(surface, chunk_key(at, tier_level(key, tier)));
                if (!input->chunk) {
                    state.missing = input;
                    break;
                }
                state.last_round = MAX(state.last_round, input->changed_round);
                if (build && !build->chunks[tier][box_index(extent, at)]) {
                    build->chunks[tier][box_index(extent, at)] = karst_chunk_retain(input->chunk);
                }
            }
        }
    }
    return state;
}

// All the inputs are there.
static karst_result start(karst_surface *surface, karst_node *node, uint32_t parts,
                          bool is_in_round) {
    karst_task *task = recycler_take(&surface->tasks.records);
    if (!task) {
        return FAIL_MEMORY();
    }
    memset(task, 0, offsetof(karst_task, failure));
    task->job.run = run_task;
    // Meshing a chunk goes ahead of making one that is as far away.
    task->job.priority =
        is_in_round ? ROUND_PRIORITY
                    : FIRST_PRIORITY + karst_focus_distance(&surface->focus, node->key) / 2;
    task->surface = surface;
    task->node = node;
    task->parts = parts;
    task->is_in_round = is_in_round;
    karst_build *build = &task->build;
    build->recipe = &surface->recipe;
    build->looks = surface->looks;
    build->looks->references++;
    build->key = node->key;
    build->parts = parts;
    for (karst_panel *panel = node->panels; panel; panel = panel->sibling) {
        panel->references++;
        build->before[panel->slot] = build->after[panel->slot] = panel;
    }
    bool can_patch = node->made & PART_BODY && !node->is_broken;
    karst_build_aim(build, can_patch ? node->dirty_sections : ALL_SECTIONS,
                    can_patch ? node->dirty_cells : whole_chunk_cells());
    build->with_liquids = surface->recipe.desc.liquids &&
                          (!can_patch || node->has_dirty_liquids || parts & ~node->made);
    visit_inputs(surface, node->key, parts, build);
    node->task = task;
    surface->tasks.round_left += is_in_round;
    launch(surface, task);
    return KARST_OK;
}

karst_result karst_tasks_order(karst_surface *surface, karst_node *node) {
    uint32_t parts = node->wanted & ~node->made;
    if (parts == 0 || node->task || node->for_round.list || node->for_input.list) {
        return KARST_OK;
    }
    input_state inputs = visit_inputs(surface, node->key, parts, NULL);
    if (inputs.missing) {
        seat_move(&node->for_input, &inputs.missing->awaited_by);
    } else if (inputs.last_round > surface->tasks.shown_round || node->is_broken) {
        seat_move(&node->for_round, &surface->outdated);
    } else {
        TRY(start(surface, node, parts, false));
    }
    return KARST_OK;
}

// Rounds ------------------------------------------------------------------------------------------

static karst_result join_round(karst_surface *surface, karst_node *node) {
    if (node->task) {
        abandon(surface, node->task);
    }
    bool has_dirty_body = node->dirty_sections != 0 || node->has_dirty_liquids;
    uint32_t dirty = node->dirty_transitions | (has_dirty_body ? PART_BODY : 0);
    uint32_t parts = node->made & (node->is_broken ? ALL_PARTS : dirty);
    uint32_t lacking = node->wanted & ~node->made;
    if (lacking != 0) {
        parts |= visit_inputs(surface, node->key, lacking, NULL).missing ? 0 : lacking;
        karst_node_wake(surface, node);
    }
    TRY(parts != 0 ? start(surface, node, parts, true) : KARST_OK);
    node->dirty_sections = node->dirty_transitions = 0;
    node->has_dirty_liquids = false;
    seat_move(&node->for_round, NULL);
    return KARST_OK;
}

static bool is_round_under_way(const karst_tasks *tasks) {
    return tasks->open_round - tasks->shown_round > 1;
}

karst_result karst_tasks_issue(karst_surface *surface, bool *did_work) {
    karst_tasks *tasks = &surface->tasks;
    if (!is_round_under_way(tasks)) {
        tasks->open_round++;
        tasks->is_issuing = true;
    }
    if (tasks->is_issuing && surface->outdated.first) {
        *did_work = true;
        TRY(join_round(surface, OWNER_OF(surface->outdated.first, karst_node, for_round)));
    }
    tasks->is_issuing &= surface->outdated.count != 0;
    return KARST_OK;
}

karst_result karst_tasks_collect(karst_surface *surface, bool *did_work) {
    karst_tasks *tasks = &surface->tasks;
    if (tasks->failed.first) {
        *did_work = true;
        launch(surface, first_in(&tasks->failed));
    }
    for (size_t i = 0; i < COLLECT_STEP && tasks->running.count != 0; i++) {
        karst_task *task = take_done(tasks, false);
        if (!task) {
            break;
        }
        *did_work = true;
        finish(surface, task);
    }
    return KARST_OK;
}

karst_result karst_tasks_publish(karst_surface *surface, bool *did_work) {
    karst_tasks *tasks = &surface->tasks;
    if (tasks->round_left != 0) {
        return KARST_OK;
    }
    *did_work = tasks->held.count != 0;
    size_t fresh_panels = 0;
    for (karst_link *link = tasks->held.first; link; link = link->next) {
        const karst_build *build = &OWNER_OF(link, karst_task, seat)->build;
        for (size_t slot = 0; slot < PANEL_SLOTS; slot++) {
            fresh_panels += build->after[slot] != build->before[slot];
        }
    }
    TRY(karst_handover_reserve(surface, fresh_panels));
    for (karst_task *task; (task = first_in(&tasks->held));) {
        if (task->node) {
            deliver(surface, task);
        }
        free_task(surface, task);
    }
    tasks->shown_round = tasks->open_round - 1;
    return KARST_OK;
}

bool karst_tasks_is_behind(const karst_node *node) {
    return node->for_round.list || (node->task && node->task->is_in_round);
}

// Lifetime ----------------------------------------------------------------------------------------

void karst_tasks_init(karst_surface *surface) {
    karst_tasks *tasks = &surface->tasks;
    tasks->records = (karst_recycler){.heap = surface->heap, .block_size = sizeof(karst_task)};
    tasks->open_round = 1;
    karst_mutex_init(&tasks->lock);
    karst_condition_init(&tasks->one_is_done);
}

void karst_tasks_release(karst_surface *surface) {
    karst_tasks *tasks = &surface->tasks;
    for (karst_link *link = tasks->running.first; link;) {
        karst_task *task = OWNER_OF(link, karst_task, seat);
        link = link->next;
        if (karst_jobs_cancel(surface->jobs, &task->job)) {
            free_task(surface, task);
        }
    }
    while (tasks->running.count != 0) {
        free_task(surface, take_done(tasks, true));
    }
    while (tasks->failed.first || tasks->held.first) {
        free_task(surface, first_in(tasks->failed.first ? &tasks->failed : &tasks->held));
    }
    while (tasks->workshops) {
        karst_workshop *workshop = tasks->workshops;
        tasks->workshops = workshop->sibling;
        karst_workshop_release(workshop);
        karst_release(surface->heap, workshop, sizeof *workshop);
    }
    recycler_release(&tasks->records);
    karst_condition_destroy(&tasks->one_is_done);
    karst_mutex_destroy(&tasks->lock);
}

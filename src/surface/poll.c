// A frame's work: stages that take turns at one small step each, until there is an event.
// What the frame has no time for goes to a worker, whose swaps wait for the next frame.
#include "base/clock.h"
#include "surface/cache.h"

enum {
    SWEEP_STEP = 4096, // Of entries. Judging one counts for more.
    JUDGING_COST = 32,
    REVIEW_STEP = 8,
    SEQUEL_NANOSECONDS = 4 * 1000 * 1000,
    LEAST_BACKLOG = 32,
};

// Wakes a node if its verdict has changed, and else notes how long that will stand.
static void judge_again(karst_surface *surface, karst_node_entry *entry) {
    karst_node *node = entry->node;
    uint32_t leeway;
    if (node->role == NODE_OUTSIDE) {
        entry->judged_until = UINT64_MAX;
    } else if (karst_focus_judge(&surface->focus, node->key, node->verdict, &leeway) ==
               node->verdict) {
        entry->judged_until = surface->focus.travel + leeway;
    } else {
        karst_node_wake(surface, node);
    }
}

// It goes from the map's end, as removing a node moves the last one.
static karst_result sweep(karst_surface *surface, bool *did_work) {
    if (surface->to_sweep == 0 && surface->has_new_focus) {
        surface->to_sweep = surface->nodes.count;
        surface->has_new_focus = false;
    }
    surface->to_sweep = MIN(surface->to_sweep, surface->nodes.count);
    *did_work = surface->to_sweep != 0;
    for (size_t cost = 0; cost < SWEEP_STEP && surface->to_sweep != 0; cost++) {
        karst_node_entry *entry = map_value_at(&surface->nodes, --surface->to_sweep);
        if (entry->judged_until <= surface->focus.travel) {
            judge_again(surface, entry);
            cost += JUDGING_COST;
        }
    }
    return KARST_OK;
}

// A node is woken whenever it gets another role or verdict.
static karst_result review_node(karst_surface *surface, karst_node *node) {
    ((karst_node_entry *)karst_map_find(&surface->nodes, &node->key))->judged_until = 0;
    TRY(karst_handover_reserve(surface, 0));
    TRY(karst_cover_review(surface, node));
    return karst_tasks_order(surface, node);
}

// It stops at a swap, and once it has meshed something itself.
static karst_result review(karst_surface *surface, bool *did_work) {
    uint64_t runs = surface->tasks.own_runs;
    for (size_t i = 0; i < REVIEW_STEP && !handover_has_open_swap(&surface->handover) &&
                       surface->tasks.own_runs == runs;
         i++) {
        karst_node *node = karst_node_next(surface);
        if (!node) {
            break;
        }
        *did_work = true;
        karst_result result = review_node(surface, node);
        if (result != KARST_OK) {
            karst_node_wake(surface, node);
            return result;
        }
        karst_node_tidy(surface, node);
    }
    return KARST_OK;
}

// The last two change levels, and the rest are all that an edit needs.
static karst_result (*const stages[])(karst_surface *, bool *) = {
    karst_follow_step, karst_tasks_issue, karst_tasks_collect, karst_tasks_publish, sweep, review,
};

enum { ALL_STAGES = COUNT_OF(stages), EDIT_STAGES = ALL_STAGES - 2 };

// Takes one step, or returns false if no stage has one. Taking in the feed and issuing a round each
// keep the turn until they are done, as all else relies on chunks that stand between two ops.
static bool step(karst_surface *surface, uint32_t stage_count) {
    // A stage may leave work for an earlier one without having done any.
    for (size_t tries = 0; tries < (size_t)2 * ALL_STAGES; tries++) {
        bool did_work = false;
        karst_result result =
            surface->stage < stage_count ? stages[surface->stage](surface, &did_work) : KARST_OK;
        karst_handover_seal(&surface->handover);
        if (result != KARST_OK) {
            cache_note_failure(surface, result);
            surface->is_halted = true;
            return true;
        }
        if (!surface->incoming && !surface->tasks.is_issuing) {
            surface->stage = (surface->stage + 1) % ALL_STAGES;
        }
        if (did_work) {
            return true;
        }
    }
    return false;
}

// The sequel --------------------------------------------------------------------------------------

// An edit's swap waits behind the backlog, so that stays within what about two frames take.
static bool may_go_on(const karst_surface *surface) {
    const karst_sequel *sequel = &surface->sequel;
    return sequel->nanoseconds != 0 && !surface->is_halted &&
           handover_backlog(&surface->handover) < 2 * sequel->polled_events + LEAST_BACKLOG;
}

// If there is no memory for it, the next frame does the work.
static void submit_sequel(karst_surface *surface) {
    karst_sequel *sequel = &surface->sequel;
    sequel->is_submitted =
        may_go_on(surface) && karst_jobs_submit(surface->jobs, &sequel->job) == KARST_OK;
}

static void run_sequel(karst_job *job) {
    karst_surface *surface = OWNER_OF(job, karst_surface, sequel.job);
    karst_sequel *sequel = &surface->sequel;
    karst_mutex_lock(&surface->lock);
    uint64_t swaps = surface->handover.sealed_swaps;
    for (bool yields = false; !yields && may_go_on(surface);) {
        uint64_t start = karst_clock_now();
        uint64_t spent = step(surface, ALL_STAGES) ? karst_clock_now() - start : UINT64_MAX;
        sequel->nanoseconds -= MIN(spent, sequel->nanoseconds);
        yields = counter_get(&sequel->waiters) != 0;
    }
    sequel->has_swapped |= surface->handover.sealed_swaps != swaps;
    submit_sequel(surface);
    karst_condition_wake_all(&sequel->has_ended); // Once the lock goes, the surface may too.
    karst_mutex_unlock(&surface->lock);
}

void karst_sequel_init(karst_surface *surface) {
    surface->sequel.job.run = run_sequel;
    karst_condition_init(&surface->sequel.has_ended);
}

void karst_sequel_release(karst_surface *surface) {
    karst_sequel *sequel = &surface->sequel;
    cache_lock(surface);
    sequel->nanoseconds = 0;
    while (sequel->is_submitted && !karst_jobs_cancel(surface->jobs, &sequel->job)) {
        karst_condition_wait(&sequel->has_ended, &surface->lock);
    }
    karst_mutex_unlock(&surface->lock);
    karst_condition_destroy(&sequel->has_ended);
}

// A frame -----------------------------------------------------------------------------------------

karst_result karst_surface_update(karst_surface *surface, uint32_t microseconds) {
    REQUIRE(surface);
    uint64_t start = karst_clock_now();
    cache_lock(surface);
    surface->sequel.nanoseconds = surface->sequel.polled_events = 0;
    surface->sequel.has_levels = surface->sequel.has_swapped;
    surface->sequel.has_swapped = false;
    surface->deadline = start + microseconds * (uint64_t)1000;
    surface->has_stepped = surface->is_idle = false;
    karst_tasks_ease(surface);
    karst_result result = cache_follow_viewers(surface);
    surface->is_halted = result != KARST_OK;
    if (result == KARST_OK) {
        result = karst_failure_raise(&surface->failure);
        surface->failure.result = KARST_OK;
    }
    // Readiness is asked for box by box, so no version holds it back.
    consumer_report(&surface->consumer, UINT64_MAX, surface->handover.shown_bytes,
                    surface->recipe.desc.budget);
    karst_mutex_unlock(&surface->lock);
    return result;
}

static bool has_time(karst_surface *surface) {
    bool has_any = !surface->has_stepped || karst_clock_now() < surface->deadline;
    surface->has_stepped = true;
    return has_any && !surface->is_halted;
}

static bool work_up_to_event(karst_surface *surface) {
    if (surface->handover.is_under_way) {
        return true;
    }
    while (has_time(surface)) {
        if (handover_backlog(&surface->handover) != 0) {
            return true;
        }
        if (!step(surface, surface->sequel.has_levels ? EDIT_STAGES : ALL_STAGES)) {
            surface->is_idle = !surface->sequel.has_levels;
            break;
        }
    }
    return false;
}

bool karst_surface_poll(karst_surface *surface, karst_surface_event *event) {
    cache_lock(surface);
    karst_handover_forget(surface);
    bool has_event = work_up_to_event(surface);
    if (has_event) {
        *event = karst_handover_next(surface);
        surface->sequel.polled_events++;
    } else if (!surface->is_idle && karst_jobs_workers(surface->jobs) != 0) {
        surface->sequel.nanoseconds = SEQUEL_NANOSECONDS;
        if (!surface->sequel.is_submitted) {
            submit_sequel(surface);
        }
    }
    karst_mutex_unlock(&surface->lock);
    return has_event;
}

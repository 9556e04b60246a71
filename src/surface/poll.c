// A frame's work: stages that take turns at one small step each, until there is an event.
#include "base/clock.h"
#include "surface/cache.h"

enum { SWEEP_STEP = 256, REVIEW_STEP = 8 };

// Judges some nodes again, and wakes those whose verdict has changed. It goes from the map's end,
// as removing a node moves the last one.
static karst_result sweep(karst_surface *surface, bool *did_work) {
    if (surface->to_sweep == 0 && surface->has_new_focus) {
        surface->to_sweep = surface->nodes.count;
        surface->has_new_focus = false;
    }
    surface->to_sweep = MIN(surface->to_sweep, surface->nodes.count);
    *did_work = surface->to_sweep != 0;
    for (size_t i = 0; i < SWEEP_STEP && surface->to_sweep != 0; i++) {
        karst_node *node = node_at(surface, --surface->to_sweep);
        if (node->role != NODE_OUTSIDE &&
            karst_focus_judge(&surface->focus, node->key, node->verdict) != node->verdict) {
            karst_node_wake(surface, node);
        }
    }
    return KARST_OK;
}

static karst_result review_node(karst_surface *surface, karst_node *node) {
    TRY(karst_handover_reserve(surface, 0));
    TRY(karst_cover_review(surface, node));
    return karst_tasks_order(surface, node);
}

// It stops at a swap, and once it has meshed something itself.
static karst_result review(karst_surface *surface, bool *did_work) {
    uint64_t runs = surface->tasks.own_runs;
    for (size_t i = 0; i < REVIEW_STEP && handover_is_empty(&surface->handover) &&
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

static karst_result (*const stages[])(karst_surface *, bool *) = {
    karst_follow_step, karst_tasks_issue, karst_tasks_collect, karst_tasks_publish, sweep, review,
};

// Takes one step, or returns false if no stage has one. Taking in the feed and issuing a round each
// keep the turn until they are done, as all else relies on chunks that stand between two ops.
static bool step(karst_surface *surface) {
    // A stage may leave work for an earlier one without having done any.
    for (size_t tries = 0; tries < 2 * COUNT_OF(stages); tries++) {
        bool did_work = false;
        karst_result result = stages[surface->stage](surface, &did_work);
        if (result != KARST_OK) {
            cache_note_failure(surface, result);
            surface->is_halted = true;
            return true;
        }
        if (!surface->incoming && !surface->tasks.is_issuing) {
            surface->stage = (surface->stage + 1) % COUNT_OF(stages);
        }
        if (did_work) {
            return true;
        }
    }
    return false;
}

karst_result karst_surface_update(karst_surface *surface, uint32_t microseconds) {
    REQUIRE(surface);
    uint64_t start = karst_clock_now();
    karst_mutex_lock(&surface->lock);
    surface->deadline = start + microseconds * (uint64_t)1000;
    surface->has_stepped = surface->is_idle = false;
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
    if (handover_is_under_way(&surface->handover)) {
        return true;
    }
    while (has_time(surface)) {
        if (!handover_is_empty(&surface->handover)) {
            return true;
        }
        surface->is_idle = !step(surface);
        if (surface->is_idle) {
            break;
        }
    }
    return false;
}

bool karst_surface_poll(karst_surface *surface, karst_surface_event *event) {
    karst_mutex_lock(&surface->lock);
    karst_handover_forget(surface);
    bool has_event = work_up_to_event(surface);
    if (has_event) {
        *event = karst_handover_next(surface);
    }
    karst_mutex_unlock(&surface->lock);
    return has_event;
}

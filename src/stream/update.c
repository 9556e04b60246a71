// One update: rounds of small steps, each of which moves some chunks a stage on, until there is
// nothing to do or the time is up.
#include "stream/streamer.h"

#include "base/clock.h"

enum {
    FEED_STEP = 256,
    EVICT_STEP = 32,
    RETRY_NANOSECONDS = 250 * 1000 * 1000,
    LOADING_SLICE_MICROSECONDS = 2000,
};

typedef struct update {
    karst_streamer *streamer;
    float scale;
    bool helps;       // The calling thread makes chunks too.
    size_t to_review; // Lingering chunks that this update has yet to look at.
    bool is_planned;
    bool is_tidy; // The feed has been read, and nothing is left to evict.
    bool did_work;
} update;

static uint64_t urgency_of(const void *context, karst_chunk_key key) {
    const karst_streamer *streamer = context;
    uint64_t urgency = UINT32_MAX;
    for (karst_link *link = streamer->viewers.first; link; link = link->next) {
        uint64_t own =
            viewer_at(link)->is_leaving ? urgency : karst_viewer_urgency(viewer_at(link), key);
        urgency = MIN(urgency, own);
    }
    return urgency;
}

// Steps each of a viewer's shells that is behind, and says whether there was one.
static karst_result plan_viewer(update *now, karst_viewer *viewer, bool *is_behind) {
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        karst_shell_goal goal = karst_viewer_goal(viewer, level, now->scale);
        if (!karst_shell_meets(&viewer->shells[level], &goal)) {
            *is_behind = true;
            TRY(karst_shell_step(&viewer->shells[level], &goal, &now->streamer->wants));
        }
    }
    return KARST_OK;
}

// Steps the first viewer that is behind. Viewers take turns, so that none can starve another.
static karst_result plan(update *now) {
    karst_list *viewers = &now->streamer->viewers;
    bool is_behind = false;
    for (size_t left = now->is_planned ? 0 : viewers->count; left != 0 && !is_behind; left--) {
        karst_viewer *viewer = viewer_at(viewers->first);
        list_remove(viewers, &viewer->link);
        list_append(viewers, &viewer->link);
        TRY(plan_viewer(now, viewer, &is_behind));
        if (viewer->is_leaving && !is_behind) {
            karst_streamer_free_viewer(now->streamer, viewer);
        }
    }
    now->is_planned = !is_behind;
    now->did_work |= is_behind;
    return KARST_OK;
}

static void recall(update *now, karst_want_state state, size_t *left) {
    size_t count = karst_wants_recall(&now->streamer->wants, state, *left);
    *left = count != 0 ? *left - count : 0;
    now->did_work |= count != 0;
}

static karst_result order(update *now) {
    karst_streamer *streamer = now->streamer;
    if (streamer->wants.in_state[WANT_DUE].count == 0) {
        recall(now, WANT_ORDERED, &streamer->to_resort);
        recall(now, WANT_POSTPONED, &streamer->to_retry);
    }
    // A step of planning adds more than one of ordering takes, and the workers must not wait for
    // it.
    for (int step = 0; step < 4 && streamer->wants.in_state[WANT_DUE].count != 0; step++) {
        now->did_work = true;
        TRY(karst_wants_order(&streamer->wants, urgency_of, streamer));
    }
    return KARST_OK;
}

static void let_go(update *now) {
    // Until the shells have caught up, it is not known what will take a chunk's place.
    bool at_once = now->streamer->governor.pressure >= 1;
    if (now->is_planned || at_once) {
        size_t count = karst_wants_let_go(&now->streamer->wants, now->to_review, at_once);
        now->to_review = count != 0 ? now->to_review - count : 0;
        now->did_work |= count != 0;
    }
}

// Whether a change may have made the coarse chunks over it wrong. Hold the turn.
static bool outdates_mips(const karst_streamer *streamer, const karst_change *change) {
    if (change->chunk.level != 0 || change->cause == KARST_CAUSE_EDIT) {
        return change->chunk.level == 0;
    }
    bool is_unstable =
        streamer->wants.residency->source->generator.flags & KARST_GENERATOR_UNSTABLE;
    if (!change->merged && !(is_unstable && change->cause == KARST_CAUSE_LOAD)) {
        return false;
    }
    const karst_chunk *chunk = store_find(streamer->store, change->chunk);
    return !chunk || chunk->edited;
}

// Reads some of the feed, and says whether there may be more. Hold the turn.
static bool follow_edits(karst_streamer *streamer) {
    size_t count = 0;
    karst_change change;
    karst_read_lock(&streamer->store->view);
    for (; streamer->is_following && count < FEED_STEP &&
           karst_feed_next(&streamer->store->feed, &streamer->cursor, &change);
         count++) {
        if (outdates_mips(streamer, &change)) {
            karst_wants_note_edit(&streamer->wants, change.chunk);
        }
    }
    karst_read_unlock(&streamer->store->view);
    return count == FEED_STEP;
}

static karst_result change_store(update *now) {
    karst_streamer *streamer = now->streamer;
    bool admitted;
    bool more_to_evict;
    TRY(karst_wants_admit(&streamer->wants, &admitted));
    TRY(karst_residency_evict(streamer->wants.residency, EVICT_STEP, &more_to_evict));
    now->is_tidy = !follow_edits(streamer) && !more_to_evict;
    now->did_work |= admitted || !now->is_tidy || streamer->wants.in_state[WANT_DUE].count != 0;
    return KARST_OK;
}

static karst_result run_round(update *now) {
    karst_streamer *streamer = now->streamer;
    now->did_work = false;
    now->is_tidy = false;
    TRY(plan(now));
    TRY(order(now));
    if (now->helps) {
        now->did_work |= karst_jobs_run_one(streamer->wants.residency->jobs);
    }
    let_go(now);
    // If an edit has the turn, the store's part waits for the next round.
    if (!karst_mutex_try_lock(&streamer->store->turn)) {
        return KARST_OK;
    }
    karst_result result = change_store(now);
    karst_mutex_unlock(&streamer->store->turn);
    return result;
}

static void prepare(karst_streamer *streamer, uint64_t time) {
    const karst_list *lists = streamer->wants.in_state;
    for (karst_link *link = streamer->viewers.first; link && streamer->to_resort == 0;
         link = link->next) {
        streamer->to_resort =
            karst_viewer_has_strayed(viewer_at(link)) ? lists[WANT_ORDERED].count : 0;
    }
    if (time >= streamer->retry_at && lists[WANT_POSTPONED].count != 0 &&
        streamer->governor.pressure < 1) {
        streamer->to_retry = lists[WANT_POSTPONED].count;
        streamer->retry_at = time + RETRY_NANOSECONDS;
    }
}

static void conclude(update *now) {
    karst_streamer *streamer = now->streamer;
    const karst_wants *wants = &streamer->wants;
    karst_memory_use use = {
        .bytes = (size_t)counter_get(&streamer->store->heap->bytes),
        .budget = (size_t)counter_get(&wants->maker.budget),
        .leaving_bytes = wants->lingering_bytes,
        .is_planned = now->is_planned && now->is_tidy && streamer->viewers.count != 0,
        .is_loaded = wants_waiting(wants) == 0 && wants->in_state[WANT_LINGERING].count == 0,
    };
    karst_governor_adjust(&streamer->governor, &use);
    // What a spent budget keeps out will not come by waiting.
    size_t hopeless = streamer->governor.pressure >= 1 ? wants->in_state[WANT_POSTPONED].count : 0;
    streamer->is_settled = now->is_planned && now->is_tidy && wants_waiting(wants) == hopeless &&
                           wants->in_state[WANT_LINGERING].count == 0 &&
                           karst_governor_scale(&streamer->governor) == now->scale;
}

static karst_result run(karst_streamer *streamer, uint32_t microseconds, bool helps) {
    uint64_t start = karst_clock_now();
    karst_mutex_lock(&streamer->lock);
    update now = {.streamer = streamer,
                  .scale = karst_governor_scale(&streamer->governor),
                  .helps = helps,
                  .to_review = streamer->wants.in_state[WANT_LINGERING].count};
    prepare(streamer, start);
    karst_result result;
    do {
        result = run_round(&now);
    } while (result == KARST_OK && now.did_work &&
             karst_clock_now() - start < microseconds * (uint64_t)1000);
    conclude(&now);
    karst_mutex_unlock(&streamer->lock);
    return result == KARST_OK ? karst_maker_raise(&streamer->wants.maker) : result;
}

karst_result karst_streamer_update(karst_streamer *streamer, uint32_t microseconds) {
    return run(streamer, microseconds, karst_jobs_workers(streamer->wants.residency->jobs) == 0);
}

karst_result karst_streamer_load_wanted(karst_streamer *streamer, const karst_progress *progress) {
    karst_failure damage = {KARST_OK, ""};
    for (;;) {
        karst_result result = run(streamer, LOADING_SLICE_MICROSECONDS, true);
        if (result != KARST_OK && result != KARST_ERROR_FORMAT) {
            return result;
        }
        if (result != KARST_OK && damage.result == KARST_OK) {
            karst_failure_keep(&damage, result);
        }
        karst_stream_stats stats = karst_streamer_stats(streamer);
        if (progress && progress->report) {
            progress->report(progress->user, stats.wanted_chunks - stats.waiting_chunks,
                             stats.wanted_chunks);
        }
        if (stats.is_settled) {
            return karst_failure_raise(&damage);
        }
        if (!karst_jobs_run_one(streamer->wants.residency->jobs) && stats.waiting_chunks != 0) {
            karst_maker_wait(&streamer->wants.maker);
        }
    }
}

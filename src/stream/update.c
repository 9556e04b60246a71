// One update: rounds of small steps, each of which moves some chunks a stage on, until there is
// nothing to do or the time is up. A worker then goes on with all but the evicting, so that chunks
// leave memory only during the game's own calls.
//
// Viewers that keep moving may never all be planned at once, so time is also counted in laps. One
// ends when every shell has made a whole pass in it, or has needed none.
#include "stream/streamer.h"

#include "base/clock.h"

enum {
    FEED_STEP = 256,
    RETRY_NANOSECONDS = 250 * 1000 * 1000,
    LOADING_SLICE_MICROSECONDS = 2000,
    SEQUEL_MICROSECONDS = 4000,
    CATCH_UP_NANOSECONDS = 250 * 1000,
    ALL_LEVELS = (2 << KARST_MAX_LEVEL) - 1,
};

typedef struct update {
    karst_streamer *streamer;
    uint64_t deadline; // On the clock.
    float scale;
    bool is_sequel;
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
        karst_shell *shell = &viewer->shells[level];
        uint32_t bit = 1U << level;
        if (karst_shell_meets(shell, &goal)) {
            viewer->lapped |= bit;
            continue;
        }
        *is_behind = true;
        viewer->begun |= shell_is_at_rest(shell) ? bit : 0;
        TRY(karst_shell_step(shell, &goal, &now->streamer->wants));
        viewer->lapped |= shell_is_at_rest(shell) ? viewer->begun & bit : 0;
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
    if (!now->is_planned && !is_behind) {
        now->to_review = now->streamer->wants.in_state[WANT_LINGERING].count;
    }
    now->is_planned = !is_behind;
    now->did_work |= is_behind;
    return KARST_OK;
}

static void recall(update *now, karst_want_state state) {
    size_t *left = &now->streamer->to_recall[state];
    size_t count = karst_wants_recall(&now->streamer->wants, state, *left);
    *left = count != 0 ? *left - count : 0;
    now->did_work |= count != 0;
}

static karst_result order(update *now) {
    karst_streamer *streamer = now->streamer;
    if (streamer->wants.in_state[WANT_DUE].count == 0) {
        recall(now, WANT_ORDERED);
        recall(now, WANT_POSTPONED);
        recall(now, WANT_FAILED);
    }
    // A step of planning adds more than one of ordering takes, and the workers must not wait for
    // it.
    for (int step = 0; step < 4 && streamer->wants.in_state[WANT_DUE].count != 0; step++) {
        now->did_work = true;
        TRY(karst_wants_order(&streamer->wants, urgency_of, streamer));
    }
    return KARST_OK;
}

// The chunks that a spent budget keeps out, and that will not come by waiting.
static size_t hopeless(const karst_streamer *streamer) {
    return streamer->governor.is_full ? streamer->wants.in_state[WANT_POSTPONED].count : 0;
}

static void let_go(update *now) {
    karst_streamer *streamer = now->streamer;
    bool at_once = streamer->governor.pressure >= 1 || hopeless(streamer) != 0;
    // It takes a plan, or a whole lap since the drop, to know what will take a chunk's place.
    uint32_t laps = now->is_planned ? 0 : 2;
    size_t count = karst_wants_let_go(&streamer->wants, now->to_review, laps, at_once);
    now->to_review = count != 0 ? now->to_review - count : 0;
    now->did_work |= count != 0;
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

static karst_result evict(karst_streamer *streamer) {
    return karst_residency_evict(streamer->wants.residency, WANTS_STEP,
                                 &streamer->has_more_to_evict);
}

static karst_result change_store(update *now) {
    karst_streamer *streamer = now->streamer;
    size_t admitted;
    TRY(karst_wants_admit(&streamer->wants, &admitted));
    if (!now->is_sequel) {
        TRY(evict(streamer));
    }
    now->is_tidy = !follow_edits(streamer) && !streamer->has_more_to_evict;
    size_t *changes = &streamer->wants.changes;
    now->did_work |= admitted != 0 || !now->is_tidy || *changes != 0;
    bool has_backlog = admitted == WANTS_STEP || streamer->has_more_to_evict;
    *changes -= has_backlog ? MIN(*changes, WANTS_STEP) : *changes;
    return KARST_OK;
}

static karst_result try_changing_store(update *now) {
    karst_streamer *streamer = now->streamer;
    bool has_turn = karst_mutex_try_lock(&streamer->store->turn);
    counter_set(&streamer->missed_turn, !has_turn);
    if (!has_turn) {
        return KARST_OK;
    }
    karst_result result = change_store(now);
    karst_mutex_unlock(&streamer->store->turn);
    return result;
}

static karst_result run_round(update *now) {
    karst_streamer *streamer = now->streamer;
    now->did_work = false;
    now->is_tidy = false;
    // Planning waits until the store has had as many steps as its changes call for, or keeps up.
    // Else, with too little time, all would be dropped before it arrived, and never be evicted.
    if (streamer->wants.changes == 0) {
        TRY(plan(now));
    }
    TRY(karst_demands_meet(streamer, &now->did_work));
    TRY(order(now));
    if (now->helps) {
        now->did_work |= karst_jobs_run_one(streamer->wants.residency->jobs);
    }
    let_go(now);
    TRY(try_changing_store(now));
    now->did_work |= streamer->wants.in_state[WANT_DUE].count != 0;
    return KARST_OK;
}

// Evicts what the last sequel let go. That comes first, as nothing else can be left to the next.
static karst_result clear_up(update *now) {
    karst_streamer *streamer = now->streamer;
    karst_result result = KARST_OK;
    if (karst_mutex_try_lock(&streamer->store->turn)) {
        uint64_t version = streamer->store->last_version;
        do {
            result = evict(streamer);
        } while (result == KARST_OK && streamer->has_more_to_evict &&
                 karst_clock_now() < now->deadline);
        now->did_work = streamer->store->last_version != version;
        karst_mutex_unlock(&streamer->store->turn);
    }
    return result;
}

static void take_news(karst_streamer *streamer) {
    karst_mutex_lock(&streamer->desk.lock);
    for (karst_link *link = streamer->viewers.first; link; link = link->next) {
        viewer_at(link)->desc = viewer_at(link)->wish;
    }
    streamer->desk.stats.is_settled &= !streamer->desk.has_news;
    streamer->desk.has_news = false;
    karst_mutex_unlock(&streamer->desk.lock);
}

static void prepare(karst_streamer *streamer, uint64_t time) {
    const karst_list *lists = streamer->wants.in_state;
    size_t *to_recall = streamer->to_recall;
    for (karst_link *link = streamer->viewers.first; link && to_recall[WANT_ORDERED] == 0;
         link = link->next) {
        to_recall[WANT_ORDERED] =
            karst_viewer_has_strayed(viewer_at(link)) ? lists[WANT_ORDERED].count : 0;
    }
    size_t hopeful = lists[WANT_POSTPONED].count - hopeless(streamer);
    if (time >= streamer->retry_at && hopeful + lists[WANT_FAILED].count != 0) {
        to_recall[WANT_POSTPONED] = hopeful;
        to_recall[WANT_FAILED] = lists[WANT_FAILED].count;
        streamer->retry_at = time + RETRY_NANOSECONDS;
    }
}

// Starts a new lap if this one is over, and says whether it was.
static bool end_lap(karst_streamer *streamer) {
    for (karst_link *link = streamer->viewers.first; link; link = link->next) {
        if (viewer_at(link)->lapped != ALL_LEVELS) {
            return false;
        }
    }
    for (karst_link *link = streamer->viewers.first; link; link = link->next) {
        viewer_at(link)->begun = viewer_at(link)->lapped = 0;
    }
    streamer->wants.lap++;
    return true;
}

static void publish(const update *now) {
    karst_streamer *streamer = now->streamer;
    const karst_wants *wants = &streamer->wants;
    size_t lingering = wants->in_state[WANT_LINGERING].count;
    karst_stream_stats stats = {.wanted_chunks = (uint32_t)(wants->by_key.count - lingering),
                                .waiting_chunks = (uint32_t)wants_waiting(wants),
                                .pressure = streamer->governor.pressure,
                                .radius_scale = karst_governor_scale(&streamer->governor)};
    stats.is_settled = now->is_planned && now->is_tidy && lingering == 0 &&
                       stats.waiting_chunks == hopeless(streamer) &&
                       stats.radius_scale == now->scale;
    karst_mutex_lock(&streamer->desk.lock);
    stats.is_settled &= streamer->desk.demands.queue.count == 0;
    streamer->desk.stats = stats;
    karst_mutex_unlock(&streamer->desk.lock);
}

static void conclude(update *now) {
    karst_streamer *streamer = now->streamer;
    karst_wants *wants = &streamer->wants;
    for (karst_link *link = streamer->viewers.first;
         link && wants->in_state[WANT_POSTPONED].count != 0; link = link->next) {
        karst_wants_hasten(wants, karst_voxel_of(viewer_at(link)->desc.position), urgency_of,
                           streamer);
    }
    bool has_lapped = end_lap(streamer);
    karst_memory_use use = {
        .bytes = (size_t)counter_get(&streamer->store->heap->bytes),
        .budget = (size_t)counter_get(&wants->maker.budget),
        .leaving_bytes = wants->lingering_bytes,
        .is_planned = has_lapped && !streamer->has_more_to_evict && streamer->viewers.count != 0,
        .is_loaded = wants_waiting(wants) == 0,
    };
    karst_governor_adjust(&streamer->governor, &use);
    publish(now);
}

static update begin(karst_streamer *streamer, uint32_t microseconds) {
    uint64_t start = karst_clock_now();
    take_news(streamer);
    prepare(streamer, start);
    return (update){.streamer = streamer,
                    .deadline = start + microseconds * (uint64_t)1000,
                    .scale = karst_governor_scale(&streamer->governor),
                    .to_review = streamer->wants.in_state[WANT_LINGERING].count};
}

static karst_result run_rounds(update *now) {
    do {
        TRY(run_round(now));
    } while (now->did_work && karst_clock_now() < now->deadline);
    return KARST_OK;
}

// Hold the lock, which this lets go.
static karst_result run(update *now) {
    karst_streamer *streamer = now->streamer;
    karst_result result = now->helps ? KARST_OK : clear_up(now);
    // A round takes about as long as a small budget, and the sequel will start with one anyway.
    bool is_spent =
        now->did_work && !streamer->has_more_to_evict && karst_clock_now() >= now->deadline;
    result = result == KARST_OK && !is_spent ? run_rounds(now) : result;
    conclude(now);
    bool hands_over = now->did_work && !now->helps && !streamer->has_more_to_evict;
    karst_mutex_unlock(&streamer->lock);
    TRY(result);
    if (hands_over) {
        TRY(karst_jobs_submit(streamer->wants.residency->jobs, &streamer->sequel));
    }
    return karst_maker_raise(&streamer->wants.maker);
}

void karst_streamer_go_on(karst_job *job) {
    karst_streamer *streamer = OWNER_OF(job, karst_streamer, sequel);
    if (!karst_mutex_try_lock(&streamer->lock)) {
        return;
    }
    if (!streamer->has_more_to_evict) {
        update now = begin(streamer, SEQUEL_MICROSECONDS);
        now.is_sequel = true;
        (void)run_rounds(&now); // The next update tries again, and tells of the failure.
    }
    karst_mutex_unlock(&streamer->lock);
}

karst_result karst_streamer_update(karst_streamer *streamer, uint32_t microseconds) {
    if (!karst_mutex_try_lock(&streamer->lock)) {
        return KARST_OK;
    }
    update now = begin(streamer, microseconds);
    now.helps = karst_jobs_workers(streamer->wants.residency->jobs) == 0;
    return run(&now);
}

void karst_streamer_catch_up(karst_streamer *streamer) {
    if (counter_get(&streamer->missed_turn) == 0 || !karst_mutex_try_lock(&streamer->lock)) {
        return;
    }
    uint64_t end = karst_clock_now() + CATCH_UP_NANOSECONDS;
    // What fails here is left for an update to try again.
    for (bool goes_on = true; goes_on;) {
        update now = {.streamer = streamer};
        goes_on = try_changing_store(&now) == KARST_OK && now.did_work && karst_clock_now() < end;
    }
    karst_mutex_unlock(&streamer->lock);
}

karst_result karst_streamer_load_wanted(karst_streamer *streamer, const karst_progress *progress) {
    karst_failure damage = {KARST_OK, ""};
    for (;;) {
        karst_mutex_lock(&streamer->lock);
        update now = begin(streamer, LOADING_SLICE_MICROSECONDS);
        now.helps = true;
        karst_result result = run(&now);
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

// The worker pool: parallel loops that steal work, and background jobs by priority.
#include "base/jobs.h"

#include "base/error.h"
#include "base/options.h"
#include "base/thread.h"

// The turns that one lane has left, as first << 32 | end. Each is on a cache line of its own.
typedef struct loop_share {
    karst_atomic turns;
    uint8_t padding[56];
} loop_share;

typedef struct parallel_loop {
    karst_loop_body body;
    void *context;
    size_t count;
    const karst_progress *progress;
    loop_share *shares;
    uint32_t lanes;
    karst_atomic done;
    karst_atomic failures;
    karst_failure failure; // Written by whoever failed first.

    // Guarded by the pool's mutex.
    struct parallel_loop *sibling;
    uint32_t lanes_taken;
    uint32_t helpers;
} parallel_loop;

// The priority is copied, so that its owner may change a queued job's and submit it again.
typedef struct queued_job {
    uint64_t priority;
    uint64_t ticket; // Equal priorities run in the order of submission.
    karst_job *job;
} queued_job;

struct karst_jobs {
    karst_heap *heap;
    karst_task_system tasks;
    uint32_t workers;
    ARRAY(karst_thread) threads;

    karst_mutex mutex; // Guards the rest.
    karst_condition work_arrived;
    karst_condition worker_left; // A helper left a loop, or a task ended.
    parallel_loop *loops;
    ARRAY(queued_job) queue; // A binary heap. A job's `place` is its index plus one.
    uint64_t next_ticket;
    uint32_t live_tasks;
    uint32_t sleepers;
    bool is_waking; // A sleeper has been signalled, and has not yet got up.
    bool stopping;
};

// The queue ---------------------------------------------------------------------------------------

static bool runs_before(queued_job a, queued_job b) {
    return a.priority != b.priority ? a.priority < b.priority : a.ticket < b.ticket;
}

static void put_at(karst_jobs *jobs, size_t index, queued_job entry) {
    jobs->queue.items[index] = entry;
    entry.job->place = index + 1;
}

// Fills the hole at `index` with an entry, moving it up or down to where it belongs.
static void settle(karst_jobs *jobs, size_t index, queued_job entry) {
    const queued_job *items = jobs->queue.items;
    for (; index > 0 && runs_before(entry, items[(index - 1) / 2]); index = (index - 1) / 2) {
        put_at(jobs, index, items[(index - 1) / 2]);
    }
    for (size_t child = 2 * index + 1; child < jobs->queue.count; child = 2 * index + 1) {
        child += child + 1 < jobs->queue.count && runs_before(items[child + 1], items[child]);
        if (!runs_before(items[child], entry)) {
            break;
        }
        put_at(jobs, index, items[child]);
        index = child;
    }
    put_at(jobs, index, entry);
}

static void dequeue(karst_jobs *jobs, karst_job *job) {
    size_t index = job->place - 1;
    job->place = 0;
    if (index != --jobs->queue.count) {
        settle(jobs, index, jobs->queue.items[jobs->queue.count]);
    }
}

// Lets go of the mutex, and wakes one thread if there is work for it. That thread wakes the next,
// so a frame that submits work pays for one system call, however many threads there are.
static void unlock_and_pass_on(karst_jobs *jobs) {
    bool wakes = (jobs->queue.count != 0 || jobs->loops) && jobs->sleepers != 0 && !jobs->is_waking;
    jobs->is_waking |= wakes;
    karst_mutex_unlock(&jobs->mutex);
    if (wakes) {
        karst_condition_wake_one(&jobs->work_arrived);
    }
}

// Hold the mutex, which is let go while the job runs.
static bool run_most_urgent(karst_jobs *jobs) {
    if (jobs->queue.count == 0 || jobs->stopping) {
        return false;
    }
    karst_job *job = jobs->queue.items[0].job;
    dequeue(jobs, job);
    unlock_and_pass_on(jobs);
    job->run(job);
    karst_mutex_lock(&jobs->mutex);
    return true;
}

// Loops -------------------------------------------------------------------------------------------

static int64_t pack_turns(int64_t first, int64_t end) {
    return first << 32 | end;
}

static bool take_first_turn(loop_share *share, size_t *index) {
    for (;;) {
        int64_t turns = counter_get(&share->turns);
        int64_t first = turns >> 32;
        int64_t end = turns & INT32_MAX;
        if (first == end) {
            return false;
        }
        if (counter_swap_if(&share->turns, turns, pack_turns(first + 1, end))) {
            *index = (size_t)first;
            return true;
        }
    }
}

// Moves the later half of the victim's turns to the thief, who has none, and takes the first.
static bool steal_turns(loop_share *victim, loop_share *thief, size_t *index) {
    for (;;) {
        int64_t turns = counter_get(&victim->turns);
        int64_t first = turns >> 32;
        int64_t end = turns & INT32_MAX;
        if (first == end) {
            return false;
        }
        int64_t middle = (first + end) / 2;
        if (counter_swap_if(&victim->turns, turns, pack_turns(first, middle))) {
            counter_set(&thief->turns, pack_turns(middle + 1, end));
            *index = (size_t)middle;
            return true;
        }
    }
}

static bool next_turn(parallel_loop *loop, uint32_t lane, size_t *index) {
    bool found = take_first_turn(&loop->shares[lane], index);
    for (uint32_t step = 1; !found && step < loop->lanes; step++) {
        found = steal_turns(&loop->shares[(lane + step) % loop->lanes], &loop->shares[lane], index);
    }
    return found;
}

static void report_progress(const parallel_loop *loop) {
    if (loop->progress && loop->progress->report) {
        loop->progress->report(loop->progress->user, (uint64_t)counter_get(&loop->done),
                               loop->count);
    }
}

static void run_lane(parallel_loop *loop, uint32_t lane) {
    size_t index = 0;
    while (counter_get(&loop->failures) == 0 && next_turn(loop, lane, &index)) {
        karst_result result = loop->body(loop->context, index, lane);
        if (result != KARST_OK) {
            if (counter_add(&loop->failures, 1) == 0) {
                karst_failure_keep(&loop->failure, result);
            }
        } else if (loop->progress) {
            counter_add(&loop->done, 1);
            if (lane == 0) {
                report_progress(loop);
            }
        }
    }
}

// Hold the mutex, which is let go while the turns run.
static bool help_a_loop(karst_jobs *jobs) {
    parallel_loop *loop = jobs->loops;
    while (loop && loop->lanes_taken == loop->lanes) {
        loop = loop->sibling;
    }
    if (!loop) {
        return false;
    }
    uint32_t lane = loop->lanes_taken++;
    loop->helpers++;
    unlock_and_pass_on(jobs);
    run_lane(loop, lane);
    karst_mutex_lock(&jobs->mutex);
    loop->lanes_taken = loop->lanes; // No turn is left for a newcomer.
    if (--loop->helpers == 0) {
        karst_condition_wake_all(&jobs->worker_left);
    }
    return true;
}

// Workers -----------------------------------------------------------------------------------------

static bool do_some_work(karst_jobs *jobs) {
    return help_a_loop(jobs) || run_most_urgent(jobs);
}

static void run_thread(void *context) {
    karst_jobs *jobs = context;
    karst_mutex_lock(&jobs->mutex);
    while (!jobs->stopping) {
        if (!do_some_work(jobs)) {
            jobs->sleepers++;
            karst_condition_wait(&jobs->work_arrived, &jobs->mutex);
            jobs->sleepers--;
            jobs->is_waking = false;
        }
    }
    karst_mutex_unlock(&jobs->mutex);
}

// A task never sleeps: it gives the game its thread back as soon as there is nothing to do.
static void run_task(void *context) {
    karst_jobs *jobs = context;
    karst_mutex_lock(&jobs->mutex);
    while (do_some_work(jobs)) {
    }
    jobs->live_tasks--;
    karst_condition_wake_all(&jobs->worker_left);
    karst_mutex_unlock(&jobs->mutex);
}

// Lets go of the mutex, and gets up to `wanted` workers going.
static void unlock_and_wake(karst_jobs *jobs, uint32_t wanted) {
    uint32_t new_tasks = jobs->tasks.submit ? MIN(wanted, jobs->workers - jobs->live_tasks) : 0;
    jobs->live_tasks += new_tasks;
    unlock_and_pass_on(jobs);
    for (uint32_t i = 0; i < new_tasks; i++) {
        jobs->tasks.submit(jobs->tasks.user, run_task, jobs);
    }
}

static karst_result start_threads(karst_jobs *jobs) {
    TRY(ARRAY_RESERVE(jobs->heap, &jobs->threads, jobs->workers));
    for (; jobs->threads.count < jobs->workers; jobs->threads.count++) {
        TRY(karst_thread_start(&jobs->threads.items[jobs->threads.count], run_thread, jobs));
    }
    return KARST_OK;
}

karst_result karst_jobs_create(karst_heap *heap, uint32_t workers, const karst_task_system *tasks,
                               karst_jobs **jobs) {
    *jobs = NULL;
    karst_task_system whole = {.size = sizeof whole};
    TRY(options_read_if_given(&whole, sizeof whole, tasks, "karst_task_system"));
    if (tasks && !whole.submit) {
        return FAIL(KARST_ERROR_ARGUMENT, "a task system needs `submit`");
    }
    karst_jobs *pool = karst_allocate_zeroed(heap, sizeof *pool);
    if (!pool) {
        return FAIL_MEMORY();
    }
    pool->heap = heap;
    pool->workers = workers;
    karst_mutex_init(&pool->mutex);
    karst_condition_init(&pool->work_arrived);
    karst_condition_init(&pool->worker_left);
    pool->tasks = whole;
    karst_result result = tasks ? KARST_OK : start_threads(pool);
    if (result != KARST_OK) {
        karst_jobs_destroy(pool);
        return result;
    }
    *jobs = pool;
    return KARST_OK;
}

void karst_jobs_destroy(karst_jobs *jobs) {
    if (!jobs) {
        return;
    }
    karst_mutex_lock(&jobs->mutex);
    jobs->stopping = true;
    karst_condition_wake_all(&jobs->work_arrived);
    while (jobs->live_tasks != 0) {
        karst_condition_wait(&jobs->worker_left, &jobs->mutex);
    }
    karst_mutex_unlock(&jobs->mutex);
    for (size_t i = 0; i < jobs->threads.count; i++) {
        karst_thread_join(&jobs->threads.items[i]);
    }
    karst_condition_destroy(&jobs->worker_left);
    karst_condition_destroy(&jobs->work_arrived);
    karst_mutex_destroy(&jobs->mutex);
    ARRAY_RELEASE(jobs->heap, &jobs->threads);
    ARRAY_RELEASE(jobs->heap, &jobs->queue);
    karst_release(jobs->heap, jobs, sizeof *jobs);
}

uint32_t karst_jobs_workers(const karst_jobs *jobs) {
    return jobs->workers;
}

static void run_with_helpers(karst_jobs *jobs, parallel_loop *loop) {
    karst_mutex_lock(&jobs->mutex);
    loop->sibling = jobs->loops;
    jobs->loops = loop;
    unlock_and_wake(jobs, loop->lanes - 1);

    run_lane(loop, 0);

    karst_mutex_lock(&jobs->mutex);
    parallel_loop **link = &jobs->loops;
    while (*link != loop) {
        link = &(*link)->sibling;
    }
    *link = loop->sibling;
    while (loop->helpers != 0) {
        karst_condition_wait(&jobs->worker_left, &jobs->mutex);
    }
    karst_mutex_unlock(&jobs->mutex);
    if (loop->failure.result == KARST_OK) {
        report_progress(loop);
    }
}

karst_result karst_jobs_for(karst_jobs *jobs, size_t count, karst_loop_body body, void *context,
                            const karst_progress *progress) {
    if (count > INT32_MAX) {
        return FAIL(KARST_ERROR_LIMIT, "a parallel loop has at most %d turns", INT32_MAX);
    }
    loop_share all = {.turns = {pack_turns(0, (int64_t)count)}};
    parallel_loop loop = {.body = body,
                          .context = context,
                          .count = count,
                          .progress = progress,
                          .shares = &all,
                          .lanes = (uint32_t)MIN(MAX(count, 1), (size_t)jobs->workers + 1),
                          .lanes_taken = 1};
    if (loop.lanes == 1) {
        run_lane(&loop, 0);
        return karst_failure_raise(&loop.failure);
    }
    loop.shares = karst_allocate(jobs->heap, loop.lanes * sizeof *loop.shares);
    if (!loop.shares) {
        return FAIL_MEMORY();
    }
    for (int64_t lane = 0; lane < loop.lanes; lane++) {
        loop.shares[lane].turns.value = pack_turns((int64_t)count * lane / loop.lanes,
                                                   (int64_t)count * (lane + 1) / loop.lanes);
    }
    run_with_helpers(jobs, &loop);
    karst_release(jobs->heap, loop.shares, loop.lanes * sizeof *loop.shares);
    return karst_failure_raise(&loop.failure);
}

karst_result karst_jobs_submit_all(karst_jobs *jobs, karst_job *const *batch, size_t count) {
    karst_mutex_lock(&jobs->mutex);
    karst_result result = ARRAY_RESERVE(jobs->heap, &jobs->queue, jobs->queue.count + count);
    for (size_t i = 0; result == KARST_OK && i < count; i++) {
        karst_job *job = batch[i];
        if (job->place != 0) {
            dequeue(jobs, job);
        }
        settle(jobs, jobs->queue.count++, (queued_job){job->priority, jobs->next_ticket++, job});
    }
    unlock_and_wake(
        jobs, result == KARST_OK && !jobs->stopping ? (uint32_t)MIN(count, jobs->workers) : 0);
    return result;
}

karst_result karst_jobs_submit(karst_jobs *jobs, karst_job *job) {
    return karst_jobs_submit_all(jobs, &job, 1);
}

bool karst_jobs_cancel(karst_jobs *jobs, karst_job *job) {
    karst_mutex_lock(&jobs->mutex);
    bool queued = job->place != 0;
    if (queued) {
        dequeue(jobs, job);
    }
    karst_mutex_unlock(&jobs->mutex);
    return queued;
}

bool karst_jobs_run_one(karst_jobs *jobs) {
    karst_mutex_lock(&jobs->mutex);
    bool ran = run_most_urgent(jobs);
    karst_mutex_unlock(&jobs->mutex);
    return ran;
}

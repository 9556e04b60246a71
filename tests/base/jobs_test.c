// The worker pool, on its own threads and on a game's task system.
#include "base/error.h"
#include "base/jobs.h"
#include "base/thread.h"
#include "support/allocator.h"
#include "support/test.h"

enum { TURNS = 3000, MOST_WORKERS = 5, MOST_TASKS = 4096 };

// A task system that starts a thread for each task.
typedef struct spawner {
    karst_thread threads[MOST_TASKS];
    karst_atomic count;
} spawner;

static void spawn(void *user, void (*run)(void *context), void *context) {
    spawner *tasks = user;
    int64_t index = counter_add(&tasks->count, 1);
    if (index >= MOST_TASKS ||
        karst_thread_start(&tasks->threads[index], run, context) != KARST_OK) {
        abort();
    }
}

typedef struct pool {
    karst_heap heap;
    spawner tasks;
    karst_jobs *jobs;
} pool;

static void pool_start(pool *p, uint32_t workers, bool on_tasks) {
    karst_heap_init(&p->heap, NULL);
    counter_set(&p->tasks.count, 0);
    karst_task_system system = {sizeof system, spawn, &p->tasks};
    assert_ok(karst_jobs_create(&p->heap, workers, on_tasks ? &system : NULL, &p->jobs));
}

static void pool_stop(pool *p) {
    karst_jobs_destroy(p->jobs);
    for (int64_t i = 0; i < counter_get(&p->tasks.count); i++) {
        karst_thread_join(&p->tasks.threads[i]);
    }
    assert_int_equal(counter_get(&p->heap.bytes), 0);
}

static void wait_until(const karst_atomic *counter, int64_t value) {
    while (counter_get(counter) < value) {
    }
}

typedef struct tally {
    karst_jobs *jobs;
    uint8_t runs[TURNS];
    karst_atomic busy[MOST_WORKERS + 1];
    karst_atomic clashes;
    uint64_t reported;
    karst_result result;
} tally;

static karst_result count_turn(void *context, size_t index, uint32_t lane) {
    tally *t = context;
    counter_add(&t->clashes, lane > karst_jobs_workers(t->jobs) || counter_add(&t->busy[lane], 1));
    t->runs[index]++;
    counter_add(&t->busy[lane], -1);
    return KARST_OK;
}

static void note_progress(void *user, uint64_t done, uint64_t total) {
    tally *t = user;
    counter_add(&t->clashes, done < t->reported || total != TURNS);
    t->reported = done;
}

static void run_tally(void *context) {
    tally *t = context;
    t->result = karst_jobs_for(t->jobs, TURNS, count_turn, t, &(karst_progress){note_progress, t});
}

TEST(loops_from_several_threads_run_each_turn_once_on_a_lane_of_its_own) {
    for (uint32_t round = 0; round < 36; round++) {
        pool p;
        pool_start(&p, round / 2 % (MOST_WORKERS + 1), round % 2);
        tally tallies[3];
        karst_thread callers[3];
        for (size_t i = 0; i < 3; i++) {
            tallies[i] = (tally){.jobs = p.jobs};
            assert_ok(karst_thread_start(&callers[i], run_tally, &tallies[i]));
        }
        for (size_t i = 0; i < 3; i++) {
            karst_thread_join(&callers[i]);
            assert_ok(tallies[i].result);
            assert_int_equal(counter_get(&tallies[i].clashes), 0);
            assert_int_equal(tallies[i].reported, TURNS);
            for (size_t turn = 0; turn < TURNS; turn++) {
                assert_int_equal(tallies[i].runs[turn], 1);
            }
        }
        assert_ok(karst_jobs_for(p.jobs, 0, NULL, NULL, NULL));
        pool_stop(&p);
    }
}

// The first turn ends only after all the others, its own lane's among them.
static karst_result outlast_the_rest(void *done, size_t index, uint32_t lane) {
    (void)lane;
    wait_until(done, index == 0 ? TURNS - 1 : 0);
    counter_add(done, 1);
    return KARST_OK;
}

TEST(turns_are_stolen_from_a_lane_that_is_held_up) {
    for (int on_tasks = 0; on_tasks < 2; on_tasks++) {
        pool p;
        pool_start(&p, 1, on_tasks);
        karst_atomic done = {0};
        assert_ok(karst_jobs_for(p.jobs, TURNS, outlast_the_rest, &done, NULL));
        assert_int_equal(counter_get(&done), TURNS);
        pool_stop(&p);
    }
}

static karst_result fail_off_the_caller(void *started, size_t index, uint32_t lane) {
    (void)index;
    if (lane == 0) {
        wait_until(started, 1);
        return KARST_OK;
    }
    counter_add(started, 1);
    return FAIL(KARST_ERROR_IO, "lane %u broke", lane);
}

TEST(a_workers_failure_reaches_the_caller_with_its_message) {
    pool p;
    pool_start(&p, 1, false);
    karst_atomic started = {0};
    assert_fails(karst_jobs_for(p.jobs, TURNS, fail_off_the_caller, &started, NULL), KARST_ERROR_IO,
                 "lane 1 broke");
    assert_int_equal(counter_get(&started), 1);
    pool_stop(&p);
}

typedef struct errand {
    karst_job job;
    karst_jobs *repeat_on; // If set, the job submits itself again for ever.
    karst_atomic *clock;
    int64_t ran_at; // From 1.
} errand;

static void run_errand(karst_job *job) {
    errand *e = (errand *)job;
    e->ran_at = counter_add(e->clock, 1) + 1;
    if (e->repeat_on && karst_jobs_submit(e->repeat_on, job) != KARST_OK) {
        abort();
    }
}

TEST(jobs_run_by_their_latest_priority_unless_cancelled) {
    pool p;
    pool_start(&p, 0, false);
    karst_atomic clock = {0};
    errand errands[300];
    uint64_t random = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(errands); i++) {
        errand *e = &errands[i % COUNT_OF(errands)];
        if (i < COUNT_OF(errands)) {
            *e = (errand){.job = {.run = run_errand}, .clock = &clock};
        }
        e->job.priority = random_next(&random) % 40;
        assert_ok(karst_jobs_submit(p.jobs, &e->job));
    }
    for (size_t i = 0; i < COUNT_OF(errands); i += 3) {
        assert_true(karst_jobs_cancel(p.jobs, &errands[i].job));
    }
    while (karst_jobs_run_one(p.jobs)) {
    }
    assert_int_equal(counter_get(&clock), 200);
    for (size_t i = 0; i < COUNT_OF(errands); i++) {
        assert_false(karst_jobs_cancel(p.jobs, &errands[i].job));
        assert_int_equal(errands[i].ran_at == 0, i % 3 == 0);
        for (size_t later = i + 1; i % 3 != 0 && later < COUNT_OF(errands); later++) {
            assert_true(later % 3 == 0 ||
                        (errands[i].ran_at < errands[later].ran_at) ==
                            (errands[i].job.priority <= errands[later].job.priority));
        }
    }
    pool_stop(&p);
}

TEST(a_pool_can_be_destroyed_with_jobs_in_flight) {
    for (uint32_t round = 0; round < 40; round++) {
        pool p;
        pool_start(&p, 1 + round % 3, round % 2);
        karst_atomic clock = {0};
        errand errands[16];
        for (size_t i = 0; i < COUNT_OF(errands); i++) {
            errands[i] = (errand){{.run = run_errand}, i % 2 ? p.jobs : NULL, &clock, 0};
            assert_ok(karst_jobs_submit(p.jobs, &errands[i].job));
        }
        bool cancelled = karst_jobs_cancel(p.jobs, &errands[14].job);
        wait_until(&clock, round);
        pool_stop(&p);
        assert_int_equal(errands[14].ran_at == 0, cancelled);
    }
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    bool failed = true;
    for (int64_t turn = 1; failed; turn++) {
        test_allocator allocator = {0};
        karst_allocator hooks = test_allocator_hooks(&allocator);
        karst_heap heap;
        karst_heap_init(&heap, &hooks);
        test_allocator_fail_at(&allocator, turn);
        karst_atomic clock = {0};
        errand e = {.job = {.run = run_errand}, .clock = &clock};
        tally t = {0};
        karst_result result = karst_jobs_create(&heap, 2, NULL, &t.jobs);
        result = result != KARST_OK ? result : karst_jobs_for(t.jobs, TURNS, count_turn, &t, NULL);
        result = result != KARST_OK ? result : karst_jobs_submit(t.jobs, &e.job);
        karst_jobs_destroy(t.jobs);
        failed = test_allocator_disarm(&allocator);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_int_equal(counter_get(&allocator.bytes), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_from_several_threads_run_each_turn_once_on_a_lane_of_its_own),
        cmocka_unit_test(turns_are_stolen_from_a_lane_that_is_held_up),
        cmocka_unit_test(a_workers_failure_reaches_the_caller_with_its_message),
        cmocka_unit_test(jobs_run_by_their_latest_priority_unless_cancelled),
        cmocka_unit_test(a_pool_can_be_destroyed_with_jobs_in_flight),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The worker pool: parallel loops that steal work, and background jobs by priority.
#ifndef KARST_BASE_JOBS_H
#define KARST_BASE_JOBS_H

#include "base/heap.h"

typedef struct karst_jobs karst_jobs;

// With `tasks`, at most `workers` tasks are on it at a time and no thread is started. Zero workers
// is allowed: work then happens in karst_jobs_for() and karst_jobs_run_one().
karst_result karst_jobs_create(karst_heap *heap, uint32_t workers, const karst_task_system *tasks,
                               karst_jobs **jobs);

// Drops the jobs that are queued, and waits for those that are running. NULL is allowed.
void karst_jobs_destroy(karst_jobs *jobs);

uint32_t karst_jobs_workers(const karst_jobs *jobs);

// One turn of a parallel loop. No two turns that run at once have the same `lane`, which is at most
// the number of workers, so it can index scratch memory. The calling thread is lane 0.
typedef karst_result (*karst_loop_body)(void *context, size_t index, uint32_t lane);

// Runs body(0) to body(count - 1) on the calling thread and on the workers, ahead of background
// jobs, and waits. After a failure no more turns start, and that failure is returned with its
// message. Several threads may run loops at once. `progress` may be NULL.
karst_result karst_jobs_for(karst_jobs *jobs, size_t count, karst_loop_body body, void *context,
                            const karst_progress *progress);

// A background job, embedded in whatever it works on. The pool does not touch it once `run` has
// been called, so `run` may free it or submit it again.
typedef struct karst_job {
    void (*run)(struct karst_job *job);
    uint64_t priority; // The lowest runs first.
    size_t place;      // The pool's own. Zero it before the first submission.
} karst_job;

// Queues a job. One that is queued already moves to the place of its present priority.
karst_result karst_jobs_submit(karst_jobs *jobs, karst_job *job);

// Submits all of several jobs or none, and wakes the workers once.
karst_result karst_jobs_submit_all(karst_jobs *jobs, karst_job *const *batch, size_t count);

// Takes a job off the queue. False if it is not queued: it is running, or has run.
bool karst_jobs_cancel(karst_jobs *jobs, karst_job *job);

// Runs the most urgent queued job on the calling thread. False if there is none.
bool karst_jobs_run_one(karst_jobs *jobs);

#endif

// Threads and locks over POSIX threads.
#include "base/thread.h"

#include "base/error.h"

#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Most holds are far shorter than falling asleep and being woken, so a thread first tries again.
enum { SPINS = 100 };

static void relax(void) {
#ifdef KARST_X86_64
    __builtin_ia32_pause();
#endif
}

void karst_mutex_init(karst_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void karst_mutex_destroy(karst_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void karst_mutex_lock(karst_mutex *mutex) {
    for (int spin = 0; spin < SPINS; spin++) {
        if (pthread_mutex_trylock(mutex) == 0) {
            return;
        }
        relax();
    }
    pthread_mutex_lock(mutex);
}

bool karst_mutex_try_lock(karst_mutex *mutex) {
    return pthread_mutex_trylock(mutex) == 0;
}

void karst_mutex_unlock(karst_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void karst_shared_lock_init(karst_shared_lock *lock) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
#ifdef __GLIBC__
    // By default glibc lets a stream of readers starve a writer.
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
#endif
    pthread_rwlock_init(lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
}

void karst_shared_lock_destroy(karst_shared_lock *lock) {
    pthread_rwlock_destroy(lock);
}

void karst_read_lock(karst_shared_lock *lock) {
    pthread_rwlock_rdlock(lock);
}

void karst_read_unlock(karst_shared_lock *lock) {
    pthread_rwlock_unlock(lock);
}

void karst_write_lock(karst_shared_lock *lock) {
    for (int spin = 0; spin < SPINS; spin++) {
        if (pthread_rwlock_trywrlock(lock) == 0) {
            return;
        }
        relax();
    }
    pthread_rwlock_wrlock(lock);
}

void karst_write_unlock(karst_shared_lock *lock) {
    pthread_rwlock_unlock(lock);
}

void karst_condition_init(karst_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void karst_condition_destroy(karst_condition *condition) {
    pthread_cond_destroy(condition);
}

void karst_condition_wait(karst_condition *condition, karst_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

void karst_condition_wait_for(karst_condition *condition, karst_mutex *mutex,
                              uint32_t milliseconds) {
    struct timespec deadline;
    (void)clock_gettime(CLOCK_REALTIME, &deadline);
    int64_t nanoseconds = deadline.tv_nsec + (int64_t)milliseconds * 1000000;
    deadline.tv_sec += (time_t)(nanoseconds / 1000000000);
    deadline.tv_nsec = (long)(nanoseconds % 1000000000);
    pthread_cond_timedwait(condition, mutex, &deadline);
}

void karst_condition_wake_one(karst_condition *condition) {
    pthread_cond_signal(condition);
}

void karst_condition_wake_all(karst_condition *condition) {
    pthread_cond_broadcast(condition);
}

static void *enter_thread(void *argument) {
    karst_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

karst_result karst_thread_start(karst_thread *thread, void (*run)(void *context), void *context) {
    thread->run = run;
    thread->context = context;
    int error = pthread_create(&thread->handle, NULL, enter_thread, thread);
    if (error != 0) {
        return FAIL(KARST_ERROR_MEMORY, "cannot start a thread: %s", strerror(error));
    }
    return KARST_OK;
}

void karst_thread_join(karst_thread *thread) {
    pthread_join(thread->handle, NULL);
}

uint32_t karst_core_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)MAX(online, 1);
}

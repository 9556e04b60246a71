// Threads and locks, over POSIX threads or Win32. No lock is recursive.
#ifndef KARST_BASE_THREAD_H
#define KARST_BASE_THREAD_H

#include <karst/base.h>

#ifdef _WIN32
// Each of these Win32 objects is one pointer, which keeps <windows.h> out of this header.
typedef void *karst_mutex;
typedef void *karst_shared_lock;
typedef void *karst_condition;
typedef void *karst_thread_handle;
#else
#include <pthread.h>
typedef pthread_mutex_t karst_mutex;
typedef pthread_rwlock_t karst_shared_lock;
typedef pthread_cond_t karst_condition;
typedef pthread_t karst_thread_handle;
#endif

void karst_mutex_init(karst_mutex *mutex);
void karst_mutex_destroy(karst_mutex *mutex);
void karst_mutex_lock(karst_mutex *mutex);
bool karst_mutex_try_lock(karst_mutex *mutex);
void karst_mutex_unlock(karst_mutex *mutex);

// Many readers or one writer. A waiting writer goes ahead of readers that come after it.
void karst_shared_lock_init(karst_shared_lock *lock);
void karst_shared_lock_destroy(karst_shared_lock *lock);
void karst_read_lock(karst_shared_lock *lock);
void karst_read_unlock(karst_shared_lock *lock);
void karst_write_lock(karst_shared_lock *lock);
void karst_write_unlock(karst_shared_lock *lock);

void karst_condition_init(karst_condition *condition);
void karst_condition_destroy(karst_condition *condition);
void karst_condition_wait(karst_condition *condition, karst_mutex *mutex);
void karst_condition_wait_for(karst_condition *condition, karst_mutex *mutex,
                              uint32_t milliseconds);
void karst_condition_wake_one(karst_condition *condition);
void karst_condition_wake_all(karst_condition *condition);

// Must stay where it is until it has been joined.
typedef struct karst_thread {
    karst_thread_handle handle;
    void (*run)(void *context);
    void *context;
} karst_thread;

karst_result karst_thread_start(karst_thread *thread, void (*run)(void *context), void *context);
void karst_thread_join(karst_thread *thread);

// The processors that this program may use; at least 1.
uint32_t karst_core_count(void);

#endif

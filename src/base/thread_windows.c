// Threads and locks over Win32.
#include "base/thread.h"

#include "base/error.h"

#include <process.h>
#include <windows.h>

void karst_mutex_init(karst_mutex *mutex) {
    InitializeSRWLock((PSRWLOCK)mutex);
}

void karst_mutex_destroy(karst_mutex *mutex) {
    (void)mutex;
}

void karst_mutex_lock(karst_mutex *mutex) {
    AcquireSRWLockExclusive((PSRWLOCK)mutex);
}

bool karst_mutex_try_lock(karst_mutex *mutex) {
    return TryAcquireSRWLockExclusive((PSRWLOCK)mutex) != 0;
}

void karst_mutex_unlock(karst_mutex *mutex) {
    ReleaseSRWLockExclusive((PSRWLOCK)mutex);
}

void karst_shared_lock_init(karst_shared_lock *lock) {
    InitializeSRWLock((PSRWLOCK)lock);
}

void karst_shared_lock_destroy(karst_shared_lock *lock) {
    (void)lock;
}

void karst_read_lock(karst_shared_lock *lock) {
    AcquireSRWLockShared((PSRWLOCK)lock);
}

void karst_read_unlock(karst_shared_lock *lock) {
    ReleaseSRWLockShared((PSRWLOCK)lock);
}

void karst_write_lock(karst_shared_lock *lock) {
    AcquireSRWLockExclusive((PSRWLOCK)lock);
}

void karst_write_unlock(karst_shared_lock *lock) {
    ReleaseSRWLockExclusive((PSRWLOCK)lock);
}

void karst_condition_init(karst_condition *condition) {
    InitializeConditionVariable((PCONDITION_VARIABLE)condition);
}

void karst_condition_destroy(karst_condition *condition) {
    (void)condition;
}

void karst_condition_wait(karst_condition *condition, karst_mutex *mutex) {
    karst_condition_wait_for(condition, mutex, INFINITE);
}

void karst_condition_wait_for(karst_condition *condition, karst_mutex *mutex,
                              uint32_t milliseconds) {
    SleepConditionVariableSRW((PCONDITION_VARIABLE)condition, (PSRWLOCK)mutex, milliseconds, 0);
}

void karst_condition_wake_one(karst_condition *condition) {
    WakeConditionVariable((PCONDITION_VARIABLE)condition);
}

void karst_condition_wake_all(karst_condition *condition) {
    WakeAllConditionVariable((PCONDITION_VARIABLE)condition);
}

static unsigned __stdcall enter_thread(void *argument) {
    karst_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

karst_result karst_thread_start(karst_thread *thread, void (*run)(void *context), void *context) {
    thread->run = run;
    thread->context = context;
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, enter_thread, thread, 0, NULL);
    return thread->handle ? KARST_OK : FAIL(KARST_ERROR_MEMORY, "cannot start a thread");
}

void karst_thread_join(karst_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

uint32_t karst_core_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

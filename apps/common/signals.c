// The flag that a signal raises.
#include "common/signals.h"

#include "common/program.h"

#include <signal.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

static volatile sig_atomic_t has_signal;

// The other two may come twice unasked: `timeout` and a closing terminal each send them two ways.
static void raise_flag(int number) {
    has_signal = 1;
    (void)signal(number, number == SIGINT ? SIG_DFL : raise_flag);
}

void catch_stop_signals(void) {
    (void)signal(SIGINT, raise_flag);
    (void)signal(SIGTERM, raise_flag);
#ifdef SIGHUP
    if (signal(SIGHUP, raise_flag) == SIG_IGN) {
        (void)signal(SIGHUP, SIG_IGN); // It runs under nohup.
    }
#endif
}

bool is_told_to_stop(void) {
    return has_signal != 0;
}

void sleep_until(double time) {
    double seconds = time - seconds_now();
    if (seconds <= 0) {
        return;
    }
#ifdef _WIN32
    Sleep((DWORD)(seconds * 1e3));
#else
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    nanosleep(&span, NULL);
#endif
}

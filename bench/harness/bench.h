// What a benchmark is written with. A topic is one file that checks its output and reports rows:
//
//     BENCH_TOPIC(carve) {
//         bench_contender sides[] = {{.round = karst_round}, {.round = dense_round}};
//         bench_alternate(sides, 2, 21);
//         bench_row("100 carves", sides[0].seconds * 1e3, "ms", bench_no_target());
//         bench_row("over an array", sides[1].seconds / sides[0].seconds, "x", bench_at_least(6));
//     }
#ifndef KARST_BENCH_BENCH_H
#define KARST_BENCH_BENCH_H

#include "base/compiler.h"

#include <karst/base.h>

// Defines the topic that karst_add_bench() names.
#define BENCH_TOPIC(name)                                                                          \
    void bench_topic_##name(void);                                                                 \
    void bench_topic_##name(void)

// Rows --------------------------------------------------------------------------------------------

typedef struct bench_target {
    enum { BENCH_NO_TARGET, BENCH_AT_LEAST, BENCH_AT_MOST } kind;
    double value;
    bool for_other_hardware; // The row shows the target, and leaves open whether it is met.
} bench_target;

static inline bench_target bench_no_target(void) {
    return (bench_target){BENCH_NO_TARGET, 0, false};
}

static inline bench_target bench_at_least(double value) {
    return (bench_target){BENCH_AT_LEAST, value, false};
}

static inline bench_target bench_at_most(double value) {
    return (bench_target){BENCH_AT_MOST, value, false};
}

// For the ratio of two costs that should be the same. It allows for a shared machine's noise.
static inline bench_target bench_no_greater(void) {
    return bench_at_most(1.25);
}

// A target that only some machines can judge, such as a time on one GPU.
static inline bench_target bench_only_if(bool can_tell, bench_target target) {
    target.for_other_hardware = !can_tell;
    return target;
}

// Reports a figure. `value` is NAN if this machine cannot measure it. The unit of a ratio is "x".
void bench_row(const char *name, double value, const char *unit, bench_target target);

// Reports a target that is set against a peer which no registry has, and so cannot be measured.
void bench_absent_peer(const char *name, bench_target target);

// Prints a line on stderr, such as the name of the device.
void bench_note(const char *format, ...) PRINTF_LIKE(1);

// Checks, which end the whole run with status 1 ---------------------------------------------------

_Noreturn void bench_fail(const char *format, ...) PRINTF_LIKE(1);

#define BENCH_CHECK(condition, ...) ((condition) ? (void)0 : bench_fail(__VA_ARGS__))
#define BENCH_OK(call) BENCH_CHECK((call) == KARST_OK, "%s: %s", #call, karst_last_error())

// Zeroed memory, for free().
void *bench_allocate(size_t count, size_t size);

// Timing ------------------------------------------------------------------------------------------

// Seconds since some fixed moment.
double bench_now(void);

// The value at a share, from 0 to 1, of the way through the samples. Both sort the samples.
double bench_percentile(double *samples, size_t count, double share);
double bench_median(double *samples, size_t count);

typedef struct bench_contender {
    // Prepares round `index`, times it, checks its output, and returns the seconds. NULL for a peer
    // that is absent.
    double (*round)(void *context, int index);
    void *context;
    double seconds; // Receives the median, or NAN for an absent peer.
} bench_contender;

// Runs the contenders in turn for each round, so that a busy machine slows them alike.
void bench_alternate(bench_contender *contenders, size_t count, int rounds);

// Peers -------------------------------------------------------------------------------------------

// The address of an `extern "C"` variable of a module that karst_add_bench_peer() built, usually a
// struct of functions. NULL, with a note, if the module is not beside the program or cannot load.
const void *bench_peer(const char *module, const char *variable);

// Runs the command in an environment variable, and reads the numbers of its first line. They are
// NAN, with a note, if the variable is not set.
void bench_ask_peer(const char *variable, double *numbers, size_t count);

#endif

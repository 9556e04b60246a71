// Clocks, medians, and rounds against peers.
#include "harness/bench.h"

#include "base/clock.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void *bench_allocate(size_t count, size_t size) {
    void *block = calloc(MAX(count, 1), size);
    BENCH_CHECK(block, "out of memory for %zu items of %zu bytes", count, size);
    return block;
}

double bench_now(void) {
    return (double)karst_clock_now() * 1e-9;
}

static int compare_samples(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_percentile(double *samples, size_t count, double share) {
    BENCH_CHECK(count > 0, "there are no samples");
    qsort(samples, count, sizeof *samples, compare_samples);
    size_t rank = (size_t)ceil(share * (double)count); // The nearest rank, from 1.
    return samples[MIN(MAX(rank, 1), count) - 1];
}

double bench_median(double *samples, size_t count) {
    return bench_percentile(samples, count, 0.5);
}

void bench_alternate(bench_contender *contenders, size_t count, int rounds) {
    double *seconds = bench_allocate(count * rounds, sizeof *seconds);
    for (int round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (turn + round) % count; // Nobody always goes first.
            if (contenders[i].round) {
                seconds[i * rounds + round] = contenders[i].round(contenders[i].context, round);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        double median = bench_median(&seconds[i * rounds], rounds);
        contenders[i].seconds = contenders[i].round ? median : NAN;
    }
    free(seconds);
}

const void *bench_peer(const char *module, const char *variable) {
    char file[128];
    (void)snprintf(file, sizeof file, "peer_%s.so", module);
    void *library = dlopen(file, RTLD_NOW); // The program's run path is its own folder.
    if (!library) {
        bench_note("going on without the peer %s: %s", module, dlerror());
        return NULL;
    }
    const void *address = dlsym(library, variable);
    BENCH_CHECK(address, "%s has no variable %s", file, variable);
    return address;
}

void bench_ask_peer(const char *variable, double *numbers, size_t count) {
    const char *command = getenv(variable);
    char answer[256] = "", *rest = answer;
    if (command) {
        FILE *output = popen(command, "r"); // NOLINT(cert-env33-c): whoever measures names it.
        BENCH_CHECK(output && fgets(answer, sizeof answer, output) && pclose(output) == 0,
                    "the peer failed: %s", command);
    } else {
        bench_note("going on without a peer, as %s names no command", variable);
    }
    for (size_t i = 0; i < count; i++) {
        numbers[i] = command ? strtod(rest, &rest) : (double)NAN;
    }
}

// Applying a series of ops, and printing each only once it would survive a crash. Ops are flushed
// in groups, so a long series does not wait for the disk at every one.
#ifndef KARST_CLI_SERIES_H
#define KARST_CLI_SERIES_H

#include "common/program.h"

#include <karst/world.h>

typedef struct series {
    const char *label; // For the progress bar.
    size_t count;
    status (*apply)(void *context, size_t index, karst_report *report);
    void (*print)(void *context, size_t index, const karst_report *report);
    void *context;
} series;

// Stops at an op that is refused, or on a signal, so that the world can be closed into one file.
// The ops before that are saved and printed.
status series_run(const series *ops, karst_world *world);

#endif

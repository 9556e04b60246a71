// Applying ops, and printing them once they are durable.
#include "cli/series.h"

#include "common/signals.h"

#include <karst/save.h>

#include <stdlib.h>

// A group ends after this long, or when its reports hold this many counts.
#define GROUP_SECONDS 0.1
enum { GROUP_TALLIES = 1 << 17 };

typedef struct group {
    karst_report **reports; // Made as they are needed.
    size_t capacity;
    size_t first, count;
} group;

static status apply_group(const series *ops, group *held) {
    double end = seconds_now() + GROUP_SECONDS;
    do {
        karst_report **report = &held->reports[held->count];
        if (!*report) {
            STEP(check(karst_report_create(NULL, report)));
        }
        STEP(ops->apply(ops->context, held->first + held->count, *report));
        held->count++;
    } while (held->count < held->capacity && held->first + held->count < ops->count &&
             seconds_now() < end);
    return STATUS_OK;
}

static status run_groups(const series *ops, karst_world *world, group *held) {
    karst_progress progress = progress_bar(ops->label);
    while (held->first < ops->count) {
        if (is_told_to_stop()) {
            return FAILED("interrupted after %zu of %zu ops", held->first, ops->count);
        }
        status applied = apply_group(ops, held);
        STEP(check(karst_world_flush(world)));
        erase_bar();
        for (size_t i = 0; i < held->count; i++) {
            ops->print(ops->context, held->first + i, held->reports[i]);
        }
        STEP(flush_output());
        STEP(applied);
        held->first += held->count;
        held->count = 0;
        progress.report(progress.user, held->first, ops->count);
    }
    return check(karst_world_flush(world));
}

status series_run(const series *ops, karst_world *world) {
    group held = {.capacity = GROUP_TALLIES / (karst_world_material_count(world) + 8)};
    held.reports = allocate(held.capacity, sizeof(karst_report *));
    catch_stop_signals();
    status outcome = run_groups(ops, world, &held);
    for (size_t i = 0; i < held.capacity; i++) {
        karst_report_destroy(held.reports[i]);
    }
    free((void *)held.reports);
    return outcome;
}

// Filling in the report of an op.
#ifndef KARST_EDIT_REPORT_H
#define KARST_EDIT_REPORT_H

#include "edit/blast.h"

#include <karst/edit.h>

typedef struct karst_tally {
    uint64_t removed, added, too_hard;
    // For a liquid: the growth of what its voxels lack to be full, and what a tick accounts for.
    int64_t shortfall;
    uint64_t sprung, drained, reacted;
    bool is_listed;
} karst_tally;

struct karst_report {
    karst_heap heap;
    uint64_t sequence;
    uint64_t conflicts;
    karst_box bounds;
    karst_hit hit;
    ARRAY(karst_tally) tallies;      // By material. All zero but for those listed below.
    ARRAY(karst_material) materials; // In rising order.
    ARRAY(karst_chunk_key) chunks;
    karst_blast blast;
};

void karst_report_clear(karst_report *report);

// Makes room for a world's materials, so that counting cannot fail.
karst_result karst_report_reserve(karst_report *report, size_t material_count);

// Adds a later op to a report.
karst_result karst_report_add(karst_report *sum, const karst_report *report);

// The slow half of report_tally().
void karst_report_list(karst_report *report, karst_material material);

// A material's counts, one of which the caller then raises.
static inline karst_tally *report_tally(karst_report *report, karst_material material) {
    karst_tally *tally = &report->tallies.items[material];
    if (!tally->is_listed) {
        karst_report_list(report, material);
    }
    return tally;
}

#endif

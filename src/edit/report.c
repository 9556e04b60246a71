// The report of an op.
#include "edit/report.h"

#include "base/error.h"
#include "edit/patch.h"

karst_result karst_report_create(const karst_allocator *allocator, karst_report **report) {
    REQUIRE(report);
    *report = NULL;
    void *block;
    TRY(karst_heap_create_owner(allocator, sizeof **report, &block));
    *report = block;
    karst_report_clear(*report);
    return KARST_OK;
}

void karst_report_destroy(karst_report *report) {
    if (report) {
        ARRAY_RELEASE(&report->heap, &report->tallies);
        ARRAY_RELEASE(&report->heap, &report->materials);
        ARRAY_RELEASE(&report->heap, &report->chunks);
        karst_blast_release(&report->blast, &report->heap);
        karst_heap_destroy_owner(report, sizeof *report);
    }
}

void karst_report_clear(karst_report *report) {
    for (size_t i = 0; i < report->materials.count; i++) {
        report->tallies.items[report->materials.items[i]] = (karst_tally){0};
    }
    report->materials.count = 0;
    report->chunks.count = 0;
    report->sequence = 0;
    blast_clear(&report->blast, &report->heap);
    report->conflicts = 0;
    report->bounds = (karst_box){0};
    report->hit = (karst_hit){.outcome = KARST_RAY_MISSED, .face = KARST_FACE_NONE};
}

karst_result karst_report_reserve(karst_report *report, size_t material_count) {
    TRY(ARRAY_RESERVE(&report->heap, &report->materials, material_count));
    TRY(ARRAY_RESERVE(&report->heap, &report->tallies, material_count));
    while (report->tallies.count < material_count) {
        report->tallies.items[report->tallies.count++] = (karst_tally){0};
    }
    return KARST_OK;
}

void karst_report_list(karst_report *report, karst_material material) {
    karst_material *list = report->materials.items;
    size_t place = report->materials.count++;
    for (; place > 0 && list[place - 1] > material; place--) {
        list[place] = list[place - 1];
    }
    list[place] = material;
    report->tallies.items[material].is_listed = true;
}

static void list_chunk(karst_report *report, karst_chunk_key key) {
    karst_chunk_key *keys = report->chunks.items;
    size_t place = report->chunks.count;
    while (place > 0 && compare_chunk_keys(keys[place - 1], key) > 0) {
        place--;
    }
    if (place == 0 || compare_chunk_keys(keys[place - 1], key) != 0) {
        memmove(keys + place + 1, keys + place, (report->chunks.count++ - place) * sizeof key);
        keys[place] = key;
    }
}

karst_result karst_report_add(karst_report *sum, const karst_report *report) {
    TRY(karst_report_reserve(sum, report->tallies.count));
    TRY(ARRAY_RESERVE(&sum->heap, &sum->chunks, sum->chunks.count + report->chunks.count));
    for (size_t i = 0; i < report->materials.count; i++) {
        karst_tally more = report->tallies.items[report->materials.items[i]];
        karst_tally *tally = report_tally(sum, report->materials.items[i]);
        tally->removed += more.removed;
        tally->added += more.added;
        tally->too_hard += more.too_hard;
        tally->shortfall += more.shortfall;
        tally->sprung += more.sprung;
        tally->drained += more.drained;
        tally->reacted += more.reacted;
    }
    for (size_t i = 0; i < report->chunks.count; i++) {
        list_chunk(sum, report->chunks.items[i]);
    }
    sum->sequence = MAX(sum->sequence, report->sequence);
    sum->bounds = box_union(sum->bounds, report->bounds);
    return KARST_OK;
}

static karst_tally tally_of(const karst_report *report, karst_material material) {
    return material < report->tallies.count ? report->tallies.items[material] : (karst_tally){0};
}

uint64_t karst_report_sequence(const karst_report *report) {
    return report->sequence;
}

uint64_t karst_report_removed(const karst_report *report, karst_material material) {
    return tally_of(report, material).removed;
}

uint64_t karst_report_added(const karst_report *report, karst_material material) {
    return tally_of(report, material).added;
}

uint64_t karst_report_too_hard(const karst_report *report, karst_material material) {
    return tally_of(report, material).too_hard;
}

uint64_t karst_report_liquid(const karst_report *report, karst_material liquid,
                             karst_ledger_line line) {
    karst_tally tally = tally_of(report, liquid);
    int64_t growth = KARST_LIQUID_FULL * (int64_t)(tally.added - tally.removed) - tally.shortfall;
    int64_t by_edits = growth - (int64_t)(tally.sprung - tally.drained - tally.reacted);
    switch (line) {
    case KARST_LIQUID_ADDED:
        return tally.sprung + (uint64_t)MAX(by_edits, 0);
    case KARST_LIQUID_DRAINED:
        return tally.drained;
    case KARST_LIQUID_REACTED:
        return tally.reacted;
    case KARST_LIQUID_DESTROYED:
        return (uint64_t)MAX(-by_edits, 0);
    }
    return 0;
}

uint64_t karst_report_conflicts(const karst_report *report) {
    return report->conflicts;
}

const karst_material *karst_report_materials(const karst_report *report, size_t *count) {
    *count = report->materials.count;
    return report->materials.items;
}

karst_box karst_report_bounds(const karst_report *report) {
    return report->bounds;
}

const karst_chunk_key *karst_report_chunks(const karst_report *report, size_t *count) {
    *count = report->chunks.count;
    return report->chunks.items;
}

karst_int3 karst_report_impulse(const karst_report *report, karst_point point) {
    return karst_blast_impulse(&report->blast, point);
}

karst_hit karst_report_hit(const karst_report *report) {
    return report->hit;
}

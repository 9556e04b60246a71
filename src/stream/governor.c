// Keeping to the memory budgets. One step changes a radius by a sixteenth, and so the memory by at
// most 21%: growing from below 70% cannot pass 90%, and the radii do not swing.
#include "stream/governor.h"

#define SHRINK_ABOVE 0.9F
#define GROW_BELOW 0.7F

enum {
    MOST_SHRINKS = 54, // Enough to bring the largest radius down to one chunk.
    // A consumer's figures count only once it has had this many rounds to follow the last step.
    REPORTS_TO_FOLLOW = 4,
};

float karst_governor_scale(const karst_governor *governor) {
    float scale = 1;
    for (uint32_t i = 0; i < governor->shrinks; i++) {
        scale *= 15.0F / 16;
    }
    return scale;
}

void karst_governor_adjust(karst_governor *governor, const karst_memory_use *use) {
    float pressure = (float)use->bytes / (float)use->budget;
    float proven = pressure;
    bool all_have_followed = true;
    for (const karst_consumer *consumer = governor->consumers; consumer;
         consumer = consumer->sibling) {
        int64_t budget = counter_get(&consumer->budget);
        float share = budget != 0 ? (float)counter_get(&consumer->bytes) / (float)budget : 0;
        bool has_followed =
            counter_get(&consumer->reports) - consumer->heeded_reports >= REPORTS_TO_FOLLOW;
        pressure = MAX(pressure, share);
        proven = has_followed ? MAX(proven, share) : proven;
        all_have_followed = all_have_followed && (has_followed || budget == 0);
    }
    governor->pressure = pressure;

    float staying = 1 - (float)MIN(use->leaving_bytes, use->bytes) / (float)use->bytes;
    bool shrinks = proven * staying > SHRINK_ABOVE && governor->shrinks < MOST_SHRINKS;
    bool grows =
        pressure < GROW_BELOW && governor->shrinks != 0 && use->is_loaded && all_have_followed;
    if (use->is_planned && (shrinks || grows)) {
        governor->shrinks += shrinks ? 1 : -1;
        for (karst_consumer *consumer = governor->consumers; consumer;
             consumer = consumer->sibling) {
            consumer->heeded_reports = counter_get(&consumer->reports);
        }
    }
}

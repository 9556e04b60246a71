// Keeping to the memory budgets. One step changes a radius by a sixteenth, and so the memory by
// about 21%, which is too little to go from below 70% to above 90%. But chunks come in whole layers
// and differ in size, so a step can overshoot. It is then not tried again until there is more room.
#include "stream/governor.h"

#define SHRINK_ABOVE 0.9F
#define GROW_BELOW 0.7F
#define RETRY_BELOW 0.9F // Of the pressure that a futile step began at.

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

static void step(karst_governor *governor, bool grows) {
    if (!grows && governor->trial.shrinks != 0) {
        governor->futile = governor->trial;
    }
    governor->trial = (karst_growth){grows ? governor->shrinks : 0, governor->pressure};
    governor->shrinks += grows ? -1 : 1;
    for (karst_consumer *consumer = governor->consumers; consumer; consumer = consumer->sibling) {
        consumer->heeded_reports = counter_get(&consumer->reports);
    }
}

static bool may_grow(const karst_governor *governor) {
    bool is_futile = governor->shrinks == governor->futile.shrinks &&
                     governor->pressure > RETRY_BELOW * governor->futile.pressure;
    return governor->shrinks != 0 && governor->pressure < GROW_BELOW && !is_futile;
}

void karst_governor_adjust(karst_governor *governor, const karst_memory_use *use) {
    float pressure = (float)use->bytes / (float)use->budget;
    float proven = pressure;
    governor->is_full = pressure > SHRINK_ABOVE;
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
    if (!use->is_planned) {
        return;
    }
    if (proven * staying > SHRINK_ABOVE && governor->shrinks < MOST_SHRINKS) {
        step(governor, false);
    } else if (use->is_loaded && all_have_followed) {
        governor->trial.shrinks = 0;
        if (may_grow(governor)) {
            step(governor, true);
        }
    }
}

// Which sound inputs are quick to use. An op or a tick within Karst's limits may take minutes under
// a sanitizer, so the others are only read.
#ifndef KARST_TESTS_FUZZ_CHEAP_H
#define KARST_TESTS_FUZZ_CHEAP_H

#include "edit/entry.h"
#include "sim/state.h"

static inline bool op_is_cheap(const karst_op *op) {
    if (op->shape == KARST_SHAPE_TOOL) {
        return op->radius + op->depth < KARST_VOXELS(32);
    }
    return box_volume(box_grow(karst_op_bounds(op), 8)) < 1 << 19;
}

// For a state of the simulation and then a step, either of which may be empty or malformed.
static inline bool ticks_are_cheap(karst_reader saved, karst_reader step) {
    karst_heap heap;
    karst_sim_state state;
    bool ticks;
    karst_heap_init(&heap, NULL);
    karst_sim_state_init(&state, &heap);
    bool is_sound = karst_sim_state_decode(saved, &state) == KARST_OK &&
                    (step.left == 0 || karst_step_prepare(step, &state, &ticks) == KARST_OK);
    const karst_rain *rain = &state.settings.rain;
    bool is_cheap = !is_sound || rain->rate == 0 || box_volume(box_grow(rain->box, 8)) < 1 << 19;
    karst_sim_state_release(&state);
    return is_cheap;
}

static inline bool entry_is_cheap(const karst_entry *entry) {
    return entry->kind == KARST_RECORD_SHAPE ? op_is_cheap(&entry->op)
                                             : ticks_are_cheap(reader_of(NULL, 0), entry->step);
}

#endif

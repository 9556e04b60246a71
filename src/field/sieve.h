// Pruning a brush tape: which strokes can matter in a region.
//
// Only values within the band matter at the end. Going back through the strokes, that window
// narrows behind a stroke that hides what came before, and widens behind a blend or a spray to what
// that reads. A stroke is dropped if it can change a value only outside the window that follows it.
// So the strokes that are left give other values on the way, and the same bits at the end.
//
// Call all of this from within karst_with_standard_floats().
#ifndef KARST_FIELD_SIEVE_H
#define KARST_FIELD_SIEVE_H

#include "field/brush_tape.h"

#include <string.h>

typedef struct karst_survivor {
    uint32_t number;
    bool is_constant;      // `shape.high` can stand in for the shape's value everywhere.
    karst_interval shape;  // Its value over the region.
    karst_interval before; // The tape's, before the stroke.
} karst_survivor;

// Survivors in the sieve's stack, in the tape's order.
typedef struct karst_shortlist {
    size_t first, count;
} karst_shortlist;

typedef struct karst_sieve {
    const karst_brush_tape *tape;
    float band;
    float width; // No window reaches further from 0.
    bool keeps_materials;
    ARRAY(karst_survivor) stack;
} karst_sieve;

static inline karst_interval any_value(void) {
    return (karst_interval){-INFINITY, INFINITY};
}

static inline const karst_survivor *survivor_at(const karst_sieve *sieve, karst_shortlist list,
                                                size_t index) {
    return &sieve->stack.items[list.first + index];
}

// Samples a survivor's shape, as karst_field_tape_run() does. The values are always wanted.
static inline void survivor_run(const karst_survivor *survivor, const karst_stroke *stroke,
                                const double *const positions[3], size_t count,
                                const karst_field_outputs *outputs) {
    if (!survivor->is_constant) {
        karst_field_tape_run(karst_field_tape_of(stroke->shape), positions, count, outputs);
        return;
    }
    float value = survivor->shape.high;
    for (size_t i = 0; i < count; i++) {
        outputs->values[i] = value;
    }
    if (outputs->gradients) {
        memset(outputs->gradients, 0, 3 * count * sizeof *outputs->gradients);
    }
}

// Checks the band. It allocates nothing yet.
karst_result karst_sieve_init(karst_sieve *sieve, const karst_brush_tape *tape, float band,
                              bool keeps_materials);
void karst_sieve_release(karst_sieve *sieve);

// Starts the stack afresh with the strokes near a region, or all if it is NULL, and sets the width.
karst_result karst_sieve_gather(karst_sieve *sieve, const karst_field_region *region,
                                karst_shortlist *list);

// Narrows a list to a part of its region, where the base's values are within `base`. The new list
// replaces whatever followed the old one in the stack.
karst_result karst_sieve_sift(karst_sieve *sieve, const karst_field_region *region,
                              karst_interval base, karst_shortlist *list);

// Gathers, sifts each of many parts of the region, and lists the strokes that survive in any.
karst_result karst_sieve_survey(karst_sieve *sieve, const karst_field_region *region,
                                karst_shortlist *list);

#endif

// What a brush tape is made of.
#ifndef KARST_FIELD_BRUSH_TAPE_H
#define KARST_FIELD_BRUSH_TAPE_H

#include "field/field.h"
#include "field/stroke.h"
#include "field/stroke_index.h"

struct karst_brush_tape {
    karst_heap heap;
    const karst_stroke_kernels *kernels;
    karst_field *base;
    ARRAY(karst_stroke) strokes;
    karst_stroke_index index; // Of their extents, with their blends.
    uint32_t cursor;
    karst_stamped_field stamp;

    karst_field_name materials[KARST_MAX_FIELD_MATERIALS]; // Material n is item n - 1.
    uint32_t material_count;

    // Around what has changed: extents that the band is added to, and reaches that stand alone.
    karst_field_region moved, touched;
};

// Sampling allocates, and the heap serves any thread.
static inline karst_heap *brush_tape_heap(const karst_brush_tape *tape) {
    return (karst_heap *)&tape->heap;
}

// As karst_field_tape_run(), within karst_with_standard_floats(), with the samples of
// karst_brush_tape_sample().
karst_result karst_brush_tape_run(const karst_brush_tape *tape, float band, bool is_exhaustive,
                                  const double *const positions[3], size_t count,
                                  const karst_field_outputs *outputs);

// karst_brush_tape_fill(), and the number of times that some brush was evaluated at some sample.
karst_result karst_brush_tape_fill_counting(const karst_brush_tape *tape,
                                            const karst_field_grid *grid, float *values,
                                            uint16_t *materials, uint64_t *evaluations);

#endif

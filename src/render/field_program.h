// A field and its brushes, as the GPU's interpreter takes them: a layer for each, and their steps.
#ifndef KARST_RENDER_FIELD_PROGRAM_H
#define KARST_RENDER_FIELD_PROGRAM_H

#include "base/heap.h"
#include "render/gpu_mesh_shared.h"

#include <karst/field_mesh.h>

// Zero it to start. Its memory is used again by each translation.
typedef struct field_program {
    ARRAY(field_layer) layers;
    ARRAY(field_step) steps;
    ARRAY(struct field_ramp) ramps; // Working memory.
    karst_field_cells cells;        // What it points to lasts only for the caller.
    uint32_t registers;
    float band;
    bool has_noise;
} field_program;

// Checks the cells, and translates what reaches `samples` of them.
karst_result karst_field_program_make(field_program *program, karst_heap *heap,
                                      const karst_field_cells *cells, karst_int3 samples);

void karst_field_program_release(field_program *program, karst_heap *heap);

#endif

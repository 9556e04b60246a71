// The probes that hold indirect light. Only those that a view's pixels read are traced.
#ifndef KARST_RENDER_PROBES_H
#define KARST_RENDER_PROBES_H

#include "render/stage.h"

typedef struct karst_probes {
    gpu_room probes, memories, wishes, queue;
    uint32_t side_shift;
    uint32_t serial;
} karst_probes;

karst_result karst_probes_prepare(karst_renderer *renderer);

// Fills in the probes' part of a view's `light`.
void karst_probes_describe(karst_renderer *renderer, frame_constants *frame);

// It ends without a barrier.
karst_result karst_probes_record(karst_renderer *renderer, const light_constants *light);

#endif

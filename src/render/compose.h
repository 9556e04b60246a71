// From the traced scene to the finished frame: the brush, scaling up and the overlay.
#ifndef KARST_RENDER_COMPOSE_H
#define KARST_RENDER_COMPOSE_H

#include "render/renderer.h"

// Before the passes: uploads the binned overlay, and completes `renderer->frame`.
karst_result karst_compose_prepare(karst_renderer *renderer, const karst_frame_desc *desc);

// After the passes: records the overlay pass, and marks its end.
karst_result karst_compose_record(karst_renderer *renderer);

// The buffer that holds the last frame's finished colours.
const karst_gpu_buffer *karst_composed(const karst_renderer *renderer);

#endif

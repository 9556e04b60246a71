// The projection that matches a frame's rays.
#ifndef KARST_RENDER_PROJECTION_H
#define KARST_RENDER_PROJECTION_H

#include "render/shared.h"

// Dotted with a position from the eye, these give Vulkan's clip-space x, y and w.
typedef struct clip_rows {
    vec3 x, y, w;
} clip_rows;

// `lean` is where the view's axis lies in clip space.
static inline vec3 clip_row(vec3 pixel_step, float half_size, vec3 forward, float lean) {
    float factor = 1 / (vector_dot(pixel_step, pixel_step) * half_size);
    return (vec3){pixel_step.x * factor + forward.x * lean,
                  pixel_step.y * factor + forward.y * lean,
                  pixel_step.z * factor + forward.z * lean};
}

// Without the jitter.
static inline clip_rows clip_rows_of(const frame_constants *frame) {
    float half_width = 0.5F * (float)frame->width, half_height = 0.5F * (float)frame->height;
    float lean_x = (frame->centre.x + frame->jitter.x) / half_width - 1;
    float lean_y = (frame->centre.y + frame->jitter.y) / half_height - 1;
    return (clip_rows){clip_row(frame->right, half_width, frame->forward, lean_x),
                       clip_row(frame->up, -half_height, frame->forward, lean_y), frame->forward};
}

#endif

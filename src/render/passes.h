// The order of a frame's passes, and the names by which they are timed.
#ifndef KARST_RENDER_PASSES_H
#define KARST_RENDER_PASSES_H

#include "render/view.h"

// What the timers tell apart, in the order in which they run.
typedef enum pass_id {
    PASS_UPLOAD,
    PASS_EMITTERS,

    PASS_CONTOUR,
    PASS_SHADOW_MAPS,
    PASS_CULL,
    PASS_HIT,
    PASS_SURFACE,

    PASS_SKY,
    PASS_RAYS,
    PASS_OCCLUSION,
    PASS_GATHER,
    PASS_DENOISE,
    PASS_SHADE,

    PASS_BLOOM,
    PASS_COMPOSITE,
    PASS_OVERLAY,
    PASS_PRESENT,
    PASS_COUNT,
} pass_id;

static inline uint32_t groups(uint32_t pixels, uint32_t group) {
    return (pixels + group - 1) / group;
}

// The workgroups of a gpu_dispatch over an image.
#define OVER_PIXELS(width, height)                                                                 \
    .groups = {groups(width, GROUP_WIDTH), groups(height, GROUP_HEIGHT)}

// Records all of `renderer->desc` that follows the mirror's update.
karst_result karst_passes_record(karst_renderer *renderer);

#endif

// The GPU passes of a frame, with their programs and the images that they fill.
#ifndef KARST_RENDER_PASSES_H
#define KARST_RENDER_PASSES_H

#include "gpu/gpu.h"
#include "render/shared.h"

// What the timers tell apart, in the order in which they run.
typedef enum pass_id { PASS_UPLOAD, PASS_HIT, PASS_SKY, PASS_SHADE, PASS_COUNT } pass_id;

typedef enum program_id {
    PROGRAM_BEAM,
    PROGRAM_HIT,
    PROGRAM_INSPECT,
    PROGRAM_SKY,
    PROGRAM_SHADE,
    PROGRAM_COUNT,
} program_id;

typedef enum image_id {
    IMAGE_BEAMS,
    IMAGE_TEXELS, // The G-buffer.
    IMAGE_COLOURS,
    IMAGE_OPENNESS,
    IMAGE_COUNT,
} image_id;

// Zero it to start. Programs and images are made when a frame first needs them.
typedef struct karst_passes {
    karst_gpu_program *programs[PROGRAM_COUNT];
    karst_gpu_buffer *images[IMAGE_COUNT];
    uint64_t image_bytes[IMAGE_COUNT];
} karst_passes;

void karst_passes_release(karst_passes *passes, karst_gpu *gpu);

// Records all that follows the uploads, with a mark at the end of each pass. `frame` receives the
// addresses of the images.
karst_result karst_passes_record(karst_passes *passes, karst_gpu *gpu, frame_constants *frame);

#endif

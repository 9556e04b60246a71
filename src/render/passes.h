// The GPU passes of a frame, with their programs and the images that they fill.
#ifndef KARST_RENDER_PASSES_H
#define KARST_RENDER_PASSES_H

#include "gpu/gpu.h"
#include "render/shared.h"

// What the timers tell apart, in the order in which they run.
typedef enum pass_id {
    PASS_UPLOAD,
    PASS_HIT,
    PASS_SKY,
    PASS_SHADE,
    PASS_OVERLAY,
    PASS_PRESENT,
    PASS_COUNT,
} pass_id;

typedef enum program_id {
    PROGRAM_BEAM,
    PROGRAM_HIT,
    PROGRAM_INSPECT,
    PROGRAM_SKY,
    PROGRAM_SHADE,
    PROGRAM_BRUSH,
    PROGRAM_SCALE,
    PROGRAM_OVERLAY,
    PROGRAM_DEPTH,
    PROGRAM_COUNT,
} program_id;

typedef enum image_id {
    IMAGE_BEAMS,
    IMAGE_TEXELS, // The G-buffer.
    IMAGE_COLOURS,
    IMAGE_OPENNESS,
    IMAGE_SCALED,  // The colours at the frame's full size, below a render scale of 1.
    IMAGE_OVERLAY, // Its items and bins.
    IMAGE_DEPTHS,  // For the game's depth buffer.
    IMAGE_COUNT,
} image_id;

// Zero it to start. Programs and images are made when a frame first needs them.
typedef struct karst_passes {
    karst_gpu_program *programs[PROGRAM_COUNT];
    karst_gpu_buffer *images[IMAGE_COUNT];
    uint64_t image_bytes[IMAGE_COUNT];
} karst_passes;

void karst_passes_release(karst_passes *passes, karst_gpu *gpu);

// Gives an image at least this size. Growing it loses what it holds, and waits for the GPU.
karst_result karst_passes_provide(karst_passes *passes, karst_gpu *gpu, image_id image,
                                  uint64_t bytes, device_address *address);

static inline uint32_t groups(uint32_t pixels, uint32_t group) {
    return (pixels + group - 1) / group;
}

// Records x × y workgroups of a program.
karst_result karst_passes_run(karst_passes *passes, karst_gpu *gpu, program_id program, uint32_t x,
                              uint32_t y);

// Records the passes that trace and light the scene, with a mark at the end of each pass. `frame`
// receives the addresses of the images.
karst_result karst_passes_record(karst_passes *passes, karst_gpu *gpu, frame_constants *frame);

#endif

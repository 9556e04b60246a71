// Recording a frame's passes.
#include "render/passes.h"

#include "base/error.h"

#include <karst/render.h>

#include <beam_comp.h>
#include <brush_comp.h>
#include <depth_comp.h>
#include <hit_comp.h>
#include <overlay_comp.h>
#include <scale_comp.h>
#include <shade_comp.h>
#include <sky_comp.h>

#define EVERY_SKIP (SKIP_BEAMS | ((2U << CHUNK_SHIFT) - 1))

const char *karst_pass_name(uint32_t pass) {
    static const char *const names[PASS_COUNT] = {
        [PASS_UPLOAD] = "upload", [PASS_HIT] = "hit",         [PASS_SKY] = "sky",
        [PASS_SHADE] = "shade",   [PASS_OVERLAY] = "overlay", [PASS_PRESENT] = "present",
    };
    return pass < PASS_COUNT ? names[pass] : NULL;
}

void karst_passes_release(karst_passes *passes, karst_gpu *gpu) {
    for (int i = 0; i < PROGRAM_COUNT; i++) {
        karst_gpu_program_destroy(gpu, passes->programs[i]);
    }
    for (int i = 0; i < IMAGE_COUNT; i++) {
        karst_gpu_buffer_destroy(gpu, passes->images[i]);
    }
}

// Images only grow, and by an eighth more than is asked, so that resizing a window rarely waits.
karst_result karst_passes_provide(karst_passes *passes, karst_gpu *gpu, image_id image,
                                  uint64_t bytes, device_address *address) {
    if (bytes > passes->image_bytes[image]) {
        bytes += passes->images[image] ? bytes / 8 : 0;
        karst_gpu_buffer_destroy(gpu, passes->images[image]);
        passes->images[image] = NULL;
        passes->image_bytes[image] = 0;
        TRY(karst_gpu_buffer_create(gpu, bytes, "an image", &passes->images[image]));
        passes->image_bytes[image] = bytes;
    }
    *address = karst_gpu_address(passes->images[image]);
    return KARST_OK;
}

// They have room for the whole frame, so that a change of render scale allocates nothing.
static karst_result provide_images(karst_passes *passes, karst_gpu *gpu, frame_constants *frame) {
    uint64_t pixels = (uint64_t)frame->result.width * frame->result.height;
    uint64_t tiles =
        (uint64_t)groups(frame->result.width, TILE_SIZE) * groups(frame->result.height, TILE_SIZE);
    TRY(karst_passes_provide(passes, gpu, IMAGE_BEAMS, tiles * BEAM_BYTES, &frame->beams));
    TRY(karst_passes_provide(passes, gpu, IMAGE_TEXELS, pixels * TEXEL_BYTES, &frame->texels));
    TRY(karst_passes_provide(passes, gpu, IMAGE_COLOURS, pixels * sizeof(uint32_t),
                             &frame->colours));
    return karst_passes_provide(passes, gpu, IMAGE_OPENNESS, sizeof(uint32_t), &frame->openness);
}

karst_result karst_passes_run(karst_passes *passes, karst_gpu *gpu, program_id program, uint32_t x,
                              uint32_t y) {
    static const karst_shader shaders[PROGRAM_COUNT] = {
        [PROGRAM_BEAM] = {karst_beam_words, sizeof karst_beam_words},
        [PROGRAM_HIT] = {karst_hit_words, sizeof karst_hit_words},
        [PROGRAM_INSPECT] = {karst_hit_words, sizeof karst_hit_words},
        [PROGRAM_SKY] = {karst_sky_words, sizeof karst_sky_words},
        [PROGRAM_SHADE] = {karst_shade_words, sizeof karst_shade_words},
        [PROGRAM_BRUSH] = {karst_brush_words, sizeof karst_brush_words},
        [PROGRAM_SCALE] = {karst_scale_words, sizeof karst_scale_words},
        [PROGRAM_OVERLAY] = {karst_overlay_words, sizeof karst_overlay_words},
        [PROGRAM_DEPTH] = {karst_depth_words, sizeof karst_depth_words},
    };
    if (!passes->programs[program]) {
        TRY(karst_gpu_program_create(gpu, shaders[program], program == PROGRAM_INSPECT,
                                     &passes->programs[program]));
    }
    karst_gpu_dispatch(gpu, passes->programs[program], x, y);
    return KARST_OK;
}

karst_result karst_passes_record(karst_passes *passes, karst_gpu *gpu, frame_constants *frame) {
    TRY(provide_images(passes, gpu, frame));
    TRY(karst_gpu_set_constants(gpu, frame, sizeof *frame));
    karst_gpu_clear(gpu, passes->images[IMAGE_OPENNESS], 0, sizeof(uint32_t));
    karst_gpu_barrier(gpu);
    karst_gpu_mark(gpu);

    uint32_t across = groups(frame->width, GROUP_WIDTH);
    uint32_t down = groups(frame->height, GROUP_HEIGHT);
    if (frame->skips & SKIP_BEAMS) {
        TRY(karst_passes_run(passes, gpu, PROGRAM_BEAM, frame->tiles_across,
                             groups(frame->height, TILE_SIZE)));
    }
    bool inspecting = frame->show_steps || frame->skips != EVERY_SKIP;
    TRY(karst_passes_run(passes, gpu, inspecting ? PROGRAM_INSPECT : PROGRAM_HIT, across, down));
    karst_gpu_mark(gpu);

    if (!frame->show_steps && frame->daylight > 0) {
        TRY(karst_passes_run(passes, gpu, PROGRAM_SKY, SKY_RAYS, 1));
    }
    karst_gpu_mark(gpu);

    if (!frame->show_steps) {
        TRY(karst_passes_run(passes, gpu, PROGRAM_SHADE, across, down));
    }
    karst_gpu_mark(gpu);
    return KARST_OK;
}

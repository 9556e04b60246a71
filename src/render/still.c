// Drawing a frame until it has settled.
#include "base/error.h"
#include "render/options.h"
#include "render/renderer.h"

#include <math.h>

enum {
    GPU_FRAMES = 96,
    SOFTWARE_FRAMES = 5,
    REFERENCE_FACTOR = 8,
    ROUGH_FRAMES = 12,
};

// Probes take many frames to pass light around, and few pixels. The scale rises from an eighth to a
// half of the frame's own, so that the light's history is sharp enough by the end.
static karst_result settle_probes(karst_renderer *renderer, karst_frame_desc rough) {
    float scale = rough.render_scale;
    rough.antialiasing = false;
    rough.bloom = 0;
    for (int i = 0; i < ROUGH_FRAMES; i++) {
        float progress = (float)i / (ROUGH_FRAMES - 1);
        rough.render_scale =
            fmaxf(scale * exp2f(2 * powf(progress, 3) - 3), KARST_MIN_RENDER_SCALE);
        TRY(karst_render(renderer, &rough));
        rough.restart = false;
    }
    return KARST_OK;
}

karst_result karst_render_still(karst_renderer *renderer, const karst_frame_desc *desc) {
    REQUIRE(renderer);
    const karst_gpu_info *device = karst_gpu_describe(renderer->gpu);
    karst_frame_desc frame;
    lens_list lenses;
    TRY(karst_frame_read(desc, device->presents, &frame, &lenses));
    frame.wait_until_current = true;
    frame.seconds = INFINITY;
    frame.lighting = has_mirror(renderer) ? frame.lighting : KARST_LIGHTING_PLAIN;
    bool gathers = frame.debug_view == KARST_DEBUG_NONE &&
                   (frame.antialiasing || frame.lighting != KARST_LIGHTING_PLAIN);
    if (!gathers) {
        return karst_render(renderer, &frame);
    }
    if (device->software && frame.lighting == KARST_LIGHTING_FULL) {
        TRY(settle_probes(renderer, frame));
        frame.restart = false;
    }
    int frames = device->software ? SOFTWARE_FRAMES : GPU_FRAMES;
    frames *= frame.lighting == KARST_LIGHTING_REFERENCE ? REFERENCE_FACTOR : 1;
    for (; frames > 0; frames--) {
        TRY(karst_render(renderer, &frame));
        frame.restart = false;
    }
    return KARST_OK;
}

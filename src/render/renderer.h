// What a renderer is made of.
#ifndef KARST_RENDER_RENDERER_H
#define KARST_RENDER_RENDERER_H

#include "base/error.h"
#include "render/ghost.h"
#include "render/mirror.h"
#include "render/passes.h"

struct karst_renderer {
    karst_heap heap;
    karst_gpu *gpu;
    karst_renderer_desc options; // What it points to lasted only for karst_renderer_create().
    karst_raster_desc raster_options;

    // From here on, all starts from zero with each world.
    karst_world *world;
    karst_mirror mirror;
    karst_int3 nearest_corner; // Of a chunk, to the last frame's eye.
    bool gave_way;             // The last frame had no time for uploads.
    karst_consumer consumer;   // Attached to the world's streamer.

    karst_frame_desc desc; // The newest frame's. What it points to lasts only for karst_render().
    lens_list lenses;
    render_view views[KARST_MAX_VIEWS];
    render_view spare_view; // For the pixel centres' rays.
    uint32_t drawn_views; // Those whose images hold a whole frame: 0 at first and after a failure.

    visibility_shared visibility;
    lighting_shared lighting;
    raster_shared raster;
    compose_shared compose;
    karst_ghost ghost;
    gpu_room depths; // For the game's depth buffer.
};

static inline uint64_t frame_pixels(const karst_renderer *renderer) {
    return (uint64_t)renderer->desc.width * renderer->desc.height;
}

static inline bool rasterises(const karst_renderer *renderer) {
    return renderer->raster.ground.surface != NULL;
}

// Without one, `mirror` holds only the material table.
static inline bool has_mirror(const karst_renderer *renderer) {
    return renderer->mirror.buffer != NULL;
}

// Fails unless the images hold a frame that has this view.
karst_result karst_renderer_check_drawn(const karst_renderer *renderer, uint32_t view);

static inline karst_result renderer_check_world(const karst_renderer *renderer) {
    return renderer->world
               ? KARST_OK
               : FAIL(KARST_ERROR_ARGUMENT, "the renderer has no world, since setting one failed");
}

#endif

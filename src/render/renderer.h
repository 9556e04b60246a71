// What a renderer is made of.
#ifndef KARST_RENDER_RENDERER_H
#define KARST_RENDER_RENDERER_H

#include "render/bins.h"
#include "render/mirror.h"
#include "render/passes.h"

struct karst_renderer {
    karst_heap heap;
    karst_world *world;
    karst_gpu *gpu;
    karst_mirror mirror;
    karst_consumer consumer; // Attached to the world's streamer.
    karst_passes passes;
    karst_bins bins;
    uint64_t upload_nanoseconds;
    frame_constants frame; // The last one. Its width is 0 while the images hold none.
};

// Fails unless the images hold a frame.
karst_result karst_renderer_check_drawn(const karst_renderer *renderer);

#endif

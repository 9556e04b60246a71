// The texture atlas: square tiles, each with mips of its own so that none bleeds into the next.
#ifndef KARST_RENDER_ATLAS_H
#define KARST_RENDER_ATLAS_H

#include "gpu/gpu.h"

typedef struct render_atlas {
    gpu_room texels;     // As look_constants describes them.
    uint32_t tile_count; // 0 while there is no atlas.
    uint32_t tile_shift;
} render_atlas;

#endif

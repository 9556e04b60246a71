// The light samples: an octree of the exposed emissive voxels around the eye, which the GPU builds
// from the mirror. The CPU only tells it which chunks to look at.
#ifndef KARST_RENDER_EMITTERS_H
#define KARST_RENDER_EMITTERS_H

#include "base/box.h"
#include "render/stage.h"

typedef struct karst_emitters {
    gpu_room nodes, masks, ledger;
    karst_int3 low;                     // The window's lowest chunk.
    uint64_t due[EMITTER_CHUNKS / 64];  // The slots whose part of the tree may be out of date.
    uint64_t held[EMITTER_CHUNKS / 64]; // Those that may have samples.
    bool has_moved;                     // Since the top of the tree was made.
} karst_emitters;

static inline karst_int3 emitters_corner(const karst_emitters *emitters) {
    return int3_scale(emitters->low, KARST_CHUNK_SIZE);
}

// Centres the window on a view's eye, and takes the mirror's news.
karst_result karst_emitters_prepare(karst_renderer *renderer, const frame_constants *frame);

// Brings the tree up to date.
karst_result karst_emitters_record(karst_renderer *renderer);

#endif

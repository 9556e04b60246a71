// Sorting an overlay's items into bins of pixels, so that a pixel meets only those near it.
#ifndef KARST_RENDER_BINS_H
#define KARST_RENDER_BINS_H

#include "render/overlay.h"

// Zero it to start.
typedef struct karst_bins {
    ARRAY(uint32_t) cursors; // One for each bin of the frame.
    // Two words for each bin that has items, and for one past the last: x + (y << 16), in bins, and
    // the index in this array at which its list starts. The lists of items follow, in order.
    ARRAY(uint32_t) words;
    uint32_t count;
} karst_bins;

// Fails if the items cover more than KARST_MAX_OVERLAY_COVER pixels, counted in whole bins.
karst_result karst_bins_fill(karst_bins *bins, karst_heap *heap, const karst_overlay *overlay,
                             uint32_t width, uint32_t height);

void karst_bins_release(karst_bins *bins, karst_heap *heap);

#endif

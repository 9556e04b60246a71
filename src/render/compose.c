// From the traced scene to the finished frame: the brush, scaling up and the overlay.
#include "render/compose.h"

#include "base/error.h"
#include "render/brush.h"

#include <string.h>

enum { UPLOAD_PIECE = GPU_STAGING_BYTES / 4, GROUPS_ACROSS = 1024, LEAST_OVERLAY_BYTES = 1 << 20 };

static bool is_scaled(const frame_constants *frame) {
    return frame->width != frame->result.width || frame->height != frame->result.height;
}

static karst_result upload(karst_renderer *renderer, size_t offset, const void *bytes,
                           size_t size) {
    for (size_t done = 0; done < size; done += UPLOAD_PIECE) {
        size_t piece = MIN(size - done, UPLOAD_PIECE);
        void *staged = NULL;
        TRY(karst_gpu_upload(renderer->gpu, renderer->passes.images[IMAGE_OVERLAY], offset + done,
                             piece, &staged));
        memcpy(staged, (const uint8_t *)bytes + done, piece);
    }
    return KARST_OK;
}

static karst_result upload_overlay(karst_renderer *renderer, const karst_overlay *overlay) {
    result_constants *result = &renderer->frame.result;
    const karst_bins *bins = &renderer->bins;
    size_t item_bytes = overlay->count * sizeof *overlay->items;
    size_t bin_bytes = bins->words.count * sizeof *bins->words.items;
    TRY(karst_passes_provide(&renderer->passes, renderer->gpu, IMAGE_OVERLAY,
                             MAX(item_bytes + bin_bytes, LEAST_OVERLAY_BYTES), &result->items));
    result->bins = result->items + item_bytes;
    result->bin_count = bins->count;
    TRY(upload(renderer, 0, overlay->items, item_bytes));
    return upload(renderer, item_bytes, bins->words.items, bin_bytes);
}

karst_result karst_compose_prepare(karst_renderer *renderer, const karst_frame_desc *desc) {
    frame_constants *frame = &renderer->frame;
    uint64_t bytes = (uint64_t)desc->width * desc->height * sizeof(uint32_t);
    // At full scale the overlay is drawn straight on the traced colours.
    TRY(karst_passes_provide(&renderer->passes, renderer->gpu,
                             is_scaled(frame) ? IMAGE_SCALED : IMAGE_COLOURS, bytes,
                             &frame->result.colours));
    if (renderer->bins.count > 0) {
        TRY(upload_overlay(renderer, desc->overlay));
    }
    return karst_brush_place(desc, frame);
}

karst_result karst_compose_record(karst_renderer *renderer) {
    karst_passes *passes = &renderer->passes;
    karst_gpu *gpu = renderer->gpu;
    const frame_constants *frame = &renderer->frame;
    const brush_constants *brush = &frame->brush;
    if (brush->left < brush->right && brush->top < brush->bottom) {
        TRY(karst_passes_run(passes, gpu, PROGRAM_BRUSH,
                             groups(brush->right - brush->left, GROUP_WIDTH),
                             groups(brush->bottom - brush->top, GROUP_HEIGHT)));
    }
    if (is_scaled(frame)) {
        TRY(karst_passes_run(passes, gpu, PROGRAM_SCALE, groups(frame->result.width, SCALE_GROUP),
                             groups(frame->height, SCALE_ROWS)));
    }
    if (frame->result.bin_count > 0) {
        uint32_t total = groups(frame->result.bin_count, BINS_IN_GROUP);
        TRY(karst_passes_run(passes, gpu, PROGRAM_OVERLAY, MIN(total, GROUPS_ACROSS),
                             groups(total, GROUPS_ACROSS)));
    }
    karst_gpu_mark(gpu);
    return KARST_OK;
}

const karst_gpu_buffer *karst_composed(const karst_renderer *renderer) {
    return renderer->passes.images[is_scaled(&renderer->frame) ? IMAGE_SCALED : IMAGE_COLOURS];
}

// Bloom: a pyramid of ever coarser copies of the radiance, and then their sum.
#include "base/error.h"
#include "render/passes.h"

#include <bloom_comp.h>
#include <math.h>

// Light spreads evenly over the octaves between these shares of the view's height. So a glow keeps
// its look at any size and render scale.
#define NARROWEST_OCTAVE (-8.0F)
#define WIDEST_OCTAVE (-2.5F)

static uint64_t bytes_of(bloom_level level) {
    return (uint64_t)level.width * level.height * RADIANCE_BYTES;
}

// Gives the bytes that all levels take.
static uint64_t lay_out(bloom_level *levels, device_address first, uint32_t width,
                        uint32_t height) {
    uint64_t bytes = 0;
    for (int i = 0; i < BLOOM_LEVELS; i++) {
        levels[i] = (bloom_level){first + bytes, groups(width, BLOOM_CELL << i),
                                  groups(height, BLOOM_CELL << i)};
        bytes += bytes_of(levels[i]);
    }
    return bytes;
}

// The share of the glow that comes from a level and all coarser ones.
static float share_from(int level, uint32_t height) {
    float octave = log2f((float)(BLOOM_CELL << level) / (float)height) - 0.5F;
    float share = fminf((WIDEST_OCTAVE - octave) / (WIDEST_OCTAVE - NARROWEST_OCTAVE), 1);
    return level == 0 ? 1 : level < BLOOM_LEVELS ? fmaxf(share, 0) : 0;
}

static karst_result run(karst_gpu *gpu, uint32_t step, bloom_arguments levels) {
    return karst_gpu_run(
        gpu, &(gpu_dispatch){SHADER(bloom), .constants = {[4] = step}, ARGUMENTS(levels),
                             OVER_PIXELS(levels.target.width, levels.target.height)});
}

karst_result karst_bloom_record(karst_gpu *gpu, render_view *view, bloom_level *glow) {
    const frame_constants *frame = &view->frame;
    bloom_level levels[BLOOM_LEVELS];
    uint64_t bytes = lay_out(levels, 0, frame->full_width, frame->full_height);
    TRY(karst_gpu_provide(gpu, &view->compose.bloom, bytes, "the bloom"));
    lay_out(levels, view->compose.bloom.address, frame->width, frame->height);
    *glow = levels[0];

    TRY(run(gpu, BLOOM_GATHER, (bloom_arguments){.target = levels[0]}));
    bloom_arguments sum = {.target = levels[0]};
    for (int i = 0; share_from(i, frame->height) > 0; i++) {
        sum.shares[i] = share_from(i, frame->height) - share_from(i + 1, frame->height);
        TRY(i > 0 ? run(gpu, BLOOM_HALVE, (bloom_arguments){levels[i - 1], .target = levels[i]})
                  : KARST_OK);
    }
    return run(gpu, BLOOM_SUM, sum);
}

// Sizing the probes' lattices, and recording their passes.
#include "base/error.h"
#include "render/renderer.h"

#include <place_comp.h>
#include <probe_comp.h>

enum { ROWS_PER_REACH = 24, DISPATCH_BYTES = 3 * sizeof(uint32_t) };

// A small picture has fewer probes, or they would outnumber its pixels.
static uint32_t reach_for(const karst_frame_desc *desc, uint32_t rows) {
    return MIN(desc->probe_reach, KARST_MIN_PROBE_REACH + rows / ROWS_PER_REACH);
}

// As probes_across() in probes.glsl.
static uint32_t probes_across(uint32_t reach) {
    return 2 * reach + 4;
}

karst_result karst_probes_prepare(karst_renderer *renderer) {
    karst_gpu *gpu = renderer->gpu;
    karst_probes *probes = &renderer->lighting.probes;
    uint32_t across = probes_across(reach_for(&renderer->desc, renderer->desc.height));
    while (1U << probes->side_shift < across) {
        probes->side_shift++;
    }
    uint64_t count = (uint64_t)PROBE_LEVELS << 3 * probes->side_shift;
    TRY(karst_gpu_provide(gpu, &probes->probes, count * PROBE_BYTES, "the probes"));
    TRY(karst_gpu_provide(gpu, &probes->memories, count * PROBE_MEMORY_BYTES, "the probes"));
    TRY(karst_gpu_provide(gpu, &probes->wishes, count * sizeof(uint32_t), "the probes"));
    return karst_gpu_provide(gpu, &probes->queue, DISPATCH_BYTES + count * sizeof(uint32_t),
                             "the probes");
}

void karst_probes_describe(karst_renderer *renderer, frame_constants *frame) {
    karst_probes *probes = &renderer->lighting.probes;
    light_constants *light = &frame->light;
    light->probes = probes->probes.address;
    light->memories = probes->memories.address;
    light->wishes = probes->wishes.address;
    light->queue = probes->queue.address;
    light->probe_side_shift = probes->side_shift;
    light->probe_reach = reach_for(&renderer->desc, frame->height);
    light->serial = ++probes->serial;
}

karst_result karst_probes_record(karst_renderer *renderer, const light_constants *light) {
    karst_gpu *gpu = renderer->gpu;
    uint32_t across = probes_across(light->probe_reach);
    uint32_t count = PROBE_LEVELS * across * across * across;
    TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(place), .constants = {WALK_CONSTANTS(renderer)},
                                           .groups = {groups(count, PLACE_GROUP)}}));
    return karst_gpu_run(gpu, &(gpu_dispatch){SHADER(probe), .constants = {FEW_RAYS(renderer)},
                                              .overlaps = true,
                                              .indirect = renderer->lighting.probes.queue.buffer});
}

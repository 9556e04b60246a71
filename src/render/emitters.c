// Keeping the octree of light samples in step with the mirror and the eye.
#include "base/bits.h"
#include "base/error.h"
#include "render/renderer.h"

#include <merge_comp.h>
#include <survey_comp.h>

#include <string.h>

enum { SLOT_WORDS = EMITTER_CHUNKS / 64, MASK_BYTES = BRICK_VOXELS / 8 };

static karst_int3 chunk_in_slot(karst_int3 low, int32_t slot) {
    enum { WRAP = EMITTER_WINDOW - 1 };
    return int3_add(low, (karst_int3){(slot - low.x) & WRAP,
                                      ((slot >> EMITTER_WINDOW_SHIFT) - low.y) & WRAP,
                                      ((slot >> 2 * EMITTER_WINDOW_SHIFT) - low.z) & WRAP});
}

static void move_window(karst_emitters *emitters, karst_int3 low) {
    if (int3_equal(emitters->low, low)) {
        return;
    }
    karst_box before = box_cube(emitters->low, EMITTER_WINDOW);
    for (int32_t slot = 0; slot < EMITTER_CHUNKS; slot++) {
        emitters->due[slot / 64] |= (uint64_t)!box_holds(before, chunk_in_slot(low, slot))
                                    << slot % 64;
    }
    emitters->low = low;
    emitters->has_moved = true;
}

karst_result karst_emitters_prepare(karst_renderer *renderer, const frame_constants *frame) {
    karst_gpu *gpu = renderer->gpu;
    karst_emitters *emitters = &renderer->lighting.emitters;
    TRY(karst_gpu_provide(gpu, &emitters->nodes, (uint64_t)FIRST_NODE(BRICK_DEPTH + 1) * NODE_BYTES,
                          "the light samples' tree"));
    TRY(karst_gpu_provide(gpu, &emitters->masks, (uint64_t)EMITTER_MASKS * MASK_BYTES,
                          "the light samples"));
    TRY(karst_gpu_provide(gpu, &emitters->ledger, LEDGER_BYTES, "the light samples' ledger"));

    karst_int3 eye = int3_add(frame->origin, frame->eye_voxel);
    karst_int3 middle = int3_add(eye, int3_splat(KARST_CHUNK_SIZE / 2));
    move_window(emitters, int3_subtract(int3_shift_down(middle, CHUNK_SHIFT),
                                        int3_splat(EMITTER_WINDOW / 2)));
    mirror_news *news = &renderer->mirror.news;
    for (size_t i = 0; i < SLOT_WORDS; i++) {
        emitters->due[i] |= news->slots[i];
    }
    memset(news->slots, 0, sizeof news->slots);
    news->watched = box_cube(int3_subtract(emitters->low, int3_splat(1)), EMITTER_WINDOW + 2);
    return KARST_OK;
}

static bool may_glow(const karst_mirror *mirror, karst_int3 chunk) {
    const mirror_node *node = mirror_find(mirror, chunk_key(chunk, 0));
    return node && node->mirrored && (node->chunk->materials & mirror->glowing) != 0;
}

// Lists the due slots that have samples or may get some. `held` receives those that may get some.
static uint32_t list_slots(const karst_emitters *emitters, const karst_mirror *mirror,
                           uint32_t *slots, uint64_t *held) {
    uint32_t count = 0;
    for (uint32_t word = 0; word < SLOT_WORDS; word++) {
        held[word] = emitters->held[word] & ~emitters->due[word];
        for (uint64_t due = emitters->due[word]; due != 0; due &= due - 1) {
            uint32_t slot = 64 * word + lowest_bit(due);
            bool is_filled = may_glow(mirror, chunk_in_slot(emitters->low, (int32_t)slot));
            held[word] |= (uint64_t)is_filled << slot % 64;
            if (is_filled || emitters->held[word] >> slot % 64 & 1) {
                slots[count++] = slot;
            }
        }
    }
    return count;
}

static karst_result merge(karst_gpu *gpu, uint32_t depth, uint32_t count) {
    emitter_arguments level = {depth, count};
    return karst_gpu_run(gpu, &(gpu_dispatch){SHADER(merge), ARGUMENTS(level),
                                              .groups = {groups(count, EMITTER_GROUP)}});
}

static karst_result survey(karst_renderer *renderer, const uint32_t *slots, uint32_t count) {
    karst_gpu *gpu = renderer->gpu;
    const karst_emitters *emitters = &renderer->lighting.emitters;
    TRY(karst_gpu_write(gpu, emitters->ledger.buffer, LEDGER_SLOTS_OFFSET, slots,
                        count * sizeof *slots));
    karst_gpu_barrier(gpu);
    TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(survey), .constants = {WALK_CONSTANTS(renderer)},
                                           .groups = {count * CHUNK_BRICKS / EMITTER_GROUP}}));
    for (uint32_t depth = BRICK_DEPTH - 1; depth > CHUNK_DEPTH; depth--) {
        TRY(merge(gpu, depth, count << 3 * (depth - CHUNK_DEPTH)));
    }
    return KARST_OK;
}

karst_result karst_emitters_record(karst_renderer *renderer) {
    karst_emitters *emitters = &renderer->lighting.emitters;
    uint32_t slots[EMITTER_CHUNKS];
    uint64_t held[SLOT_WORDS];
    uint32_t count = list_slots(emitters, &renderer->mirror, slots, held);
    // Until all is recorded, a failure must leave every listed slot to be surveyed again.
    for (size_t i = 0; i < SLOT_WORDS; i++) {
        emitters->held[i] |= held[i];
    }
    TRY(count > 0 ? survey(renderer, slots, count) : KARST_OK);
    for (int depth = CHUNK_DEPTH; depth >= 0 && (count > 0 || emitters->has_moved); depth--) {
        TRY(merge(renderer->gpu, (uint32_t)depth, 8U << 3 * depth));
    }
    memcpy(emitters->held, held, sizeof held);
    memset(emitters->due, 0, sizeof emitters->due);
    emitters->has_moved = false;
    return KARST_OK;
}

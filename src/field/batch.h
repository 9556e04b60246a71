// The interpreter's kernels, which run a tape over a batch of points, an instruction at a time.
#ifndef KARST_FIELD_BATCH_H
#define KARST_FIELD_BATCH_H

#include "field/tape.h"

enum {
    BATCH_STEP = 4,   // A batch is a multiple of this many points,
    BATCH_MOST = 256, // and no more than this.
    BATCH_LAYER = 32, // The points of one layer of a grid.
    BATCH_ROOM = BATCH_LAYER * KARST_MAX_FIELD_REGISTERS, // Doubles for all the registers.
};

typedef struct karst_field_batch {
    _Alignas(32) double positions[3][BATCH_MOST];
    size_t count;
    // The points are layers of BATCH_LAYER that differ only in y. Only the first layer's x and z
    // are given, and whatever does not depend on y is worked out for that layer alone. Such a batch
    // has no gradients.
    bool is_layered;
    bool wants_values, wants_gradients, wants_materials;
    float values[BATCH_MOST], gradients[3][BATCH_MOST], materials[BATCH_MOST];
} karst_field_batch;

// The most points that a batch of a tape may have.
static inline size_t batch_capacity(const karst_field_tape *tape, bool wants_gradients) {
    size_t fitting = BATCH_ROOM / (MAX(tape->register_count, 1) * (wants_gradients ? 4 : 1));
    return MIN(fitting / BATCH_STEP * BATCH_STEP, BATCH_MOST);
}

void karst_field_batch_reference(const karst_field_tape *tape, karst_field_batch *batch);
void karst_field_batch_avx2(const karst_field_tape *tape, karst_field_batch *batch);

static inline void batch_run(const karst_field_tape *tape, karst_field_batch *batch) {
#ifdef KARST_X86_64
    if (tape->simd != SIMD_NONE) {
        karst_field_batch_avx2(tape, batch);
        return;
    }
#endif
    karst_field_batch_reference(tape, batch);
}

// One operation on plain numbers. The slopes of operands that it lacks are 0.
double karst_field_operate(uint32_t operation, const double in[3], uint32_t seed, double slopes[3]);

#endif

// The reference interpreter, and the cut of a list of points into batches.
#include "base/bits.h"
#include "field/batch_lanes.h"

void karst_field_batch_reference(const karst_field_tape *tape, karst_field_batch *batch) {
    interpret(tape, batch);
}

double karst_field_operate(uint32_t operation, const double in[3], uint32_t seed,
                           double slopes[3]) {
    slopes[0] = slopes[1] = slopes[2] = 0;
    return operate(operation, in, seed, slopes);
}

static void copy_results(const karst_field_batch *batch, size_t first, size_t count,
                         const karst_field_outputs *outputs) {
    if (outputs->values) {
        memcpy(outputs->values + first, batch->values, count * sizeof(float));
    }
    for (size_t i = 0; outputs->gradients && i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            outputs->gradients[3 * (first + i) + axis] = batch->gradients[axis][i];
        }
    }
    for (size_t i = 0; outputs->materials && i < count; i++) {
        outputs->materials[first + i] = (uint16_t)batch->materials[i];
    }
}

void karst_field_tape_run(const karst_field_tape *tape, const double *const positions[3],
                          size_t count, const karst_field_outputs *outputs) {
    karst_field_batch batch;
    batch.is_layered = false;
    batch.wants_values = outputs->values != NULL;
    batch.wants_gradients = outputs->gradients != NULL;
    batch.wants_materials = outputs->materials != NULL;
    size_t capacity = batch_capacity(tape, batch.wants_gradients);
    for (size_t first = 0; first < count; first += capacity) {
        size_t taken = MIN(count - first, capacity);
        batch.count = align_up(taken, BATCH_STEP);
        for (int axis = 0; axis < 3; axis++) {
            memset(&batch.positions[axis][batch.count - BATCH_STEP], 0,
                   BATCH_STEP * sizeof(double));
            memcpy(batch.positions[axis], positions[axis] + first, taken * sizeof(double));
        }
        batch_run(tape, &batch);
        copy_results(&batch, first, taken, outputs);
    }
}

// The interpreter, four points at a time.
#define REALS_AVX2
#include "field/batch_lanes.h"

void karst_field_batch_avx2(const karst_field_tape *tape, karst_field_batch *batch) {
    interpret(tape, batch);
}

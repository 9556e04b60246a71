// Noise for Karst's own generators, which embed it and need no checks on their grids.
#ifndef KARST_FIELD_NOISE_H
#define KARST_FIELD_NOISE_H

#include "base/cpu.h"
#include "field/octave.h"

typedef struct karst_octave_sum {
    karst_octave octaves[KARST_MAX_OCTAVES];
    uint32_t count;
    karst_simd simd;
} karst_octave_sum;

// Checks a whole description, and works out its octaves.
karst_result karst_octave_sum_init(karst_octave_sum *sum, const karst_noise_desc *desc);

// Writes `count` samples, `step` voxels apart, all within ±(2^30 + 2^29). Call it from within
// karst_with_standard_floats().
void karst_octave_sum_fill(const karst_octave_sum *sum, karst_int3 origin, karst_int3 count,
                           karst_int3 step, float *samples);

#endif

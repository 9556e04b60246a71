// Which kernels this processor can run.
#ifndef KARST_BASE_CPU_H
#define KARST_BASE_CPU_H

#include "base/compiler.h"

// Each set includes those before it.
typedef enum karst_simd {
    SIMD_NONE,
    SIMD_AVX2,   // With FMA, BMI1, BMI2, LZCNT and POPCNT.
    SIMD_AVX512, // F, BW, DQ and VL.
} karst_simd;

// The best set of this processor, capped by KARST_SIMD. The first call reads the environment.
karst_simd karst_simd_detect(void);

#endif

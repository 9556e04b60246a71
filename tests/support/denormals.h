// The mode in which a processor flushes denormals to zero, as games and audio threads often set it.
#ifndef KARST_TESTS_DENORMALS_H
#define KARST_TESTS_DENORMALS_H

#include "base/compiler.h"

#include <float.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef KARST_X86_64
#include <xmmintrin.h>
#endif

// Lasts until fesetenv(). It is false on a processor whose switch is not known here.
static inline bool flush_denormals(void) {
#if defined(KARST_X86_64)
    _mm_setcsr(_mm_getcsr() | 0x8040); // FTZ and DAZ.
    return true;
#elif defined(__aarch64__)
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24)); // FZ.
    return true;
#else
    return false;
#endif
}

static inline bool denormals_are_flushed(void) {
    volatile float least = FLT_MIN;
    volatile float half = least / 2;
    return half == 0;
}

#endif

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

// Gives the new state, which stays false on a processor whose switch is not known here. MinGW's
// fesetenv(FE_DFL_ENV) does not turn it off.
static inline bool flush_denormals(bool flushes) {
#if defined(KARST_X86_64)
    const unsigned bits = 0x8040; // FTZ and DAZ.
    _mm_setcsr(flushes ? _mm_getcsr() | bits : _mm_getcsr() & ~bits);
#elif defined(__aarch64__)
    const uint64_t bit = 1U << 24; // FZ.
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(flushes ? control | bit : control & ~bit));
#else
    flushes = false;
#endif
    return flushes;
}

static inline bool denormals_are_flushed(void) {
    volatile float least = FLT_MIN;
    volatile float half = least / 2;
    return half == 0;
}

#endif

// Which kernels this processor can run.
#include "base/cpu.h"

#include "base/atomic.h"
#include "base/text.h"

#include <karst/base.h>

#include <stdlib.h>

static const char *const simd_names[] = {"none", "avx2", "avx512"};

#if defined(KARST_X86_64) && defined(_MSC_VER)
#include <intrin.h>

static bool has_all(uint64_t bits, uint64_t wanted) {
    return (bits & wanted) == wanted;
}

static karst_simd supported_simd(void) {
    enum { FMA = 1 << 12, OSXSAVE = 1 << 27, BMI1 = 1 << 3, AVX2 = 1 << 5, BMI2 = 1 << 8 };
    const uint32_t avx512 = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;
    int basic[4];
    int extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    if (!has_all(basic[2], FMA | OSXSAVE) || !has_all(_xgetbv(0), 0x06) ||
        !has_all(extended[1], BMI1 | AVX2 | BMI2)) {
        return SIMD_NONE;
    }
    return has_all(_xgetbv(0), 0xE6) && has_all(extended[1], avx512) ? SIMD_AVX512 : SIMD_AVX2;
}
#elif defined(KARST_X86_64)
static karst_simd supported_simd(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) {
        return SIMD_NONE;
    }
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return avx512 ? SIMD_AVX512 : SIMD_AVX2;
}
#else
static karst_simd supported_simd(void) {
    return SIMD_NONE;
}
#endif

static karst_simd capped_simd(void) {
    karst_simd supported = supported_simd();
    const char *cap = getenv("KARST_SIMD");
    for (karst_simd simd = SIMD_NONE; cap && simd < supported; simd++) {
        if (karst_same_name(cap, simd_names[simd])) {
            return simd;
        }
    }
    return supported;
}

// The meshers have no object to keep the answer in. Threads that race store the same value.
karst_simd karst_simd_detect(void) {
    static karst_atomic known; // One more than the answer.
    if (counter_get(&known) == 0) {
        counter_set(&known, capped_simd() + 1);
    }
    return (karst_simd)(counter_get(&known) - 1);
}

const char *karst_simd_name(void) {
    return simd_names[karst_simd_detect()];
}

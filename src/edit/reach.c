// Distances past the band, for any processor.
#include "edit/reach_loops.h"

void karst_reach_fill(const karst_reach *reach, int32_t range, bool blurs, karst_simd simd) {
#ifdef KARST_X86_64
    if (simd >= SIMD_AVX2) {
        karst_reach_fill_avx2(reach, range, blurs);
        return;
    }
#endif
    (void)simd;
    fill_reach(reach, range, blurs);
}

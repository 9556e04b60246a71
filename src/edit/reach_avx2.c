// Distances past the band, with AVX2.
#include "edit/reach_loops.h"

void karst_reach_fill_avx2(const karst_reach *reach, int32_t range, bool blurs) {
    fill_reach(reach, range, blurs);
}

// One plane of a blast's front, for any processor.
#include "edit/blast_plane_loops.h"

void karst_blast_plane_fill(const karst_blast_plane *plane, karst_simd simd) {
#ifdef KARST_X86_64
    if (simd >= SIMD_AVX2) {
        karst_blast_plane_fill_avx2(plane);
        return;
    }
#endif
    (void)simd;
    fill_plane(plane);
}

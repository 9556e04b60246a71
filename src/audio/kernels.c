// The plain kernels, and the choice of the best.
#include "audio/lanes_plain.h"

#include "audio/kernels_lanes.h"
#include "base/cpu.h"
#include "base/vector.h"

karst_audio_kernels karst_audio_kernels_plain(void) {
    return list_kernels();
}

karst_audio_kernels karst_audio_kernels_best(void) {
#ifdef KARST_X86_64
    if (karst_simd_detect() >= SIMD_AVX2) {
        return karst_audio_kernels_avx2();
    }
#endif
    return karst_audio_kernels_plain();
}

static void fill_twiddles(karst_spectrum *table, size_t row_length, size_t points) {
    for (size_t i = 0; i < points; i++) {
        size_t row = i / row_length, column = i % row_length;
        double angle = -2 * PI * (double)(row * column) / (double)points;
        table->real[i] = (float)cos(angle);
        table->imaginary[i] = (float)sin(angle);
    }
}

void karst_twiddles_init(karst_twiddles *twiddles) {
    fill_twiddles(&twiddles->outer, BLOCK, BINS);
    fill_twiddles(&twiddles->inner, LANES, BLOCK);
}

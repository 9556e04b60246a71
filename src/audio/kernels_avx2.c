// The kernels with AVX2.
#include "audio/lanes_avx2.h"

#include "audio/kernels_lanes.h"

karst_audio_kernels karst_audio_kernels_avx2(void) {
    return list_kernels();
}

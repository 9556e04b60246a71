// One octave of noise, eight samples at a time.
#include "field/octave_lanes.h"

void karst_noise_strip_avx2(const karst_noise_strip *strip) {
    sample_strip(strip);
}

// One octave of noise, sixteen samples at a time.
#include "field/octave_lanes.h"

void karst_noise_strip_avx512(const karst_noise_strip *strip) {
    sample_strip(strip);
}

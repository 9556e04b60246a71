// Diffuse-field equalisation. A measured head also holds its loudspeaker, its microphones and its
// ear canals, which no listener should hear. They are what all directions have in common, so the
// inverse of the mean spectrum takes them out. Both ears get the same filter, of minimum phase.
#include "audio/head.h"

#define MOST_BOOST 100.0F   // Of power, over that at the mean level.
#define BASS_SECONDS 0.0025 // A hump as long as this holds little above 400 Hz.

// The mean power of an ear, over all directions.
static void find_diffuse_field(const karst_head *head, float power[BINS]) {
    for (size_t i = 0; i < 2 * HEAD_CELLS; i++) {
        const karst_spectrum *filter = &head->bearings[head->nearest[i / 2]].filters[i % 2];
        for (size_t at = 0; at < BINS; at++) {
            power[at] += (filter->real[at] * filter->real[at] +
                          filter->imaginary[at] * filter->imaginary[at]) /
                         (2 * HEAD_CELLS);
        }
    }
}

// Gives the filter that brings the diffuse field to `level`. Folding its cepstrum onto the positive
// times makes its phase the least.
static karst_spectrum invert(const karst_shaper *tools, const float power[BINS], float level,
                             size_t bins) {
    karst_spectrum cepstrum = {0}, inverse;
    for (size_t k = 0; k < BINS; k++) {
        float found = power[place_of_bin(MIN(MIN(k, BINS - k), bins))];
        cepstrum.real[place_of_bin(k)] = logf(level / MAX(found, level / MOST_BOOST)) / 2;
    }
    tools->kernels.transform_back(&tools->twiddles, &cepstrum);
    for (size_t i = 0; i < BINS; i++) {
        cepstrum.real[i] *= (i % (BINS / 2) == 0 ? 1.0F : 2.0F * (i < BINS / 2)) / BINS;
        cepstrum.imaginary[i] = 0;
    }
    tools->kernels.transform(&tools->twiddles, cepstrum.real, cepstrum.imaginary, &inverse);
    for (size_t at = 0; at < BINS; at++) {
        const float size = expf(inverse.real[at]), phase = inverse.imaginary[at];
        inverse.real[at] = size * cosf(phase);
        inverse.imaginary[at] = size * sinf(phase);
    }
    return inverse;
}

// A head is too small to shade low notes, and its measurement has lost them. A hump after the onset
// makes up the taps' sum, which is the gain at 0 Hz.
static void restore_bass(float taps[HEAD_TAPS], double rate, float gain) {
    const size_t length = (size_t)MIN(BASS_SECONDS * rate, HEAD_TAPS - HEAD_LEAD);
    for (size_t i = 0; i < HEAD_TAPS; i++) {
        gain -= taps[i];
    }
    for (size_t i = 0; i < length; i++) {
        float left = ((float)(length - i) - 0.5F) / (float)length;
        taps[HEAD_LEAD + i] += gain * 20 * (1 - left) * left * left * left / (float)length;
    }
}

void karst_head_equalise(karst_head *head, const karst_shaper *tools, size_t count, size_t bins) {
    const float level = 0.5F / (BINS * BINS); // The transform back makes up for that factor.
    float power[BINS] = {0};
    find_diffuse_field(head, power);
    const karst_spectrum inverse = invert(tools, power, level, bins);
    for (size_t i = 0; i < 2 * count; i++) {
        karst_spectrum *filter = &head->bearings[i / 2].filters[i % 2];
        karst_spectrum product = {0}, taps = {0};
        tools->kernels.add_product(&product, filter, &inverse);
        tools->kernels.transform_back(&tools->twiddles, &product);
        for (size_t tap = 0; tap < HEAD_TAPS; tap++) {
            taps.real[tap] = product.real[tap] * tools->window[tap] / BINS;
        }
        restore_bass(taps.real, tools->rate, sqrtf(level));
        tools->kernels.transform(&tools->twiddles, taps.real, taps.imaginary, filter);
    }
}

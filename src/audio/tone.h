// Giving each of the three bands a gain. Two second-order shelves do it, so that at a frequency f
// near a crossover c the energy is (below² + above² (f/c)⁴) / (1 + (f/c)⁴).
#ifndef KARST_AUDIO_TONE_H
#define KARST_AUDIO_TONE_H

#include "audio/desk.h"

#include <karst/acoustics.h>

typedef struct karst_tone {
    float states[4];
    karst_glide weights[SHELF_WEIGHTS];
} karst_tone;

// Up to eight signals that are filtered together. Zero it to start.
typedef struct karst_tone_batch {
    karst_shelves shelves;
    karst_tone *tones[LANES];
    float *signals[LANES];
    size_t count;
} karst_tone_batch;

karst_crossovers karst_crossovers_at(double rate);

karst_tone karst_tone_of(const float gains[KARST_BANDS]);

// Glides a tone on by a quantum, and adds it to a batch unless it would change nothing.
void karst_tone_join(karst_tone_batch *batch, const karst_desk *desk, karst_tone *tone,
                     const float gains[KARST_BANDS], float *signal);

// Filters some of the quantum: the frames from `start`, after all that are before it.
void karst_tone_filter(karst_tone_batch *batch, const karst_desk *desk, size_t start,
                       size_t frames);

#endif

// The mixer's inner loops. Every version gives the same bits. Signals are a quantum long.
#ifndef KARST_AUDIO_KERNELS_H
#define KARST_AUDIO_KERNELS_H

#include "audio/glide.h"

#include <stddef.h>

enum {
    LANES = 8,
    HEAD_TAPS = 128,
    BINS = 256,
    TAP_REACH = 80, // How far a tap may read outside its quantum, at the steepest glide.
    SHELF_WEIGHTS = 6,
    TAIL_LINES = 16,
};

// Frequency k is at place 64 (k mod 4) + k / 4.
typedef struct karst_spectrum {
    float real[BINS], imaginary[BINS];
} karst_spectrum;

typedef struct karst_twiddles {
    karst_spectrum outer; // e^(-2πi q n / 256) at 64 q + n.
    karst_spectrum inner; // e^(-2πi k l / 64) at 8 k + l.
} karst_twiddles;

// Two shelving filters in a row, for eight signals. Each is a state-variable filter whose input,
// band-pass and low-pass are summed with three weights.
typedef struct karst_shelves {
    float states[4][LANES];
    float weights[SHELF_WEIGHTS][LANES];
    float slopes[SHELF_WEIGHTS][LANES], bends[SHELF_WEIGHTS][LANES]; // Their forward differences.
} karst_shelves;

// The constants of those two filters.
typedef struct karst_crossovers {
    float of[2][3];
} karst_crossovers;

typedef struct karst_audio_kernels {
    // sum += gain × signal.
    void (*add)(float *sum, const float *signal, karst_curve gain);
    // The same with a delay that starts between 0 and 1, and cubic interpolation.
    void (*add_delayed)(float *sum, const float *signal, karst_curve delay, karst_curve gain);
    // Reads the signal at a place that starts between 0 and 1, and so from signal[-1].
    void (*resample)(float *out, const float *signal, karst_curve place);
    // In place, for a multiple of 8 frames.
    void (*shelve)(karst_shelves *shelves, const karst_crossovers *crossovers,
                   float *const signals[LANES], size_t frames);
    // Mixes the lines' outputs and an input into the lines' inputs. Rows lie a quantum apart.
    void (*scatter)(float *inputs, const float *outputs, const float *input, size_t frames);
    // The Fourier transform of 256 complex samples.
    void (*transform)(const karst_twiddles *twiddles, const float *real, const float *imaginary,
                      karst_spectrum *spectrum);
    // 256 times its inverse, in place.
    void (*transform_back)(const karst_twiddles *twiddles, karst_spectrum *spectrum);
    // sum += a × b.
    void (*add_product)(karst_spectrum *sum, const karst_spectrum *a, const karst_spectrum *b);
} karst_audio_kernels;

karst_audio_kernels karst_audio_kernels_plain(void);
karst_audio_kernels karst_audio_kernels_avx2(void);

// The best that this processor runs.
karst_audio_kernels karst_audio_kernels_best(void);

void karst_twiddles_init(karst_twiddles *twiddles);

#endif

// Measuring rendered sound, which is pairs of left and right samples.
#ifndef KARST_TESTS_LISTENING_H
#define KARST_TESTS_LISTENING_H

#include <math.h>
#include <stddef.h>

// Of both ears, in the frames from `from` up to `to`.
static inline double energy_between(const float *pairs, size_t from, size_t to) {
    double sum = 0;
    for (size_t i = 2 * from; i < 2 * to; i++) {
        sum += (double)pairs[i] * pairs[i];
    }
    return sum;
}

// The seconds to fall by 60 dB, from a line fitted to Schroeder's integral between -5 and -35 dB.
static inline double schroeder_decay(const float *pairs, size_t frames, double rate) {
    const double total = energy_between(pairs, 0, frames);
    double left = total, n = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (size_t i = 0; i < frames && left > total * pow(10, -3.5); i++) {
        if (left < total * pow(10, -0.5)) {
            double seconds = (double)i / rate, level = 10 * log10(left / total);
            n++;
            x += seconds;
            y += level;
            xx += seconds * seconds;
            xy += seconds * level;
        }
        left -= energy_between(pairs, i, i + 1);
    }
    return -60 * (n * xx - x * x) / (n * xy - x * y);
}

#endif

// Values that change without a click. Each is smoothed once a quantum, and a quadratic B-spline
// runs through those steps, so neither the value nor its slope ever jumps.
#ifndef KARST_AUDIO_GLIDE_H
#define KARST_AUDIO_GLIDE_H

#include "base/compiler.h"

#include <math.h>
#include <stdbool.h>

// The frames that are mixed at a time, whatever the callback asks for.
enum { QUANTUM = 256 };

// start + t (slope + t bend), as t runs from 0 to 1 over a quantum.
typedef struct karst_curve {
    double start;
    float slope, bend;
} karst_curve;

// Zero it to start at 0.
typedef struct karst_glide {
    double lead; // For delays, the target after the first of two smoothings.
    double before, now;
} karst_glide;

static inline karst_curve curve_steady(double value) {
    return (karst_curve){value, 0, 0};
}

static inline bool curve_is_steady(karst_curve curve) {
    return curve.slope == 0 && curve.bend == 0;
}

static inline bool curve_is_zero(karst_curve curve) {
    return curve.start == 0 && curve_is_steady(curve);
}

static inline karst_curve curve_add(karst_curve a, karst_curve b) {
    return (karst_curve){a.start + b.start, a.slope + b.slope, a.bend + b.bend};
}

// The share of the way that a glide with this time constant goes in a quantum.
static inline double glide_pace(double seconds, double rate) {
    return 1 - exp(-QUANTUM / (seconds * rate));
}

static inline karst_glide glide_at(double value) {
    return (karst_glide){value, value, value};
}

static inline bool glide_is_zero(const karst_glide *glide) {
    return glide->before == 0 && glide->now == 0;
}

static inline karst_curve glide_on(karst_glide *glide, double next) {
    karst_curve curve = {(glide->before + glide->now) / 2, (float)(glide->now - glide->before),
                         (float)(((next - glide->now) - (glide->now - glide->before)) / 2)};
    glide->before = glide->now;
    glide->now = next;
    return curve;
}

static inline karst_curve glide_gain(karst_glide *glide, double target, double pace) {
    double left = target - glide->now;
    return glide_on(glide, fabs(left) < 1e-5 ? target : glide->now + left * pace);
}

// In frames. A delay's slope is heard as pitch, so this smooths twice, and limits the slope.
static inline karst_curve glide_delay(karst_glide *glide, double target, double pace) {
    const double most = QUANTUM / 8.0;
    glide->lead += (target - glide->lead) * pace;
    double step = MAX(MIN((glide->lead - glide->now) * pace, most), -most);
    bool has_arrived = fabs(target - glide->now) + fabs(target - glide->lead) < 1e-3;
    return glide_on(glide, has_arrived ? target : glide->now + step);
}

// From 0 to 1, level at both ends.
static inline float ease(float t) {
    return t * t * t * (10 + t * (6 * t - 15));
}

#endif

// Convolution by overlap-save. A filter is real, so the two halves of a quantum share one transform
// as its real and imaginary parts. All signals are summed as spectra, and come back together.
#include "audio/ears.h"

_Static_assert(2 * HEAD_TAPS == QUANTUM && 2 * HEAD_TAPS == BINS,
               "a quantum is two hops of one transform");

karst_ear_aim karst_aim_at(const karst_desk *desk, karst_vector direction, float gain) {
    if (desk->head.bearings) {
        return (karst_ear_aim){karst_head_bearing(&desk->head, direction), {gain, gain}};
    }
    float angle = (direction.x + 1) * (float)(PI / 4);
    return (karst_ear_aim){NULL, {gain * cosf(angle), gain * sinf(angle)}};
}

karst_ears karst_ears_at(const karst_ear_aim *aim) {
    karst_ears ears = {.bearing = aim->bearing};
    for (size_t ear = 0; ear < 2; ear++) {
        ears.gains[ear] = glide_at(aim->gains[ear]);
        ears.delays[ear] = glide_at(aim->bearing ? aim->bearing->delays[ear] : 0);
    }
    return ears;
}

void karst_ears_hear(karst_ears *ears, const karst_desk *desk, const karst_ear_aim *aim,
                     double pace, const karst_ring *ring, karst_curve delay, karst_stereo *sum) {
    const karst_bearing *from = ears->bearing, *to = aim->bearing;
    ears->bearing = to;
    sum->has_turned |= from != to;
    for (size_t ear = 0; ear < 2; ear++) {
        karst_curve gain = glide_gain(&ears->gains[ear], aim->gains[ear], pace);
        if (!to) {
            ring_tap(desk, ring, delay, gain, sum->panned[ear]);
            continue;
        }
        karst_curve late = glide_delay(&ears->delays[ear], to->delays[ear], desk->ear_pace);
        _Alignas(32) float signal[HEAD_TAPS + QUANTUM];
        _Alignas(32) karst_spectrum spectrum;
        memcpy(signal, ears->past[ear], sizeof ears->past[ear]);
        memset(signal + HEAD_TAPS, 0, QUANTUM * sizeof *signal);
        ring_tap(desk, ring, curve_add(delay, late), gain, signal + HEAD_TAPS);
        memcpy(ears->past[ear], signal + QUANTUM, sizeof ears->past[ear]);
        desk->kernels.transform(&desk->twiddles, signal, signal + HEAD_TAPS, &spectrum);
        if (from != to) {
            desk->kernels.add_product(&sum->leaving[ear], &spectrum, &from->filters[ear]);
        }
        desk->kernels.add_product(from != to ? &sum->arriving[ear] : &sum->steady[ear], &spectrum,
                                  &to->filters[ear]);
    }
}

static void take_back(const karst_desk *desk, karst_spectrum *spectrum, float *signal) {
    desk->kernels.transform_back(&desk->twiddles, spectrum);
    memcpy(signal, spectrum->real + HEAD_TAPS, HEAD_TAPS * sizeof *signal);
    memcpy(signal + HEAD_TAPS, spectrum->imaginary + HEAD_TAPS, HEAD_TAPS * sizeof *signal);
}

void karst_stereo_finish(karst_stereo *sum, const karst_desk *desk) {
    for (size_t ear = 0; ear < 2 && desk->head.bearings; ear++) {
        take_back(desk, &sum->steady[ear], sum->panned[ear]);
        if (sum->has_turned) {
            float leaving[QUANTUM], arriving[QUANTUM];
            take_back(desk, &sum->leaving[ear], leaving);
            take_back(desk, &sum->arriving[ear], arriving);
            for (int32_t i = 0; i < QUANTUM; i++) {
                sum->panned[ear][i] +=
                    leaving[i] + (arriving[i] - leaving[i]) * ease((float)i / QUANTUM);
            }
        }
    }
}

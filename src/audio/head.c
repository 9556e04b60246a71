// Taking each response apart into a delay and a filter at the mixer's rate.
#include "audio/head.h"

#include "base/error.h"

#define ONSET 0.15F            // Of a response's peak.
#define SILENT 1e-20F          // A peak below this has no onset: a share of it might round to 0.
#define LEVEL_UP_TO 16000.0    // Hz. The band whose mean sets the level.
#define LOUDEST 10.0           // The most energy that one direction may have, over that mean.
#define LONGEST_RESPONSE 0.004 // Seconds. After that only the loudspeaker rings.
#define FADING 0.375F          // The share of a response that fades out.

enum { SINC_LOBES = 12, SINC_STEPS = 128, CACHE_LINE = 64 };

typedef struct resampler {
    const karst_measurements *measured;
    double ratio; // Our frames for each of theirs.
    float sinc[SINC_LOBES * SINC_STEPS + 2];
    karst_shaper tools;
} resampler;

static void start_resampler(resampler *work) {
    work->sinc[0] = 1;
    for (size_t i = 1; i < SINC_LOBES * SINC_STEPS; i++) {
        double x = PI * (double)i / SINC_STEPS;
        work->sinc[i] = (float)(sin(x) / x * (0.5 + 0.5 * cos(x / SINC_LOBES)));
    }
    const float taps = (float)MIN(HEAD_LEAD + LONGEST_RESPONSE * work->tools.rate, HEAD_TAPS);
    for (size_t i = 0; i < HEAD_TAPS; i++) {
        work->tools.window[i] = ease(clamp_float((taps - (float)i) / (FADING * taps), 0, 1));
    }
    karst_twiddles_init(&work->tools.twiddles);
    work->tools.kernels = karst_audio_kernels_best();
}

// A response at a moment in its own frames, without what our rate cannot carry.
static float sample_at(const resampler *work, const float *response, double moment) {
    const double band = MIN(work->ratio, 1), reach = SINC_LOBES / band;
    const double end = MIN(moment + reach, (double)work->measured->length);
    float sum = 0;
    for (int32_t i = (int32_t)MAX(ceil(moment - reach), 0); i < end; i++) {
        float place = (float)(fabs(i - moment) * band * SINC_STEPS);
        const float *pair = &work->sinc[(int32_t)place];
        sum += response[i] * (pair[0] + (pair[1] - pair[0]) * (place - (float)(int32_t)place));
    }
    return sum;
}

static double find_onset(const float *response, size_t length) {
    float peak = 0;
    for (size_t i = 0; i < length; i++) {
        peak = MAX(peak, fabsf(response[i]));
    }
    if (peak < SILENT) {
        return 0;
    }
    size_t i = 0;
    while (fabsf(response[i]) < ONSET * peak) {
        i++;
    }
    float before = i > 0 ? fabsf(response[i - 1]) : 0, after = fabsf(response[i]);
    return (double)i - (after - ONSET * peak) / (after - before);
}

// The far ear's delay is whole, and the rest of it stays in its filter.
static void make_bearing(const resampler *work, size_t index, uint32_t rate,
                         karst_bearing *bearing) {
    const karst_measurements *measured = work->measured;
    const float *responses = measured->responses + 2 * index * measured->length;
    double onsets[2], arrivals[2];
    for (size_t ear = 0; ear < 2; ear++) {
        onsets[ear] = find_onset(responses + ear * measured->length, measured->length);
        arrivals[ear] = onsets[ear] + measured->delays[(2 * index + ear) % measured->delay_count];
    }
    for (size_t ear = 0; ear < 2; ear++) {
        double late = MIN((arrivals[ear] - MIN(arrivals[0], arrivals[1])) * work->ratio,
                          LONGEST_EAR_DELAY * rate);
        bearing->delays[ear] = (uint32_t)lround(late);
        karst_spectrum taps = {0};
        for (size_t i = 0; i < HEAD_TAPS; i++) {
            double frame = (double)i - HEAD_LEAD + bearing->delays[ear] - late;
            taps.real[i] =
                work->tools.window[i] * sample_at(work, responses + ear * measured->length,
                                                  onsets[ear] + frame / work->ratio);
        }
        work->tools.kernels.transform(&work->tools.twiddles, taps.real, taps.imaginary,
                                      &bearing->filters[ear]);
    }
}

static karst_vector cell_direction(size_t face, size_t row, size_t column) {
    float parts[3];
    parts[face / 2] = face % 2 ? 1 : -1;
    parts[(face / 2 + 1) % 3] = (2 * (float)row + 1) / HEAD_GRID - 1;
    parts[(face / 2 + 2) % 3] = (2 * (float)column + 1) / HEAD_GRID - 1;
    return vector_load(parts);
}

const karst_bearing *karst_head_bearing(const karst_head *head, karst_vector direction) {
    float parts[3];
    vector_store(parts, direction);
    size_t axis = fabsf(parts[1]) > fabsf(parts[0]);
    axis = fabsf(parts[2]) > fabsf(parts[axis]) ? 2 : axis;
    size_t cell[2];
    for (size_t i = 0; i < 2; i++) {
        float along = (parts[(axis + 1 + i) % 3] / fabsf(parts[axis]) + 1) * HEAD_GRID / 2;
        cell[i] = (size_t)clamp_float(along, 0, HEAD_GRID - 1);
    }
    const size_t face = 2 * axis + (parts[axis] > 0);
    return &head->bearings[head->nearest[(face * HEAD_GRID + cell[0]) * HEAD_GRID + cell[1]]];
}

// Of measurements in one direction, the farthest wins, as its entry in `aims` is the longest.
static karst_result fill_grid(karst_head *head, karst_heap *heap,
                              const karst_measurements *measured) {
    karst_vector *aims = karst_allocate(heap, measured->count * sizeof *aims);
    if (!aims) {
        return FAIL_MEMORY();
    }
    for (size_t i = 0; i < measured->count; i++) {
        float metres = MIN(vector_length(measured->places[i]), 3);
        aims[i] = vector_scale(vector_unit(measured->places[i]), 1 + 1e-5F * metres);
    }
    for (size_t cell = 0; cell < HEAD_CELLS; cell++) {
        size_t face = cell / HEAD_GRID / HEAD_GRID, row = cell / HEAD_GRID % HEAD_GRID;
        karst_vector direction = cell_direction(face, row, cell % HEAD_GRID);
        float best = -INFINITY;
        for (size_t i = 0; i < measured->count; i++) {
            if (vector_dot(direction, aims[i]) > best) {
                best = vector_dot(direction, aims[i]);
                head->nearest[cell] = (uint16_t)i;
            }
        }
    }
    karst_release(heap, aims, measured->count * sizeof *aims);
    return KARST_OK;
}

static double energy_of(const karst_bearing *bearing, size_t bins) {
    double energy = 0;
    for (size_t i = 0; i < 2 * bins; i++) {
        const karst_spectrum *filter = &bearing->filters[i % 2];
        const size_t at = place_of_bin(i / 2);
        energy += (double)filter->real[at] * filter->real[at] +
                  (double)filter->imaginary[at] * filter->imaginary[at];
    }
    return energy / (double)bins;
}

// libmysofa does not notice all damage to the samples, which would then be heard as a burst.
static karst_result set_level(karst_head *head, size_t count, size_t bins) {
    double mean = 0, most = 0;
    for (size_t cell = 0; cell < HEAD_CELLS; cell++) {
        double energy = energy_of(&head->bearings[head->nearest[cell]], bins);
        mean += energy / HEAD_CELLS;
        most = MAX(most, energy);
    }
    if (mean < 1e-30) {
        return FAIL(KARST_ERROR_FORMAT, "its responses are silent");
    }
    if (most > LOUDEST * mean) {
        return FAIL(KARST_ERROR_FORMAT, "it is damaged: one direction is %.0f dB above the mean",
                    10 * log10(most / mean));
    }
    const float scale = (float)(1 / sqrt(mean) / BINS); // The transform back leaves that factor.
    for (size_t i = 0; i < 2 * count; i++) {
        karst_spectrum *filter = &head->bearings[i / 2].filters[i % 2];
        for (size_t at = 0; at < BINS; at++) {
            filter->real[at] *= scale;
            filter->imaginary[at] *= scale;
        }
    }
    return KARST_OK;
}

static karst_result check_values(const float *values, size_t count, const char *what) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(values[i]) <= 1e6F)) {
            return FAIL(KARST_ERROR_FORMAT, "one of its %s is %g", what, values[i]);
        }
    }
    return KARST_OK;
}

karst_result karst_head_make(karst_head *head, karst_heap *heap, const karst_measurements *measured,
                             uint32_t rate) {
    TRY(check_values(measured->responses, 2 * measured->count * measured->length, "samples"));
    TRY(check_values(measured->delays, measured->delay_count, "delays"));
    for (size_t i = 0; i < measured->count; i++) {
        TRY(check_values((float[]){vector_length(measured->places[i])}, 1, "distances"));
    }
    head->bytes = measured->count * sizeof *head->bearings + CACHE_LINE;
    head->memory = karst_allocate(heap, head->bytes);
    if (!head->memory) {
        return FAIL_MEMORY();
    }
    head->bearings = (void *)((char *)head->memory + (0 - (uintptr_t)head->memory) % CACHE_LINE);
    resampler work = {.measured = measured, .ratio = rate / measured->rate, .tools.rate = rate};
    start_resampler(&work);
    for (size_t i = 0; i < measured->count; i++) {
        make_bearing(&work, i, rate, &head->bearings[i]);
    }
    TRY(fill_grid(head, heap, measured));
    // Near half of either rate, the resampler has left nothing to go by.
    const size_t bins = (size_t)(MIN(LEVEL_UP_TO, 0.45 * MIN(rate, measured->rate)) / rate * BINS);
    TRY(set_level(head, measured->count, bins));
    karst_head_equalise(head, &work.tools, measured->count, bins);
    return KARST_OK;
}

void karst_head_release(karst_head *head, karst_heap *heap) {
    karst_release(heap, head->memory, head->bytes);
}

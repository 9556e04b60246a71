// A head: for each direction that was measured, a delay and a filter for each ear. The filters all
// start at the same tap, so that one can fade into another. Directions have x to the right, y up,
// and z behind.
#ifndef KARST_AUDIO_HEAD_H
#define KARST_AUDIO_HEAD_H

#include "audio/kernels.h"
#include "base/heap.h"
#include "base/vector.h"

#define LONGEST_EAR_DELAY 0.0015 // Seconds. A person's is at most half of that.

enum {
    HEAD_GRID = 33,
    HEAD_CELLS = 6 * HEAD_GRID * HEAD_GRID,
    MOST_MEASUREMENTS = 1 << 14,
    HEAD_LEAD = 8
};

// As a file has them. Responses and delays go by direction, and then left before right.
typedef struct karst_measurements {
    size_t count, length;
    double rate;
    const karst_vector *places;
    const float *responses;
    const float *delays; // In frames, on top of the responses' own.
    size_t delay_count;  // They repeat after this many.
} karst_measurements;

static inline size_t place_of_bin(size_t k) {
    return k % 4 * (BINS / 4) + k / 4;
}

typedef struct karst_bearing {
    karst_spectrum filters[2];
    uint32_t delays[2];  // In frames. The nearer ear's is 0.
    uint32_t unused[14]; // Keeps the next on a cache line's border.
} karst_bearing;

// Zero it to start.
typedef struct karst_head {
    void *memory;
    size_t bytes;
    karst_bearing *bearings;      // NULL for speakers.
    uint16_t nearest[HEAD_CELLS]; // For each cell of a cube's faces.
} karst_head;

// Release the head whether or not these work. A sound's mean energy in both ears is then its own.
karst_result karst_head_make(karst_head *head, karst_heap *heap, const karst_measurements *measured,
                             uint32_t rate);
karst_result karst_head_load(karst_head *head, karst_heap *heap, const char *path, uint32_t rate);
void karst_head_release(karst_head *head, karst_heap *heap);

// What it takes to make filters.
typedef struct karst_shaper {
    double rate;
    float window[HEAD_TAPS];
    karst_twiddles twiddles;
    karst_audio_kernels kernels;
} karst_shaper;

// Makes the mean of a head's `count` bearings flat over its first `bins` frequencies. The ears
// differ as they did.
void karst_head_equalise(karst_head *head, const karst_shaper *tools, size_t count, size_t bins);

// The measurement nearest to a direction that is not zero.
const karst_bearing *karst_head_bearing(const karst_head *head, karst_vector direction);

#endif

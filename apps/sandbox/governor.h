// Trades the picture against the frame time. The GPU's time steers the pixels that are traced; the
// quality, which is the renderer's preset and how far detail reaches, gives way when that is not
// enough.
#ifndef KARST_SANDBOX_GOVERNOR_H
#define KARST_SANDBOX_GOVERNOR_H

#include <karst/render.h>

enum { QUALITY_COUNT = KARST_QUALITY_HIGH + 1 };

// In chunks, as for a viewer.
typedef struct radii {
    uint32_t detail, mip, far;
} radii;

extern const radii quality_radii[QUALITY_COUNT];

typedef enum device_kind { DEVICE_SOFTWARE, DEVICE_INTEGRATED, DEVICE_DISCRETE } device_kind;

typedef struct governor {
    double target_ms;
    double pixels; // The most that a frame may trace.
    uint32_t quality;
    int32_t streak;   // Reviews in a row that had time to spare or, if negative, that were late.
    int32_t patience; // The streak that earns a better quality. Each step down doubles it.
} governor;

// The medians of the frames since the last review.
typedef struct review {
    double frame_ms, gpu_ms;
    double window_pixels;
    bool is_streaming; // Chunks are still on their way.
} review;

// Starts where any device of its kind is playable. `period_ms` is the monitor's, or 0.
governor governor_start(device_kind kind, double period_ms);
void governor_review(governor *self, const review *frames);

// The render scale for a window.
float governor_scale(const governor *self, double window_pixels);

#endif

// Following the frame time.
#include "sandbox/governor.h"

#include <math.h>

#define FEWEST_PIXELS (256.0 * 144)
#define COARSE_PIXELS (640.0 * 360) // Below this, a costly preset is not worth its pixels.
#define GPU_SHARE 0.8 // Of a frame's time. The rest absorbs the changes from view to view.

enum { LATE_REVIEWS = 4, FIRST_PATIENCE = 2, LONGEST_PATIENCE = 256 };

const radii quality_radii[] = {
    {2, 4, 160}, {4, 6, 320}, {8, 12, 640}, {12, 18, 640}, {16, 24, 640},
};

governor governor_start(device_kind kind, double period_ms) {
    static const governor starts[] = {
        [DEVICE_SOFTWARE] = {1000.0 / 15, 320 * 180, .quality = KARST_QUALITY_LOW},
        [DEVICE_INTEGRATED] = {1000.0 / 60, 960 * 540, .quality = KARST_QUALITY_HANDHELD},
        [DEVICE_DISCRETE] = {1000.0 / 60, 2560 * 1440, .quality = KARST_QUALITY_MEDIUM},
    };
    return (governor){fmax(starts[kind].target_ms, period_ms), starts[kind].pixels,
                      starts[kind].quality, .patience = FIRST_PATIENCE};
}

// Falls fast and climbs slowly, with a band between in which the picture holds still.
static void steer_pixels(governor *self, const review *frames, double headroom) {
    double traced = fmin(self->pixels, frames->window_pixels);
    if (headroom < 0.9) {
        self->pixels = fmax(traced * fmax(headroom, 0.25), FEWEST_PIXELS);
    } else if (headroom > 1.25) {
        self->pixels = fmax(self->pixels, traced * fmin(headroom / 1.1, 1.5));
    }
}

static void steer_quality(governor *self, const review *frames, double headroom) {
    bool is_late = frames->frame_ms > 1.5 * self->target_ms;
    bool pixels_can_help = headroom < 0.9 && self->pixels > FEWEST_PIXELS;
    bool is_coarse = self->quality > KARST_QUALITY_LOW &&
                     self->pixels < fmin(COARSE_PIXELS, frames->window_pixels / 2);
    if ((is_late && !pixels_can_help) || is_coarse) {
        self->streak = (self->streak < 0 ? self->streak : 0) - 1;
    } else if (!is_late && headroom > 1.5 && self->pixels >= frames->window_pixels) {
        self->streak = (self->streak > 0 ? self->streak : 0) + !frames->is_streaming;
    } else {
        self->streak = 0;
    }
    if (self->streak <= -LATE_REVIEWS) {
        self->quality -= self->quality > 0;
        self->patience *= self->patience < LONGEST_PATIENCE ? 2 : 1;
        self->streak = 0;
    } else if (self->streak >= self->patience) {
        self->quality += self->quality + 1 < QUALITY_COUNT;
        self->streak = 0;
    }
}

void governor_review(governor *self, const review *frames) {
    // A device that gives no timestamps is judged by whole frames.
    double headroom = frames->gpu_ms > 0 ? GPU_SHARE * self->target_ms / frames->gpu_ms
                                         : self->target_ms / frames->frame_ms;
    steer_quality(self, frames, headroom);
    steer_pixels(self, frames, headroom);
}

float governor_scale(const governor *self, double window_pixels) {
    return (float)fmax(fmin(sqrt(self->pixels / window_pixels), 1), KARST_MIN_RENDER_SCALE);
}

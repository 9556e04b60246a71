// The way from a world to the screen: the viewer that streams it, the renderer, and their timings.
#ifndef KARST_SANDBOX_VIEW_H
#define KARST_SANDBOX_VIEW_H

#include "sandbox/crowd.h"
#include "sandbox/display.h"
#include "sandbox/exhibit.h"
#include "sandbox/governor.h"
#include "sandbox/knobs.h"
#include "sandbox/series.h"

#include <karst/stream.h>

enum { MAX_PASSES = 24 };

typedef struct view_options {
    const char *device; // Part of its name, or NULL.
    choices chosen;
    float scale; // The render scale, or 0 to follow the frame time.
} view_options;

// In milliseconds.
typedef struct timings {
    series frame; // From one frame to the next.
    series game;  // The ticks, streaming and the HUD, on the main thread.
    series gpu;   // All passes.
    series passes[MAX_PASSES];
    uint32_t pass_count;
} timings;

// Zero it, and set the first six.
typedef struct view {
    const view_options *options;
    karst_world *world;
    const display *screen;
    uint32_t horizon; // As a scene gives it.
    raster_wish wish; // Likewise.
    bool shows_cubes; // Likewise.

    karst_renderer *renderer;
    exhibit shown;            // Its meshes are the renderer's.
    crowd others;             // Likewise.
    karst_raster_desc raster; // That it was made with, if it rasterises.
    karst_viewer *viewer;
    karst_viewer *second_viewer; // While the screen is split.
    governor governor;
    uint32_t quality;       // That the viewer has, or QUALITY_COUNT before the first frame.
    uint32_t recent_losses; // Of the device, with no long run of good frames between them.
    uint64_t last_loss;     // The frame.
    uint64_t last_review;   // Likewise.
    double unreviewed_ms;
    timings *timings;
    karst_stream_stats stream;
    karst_mirror_stats mirror;
    karst_raster_stats meshes;
} view;

// Close it whether or not this works.
status view_open(view *self);
void view_close(view *self);

// Loads what lies right around the camera, so that the first frame is not empty.
karst_result view_prepare(view *self, const karst_camera *camera);

// Does a frame's share of streaming. A failure is about one chunk, and the rest go on.
karst_result view_stream(view *self, const karst_frame_desc *frame);

float view_scale(const view *self);

// Draws a frame at the window's size, and makes a new renderer if the device is lost.
status view_draw(view *self, karst_frame_desc frame);

// Draws a settled frame, with everything loaded and every pixel traced, and writes it as a PNG.
karst_result view_photograph(view *self, karst_frame_desc frame, const char *path);

// Takes a finished frame's times, and lets the governor follow them.
void view_measure(view *self, double frame_ms, double game_ms);

#endif

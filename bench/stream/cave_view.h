// cave:1, streamed around a viewer with the default radii, and drawn.
#ifndef KARST_BENCH_STREAM_CAVE_VIEW_H
#define KARST_BENCH_STREAM_CAVE_VIEW_H

#include <karst/karst.h>
#include <karst/render.h>

typedef struct cave_view {
    karst_world *world;
    karst_viewer *viewer;
    karst_renderer *renderer;
    karst_frame_desc frame; // 1920 × 1080 on a GPU. A software device only keeps up with a stamp.
    bool has_gpu;
    double load_seconds;
} cave_view;

// Starts at the origin, and waits until all is loaded and mirrored.
void cave_view_open(cave_view *view);
void cave_view_close(cave_view *view);

// One frame with the eye `x` voxels along the x axis, facing the way of `heading`. Returns the
// seconds that the calling thread spent in Karst.
double cave_view_frame(cave_view *view, double x, int heading);

// The same, but it waits until all is loaded and mirrored.
void cave_view_settle(cave_view *view, double x);

#endif

// Timing the renderer on the reference poses.
#ifndef KARST_BENCH_POSES_H
#define KARST_BENCH_POSES_H

#include "harness/bench.h"
#include "support/poses.h"

#include <karst/render.h>

#include <string.h>

enum { POSE_FRAMES = 41, POSE_PIXELS = POSE_WIDTH * POSE_HEIGHT };

static inline karst_world *load_level(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_level_generator;
    desc.seed = 1;
    karst_world *world;
    karst_box bounds;
    BENCH_OK(karst_world_create(&desc, &world));
    karst_world_bounds(world, &bounds);
    BENCH_OK(karst_world_load(world, bounds, NULL));
    return world;
}

static inline karst_renderer *create_renderer(karst_world *world) {
    karst_renderer_desc desc = karst_renderer_defaults();
    karst_renderer *renderer;
    BENCH_OK(karst_renderer_create(world, &desc, &renderer));
    return renderer;
}

// The targets for GPU times are set for this device.
static inline bool is_h100(const karst_renderer *renderer) {
    return strstr(karst_renderer_device_name(renderer), "H100") != NULL;
}

static inline karst_frame_desc pose_frame(int index) {
    reference_pose pose = pose_at(index);
    karst_frame_desc frame = karst_frame_defaults();
    frame.width = POSE_WIDTH;
    frame.height = POSE_HEIGHT;
    frame.camera =
        (karst_camera){karst_voxel_centre(pose.x, POSE_Y, pose.z), pose.yaw, 0, POSE_FOV};
    frame.daylight = 0;
    frame.wait_until_current = true;
    return frame;
}

// A GPU slows its clock while it waits for the compiler, and takes a moment of work to recover.
static inline void warm_up(karst_renderer *renderer, const karst_frame_desc *frame) {
    if (karst_renderer_is_software(renderer)) {
        return;
    }
    double start = bench_now();
    BENCH_OK(karst_render(renderer, frame));
    double now = bench_now(), end = now + (now - start > 0.05 ? 1 : 0);
    while (bench_now() < end) {
        BENCH_OK(karst_render(renderer, frame));
    }
}

typedef struct pass_times {
    double hit, shade;
} pass_times;

// Median times in milliseconds, after a frame to warm up. A software device times only one frame.
static inline pass_times time_passes(karst_renderer *renderer, const karst_frame_desc *frame) {
    double hits[POSE_FRAMES];
    double shades[POSE_FRAMES];
    size_t frames = karst_renderer_is_software(renderer) ? 1 : POSE_FRAMES;
    BENCH_OK(karst_render(renderer, frame));
    for (size_t i = 0; i < frames; i++) {
        BENCH_OK(karst_render(renderer, frame));
        BENCH_OK(karst_renderer_wait(renderer));
        hits[i] = karst_renderer_pass_ms(renderer, "hit");
        shades[i] =
            karst_renderer_pass_ms(renderer, "rays") + karst_renderer_pass_ms(renderer, "shade");
    }
    return (pass_times){bench_median(hits, frames), bench_median(shades, frames)};
}

#endif

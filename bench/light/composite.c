// What follows lighting, and what each preset and a stereo pair cost, at the 8 poses with a camera
// that turns. A software device draws one small pose.
#include "core/poses.h"

#include <stdio.h>
#include <stdlib.h>

enum { WARM_UP = 8, TIMED = 15, SOFTWARE_SHRINK = 6 };

typedef struct costs {
    double whole, bloom, composite;
} costs;

static double whole_ms(karst_renderer *renderer) {
    double sum = 0;
    for (uint32_t pass = 0; karst_pass_name(pass); pass++) {
        sum += karst_renderer_pass_ms(renderer, karst_pass_name(pass));
    }
    return sum;
}

static void check_exposed(karst_renderer *renderer, size_t pixels) {
    uint8_t *rgba = bench_allocate(pixels, 4);
    BENCH_OK(karst_renderer_read_colour(renderer, rgba, pixels));
    double green = 0;
    for (size_t i = 0; i < pixels; i++) {
        green += rgba[4 * i + 1] / (double)pixels;
    }
    free(rgba);
    BENCH_CHECK(green > 4 && green < 240, "the picture's mean green is %.0f", green);
}

static void aim_eyes(karst_view eyes[2], const karst_frame_desc *frame) {
    for (uint32_t i = 0; i < 2; i++) {
        eyes[i] = karst_view_defaults();
        eyes[i].width = frame->width / 2;
        eyes[i].height = frame->height;
        eyes[i].x = i * eyes[i].width;
        eyes[i].paired = i == 1;
        BENCH_OK(karst_view_aim(&eyes[i], &frame->camera));
        eyes[i].eye.x += i * KARST_FIXED_ONE / 2;
    }
}

static costs time_pose(karst_renderer *renderer, karst_frame_desc frame) {
    double wholes[TIMED], blooms[TIMED], composites[TIMED];
    karst_view eyes[2];
    frame.views = eyes;
    for (int i = -WARM_UP; i < TIMED; i++) {
        frame.restart = i == -WARM_UP;
        frame.camera.yaw += 0.1F;
        aim_eyes(eyes, &frame);
        BENCH_OK(karst_render(renderer, &frame));
        BENCH_OK(karst_renderer_wait(renderer));
        if (i >= 0) {
            wholes[i] = whole_ms(renderer);
            blooms[i] = karst_renderer_pass_ms(renderer, "bloom");
            composites[i] = karst_renderer_pass_ms(renderer, "composite");
        }
    }
    check_exposed(renderer, (size_t)frame.width * frame.height);
    return (costs){bench_median(wholes, TIMED), bench_median(blooms, TIMED),
                   bench_median(composites, TIMED)};
}

static costs time_poses(karst_renderer *renderer, karst_quality quality, uint32_t view_count) {
    bool is_software = karst_renderer_is_software(renderer);
    int poses = is_software ? 1 : POSES;
    costs mean = {0};
    for (int pose = 0; pose < poses; pose++) {
        karst_frame_desc frame = pose_frame(pose);
        BENCH_OK(karst_frame_set_quality(&frame, quality));
        frame.width /= is_software ? SOFTWARE_SHRINK : 1;
        frame.height /= is_software ? SOFTWARE_SHRINK : 1;
        frame.view_count = view_count;
        costs one = time_pose(renderer, frame);
        mean.whole += one.whole / poses;
        mean.bloom += one.bloom / poses;
        mean.composite += one.composite / poses;
    }
    return mean;
}

BENCH_TOPIC(composite) {
    karst_world *world = load_level();
    karst_renderer *renderer = create_renderer(world);
    bench_note("device: %s", karst_renderer_device_name(renderer));
    costs presets[KARST_QUALITY_HIGH + 1];
    for (karst_quality quality = 0; quality <= KARST_QUALITY_HIGH; quality++) {
        presets[quality] = time_poses(renderer, quality, 0);
        char name[64];
        (void)snprintf(name, sizeof name, "a turning frame, %s", karst_quality_name(quality));
        bench_row(name, presets[quality].whole, "ms", bench_no_target());
    }
    costs usual = presets[KARST_QUALITY_MEDIUM];
    bench_row("exposure and bloom", usual.bloom, "ms", bench_no_target());
    bench_row("anti-aliasing and tone mapping", usual.composite, "ms", bench_no_target());
    bench_row("the same, scaling up from 2/3", presets[KARST_QUALITY_HANDHELD].composite, "ms",
              bench_no_target());
    bench_row("a stereo pair over one view of as many pixels",
              time_poses(renderer, KARST_QUALITY_MEDIUM, 2).whole / usual.whole, "x",
              bench_no_target());
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

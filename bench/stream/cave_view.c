// cave:1, streamed around a viewer with the default radii, and drawn.
#include "stream/cave_view.h"

#include "harness/bench.h"

enum { UPDATE_MICROSECONDS = 80, UPLOAD_MICROSECONDS = 450 };

void cave_view_open(cave_view *view) {
    karst_world_desc world = karst_world_defaults();
    world.generator = &karst_cave_generator;
    world.seed = 1;
    karst_viewer_desc viewer = karst_viewer_defaults();
    karst_renderer_desc renderer = karst_renderer_defaults();
    renderer.mirror_bytes = (uint64_t)768 << 20;
    renderer.upload_microseconds = UPLOAD_MICROSECONDS;
    BENCH_OK(karst_world_create(&world, &view->world));
    BENCH_OK(karst_viewer_create(view->world, &viewer, &view->viewer));
    BENCH_OK(karst_renderer_create(view->world, &renderer, &view->renderer));
    bench_note("%s, %u workers", karst_renderer_device_name(view->renderer), world.workers);
    view->has_gpu = !karst_renderer_is_software(view->renderer);
    view->frame = karst_frame_defaults();
    view->frame.width = view->has_gpu ? 1920 : 16;
    view->frame.height = view->has_gpu ? 1080 : 9;
    double start = bench_now();
    BENCH_OK(karst_world_load_wanted(view->world, NULL));
    view->load_seconds = bench_now() - start;
    cave_view_settle(view, 0);
}

void cave_view_close(cave_view *view) {
    karst_renderer_destroy(view->renderer);
    karst_world_destroy(view->world);
}

static void move(cave_view *view, double x, int heading) {
    view->frame.camera.eye = (karst_point){KARST_VOXELS(x), 0, 0};
    view->frame.camera.yaw = 90.0F * (float)heading;
    BENCH_OK(karst_viewer_move(view->viewer, view->frame.camera.eye,
                               (const float[]){(float)heading, 0, 0}));
}

double cave_view_frame(cave_view *view, double x, int heading) {
    double start = bench_now();
    move(view, x, heading);
    BENCH_OK(karst_world_update(view->world, UPDATE_MICROSECONDS));
    BENCH_OK(karst_render(view->renderer, &view->frame));
    return bench_now() - start;
}

void cave_view_settle(cave_view *view, double x) {
    move(view, x, 1);
    karst_frame_desc frame = view->frame;
    frame.wait_until_current = true;
    BENCH_OK(karst_world_load_wanted(view->world, NULL));
    BENCH_OK(karst_render(view->renderer, &frame));
    BENCH_OK(karst_renderer_wait(view->renderer));
}

// Flying over the far view at 20 m/s, 20 m up, in real time at 60 frames a second. Each frame moves
// the viewer, updates the world and draws. The wait for the GPU is not the calling thread's work.
#include "harness/bench.h"
#include "raster/landscape.h"

#include <time.h>

enum { FRAMES_A_SECOND = 60, FRAMES = 10 * FRAMES_A_SECOND, UPDATE_MICROSECONDS = 80 };

static double fly_a_frame(landscape *land) {
    double start = bench_now();
    land->frame.camera.eye.x += KARST_VOXELS(200) / FRAMES_A_SECOND;
    BENCH_OK(karst_viewer_move(land->viewer, land->frame.camera.eye, (const float[]){1, 0, 0}));
    BENCH_OK(karst_world_update(land->world, UPDATE_MICROSECONDS));
    BENCH_OK(karst_render(land->renderer, &land->frame));
    double work = bench_now() - start;
    BENCH_OK(karst_renderer_wait(land->renderer));
    double left = start + 1.0 / FRAMES_A_SECOND - bench_now();
    if (left > 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(left * 1e9)}, NULL);
    }
    return work;
}

BENCH_TOPIC(far_flight) {
    landscape land;
    landscape_open(&land, false);
    land.sight.position = karst_voxel_centre(0, 200, 0);
    landscape_settle(&land);
    land.frame.camera.yaw = 90;
    if (!land.has_gpu) { // Drawing would take the workers' time.
        land.frame.width = land.frame.height = 1;
        land.frame.camera.pitch = 90;
        land.frame.daylight = 0;
    }
    // The programs that fade are compiled in the first second.
    for (int frame = 0; frame < FRAMES_A_SECOND; frame++) {
        fly_a_frame(&land);
    }
    karst_surface *surface = karst_renderer_surface(land.renderer);
    karst_surface_stats before = {.size = sizeof before}, after = before;
    BENCH_OK(karst_surface_get_stats(surface, &before));
    double work[FRAMES], start = bench_now();
    for (int frame = 0; frame < FRAMES; frame++) {
        work[frame] = fly_a_frame(&land);
    }
    double rate = FRAMES / (bench_now() - start);
    BENCH_OK(karst_surface_get_stats(surface, &after));
    BENCH_CHECK(after.meshed_cells > before.meshed_cells, "nothing was meshed during the flight");
    bench_row("far flight, frames a second", rate, "Hz", bench_no_target());
    bench_row("far flight, calling thread, median", bench_median(work, FRAMES) * 1e3, "ms",
              bench_no_target());
    bench_row("far flight, calling thread, p99", bench_percentile(work, FRAMES, 0.99) * 1e3, "ms",
              bench_only_if(land.has_gpu, bench_at_most(1)));
    bench_row("far flight, calling thread, worst", bench_percentile(work, FRAMES, 1) * 1e3, "ms",
              bench_no_target());
    bench_row("far flight, chunks still to mesh at its end", after.waiting_chunks, "chunks",
              bench_no_target());
    landscape_close(&land);
}

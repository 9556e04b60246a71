// Flying over the far view at 20 m/s, 20 m up, in real time at 60 frames a second. Each frame moves
// the viewer, updates the world and draws. The wait for the GPU is not the calling thread's work.
#include "harness/bench.h"
#include "raster/landscape.h"

#include <math.h>
#include <time.h>

enum { FRAMES_A_SECOND = 60, FRAMES = 10 * FRAMES_A_SECOND, UPDATE_MICROSECONDS = 80 };

enum { VOXELS_A_SECOND = 200 };

static double fly_a_frame(landscape *land, int32_t speed) {
    double start = bench_now();
    land->frame.camera.eye.x += KARST_VOXELS(speed) / FRAMES_A_SECOND;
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

// Hovers until all is meshed, and gives the seconds that took.
static double catch_up(landscape *land) {
    karst_surface_stats stats = {.size = sizeof stats};
    double start = bench_now();
    while (!stats.is_settled && bench_now() - start < 60) {
        fly_a_frame(land, 0);
        BENCH_OK(karst_surface_get_stats(karst_renderer_surface(land->renderer), &stats));
    }
    return bench_now() - start;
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
        fly_a_frame(&land, VOXELS_A_SECOND);
    }
    karst_surface *surface = karst_renderer_surface(land.renderer);
    karst_surface_stats before = {.size = sizeof before}, after = before;
    BENCH_OK(karst_surface_get_stats(surface, &before));
    double work[FRAMES], shadows[FRAMES], start = bench_now();
    for (int frame = 0; frame < FRAMES; frame++) {
        work[frame] = fly_a_frame(&land, VOXELS_A_SECOND);
        shadows[frame] = landscape_stats(&land).shadow_triangles / 1e6;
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
    bench_row("far flight, triangles in shadow maps, median",
              land.has_gpu ? bench_median(shadows, FRAMES) : NAN, "million", bench_no_target());
    bench_row("far flight, triangles in shadow maps, worst",
              land.has_gpu ? bench_percentile(shadows, FRAMES, 1) : NAN, "million",
              bench_no_target());
    bench_row("far flight, chunks on their way at its end", after.waiting_chunks, "chunks",
              bench_no_target());
    bench_row("far flight, from its end until all is meshed", catch_up(&land), "s",
              bench_no_target());
    landscape_close(&land);
}

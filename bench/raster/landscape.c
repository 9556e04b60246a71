// Opening the landscape, and waiting for its meshes.
#include "raster/landscape.h"

#include "harness/bench.h"

// With these the mesh cache shows level 2 from 832 voxels on, and level n from 200 * 2^n above it.
// At 771 pixels to a unit of tangent, no cell then spans more than 3.9 pixels.
enum { DETAIL_RADIUS = 13, MIP_RADIUS = 29 };

void landscape_open(landscape *land, bool counts_fragments) {
    karst_world_desc world = karst_world_defaults();
    world.generator = &karst_terrain_generator;
    world.seed = 1;
    karst_raster_desc raster = karst_raster_defaults();
    raster.counts_fragments = counts_fragments;
    karst_renderer_desc renderer = karst_renderer_defaults();
    renderer.raster = &raster;
    land->sight = karst_viewer_defaults();
    land->sight.shape = KARST_SHELL_CUBE;
    land->sight.detail_radius = DETAIL_RADIUS;
    land->sight.mip_radius = MIP_RADIUS;
    BENCH_OK(karst_world_create(&world, &land->world));
    BENCH_OK(karst_renderer_create(land->world, &renderer, &land->renderer));
    bench_note("%s, %u workers", karst_renderer_device_name(land->renderer), world.workers);
    land->has_gpu = !karst_renderer_is_software(land->renderer);
    land->frame = karst_frame_defaults();
    land->frame.width = 1920;
    land->frame.height = 1080;
    // The programs are compiled before anything is timed.
    BENCH_OK(karst_render(land->renderer, &land->frame));
    BENCH_OK(karst_renderer_wait(land->renderer));
    BENCH_OK(karst_viewer_create(land->world, &land->sight, &land->viewer));
}

void landscape_close(landscape *land) {
    karst_renderer_destroy(land->renderer);
    karst_world_destroy(land->world);
}

// The frame that waits is one pixel that looks at the sky, so that drawing it adds next to nothing.
double landscape_settle(landscape *land) {
    land->frame.camera.eye = land->sight.position;
    karst_frame_desc frame = land->frame;
    frame.width = frame.height = 1;
    frame.camera.pitch = 90;
    frame.daylight = 0;
    frame.wait_until_current = frame.restart = true;
    double start = bench_now();
    BENCH_OK(karst_viewer_change(land->viewer, &land->sight));
    BENCH_OK(karst_render(land->renderer, &frame));
    BENCH_OK(karst_renderer_wait(land->renderer));
    double seconds = bench_now() - start;
    karst_surface_stats surface = {.size = sizeof surface};
    BENCH_OK(karst_surface_get_stats(karst_renderer_surface(land->renderer), &surface));
    BENCH_CHECK(surface.is_settled && surface.shown_meshes == landscape_stats(land).meshes,
                "the landscape is not complete");
    return seconds;
}

karst_raster_stats landscape_stats(const landscape *land) {
    karst_raster_stats stats = {.size = sizeof stats};
    BENCH_OK(karst_renderer_read_raster_stats(land->renderer, &stats));
    return stats;
}

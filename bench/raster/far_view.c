// The far view: terrain:1 out to 4 km, from 2 m and 200 m above the ground, in four directions.
// Then the view's distance is halved, and doubled three times.
#include "base/box.h"
#include "harness/bench.h"
#include "raster/landscape.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIB 1048576.0

enum { GPU_FRAMES = 9, FAR_RADIUS = 640 };

// Not `hit`, which counting its fragments slows.
static const char *const passes[] = {"cull", "sky", "surface", "rays", "occlusion", "shade"};

// The worst of the views.
typedef struct figures {
    double triangles, overdraw, farthest, ram, device, pool, radius_scale;
    double pass_ms[COUNT_OF(passes)];
} figures;

static void note_depths(const landscape *land, double fragments, figures *worst) {
    size_t pixels = (size_t)land->frame.width * land->frame.height;
    float *depths = bench_allocate(pixels, sizeof *depths);
    BENCH_OK(karst_renderer_read_depth(land->renderer, depths, pixels));
    double covered = 0;
    for (size_t i = 0; i < pixels; i++) {
        covered += isfinite(depths[i]) != 0;
        worst->farthest = isfinite(depths[i]) ? fmax(worst->farthest, depths[i]) : worst->farthest;
    }
    BENCH_CHECK(covered > 0.3 * (double)pixels, "the ground is missing");
    worst->overdraw = fmax(worst->overdraw, fragments / covered);
    free(depths);
}

// A view's first two frames learn what is hidden, and are not counted.
static void look(landscape *land, float yaw, figures *worst) {
    double times[COUNT_OF(passes)][GPU_FRAMES];
    size_t frames = land->has_gpu ? GPU_FRAMES : 1;
    karst_raster_stats stats = {0};
    land->frame.camera.yaw = yaw;
    for (int i = 0; i < 2; i++) {
        BENCH_OK(karst_render(land->renderer, &land->frame));
    }
    for (size_t i = 0; i < frames; i++) {
        BENCH_OK(karst_render(land->renderer, &land->frame));
        BENCH_OK(karst_renderer_wait(land->renderer));
        for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
            times[pass][i] = karst_renderer_pass_ms(land->renderer, passes[pass]);
        }
        stats = landscape_stats(land);
    }
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        worst->pass_ms[pass] = fmax(worst->pass_ms[pass], bench_median(times[pass], frames));
    }
    bench_note("yaw %g: %u triangles drawn of %.0f", yaw, stats.drawn_triangles,
               (double)stats.triangles);
    worst->triangles = fmax(worst->triangles, stats.drawn_triangles);
    worst->pool = fmax(worst->pool, (double)stats.used_bytes);
    note_depths(land, stats.fragments, worst);
}

static void look_around(landscape *land, figures *worst) {
    karst_stream_stats stream = {.size = sizeof stream};
    BENCH_OK(karst_world_get_stream_stats(land->world, &stream));
    worst->radius_scale = fmin(worst->radius_scale, stream.radius_scale);
    worst->ram = fmax(worst->ram, (double)karst_world_used_bytes(land->world));
    bench_note("%.0f MiB of RAM, radii at %.2f", worst->ram / MIB, stream.radius_scale);
    for (int quarter = 0; quarter < 4; quarter++) {
        look(land, 90.0F * (float)quarter, worst);
    }
}

static int32_t ground_height(karst_world *world) {
    BENCH_OK(karst_world_load(world, (karst_box){{0, -512, 0}, {1, 512, 1}}, NULL));
    karst_ray down = {karst_voxel_centre(0, 511, 0), {0, -1, 0}, KARST_VOXELS(1000)};
    karst_hit hit;
    BENCH_OK(karst_world_cast(world, &down, &hit));
    BENCH_CHECK(hit.outcome == KARST_RAY_HIT, "there is no ground at the origin");
    return hit.voxel.y + 1;
}

static void report(const figures *worst, bool has_gpu) {
    char name[64];
    bench_row("far view, share of its radii that fit", worst->radius_scale, "x", bench_at_least(1));
    bench_row("far view, farthest surface", worst->farthest / 1e4, "km", bench_at_least(4));
    bench_row("far view, RAM", worst->ram / MIB, "MiB", bench_at_most(1024));
    bench_row("far view, GPU memory", worst->device / MIB, "MiB", bench_at_most(512));
    bench_row("far view, meshes in that", worst->pool / MIB, "MiB", bench_no_target());
    bench_row("far view, triangles drawn", worst->triangles / 1e6, "million", bench_at_most(3));
    bench_row("far view, fragments for each covered pixel", worst->overdraw, "x",
              bench_no_target());
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        (void)snprintf(name, sizeof name, "far view, pass %s", passes[pass]);
        bench_row(name, has_gpu ? worst->pass_ms[pass] : NAN, "ms", bench_no_target());
    }
}

// If each doubling adds the same, the last adds as much as the first. Were the cost to follow the
// distance it would add four times as much, and to follow the area, sixteen.
static void double_the_distance(landscape *land) {
    enum { DOUBLINGS = 3 };
    double sums[2][DOUBLINGS + 1];
    for (int step = 0; step <= DOUBLINGS; step++) {
        land->sight.far_radius = FAR_RADIUS / 2 << step;
        landscape_settle(land);
        karst_raster_stats stats = landscape_stats(land);
        sums[0][step] = (double)(karst_world_used_bytes(land->world) + stats.used_bytes) / MIB;
        sums[1][step] = (double)stats.triangles / 1e6;
    }
    for (size_t which = 0; which < 2; which++) {
        const char *what = which == 0 ? "memory" : "triangles";
        const double *sum = sums[which];
        char name[64];
        for (int step = 1; step <= DOUBLINGS; step++) {
            (void)snprintf(name, sizeof name, "from %d km to %d, more %s", 1 << step, 2 << step,
                           what);
            bench_row(name, sum[step] - sum[step - 1], which == 0 ? "MiB" : "million",
                      bench_no_target());
        }
        (void)snprintf(name, sizeof name, "the last doubling over the first, %s", what);
        bench_row(name, (sum[DOUBLINGS] - sum[DOUBLINGS - 1]) / (sum[1] - sum[0]), "x",
                  bench_no_greater());
    }
}

BENCH_TOPIC(far_view) {
    landscape land;
    landscape_open(&land, true);
    int32_t ground = ground_height(land.world);
    figures worst = {.radius_scale = 1};
    land.sight.position = karst_voxel_centre(0, ground + 20, 0);
    bool can_tell = land.has_gpu && karst_world_defaults().workers >= 15;
    bench_row("far view, time to complete", landscape_settle(&land), "s",
              bench_only_if(can_tell, bench_at_most(10)));
    // Reading depths takes images that a game has no need of, so the memory is measured first.
    BENCH_OK(karst_render(land.renderer, &land.frame));
    worst.device = (double)landscape_stats(&land).device_bytes;
    bench_note("%.0f MiB on the GPU", worst.device / MIB);
    if (!land.has_gpu) { // What is only timed would take minutes.
        land.frame.daylight = land.frame.ambient_occlusion = land.frame.bloom = 0;
        land.frame.antialiasing = false;
    }
    look_around(&land, &worst);
    land.sight.position = karst_voxel_centre(0, ground + 2000, 0);
    landscape_settle(&land);
    look_around(&land, &worst);
    report(&worst, land.has_gpu);
    double_the_distance(&land);
    landscape_close(&land);
}

// What it costs to keep the contours of cave:1 at the default radii: memory, the calling thread's
// time and the GPU's.
#include "harness/bench.h"
#include "stream/cave_view.h"

#include <math.h>

#define MIB 1048576.0

enum { STRIDES = 12, SOFTWARE_STRIDES = 2, CARVES = 21 };

static karst_mirror_stats stats_of(const cave_view *view) {
    karst_mirror_stats stats = {.size = sizeof stats};
    BENCH_OK(karst_renderer_get_mirror_stats(view->renderer, &stats));
    BENCH_CHECK(stats.refused_chunks == 0, "the mirror is full");
    return stats;
}

typedef struct journey {
    double peak_bytes;
    double calling_ms;  // All that karst_render() takes, for each chunk that the eye moves.
    double building_ms; // The GPU's, in the worst frame.
} journey;

// It moves a chunk at a time, and draws until the mirror and the contours have caught up.
static void advance(cave_view *view, int32_t x, journey *costs) {
    view->frame.camera.eye.x = KARST_VOXELS(x);
    BENCH_OK(karst_viewer_move(view->viewer, view->frame.camera.eye, NULL));
    BENCH_OK(karst_world_load_wanted(view->world, NULL));
    karst_mirror_stats stats;
    do {
        double start = bench_now();
        BENCH_OK(karst_render(view->renderer, &view->frame));
        costs->calling_ms += (bench_now() - start) * 1e3;
        BENCH_OK(karst_renderer_wait(view->renderer));
        costs->building_ms =
            fmax(costs->building_ms, karst_renderer_pass_ms(view->renderer, "contour"));
        stats = stats_of(view);
        costs->peak_bytes = fmax(costs->peak_bytes, (double)stats.used_bytes);
    } while (stats.waiting_chunks > 0 || stats.waiting_contours > 0);
}

static journey travel(cave_view *view, karst_look look) {
    int strides = view->has_gpu ? STRIDES : SOFTWARE_STRIDES;
    view->frame.look = look;
    cave_view_settle(view, 0);
    journey costs = {0};
    for (int stride = 1; stride <= strides; stride++) {
        advance(view, stride * KARST_CHUNK_SIZE, &costs);
    }
    costs.calling_ms /= strides;
    BENCH_CHECK((stats_of(view).contour_bytes > 0) == (look == KARST_LOOK_CONTOUR),
                "%s has the wrong contours", karst_look_name(look));
    return costs;
}

static double time_carves(cave_view *view) {
    double times[CARVES];
    for (int i = 0; i < CARVES; i++) {
        karst_point centre = view->frame.camera.eye;
        centre.y += KARST_VOXELS(20);
        centre.z += KARST_VOXELS(9 * i - 90);
        karst_op op = karst_with_mode(karst_carve_sphere(centre, KARST_VOXELS(10)), KARST_REPLACE,
                                      i % 2 ? KARST_ORE : KARST_CRYSTAL);
        BENCH_OK(karst_world_apply(view->world, &op, NULL));
        BENCH_OK(karst_render(view->renderer, &view->frame));
        BENCH_OK(karst_renderer_wait(view->renderer));
        BENCH_CHECK(stats_of(view).waiting_contours == 0, "an edit's contours had to wait");
        times[i] = karst_renderer_pass_ms(view->renderer, "contour");
    }
    return bench_median(times, CARVES);
}

BENCH_TOPIC(contours) {
    cave_view view;
    cave_view_open(&view);
    // A narrow stamp has pixels as small as a full frame's, and so as wide a reach.
    view.frame.camera.fov = view.has_gpu ? view.frame.camera.fov : 0.5F;
    journey face = travel(&view, KARST_LOOK_FACE);
    bench_row("the mirror's peak, face", face.peak_bytes / MIB, "MiB", bench_at_most(512));
    journey contour = travel(&view, KARST_LOOK_CONTOUR);
    bench_row("the mirror's peak, contour", contour.peak_bytes / MIB, "MiB", bench_at_most(512));
    bench_row("memory, contour over face", contour.peak_bytes / face.peak_bytes, "x",
              bench_at_most(1.25));
    bench_row("the calling thread for a chunk's travel, face", face.calling_ms, "ms",
              bench_no_target());
    bench_row("the same, contour over face", contour.calling_ms / face.calling_ms, "x",
              bench_no_target());
    bench_row("making contours, the worst frame of travel", contour.building_ms, "ms",
              bench_no_target());
    bench_row("making contours for an edit of radius 10", time_carves(&view), "ms",
              bench_no_target());
    cave_view_close(&view);
}

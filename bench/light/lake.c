// The lit frame of a sunlit lake that fills the view, beside that of its bed when dry. A software
// device draws it small and plain.
#include "core/poses.h"
#include "support/basin_generator.h"

#include <stdio.h>
#include <stdlib.h>

enum { HALF_WIDTH = 256, DEPTH = 28, SETTLING = 6, TIMED = 21, SOFTWARE_SHRINK = 10 };

typedef struct costs {
    double whole, hit, rays;
} costs;

static karst_world *load_basin(basin *shape) {
    karst_generator generator = basin_generator(shape, HALF_WIDTH);
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &generator;
    desc.smooth = true;
    karst_world *world;
    BENCH_OK(karst_world_create(&desc, &world));
    BENCH_OK(karst_world_load(world, generator.bounds, NULL));
    return world;
}

// The top of the picture looks 10° down.
static karst_frame_desc lake_frame(bool is_software) {
    karst_frame_desc frame = pose_frame(0);
    frame.camera = (karst_camera){karst_voxel_centre(0, 16, 60), 10, -45, 70};
    frame.daylight = 1;
    frame.headlamp = 0;
    if (is_software) {
        frame.width /= SOFTWARE_SHRINK;
        frame.height /= SOFTWARE_SHRINK;
        frame.lighting = KARST_LIGHTING_PLAIN;
    }
    return frame;
}

static costs time_frames(karst_renderer *renderer, karst_frame_desc frame) {
    double wholes[TIMED] = {0}, hits[TIMED], rays[TIMED];
    warm_up(renderer, &frame);
    for (int i = -SETTLING; i < TIMED; i++) {
        frame.restart = i == -SETTLING;
        frame.camera.yaw += 0.1F;
        BENCH_OK(karst_render(renderer, &frame));
        BENCH_OK(karst_renderer_wait(renderer));
        if (i < 0) {
            continue;
        }
        hits[i] = karst_renderer_pass_ms(renderer, "hit");
        rays[i] = karst_renderer_pass_ms(renderer, "rays");
        for (uint32_t pass = 0; karst_pass_name(pass); pass++) {
            wholes[i] += karst_renderer_pass_ms(renderer, karst_pass_name(pass));
        }
    }
    return (costs){bench_median(wholes, TIMED), bench_median(hits, TIMED),
                   bench_median(rays, TIMED)};
}

static void check_all_is_bed(karst_renderer *renderer, const karst_frame_desc *frame) {
    size_t pixels = (size_t)frame->width * frame->height;
    karst_hit *hits = bench_allocate(pixels, sizeof *hits);
    BENCH_OK(karst_renderer_read_hits(renderer, hits, pixels));
    for (size_t i = 0; i < pixels; i++) {
        BENCH_CHECK(hits[i].material == KARST_ROCK && hits[i].voxel.y < -4,
                    "pixel %zu does not see the lake's bed", i);
    }
    free(hits);
}

static void report(const char *name, basin shape) {
    karst_world *world = load_basin(&shape);
    karst_renderer *renderer = create_renderer(world);
    karst_frame_desc frame = lake_frame(karst_renderer_is_software(renderer));
    costs cost = time_frames(renderer, frame);
    check_all_is_bed(renderer, &frame);
    bench_note("%s, on %s", name, karst_renderer_device_name(renderer));
    char row[64];
    bench_row(name, cost.whole, "ms", bench_no_target());
    (void)snprintf(row, sizeof row, "%s: `hit`", name);
    bench_row(row, cost.hit, "ms", bench_no_target());
    (void)snprintf(row, sizeof row, "%s: `rays`", name);
    bench_row(row, cost.rays, "ms", bench_no_target());
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}

// The surface lies in the middle of its bricks, and the ripples cross from one layer to the next.
BENCH_TOPIC(lake) {
    report("a rippled lake", (basin){.depth = DEPTH, .level = -2.6, .swell = 0.8});
    report("its bed, dry", (basin){.depth = DEPTH, .level = -2 * DEPTH});
}

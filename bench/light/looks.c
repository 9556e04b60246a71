// What each look costs at the 8 poses, and what translucent voxels and the cutaway add. A software
// device draws one pose, small.
#include "core/poses.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOOKS = KARST_LOOK_CONTOUR + 1, SOFTWARE_SHRINK = 4 };

typedef struct costs {
    double hit, surface;
} costs;

typedef struct stage {
    karst_world *world;
    karst_renderer *renderer;
    bool is_software;
    int poses;
    float *depth, *cubes;
} stage;

static karst_frame_desc frame_of(const stage *on, int pose, karst_look look) {
    karst_frame_desc frame = pose_frame(pose);
    frame.look = look;
    frame.lighting = KARST_LIGHTING_PLAIN; // It is not timed, and takes long to compile.
    frame.width /= on->is_software ? SOFTWARE_SHRINK : 1;
    frame.height /= on->is_software ? SOFTWARE_SHRINK : 1;
    return frame;
}

// Adds a pose's share to the mean.
static void time_frame(const stage *on, const karst_frame_desc *frame, costs *mean) {
    double hits[POSE_FRAMES], surfaces[POSE_FRAMES];
    size_t frames = on->is_software ? 3 : POSE_FRAMES;
    warm_up(on->renderer, frame);
    for (size_t i = 0; i < frames; i++) {
        BENCH_OK(karst_render(on->renderer, frame));
        BENCH_OK(karst_renderer_wait(on->renderer));
        hits[i] = karst_renderer_pass_ms(on->renderer, "hit");
        surfaces[i] = karst_renderer_pass_ms(on->renderer, "surface");
    }
    mean->hit += bench_median(hits, frames) / on->poses;
    mean->surface += bench_median(surfaces, frames) / on->poses;
}

// The shares of the pixels whose depth is not the cubes', and is far from it, as on an outline.
typedef struct shift {
    double moved, far;
} shift;

static void add_shift(const stage *on, const karst_frame_desc *frame, shift *mean) {
    size_t pixels = (size_t)frame->width * frame->height;
    double share = 1 / ((double)pixels * on->poses);
    float *depth = frame->look == KARST_LOOK_FACE ? on->cubes : on->depth;
    BENCH_OK(karst_renderer_read_depth(on->renderer, depth, pixels));
    for (size_t i = 0; i < pixels; i++) {
        mean->moved += depth[i] != on->cubes[i] ? share : 0;
        mean->far += fabsf(depth[i] - on->cubes[i]) >= 5 ? share : 0;
    }
}

static void time_looks(const stage *on, costs looks[LOOKS], shift shifts[LOOKS]) {
    for (int pose = 0; pose < on->poses; pose++) {
        for (karst_look look = 0; look <= KARST_LOOK_CONTOUR; look++) {
            karst_frame_desc frame = frame_of(on, pose, look);
            time_frame(on, &frame, &looks[look]);
            add_shift(on, &frame, &shifts[look]);
        }
    }
}

static void check_shifts(const shift shifts[LOOKS]) {
    for (karst_look look = 0; look <= KARST_LOOK_CONTOUR; look++) {
        shift seen = shifts[look];
        BENCH_CHECK(look == KARST_LOOK_CONTOUR ? seen.moved > 0.5 && seen.far < 0.05
                                               : seen.moved == 0,
                    "%s moves %.1f%% of the pixels, and %.1f%% far", karst_look_name(look),
                    100 * seen.moved, 100 * seen.far);
    }
}

// The time with translucency on over that with it off, while nothing is translucent.
static double time_idle_translucency(const stage *on) {
    costs means[2] = {{0}};
    for (int pose = 0; pose < on->poses; pose++) {
        karst_frame_desc frame = frame_of(on, pose, KARST_LOOK_FACE);
        for (size_t is_on = 0; is_on < 2; is_on++) {
            frame.translucency = is_on;
            time_frame(on, &frame, &means[is_on]);
        }
    }
    return (means[1].hit + means[1].surface) / (means[0].hit + means[0].surface);
}

// One voxel of water, out of sight, makes every ray take the walk that heeds it.
static costs time_translucent(const stage *on) {
    karst_op drop = karst_carve_box(karst_voxel_corner(4, 4, 4), karst_voxel_corner(5, 5, 5));
    drop = karst_with_mode(drop, KARST_REPLACE, KARST_WATER);
    BENCH_OK(karst_world_apply(on->world, &drop, NULL));
    costs mean = {0};
    for (int pose = 0; pose < on->poses; pose++) {
        karst_frame_desc frame = frame_of(on, pose, KARST_LOOK_CONTOUR);
        time_frame(on, &frame, &mean);
    }
    return mean;
}

static double time_cutaway(const stage *on) {
    karst_frame_desc frame = frame_of(on, 0, KARST_LOOK_CONTOUR);
    frame.camera = (karst_camera){karst_voxel_centre(1121, 1005, 1474), 330, -50, POSE_FOV};
    costs mean = {0};
    time_frame(on, &frame, &mean);
    karst_hit hit;
    BENCH_OK(karst_renderer_pick(on->renderer, frame.width / 2, frame.height / 2, &hit));
    BENCH_CHECK(hit.outcome == KARST_RAY_HIT && hit.material != KARST_BEDROCK,
                "nothing is cut away");
    return mean.hit * on->poses;
}

BENCH_TOPIC(looks) {
    stage on = {.world = load_level(),
                .depth = bench_allocate(POSE_PIXELS, sizeof(float)),
                .cubes = bench_allocate(POSE_PIXELS, sizeof(float))};
    on.renderer = create_renderer(on.world);
    on.is_software = karst_renderer_is_software(on.renderer);
    on.poses = on.is_software ? 1 : POSES;
    bench_note("on %s", karst_renderer_device_name(on.renderer));
    costs looks[LOOKS] = {{0}};
    shift shifts[LOOKS] = {{0}};
    time_looks(&on, looks, shifts);
    costs face = looks[KARST_LOOK_FACE], contour = looks[KARST_LOOK_CONTOUR];
    bench_row("primary visibility, face", face.hit, "ms", bench_no_target());
    bench_row("primary visibility, contour", contour.hit, "ms", bench_no_target());
    bench_row("contour over face", contour.hit / face.hit, "x",
              bench_only_if(is_h100(on.renderer), bench_at_most(1.3)));
    bench_row("the same, with the surface pass",
              (contour.hit + contour.surface) / (face.hit + face.surface), "x", bench_no_target());
    bench_row("pixels that contours move", 100 * shifts[KARST_LOOK_CONTOUR].moved, "%",
              bench_no_target());
    for (karst_look look = 0; look <= KARST_LOOK_CONTOUR; look++) {
        char name[64];
        (void)snprintf(name, sizeof name, "the surface pass, %s", karst_look_name(look));
        bench_row(name, looks[look].surface, "ms", bench_no_target());
    }
    check_shifts(shifts);
    bench_row("primary visibility, cut away from outside", time_cutaway(&on), "ms",
              bench_no_target());
    bench_row("translucency on over off, with nothing translucent", time_idle_translucency(&on),
              "x", bench_only_if(!on.is_software, bench_at_most(1.02)));
    bench_row("contour with water in the world, over without",
              time_translucent(&on).hit / contour.hit, "x", bench_no_target());
    free(on.depth);
    free(on.cubes);
    karst_renderer_destroy(on.renderer);
    karst_world_destroy(on.world);
}

// The whole lit frame at the 8 poses, with a camera that walks and turns: each pass's time, what
// each knob and each kind of light costs, and how near the picture is to the reference. A software
// device draws one small pose.
#include "base/hash.h"
#include "core/poses.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WARM_UP = 6,
    TIMED = 11,
    MAX_PASSES = 24,
    SOFTWARE_SHRINK = 10,
    LEVEL_CRYSTALS = 175399,
    LIGHTS = 1000,
};

typedef struct costs {
    double whole, passes[MAX_PASSES];
    double samples, probes;
} costs;

typedef struct rig {
    karst_world *world;
    karst_renderer *renderer;
    bool is_software;
    karst_light lights[LIGHTS];
} rig;

// What a row changes in the default frame. 0 leaves a knob as it is.
typedef struct variant {
    const char *name;
    uint32_t light_scale, bounces, probe_reach, filter_passes, lights;
    float daylight, turn;
    bool is_plain, has_cubes, digs;
} variant;

static const variant usual = {.name = "the lit frame"};

static uint32_t or_else(uint32_t value, uint32_t otherwise) {
    return value != 0 ? value : otherwise;
}

static karst_frame_desc frame_for(const rig *set, const variant *row, int pose) {
    karst_frame_desc frame = pose_frame(pose);
    frame.width /= set->is_software ? SOFTWARE_SHRINK : 1;
    frame.height /= set->is_software ? SOFTWARE_SHRINK : 1;
    frame.light_scale = or_else(row->light_scale, frame.light_scale);
    frame.bounces = or_else(row->bounces, frame.bounces);
    frame.probe_reach = or_else(row->probe_reach, frame.probe_reach);
    frame.filter_passes = or_else(row->filter_passes, frame.filter_passes);
    frame.lights = set->lights;
    frame.light_count = row->lights;
    frame.daylight = row->daylight;
    frame.lighting = row->is_plain ? KARST_LIGHTING_PLAIN : KARST_LIGHTING_FULL;
    frame.look = row->has_cubes ? KARST_LOOK_FACE : frame.look;
    return frame;
}

// Paints solid voxels, which leaves the level's shape as it is. Gives their number.
static uint64_t paint(karst_world *world, karst_point centre, int32_t radius, karst_material with) {
    karst_op op =
        karst_with_mode(karst_carve_sphere(centre, KARST_VOXELS(radius)), KARST_PAINT, with);
    karst_report *report;
    BENCH_OK(karst_report_create(NULL, &report));
    BENCH_OK(karst_world_apply(world, &op, report));
    uint64_t added = karst_report_added(report, with);
    karst_report_destroy(report);
    return added;
}

static void dig_ahead(const rig *set, const karst_frame_desc *frame, int step) {
    karst_hit hit;
    BENCH_OK(karst_renderer_pick(set->renderer, frame->width / 2 + step, frame->height / 2, &hit));
    karst_op op = karst_carve_sphere(karst_voxel_centre(hit.voxel.x, hit.voxel.y, hit.voxel.z),
                                     KARST_VOXELS(5));
    BENCH_OK(karst_world_apply(set->world, &op, NULL));
}

static void time_pose(const rig *set, const variant *row, int pose, double share, costs *sum) {
    double wholes[TIMED] = {0}, passes[MAX_PASSES][TIMED] = {{0}};
    karst_frame_desc frame = frame_for(set, row, pose);
    for (int i = -WARM_UP; i < TIMED; i++) {
        frame.restart = i == -WARM_UP;
        frame.camera.yaw += row->turn > 0 ? row->turn : 0.1F;
        frame.camera.eye.y += KARST_FIXED_ONE / 32;
        if (row->digs && i >= 0) {
            dig_ahead(set, &frame, i);
        }
        BENCH_OK(karst_render(set->renderer, &frame));
        BENCH_OK(karst_renderer_wait(set->renderer));
        for (uint32_t pass = 0; i >= 0 && karst_pass_name(pass); pass++) {
            passes[pass][i] = karst_renderer_pass_ms(set->renderer, karst_pass_name(pass));
            wholes[i] += passes[pass][i];
        }
    }
    karst_light_stats stats = {.size = sizeof stats};
    BENCH_OK(karst_renderer_read_light_stats(set->renderer, &stats));
    BENCH_CHECK(row->is_plain || (stats.samples > 0 && stats.probes > 0), "pose %d is unlit", pose);
    sum->samples += share * stats.samples;
    sum->probes += share * stats.probes;
    sum->whole += share * bench_median(wholes, TIMED);
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        sum->passes[pass] += share * bench_median(passes[pass], TIMED);
    }
}

static costs time_variant(const rig *set, const variant *row) {
    int poses = set->is_software ? 1 : POSES;
    karst_frame_desc first = frame_for(set, row, 0);
    warm_up(set->renderer, &first);
    costs mean = {0};
    for (int pose = 0; pose < poses; pose++) {
        time_pose(set, row, pose, 1.0 / poses, &mean);
    }
    char line[400];
    int length = snprintf(line, sizeof line, "%s: %.0f probes", row->name, mean.probes);
    for (uint32_t pass = 0; karst_pass_name(pass) && length < (int)sizeof line; pass++) {
        length += snprintf(line + length, sizeof line - length, ", %s %.3f", karst_pass_name(pass),
                           mean.passes[pass]);
    }
    bench_note("%s", line);
    return mean;
}

static float *radiance_after(const rig *set, karst_frame_desc frame, int frames) {
    for (int i = 0; i < frames; i++) {
        frame.restart = i == 0;
        BENCH_OK(karst_render(set->renderer, &frame));
    }
    size_t pixels = (size_t)frame.width * frame.height;
    float *rgb = bench_allocate(pixels, 3 * sizeof *rgb);
    BENCH_OK(karst_renderer_read_radiance(set->renderer, rgb, pixels));
    return rgb;
}

// In per cent, over the pixels that do not glow themselves.
static double error_after_32_frames(const rig *set, karst_frame_desc frame, int reference_frames) {
    frame.antialiasing = false;
    frame.fog = 0;
    float *image = radiance_after(set, frame, 32);
    frame.lighting = KARST_LIGHTING_REFERENCE;
    float *truth = radiance_after(set, frame, reference_frames);
    size_t pixels = (size_t)frame.width * frame.height;
    karst_hit *hits = bench_allocate(pixels, sizeof *hits);
    BENCH_OK(karst_renderer_read_hits(set->renderer, hits, pixels));
    double errors = 0, sum = 0;
    for (size_t i = 0; i < 3 * pixels; i++) {
        errors += hits[i / 3].material != KARST_CRYSTAL ? fabsf(image[i] - truth[i]) : 0;
        sum += hits[i / 3].material != KARST_CRYSTAL ? truth[i] : 0;
    }
    free(image);
    free(truth);
    free(hits);
    return 100 * errors / sum;
}

static karst_point scattered_point(uint64_t index) {
    uint64_t bits = hash_pair(index, 1, 0);
    return karst_voxel_centre(10 + (int32_t)((bits & 0xFFFFF) % 1260),
                              10 + (int32_t)((bits >> 20 & 0xFFFFF) % 492),
                              10 + (int32_t)((bits >> 40) % 1260));
}

static void report_usual(const rig *set, const costs *cost) {
    bench_row(usual.name, cost->whole, "ms",
              bench_only_if(is_h100(set->renderer), bench_at_most(1.3)));
    for (uint32_t pass = 0; karst_pass_name(pass); pass++) {
        char name[64];
        (void)snprintf(name, sizeof name, "its pass `%s`", karst_pass_name(pass));
        bench_row(name, cost->passes[pass], "ms", bench_no_target());
    }
    bench_row("its light samples", cost->samples, "", bench_no_target());
    bench_row("its probes", cost->probes, "", bench_no_target());
    double error =
        error_after_32_frames(set, frame_for(set, &usual, 3), set->is_software ? 32 : 256);
    bench_row("its mean error after 32 frames", error, "%",
              bench_only_if(!set->is_software, bench_at_most(10)));
}

static void report_variants(const rig *set) {
    static const variant rows[] = {
        {"with plain lighting", .is_plain = true},
        {"with light scale 1", .light_scale = 1},
        {"with light scale 4", .light_scale = 4},
        {"with 1 bounce", .bounces = 1},
        {"with 3 bounces", .bounces = 3},
        {"with a probe reach of 6", .probe_reach = 6},
        {"with a probe reach of 9", .probe_reach = 9},
        {"with a probe reach of 14", .probe_reach = 14},
        {"with 3 filter passes", .filter_passes = 3},
        {"with the sun's rays", .daylight = 1},
        {"with 1,000 point lights", .lights = LIGHTS},
        {"turning 60 degrees a second", .turn = 1},
        {"turning 300 degrees a second", .turn = 5},
        {"with cube faces", .has_cubes = true},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bench_row(rows[i].name, time_variant(set, &rows[i]).whole, "ms", bench_no_target());
    }
}

static void report_crystals(const rig *set, const costs *sparse) {
    uint64_t crystals = LEVEL_CRYSTALS;
    for (uint64_t i = LIGHTS; crystals < (uint64_t)100 * LEVEL_CRYSTALS; i++) {
        crystals += paint(set->world, scattered_point(i), 8, KARST_CRYSTAL);
    }
    costs dense = time_variant(set, &(variant){.name = "with 100 times the crystal"});
    bench_row("100 times the emissive voxels", dense.whole / sparse->whole, "x",
              bench_only_if(!set->is_software, bench_at_most(1.2)));
    bench_row("their light samples", dense.samples / sparse->samples, "x", bench_no_target());
    variant digging = {"digging among them in every frame", .digs = true};
    bench_row(digging.name, time_variant(set, &digging).whole, "ms", bench_no_target());
}

// One voxel of water, out of sight, makes every ray take the walk that heeds liquids.
static void report_water(const rig *set) {
    karst_op drop = karst_carve_box(karst_voxel_corner(4, 4, 4), karst_voxel_corner(5, 5, 5));
    drop = karst_with_mode(drop, KARST_REPLACE, KARST_WATER);
    BENCH_OK(karst_world_apply(set->world, &drop, NULL));
    variant wet = {.name = "with that crystal, and water in the world"};
    bench_row(wet.name, time_variant(set, &wet).whole, "ms", bench_no_target());
}

// The hardest case known: all light comes from a crystal on the wall, and grazes the wall's cubes.
// Its bounces make the reference slow to settle.
static void report_grazing(rig *set) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    karst_world *cave;
    BENCH_OK(karst_world_create(&desc, &cave));
    BENCH_OK(karst_world_load(cave, (karst_box){{-64, -64, -64}, {64, 64, 64}}, NULL));
    karst_op block = karst_carve_box(karst_voxel_corner(18, 2, 10), karst_voxel_corner(23, 8, 16));
    const karst_op ops[] = {karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(26)),
                            karst_carve_sphere(karst_voxel_centre(18, -4, -26), KARST_VOXELS(18)),
                            karst_with_mode(block, KARST_REPLACE, KARST_CRYSTAL)};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        BENCH_OK(karst_world_apply(cave, &ops[i], NULL));
    }
    BENCH_OK(karst_renderer_set_world(set->renderer, cave));
    karst_world_destroy(set->world);
    set->world = cave;
    karst_frame_desc frame = frame_for(set, &(variant){.has_cubes = true}, 0);
    frame.camera = (karst_camera){karst_voxel_centre(0, 0, 10), 10, -10, 70};
    frame.width /= 2;
    frame.height /= 2;
    frame.headlamp = 0;
    bench_row("the mean error of cubes beside a crystal", error_after_32_frames(set, frame, 1500),
              "%", bench_at_most(10));
}

BENCH_TOPIC(frame) {
    rig *set = bench_allocate(1, sizeof *set);
    set->world = load_level();
    set->renderer = create_renderer(set->world);
    set->is_software = karst_renderer_is_software(set->renderer);
    BENCH_CHECK(!karst_pass_name(MAX_PASSES), "there are too many passes");
    bench_note("device: %s", karst_renderer_device_name(set->renderer));
    for (uint64_t i = 0; i < LIGHTS; i++) {
        set->lights[i] = karst_light_defaults();
        set->lights[i].position = scattered_point(i);
    }
    costs cost = time_variant(set, &usual);
    report_usual(set, &cost);
    if (!set->is_software) {
        report_variants(set);
    }
    report_crystals(set, &cost);
    if (!set->is_software) {
        report_water(set);
        report_grazing(set);
    }
    karst_renderer_destroy(set->renderer);
    karst_world_destroy(set->world);
    free(set);
}

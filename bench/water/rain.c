// Rain on the generated terrain, at once and in the tick, and a slide of sand.
#include "base/box.h"
#include "harness/bench.h"

#include <karst/karst.h>

enum { TICKS = 100 };

static const karst_box hills = {{-128, -64, -128}, {128, 320, 128}};

static karst_world *load_terrain(bool is_smooth) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_terrain_generator;
    desc.seed = 1;
    desc.workers = 0;
    desc.smooth = is_smooth;
    karst_world *world;
    BENCH_OK(karst_world_create(&desc, &world));
    BENCH_OK(karst_world_load(world, (karst_box){{-192, -128, -192}, {192, 576, 192}}, NULL));
    return world;
}

static uint64_t count_air(karst_world *world) {
    uint64_t air;
    BENCH_OK(karst_world_count(world, hills, &air, 1));
    return air;
}

static void weather(const char *name, bool is_smooth) {
    karst_world *world = load_terrain(is_smooth);
    karst_rain rain = karst_rain_on(hills);
    rain.rate = 32;
    karst_erosion erosion = {0};
    uint64_t air = count_air(world);
    double start = bench_now();
    BENCH_OK(karst_world_rain(world, &rain, 1000, &erosion, NULL));
    double seconds = bench_now() - start;
    BENCH_CHECK(erosion.eroded != 0 && count_air(world) - air == erosion.eroded - erosion.deposited,
                "the rain's ledger is wrong");
    bench_row(name, seconds, "s", bench_no_target());
    karst_world_destroy(world);
}

static double median_tick(karst_world *world) {
    double ticks[TICKS];
    size_t count = 0;
    for (; count < TICKS && !karst_world_is_at_rest(world); count++) {
        double start = bench_now();
        BENCH_OK(karst_world_tick(world, 1, true, NULL));
        ticks[count] = bench_now() - start;
    }
    BENCH_CHECK(count > 20, "there was too little to do");
    return bench_median(ticks, count);
}

static void tick(void) {
    karst_world *world = load_terrain(false);
    karst_rain rain = karst_rain_on(hills);
    karst_sim_desc desc = karst_sim_defaults();
    desc.rain = &rain;
    BENCH_OK(karst_world_simulate(world, &desc));
    bench_row("a tick of rain at the default rate", median_tick(world) * 1e3, "ms",
              bench_no_target());

    desc.rain = NULL;
    BENCH_OK(karst_world_simulate(world, &desc));
    karst_op slab =
        karst_carve_box(karst_voxel_corner(-96, -64, -96), karst_voxel_corner(96, 320, 96));
    karst_op tower =
        karst_carve_box(karst_voxel_corner(-25, 320, -25), karst_voxel_corner(25, 400, 25));
    slab = karst_with_mode(slab, KARST_REPLACE, KARST_BEDROCK);
    tower = karst_with_mode(tower, KARST_FILL, KARST_SAND);
    BENCH_OK(karst_world_apply(world, &slab, NULL));
    BENCH_OK(karst_world_tick(world, 1000, true, NULL));
    BENCH_OK(karst_world_apply(world, &tower, NULL));
    bench_row("a tick of 200,000 voxels of sand slumping", median_tick(world) * 1e3, "ms",
              bench_no_target());
    karst_world_destroy(world);
}

BENCH_TOPIC(rain) {
    weather("512,000 drops on 256 x 256 columns of terrain", false);
    weather("the same in a smooth world", true);
    tick();
}

// The tick after a dig, as a multiple of what the carve costs, and a tick of a large fall.
#include "base/box.h"
#include "destruction/worlds.h"
#include "support/random.h"

#include <karst/karst.h>

enum { DIGS = 400, FALL_TICKS = 31 };

static const karst_box loaded = {{256, 0, 256}, {1024, 512, 1024}};

static karst_point find_wall(karst_world *world, uint64_t *random) {
    karst_hit hit = {.outcome = KARST_RAY_MISSED};
    while (hit.outcome != KARST_RAY_HIT || hit.face == KARST_FACE_NONE) {
        karst_ray ray = {.direction = {1, 0, 0}, .reach = KARST_VOXELS(60)};
        ray.origin.x = KARST_VOXELS(random_between(random, 400, 820));
        ray.origin.y = KARST_VOXELS(random_between(random, 50, 450));
        ray.origin.z = KARST_VOXELS(random_between(random, 400, 880));
        BENCH_OK(karst_world_cast(world, &ray, &hit));
    }
    return karst_voxel_centre(hit.voxel.x, hit.voxel.y, hit.voxel.z);
}

// Digs of radius 10 into the level's cave walls. The tick's time includes its op in the log.
static void dig(bool weighs) {
    karst_world *world = load_world(&karst_level_generator, loaded);
    karst_sim_desc desc = karst_sim_defaults();
    desc.weighs = weighs;
    BENCH_OK(karst_world_simulate(world, &desc));
    uint64_t random = 1;
    double carves[DIGS], checks[DIGS];
    for (size_t i = 0; i < DIGS; i++) {
        karst_op op = karst_carve_sphere(find_wall(world, &random), KARST_VOXELS(10));
        double before = bench_now();
        BENCH_OK(karst_world_apply(world, &op, NULL));
        double between = bench_now();
        BENCH_OK(karst_world_tick(world, 1000, true, NULL));
        checks[i] = bench_now() - between;
        carves[i] = between - before;
        BENCH_CHECK(karst_world_is_at_rest(world), "the level does not come to rest");
    }
    double carve = bench_median(carves, DIGS);
    bench_row(weighs ? "the same with span and weight" : "support after a dig, over the carve",
              bench_median(checks, DIGS) / carve, "x", bench_at_most(10));
    bench_row(weighs ? "its 95th percentile with those" : "its 95th percentile",
              bench_percentile(checks, DIGS, 0.95) / carve, "x", bench_no_target());
    bench_row("that carve", carve * 1e6, "us", bench_no_target());
    karst_world_destroy(world);
}

static void drop(void) {
    karst_box slab = {{3, 400, 3}, {203, 425, 203}};
    karst_world *world =
        load_world(&karst_empty_generator, (karst_box){{0, 0, 0}, {256, 512, 256}});
    karst_sim_desc desc = karst_sim_defaults();
    desc.cap = 4096;
    BENCH_OK(karst_world_simulate(world, &desc));
    karst_op fill = karst_carve_box(karst_voxel_corner(slab.min.x, slab.min.y, slab.min.z),
                                    karst_voxel_corner(slab.max.x, slab.max.y, slab.max.z));
    fill = karst_with_mode(fill, KARST_FILL, KARST_ROCK);
    BENCH_OK(karst_world_apply(world, &fill, NULL));
    BENCH_OK(karst_world_tick(world, 20, true, NULL));
    double seconds[FALL_TICKS];
    for (size_t i = 0; i < FALL_TICKS; i++) {
        double before = bench_now();
        BENCH_OK(karst_world_tick(world, 1, true, NULL));
        seconds[i] = bench_now() - before;
    }
    uint64_t counts[KARST_ROCK + 1];
    BENCH_OK(karst_world_count(world, (karst_box){{0, 0, 0}, {256, 400, 256}}, counts,
                               COUNT_OF(counts)));
    BENCH_CHECK(counts[KARST_ROCK] == box_volume(slab), "the slab has not fallen whole");
    bench_row("a tick of a fall of a million voxels", bench_median(seconds, FALL_TICKS) * 1e3, "ms",
              bench_no_target());
    karst_world_destroy(world);
}

BENCH_TOPIC(support) {
    dig(false);
    dig(true);
    drop();
}

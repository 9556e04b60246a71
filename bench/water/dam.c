// The dam break: a tank of 400 × 100 × 100 whose first quarter is water, beside a plain sweep.
#include "harness/bench.h"
#include "support/plain_flow.h"

#include "base/box.h"

#include <stdlib.h>

enum { MOST_TICKS = 3000, IDLE_TICKS = 20000 };

static const karst_box tank = {{0, 0, 0}, {400, 100, 100}};

static void replace(karst_world *world, karst_box box, karst_mode mode, karst_material material) {
    karst_op op = karst_carve_box(karst_voxel_corner(box.min.x, box.min.y, box.min.z),
                                  karst_voxel_corner(box.max.x, box.max.y, box.max.z));
    op = karst_with_mode(op, mode, material);
    BENCH_OK(karst_world_apply(world, &op, NULL));
}

// The tank is cut before the simulation starts, so that the ticks are the water's alone.
static karst_world *break_dam(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    desc.workers = 0;
    karst_sim_desc sim = karst_sim_defaults();
    karst_world *world;
    BENCH_OK(karst_world_create(&desc, &world));
    BENCH_OK(karst_world_load(world, box_grow(tank, 64), NULL));
    replace(world, tank, KARST_CARVE, KARST_AIR);
    BENCH_OK(karst_world_simulate(world, &sim));
    replace(world, (karst_box){tank.min, {100, 100, 100}}, KARST_FILL, KARST_WATER);
    return world;
}

static uint64_t water_in(karst_world *world, karst_box box) {
    uint64_t volumes[KARST_WATER + 1];
    BENCH_OK(karst_world_measure_liquids(world, box, volumes, COUNT_OF(volumes)));
    return volumes[KARST_WATER];
}

// In fill units, along the middle of the tank.
static uint64_t unevenness(karst_world *world) {
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (int32_t x = 0; x < tank.max.x; x++) {
        uint64_t depth = water_in(world, (karst_box){{x, 0, 50}, {x + 1, 100, 51}});
        lowest = MIN(lowest, depth);
        highest = MAX(highest, depth);
    }
    return highest - lowest;
}

static double time_ticks(karst_world *world, uint32_t count) {
    double start = bench_now();
    for (uint32_t i = 0; i < count; i++) {
        BENCH_OK(karst_world_tick(world, 1, true, NULL));
    }
    return bench_now() - start;
}

static double idle_round(void *world, int index) {
    (void)index;
    BENCH_CHECK(karst_world_is_at_rest(world), "the world is not at rest");
    return time_ticks(world, IDLE_TICKS) / IDLE_TICKS;
}

static void compare_idle_ticks(karst_world *with_lake) {
    karst_world *dry = break_dam();
    replace(dry, tank, KARST_CARVE, KARST_AIR);
    BENCH_OK(karst_world_tick(dry, MOST_TICKS, true, NULL));
    bench_contender sides[] = {{idle_round, with_lake, 0}, {idle_round, dry, 0}};
    bench_alternate(sides, COUNT_OF(sides), 21);
    bench_row("a tick with a lake at rest", sides[0].seconds * 1e9, "ns", bench_no_target());
    bench_row("that over a tick with no lake", sides[0].seconds / sides[1].seconds, "x",
              bench_no_greater());
    karst_world_destroy(dry);
}

BENCH_TOPIC(dam) {
    enum { TURN = 20 };
    karst_world *world = break_dam();
    plain_tank plain = plain_tank_of(world, tank, KARST_WATER, 1);
    double seconds = 0, plain_seconds = 0, worst = 0;
    int ticks = 0, plain_ticks = 0, to_wall = 0, to_level = 0;
    while (!karst_world_is_at_rest(world)) {
        BENCH_CHECK(ticks < 2 * MOST_TICKS, "the water does not come to rest");
        double one = time_ticks(world, 1);
        seconds += one;
        worst = MAX(worst, one);
        ticks++;
        to_wall = to_wall == 0 && water_in(world, (karst_box){{399, 0, 0}, tank.max}) != 0
                      ? ticks
                      : to_wall;
        to_level = to_wall != 0 && to_level == 0 && ticks % TURN == 0 &&
                           unevenness(world) <= KARST_LIQUID_FULL
                       ? ticks
                       : to_level;
        if (ticks % TURN == 0 || karst_world_is_at_rest(world)) {
            double start = bench_now();
            for (; plain_ticks < ticks; plain_ticks++) {
                (void)plain_tank_tick(&plain);
            }
            plain_seconds += bench_now() - start;
        }
    }
    BENCH_CHECK(plain_tank_difference(&plain, world, KARST_WATER) == -1 && !plain_tank_tick(&plain),
                "the plain sweep ends differently");
    BENCH_CHECK(water_in(world, tank) == (uint64_t)1000000 * KARST_LIQUID_FULL, "water was lost");
    bench_row("dam break, to the far wall", to_wall, "ticks", bench_at_most(300));
    bench_row("dam break, to level within a voxel", to_level, "ticks", bench_at_most(MOST_TICKS));
    bench_row("dam break, to rest", ticks, "ticks", bench_no_target());
    bench_row("dam break, on one thread", ticks / seconds, "ticks/s", bench_at_least(30));
    bench_row("dam break, slowest tick", worst * 1e3, "ms", bench_no_target());
    bench_row("dam break, a tick of the plain sweep", plain_seconds / ticks * 1e3, "ms",
              bench_no_target());
    bench_row("dam break, over the plain sweep", plain_seconds / seconds, "x", bench_at_least(20));
    compare_idle_ticks(world);
    plain_tank_release(&plain);
    karst_world_destroy(world);
}

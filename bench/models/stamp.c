// Stamping a prefab, turned and off the bricks' grid, beside setting its solid voxels one by one.
#include "models/castle.h"

#include <karst/karst.h>

typedef struct contest {
    karst_prefab *castle;
    uint64_t differences; // The sum of one side's hashes, less the other's.
} contest;

static karst_world *make_site(const karst_prefab *castle) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_cave_generator;
    desc.workers = 0;
    karst_world *world;
    BENCH_OK(karst_world_create(&desc, &world));
    BENCH_OK(karst_world_load(world, box_cube(int3_splat(-128), 256), NULL));
    for (int entry = 1; entry <= CASTLE_COLOURS; entry++) {
        karst_material_desc stone = karst_material_defaults();
        BENCH_OK(karst_prefab_material(castle, (karst_material)entry, &stone));
        BENCH_OK(karst_world_set_material(world, &stone, NULL));
    }
    return world;
}

static double stamp_round(void *context, int index) {
    contest *sides = context;
    karst_world *world = make_site(sides->castle);
    karst_op op = karst_stamp_prefab(sides->castle, (karst_placement){{index, 3, 5}, 1, false});
    double start = bench_now();
    BENCH_OK(karst_world_apply(world, &op, NULL));
    double seconds = bench_now() - start;
    sides->differences += karst_world_hash(world);
    karst_world_destroy(world);
    return seconds;
}

static double voxel_round(void *context, int index) {
    contest *sides = context;
    karst_world *world = make_site(sides->castle);
    karst_box box = karst_prefab_bounds(sides->castle);
    double start = bench_now();
    FOR_EACH_IN_BOX (at, box) {
        karst_material entry = karst_prefab_get(sides->castle, at), id = entry + KARST_WATER;
        karst_box voxel = box_cube((karst_int3){index + at.z, 3 + at.y, 5 - at.x - 1}, 1);
        BENCH_OK(entry == KARST_AIR ? KARST_OK : karst_world_write(world, voxel, &id, NULL));
    }
    double seconds = bench_now() - start;
    sides->differences -= karst_world_hash(world);
    karst_world_destroy(world);
    return seconds;
}

BENCH_TOPIC(stamp) {
    contest sides = {make_castle(int3_splat(64)), 0};
    bench_contender rounds[] = {{stamp_round, &sides, 0}, {voxel_round, &sides, 0}};
    bench_alternate(rounds, COUNT_OF(rounds), 7);
    BENCH_CHECK(sides.differences == 0, "the stamp and the voxels differ");
    bench_row("stamping 64^3 voxels of 12 materials", rounds[0].seconds * 1e3, "ms",
              bench_no_target());
    bench_row("over setting them one by one", rounds[1].seconds / rounds[0].seconds, "x",
              bench_at_least(10));
    karst_prefab_release(sides.castle);
}

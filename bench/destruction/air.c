// Keeping the air's rooms current, as a multiple of what a carve costs, and labelling the level
// from nothing beside SciPy.
#include "base/box.h"
#include "destruction/worlds.h"
#include "support/random.h"

#include <karst/karst.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DIGS = 400, PLUGS = 21 };

static const karst_box level = {{0, 0, 0}, {1280, 512, 1280}};

static karst_air_census count_rooms(karst_air *air) {
    karst_air_census census = {.size = sizeof census};
    BENCH_OK(karst_air_count(air, &census));
    return census;
}

// Gives the seconds of the op, and those of the update after it.
static void apply(karst_world *world, karst_air *air, karst_op op, double *applying,
                  double *updating) {
    double start = bench_now();
    BENCH_OK(karst_world_apply(world, &op, NULL));
    double middle = bench_now();
    BENCH_OK(karst_air_update(air));
    *updating = bench_now() - middle;
    *applying = middle - start;
}

// Digs of radius 10 into cave walls. Gives the median carve, in seconds.
static double dig(const char *name, karst_box box, const karst_generator *generator) {
    karst_world *world = load_world(generator, box);
    karst_air *air;
    BENCH_OK(karst_air_create(world, &box, &air));
    uint64_t volume = count_rooms(air).volume, random = 1;
    double carves[DIGS], updates[DIGS];
    for (size_t done = 0; done < DIGS;) {
        karst_ray ray = {karst_voxel_centre(random_between(&random, 100, 1100), 0, 0),
                         {1, 0, 0},
                         KARST_VOXELS(60)};
        ray.origin.y = KARST_VOXELS(random_between(&random, 50, 450));
        ray.origin.z = KARST_VOXELS(random_between(&random, 100, 1100));
        karst_hit hit;
        BENCH_OK(karst_world_cast(world, &ray, &hit));
        if (hit.outcome == KARST_RAY_HIT && hit.face != KARST_FACE_NONE) {
            karst_point centre = karst_voxel_centre(hit.voxel.x, hit.voxel.y, hit.voxel.z);
            apply(world, air, karst_carve_sphere(centre, KARST_VOXELS(10)), &carves[done],
                  &updates[done]);
            done++;
        }
    }
    uint64_t counted;
    BENCH_OK(karst_world_count(world, box, &counted, 1));
    BENCH_CHECK(count_rooms(air).volume == counted && counted > volume, "the air does not add up");
    double carve = bench_median(carves, DIGS);
    bench_row(name, bench_median(updates, DIGS) / carve, "x", bench_at_most(20));
    karst_air_destroy(air);
    karst_world_destroy(world);
    return carve;
}

// `scale` multiplies the rooms' radius and their distance.
static void plug(const char *name, int32_t scale, double carve) {
    karst_box box = box_scale((karst_box){{-510, -210, -210}, {510, 210, 210}}, scale);
    karst_world *world = load_world(&karst_solid_generator, box);
    karst_point west = karst_voxel_centre(-300 * scale, 0, 0),
                east = karst_voxel_centre(300 * scale, 0, 0);
    const karst_op digs[] = {karst_carve_sphere(west, KARST_VOXELS(200 * scale)),
                             karst_carve_sphere(east, KARST_VOXELS(200 * scale)),
                             karst_carve_capsule(west, east, KARST_VOXELS(4))};
    for (size_t i = 0; i < COUNT_OF(digs); i++) {
        BENCH_OK(karst_world_apply(world, &digs[i], NULL));
    }
    karst_air *air;
    BENCH_OK(karst_air_create(world, &box, &air));
    karst_op ball = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(6));
    double ignored, updates[2][PLUGS];
    for (size_t i = 0; i < 2 * PLUGS; i++) {
        BENCH_CHECK(count_rooms(air).rooms == 1 + i % 2, "the plug does not part the rooms");
        apply(world, air, i % 2 ? ball : karst_with_mode(ball, KARST_FILL, KARST_ROCK), &ignored,
              &updates[i % 2][i / 2]);
    }
    double slower = fmax(bench_median(updates[0], PLUGS), bench_median(updates[1], PLUGS));
    bench_row(name, slower / carve, "x", bench_at_most(200));
    karst_air_destroy(air);
    karst_world_destroy(world);
}

// Hands the level's air to the peer in a file, a bit for each voxel, and gives its seconds.
static double label_with_scipy(karst_world *world, uint64_t rooms) {
    FILE *file = fopen("level.air", "wb");
    BENCH_CHECK(file, "cannot write level.air");
    karst_box slab = {level.min, {level.max.x, level.max.y, 1}};
    size_t count = (size_t)box_volume(slab);
    karst_material *voxels = bench_allocate(count, sizeof *voxels);
    for (; slab.min.z < level.max.z; slab = box_move(slab, (karst_int3){0, 0, 1})) {
        BENCH_OK(karst_world_read(world, slab, voxels));
        for (size_t i = 0; i < count; i += 8) {
            int byte = 0;
            for (size_t bit = 0; bit < 8; bit++) {
                byte = byte << 1 | (voxels[i + bit] == KARST_AIR);
            }
            (void)putc(byte, file);
        }
    }
    free(voxels);
    BENCH_CHECK(fclose(file) == 0, "cannot write level.air");
    double answer[2];
    bench_ask_peer("KARST_LABEL_PEER", answer, COUNT_OF(answer));
    (void)remove("level.air");
    BENCH_CHECK(isnan(answer[1]) || answer[1] == (double)rooms, "SciPy counts %.0f components",
                answer[1]);
    return answer[0];
}

static void label_level(void) {
    karst_world *world = load_world(&karst_level_generator, level);
    double seconds[5];
    karst_air_census census;
    for (size_t round = 0; round < COUNT_OF(seconds); round++) {
        karst_air *air;
        double start = bench_now();
        BENCH_OK(karst_air_create(world, NULL, &air));
        census = count_rooms(air);
        seconds[round] = bench_now() - start;
        BENCH_CHECK(census.volume == 428525954, "the level's air does not add up");
        karst_air_destroy(air);
    }
    double ours = bench_median(seconds, COUNT_OF(seconds));
    bench_row("labelling the level's air", ours * 1e3, "ms", bench_no_target());
    bench_row("over scipy.ndimage.label", label_with_scipy(world, census.rooms) / ours, "x",
              bench_at_least(20));
    karst_world_destroy(world);
}

BENCH_TOPIC(air) {
    double carve = dig("air after a dig, over the carve", level, &karst_level_generator);
    bench_row("that carve", carve * 1e6, "us", bench_no_target());
    dig("the same in a world 8 times as large", box_scale(level, 2), &karst_cave_generator);
    plug("air after the plug, over that carve", 1, carve);
    plug("the same with rooms 8 times as large", 2, carve);
    label_level();
}

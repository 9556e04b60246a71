// Keeping the air's rooms current, as a multiple of what a carve costs, and labelling the level
// from nothing beside SciPy.
#include "base/box.h"
#include "destruction/worlds.h"
#include "support/random.h"

#include <karst/karst.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DIGS = 400, PLUGS = 21, SIZES = 2 };

static const karst_box level = {{0, 0, 0}, {1280, 512, 1280}};

static karst_air_census count_rooms(karst_air *air) {
    karst_air_census census = {.size = sizeof census};
    BENCH_OK(karst_air_count(air, &census));
    return census;
}

// A world with its rooms, and the seconds that its ops have taken.
typedef struct site {
    karst_world *world;
    karst_air *air;
    karst_box box;
    uint64_t random;
    double applying[DIGS];
} site;

static void close_site(const site *place) {
    karst_air_destroy(place->air);
    karst_world_destroy(place->world);
}

// Gives the seconds of the update after an op.
static double apply(site *place, karst_op op, int round) {
    double start = bench_now();
    BENCH_OK(karst_world_apply(place->world, &op, NULL));
    double middle = bench_now();
    BENCH_OK(karst_air_update(place->air));
    place->applying[round] = middle - start;
    return bench_now() - middle;
}

// A dig of radius 10 into a cave's wall.
static double dig_round(void *context, int round) {
    site *place = context;
    karst_hit hit = {.outcome = KARST_RAY_MISSED};
    while (hit.outcome != KARST_RAY_HIT || hit.face == KARST_FACE_NONE) {
        karst_ray ray = {karst_voxel_centre(random_between(&place->random, 100, 1100), 0, 0),
                         {1, 0, 0},
                         KARST_VOXELS(60)};
        ray.origin.y = KARST_VOXELS(random_between(&place->random, 50, 450));
        ray.origin.z = KARST_VOXELS(random_between(&place->random, 100, 1100));
        BENCH_OK(karst_world_cast(place->world, &ray, &hit));
    }
    karst_point centre = karst_voxel_centre(hit.voxel.x, hit.voxel.y, hit.voxel.z);
    return apply(place, karst_carve_sphere(centre, KARST_VOXELS(10)), round);
}

// Gives the median carve in the level, in seconds.
static double dig(void) {
    site sites[] = {{.box = level, .random = 1}, {.box = box_scale(level, 2), .random = 1}};
    bench_contender sides[SIZES];
    uint64_t volumes[SIZES];
    for (size_t i = 0; i < SIZES; i++) {
        site *place = &sites[i];
        place->world =
            load_world(i == 0 ? &karst_level_generator : &karst_cave_generator, place->box);
        BENCH_OK(karst_air_create(place->world, &place->box, &place->air));
        volumes[i] = count_rooms(place->air).volume;
        sides[i] = (bench_contender){dig_round, place, 0};
    }
    bench_alternate(sides, SIZES, DIGS);
    for (size_t i = 0; i < SIZES; i++) {
        uint64_t counted;
        BENCH_OK(karst_world_count(sites[i].world, sites[i].box, &counted, 1));
        BENCH_CHECK(count_rooms(sites[i].air).volume == counted && counted > volumes[i],
                    "the air does not add up");
        close_site(&sites[i]);
    }
    double carve = bench_median(sites[0].applying, DIGS);
    bench_row("air after a dig, over the carve", sides[0].seconds / carve, "x", bench_at_most(20));
    bench_row("that carve", carve * 1e6, "us", bench_no_target());
    bench_row("a dig in a world 8 times as large, over that", sides[1].seconds / sides[0].seconds,
              "x", bench_no_greater());
    return carve;
}

// `scale` multiplies the rooms' radius and their distance.
static void dig_rooms(site *place, int32_t scale) {
    place->box = box_scale((karst_box){{-510, -210, -210}, {510, 210, 210}}, scale);
    place->world = load_world(&karst_solid_generator, place->box);
    karst_point west = karst_voxel_centre(-300 * scale, 0, 0),
                east = karst_voxel_centre(300 * scale, 0, 0);
    const karst_op digs[] = {karst_carve_sphere(west, KARST_VOXELS(200 * scale)),
                             karst_carve_sphere(east, KARST_VOXELS(200 * scale)),
                             karst_carve_capsule(west, east, KARST_VOXELS(4))};
    for (size_t i = 0; i < COUNT_OF(digs); i++) {
        BENCH_OK(karst_world_apply(place->world, &digs[i], NULL));
    }
    BENCH_OK(karst_air_create(place->world, &place->box, &place->air));
}

// Fills the tunnel and carves it out again, and gives the slower update.
static double plug_round(void *context, int round) {
    site *place = context;
    karst_op ball = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(6));
    BENCH_CHECK(count_rooms(place->air).rooms == 1, "the tunnel does not join the rooms");
    double filling = apply(place, karst_with_mode(ball, KARST_FILL, KARST_ROCK), round);
    BENCH_CHECK(count_rooms(place->air).rooms == 2, "the plug does not part the rooms");
    return fmax(filling, apply(place, ball, round));
}

static void plug(double carve) {
    site sites[SIZES];
    bench_contender sides[SIZES];
    for (int32_t i = 0; i < SIZES; i++) {
        dig_rooms(&sites[i], 1 + i);
        sides[i] = (bench_contender){plug_round, &sites[i], 0};
    }
    bench_alternate(sides, SIZES, PLUGS);
    bench_row("air after the plug, over that carve", sides[0].seconds / carve, "x",
              bench_at_most(200));
    bench_row("the plug in rooms 8 times as large, over that", sides[1].seconds / sides[0].seconds,
              "x", bench_no_greater());
    for (size_t i = 0; i < SIZES; i++) {
        close_site(&sites[i]);
    }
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
    plug(dig());
    label_level();
}

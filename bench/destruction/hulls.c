// The bowl's convex decomposition beside V-HACD, and what a blast's debris and colliders cost.
#include "destruction/worlds.h"
#include "support/bowl.h"

#include <karst/karst.h>

enum { ROUNDS = 21 };

static void decompose_bowl(void) {
    karst_prefab *bowl;
    BENCH_OK(shape_prefab(in_bowl, 64, NULL, &bowl));
    const karst_hulls_desc desc = karst_hulls_defaults();
    karst_hulls *hulls = NULL;
    double seconds[ROUNDS], peer[3];
    for (size_t round = 0; round < ROUNDS; round++) {
        karst_hulls_destroy(hulls);
        double start = bench_now();
        BENCH_OK(karst_hulls_create(bowl, &desc, &hulls));
        seconds[round] = bench_now() - start;
    }
    bench_ask_peer("KARST_HULL_PEER", peer, COUNT_OF(peer));
    const hull_cover cover = measure_cover(bowl, hulls);
    BENCH_CHECK(cover.bare_corners == 0, "the hulls leave %zu corners bare", cover.bare_corners);
    const double ours = bench_median(seconds, ROUNDS);
    bench_row("the bowl's hulls", (double)karst_hulls_count(hulls), "hulls", bench_at_most(16));
    bench_row("their volume over the bowl's", cover.volume_ratio, "x", bench_at_most(1.6));
    bench_row("the same for V-HACD", peer[2], "x", bench_no_target());
    bench_row("finding them", ours * 1e3, "ms", bench_no_target());
    bench_row("over V-HACD", peer[0] / ours, "x", bench_at_least(20));
    karst_hulls_destroy(hulls);
    karst_prefab_release(bowl);
}

// Gives the seconds since `*since`, which becomes now.
static double lap(double *since) {
    double then = *since;
    *since = bench_now();
    return *since - then;
}

// Blasts of radius 10 in a wall, with both kinds of collider near them.
static void blast_wall(void) {
    static const char *const names[] = {
        "cutting a piece of radius 10 out", "its mass and mesh", "its hulls",
        "the triangles round the hole",     "the same as boxes", "laying the piece down"};
    const karst_box site = {{-64, -64, -64}, {37 * ROUNDS + 64, 64, 64}};
    karst_world *world = load_world(&karst_empty_generator, site);
    karst_op wall =
        karst_carve_box(karst_voxel_corner(-32, -32, -32), karst_voxel_corner(37 * ROUNDS, 32, 13));
    wall = karst_with_mode(wall, KARST_FILL, KARST_ROCK);
    BENCH_OK(karst_world_apply(world, &wall, NULL));
    karst_colliders *sets[2];
    BENCH_OK(karst_colliders_create(world, KARST_COLLIDER_TRIANGLES, &sets[0]));
    BENCH_OK(karst_colliders_create(world, KARST_COLLIDER_BOXES, &sets[1]));
    double seconds[COUNT_OF(names)][ROUNDS];
    for (int32_t round = 0; round < ROUNDS; round++) {
        const karst_op blast =
            karst_carve_sphere(karst_voxel_centre(37 * round, round, 10), KARST_VOXELS(10));
        const karst_box near = box_grow(box_cube((karst_int3){37 * round, round, 10}, 1), 12);
        for (size_t kind = 0; kind < 2; kind++) {
            BENCH_OK(karst_colliders_update(sets[kind], &near, 1, KARST_NO_BUDGET));
        }
        const karst_debris_desc desc = karst_debris_defaults();
        karst_prefab *piece;
        karst_debris *debris;
        const karst_hulls *hulls;
        double since = bench_now();
        BENCH_OK(karst_world_cut(world, &blast, NULL, &piece));
        seconds[0][round] = lap(&since);
        BENCH_OK(karst_debris_create(world, piece, &desc, &debris));
        seconds[1][round] = lap(&since);
        BENCH_OK(karst_debris_get_hulls(debris, true, &hulls));
        seconds[2][round] = lap(&since);
        for (size_t kind = 0; kind < 2; kind++) {
            BENCH_OK(karst_colliders_update(sets[kind], &near, 1, KARST_NO_BUDGET));
            seconds[3 + kind][round] = lap(&since);
            karst_collider *removed, *added;
            BENCH_CHECK(karst_colliders_change_at(sets[kind], 0, &removed, &added),
                        "no new collider");
        }
        BENCH_OK(karst_debris_settle(debris, karst_voxel_centre(37 * round, 0, 40),
                                     (karst_quaternion){1, 2, 3, 4}, NULL));
        seconds[5][round] = lap(&since);
        karst_debris_destroy(debris);
        karst_prefab_release(piece);
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bench_row(names[i], bench_median(seconds[i], ROUNDS) * 1e6, "us", bench_no_target());
    }
    karst_colliders_destroy(sets[0]);
    karst_colliders_destroy(sets[1]);
    karst_world_destroy(world);
}

BENCH_TOPIC(hulls) {
    decompose_bowl();
    blast_wall();
}

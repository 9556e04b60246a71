// Explosions that reach 20 voxels into rock, as a multiple of what a carve of that radius costs.
#include "base/box.h"
#include "harness/bench.h"
#include "support/random.h"

#include <karst/karst.h>

enum { RADIUS = 20, ENERGY = 3686, SITES = 27, SPACING = 128, ROUNDS = 9 };

static const karst_box quarry = {{0, 0, 0}, {4 * SPACING, 4 * SPACING, 4 * SPACING}};

typedef struct side {
    karst_world *world;
    karst_report *report;
    bool explodes;
    bool is_at_surface;
    uint64_t removed;
} side;

// The first voxel of ground under the next air, so that about half of what is around it is open.
static karst_int3 find_surface(karst_world *world, karst_int3 at) {
    bool was_air = false;
    for (karst_int3 probe = {at.x, at.y + 32, at.z}; probe.y > at.y - 32; probe.y--) {
        karst_material material;
        BENCH_OK(karst_world_get(world, probe, &material));
        if (was_air && material != KARST_AIR) {
            return probe;
        }
        was_air = material == KARST_AIR;
    }
    return at;
}

static double run_round(void *context, int index) {
    side *own = context;
    uint64_t random = (uint64_t)index;
    karst_report *report = own->report;
    double seconds[SITES];
    size_t done = 0;
    FOR_EACH_IN_BOX (site, box_cube(int3_splat(1), 3)) {
        karst_int3 at = int3_scale(site, SPACING);
        at.x += random_between(&random, -32, 31);
        at.z += random_between(&random, -32, 31);
        at = own->is_at_surface ? find_surface(own->world, at) : at;
        karst_point centre = karst_voxel_centre(at.x, at.y, at.z);
        karst_op op = own->explodes ? karst_explode(centre, KARST_ENERGY(ENERGY))
                                    : karst_carve_sphere(centre, KARST_VOXELS(RADIUS));
        double start = bench_now();
        BENCH_OK(karst_world_apply(own->world, &op, report));
        seconds[done++] = bench_now() - start;
        own->removed += karst_report_removed(report, KARST_ROCK);
        BENCH_OK(karst_world_undo(own->world, NULL));
    }
    return bench_median(seconds, SITES);
}

static void compare(const char *time_name, const char *ratio_name, const karst_generator *generator,
                    bool is_smooth) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = generator;
    desc.seed = 1;
    desc.workers = 0;
    desc.smooth = is_smooth;
    karst_world *world;
    BENCH_OK(karst_world_create(&desc, &world));
    BENCH_OK(karst_world_load(world, quarry, NULL));
    const bool is_cave = generator == &karst_cave_generator;
    karst_report *report;
    BENCH_OK(karst_report_create(NULL, &report));
    side blasts = {world, report, true, is_cave, 0}, carves = {world, report, false, is_cave, 0};
    bench_contender sides[] = {{.round = run_round, .context = &blasts},
                               {.round = run_round, .context = &carves}};
    bench_alternate(sides, COUNT_OF(sides), ROUNDS);
    double share = (double)blasts.removed / (double)carves.removed;
    BENCH_CHECK(is_cave ? share > 0.25 : share > 0.98 && share < 1.02,
                "the explosions removed %.2f of what the carves did", share);
    bench_note("the explosions removed %.2f of what the carves did", share);
    bench_row(time_name, sides[0].seconds * 1e6, "us", bench_no_target());
    bench_row(ratio_name, sides[0].seconds / sides[1].seconds, "x", bench_at_most(30));
    karst_report_destroy(report);
    karst_world_destroy(world);
}

BENCH_TOPIC(explosions) {
    compare("an explosion of radius 20 in rock", "over a carve of radius 20",
            &karst_solid_generator, false);
    compare("the same in a smooth world", "over a smooth carve", &karst_solid_generator, true);
    compare("the same charge on a cave's floor", "over a carve there", &karst_cave_generator,
            false);
}

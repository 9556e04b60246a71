// 100 carves beside a dense array and OpenVDB. Karst's side is the public call on a world with the
// default settings, so its time includes the report, the world's hash, the log and undo.
#include "core/carve.h"
#include "harness/bench.h"

#include <karst/karst.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

typedef struct karst_side {
    karst_world *world;
    karst_report *report;
} karst_side;

typedef struct side {
    const carve_peer *functions;
    void *world;
} side;

static karst_side *create_world(const karst_generator *generator, karst_side *made) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = generator;
    desc.seed = 1;
    desc.workers = 0;
    BENCH_OK(karst_world_create(&desc, &made->world));
    BENCH_OK(karst_report_create(NULL, &made->report));
    karst_box box = {{0, 0, 0}, {CARVE_WIDTH, CARVE_HEIGHT, CARVE_WIDTH}};
    BENCH_OK(karst_world_load(made->world, box, NULL));
    return made;
}

static uint64_t carve(void *world, int round) {
    const karst_side *ours = world;
    uint64_t removed = 0;
    for (int i = 0; i < CARVES; i++) {
        karst_int3 at = carve_centre(round, i);
        karst_op op =
            karst_carve_sphere(karst_voxel_centre(at.x, at.y, at.z), KARST_VOXELS(CARVE_RADIUS));
        BENCH_OK(karst_world_apply(ours->world, &op, ours->report));
        removed += karst_report_removed(ours->report, KARST_ROCK);
    }
    return removed;
}

static void destroy_world(void *world) {
    const karst_side *ours = world;
    karst_report_destroy(ours->report);
    karst_world_destroy(ours->world);
}

static double time_round(void *context, int round) {
    const side *contender = context;
    double start = bench_now();
    uint64_t removed = contender->functions->carve(contender->world, round);
    double seconds = bench_now() - start;
    BENCH_CHECK(removed == (uint64_t)CARVES * VOXELS_PER_CARVE, "100 carves removed %llu voxels",
                (unsigned long long)removed);
    return seconds;
}

enum { KARST, DENSE, OPENVDB, SIDES };

// Runs the workload on new worlds, and gives each side's median.
static void race(double seconds[SIDES]) {
    const carve_peer karst = {NULL, carve, destroy_world};
    karst_side ours;
    side sides[SIDES] = {{&karst, create_world(&karst_solid_generator, &ours)},
                         {bench_peer("carve_dense", "carves"), NULL},
                         {bench_peer("carve_openvdb", "carves"), NULL}};
    bench_contender contenders[SIDES] = {{0}};
    for (size_t i = 0; i < SIDES; i++) {
        if (sides[i].functions) {
            sides[i].world = i == KARST ? sides[i].world : sides[i].functions->create();
            contenders[i] = (bench_contender){time_round, &sides[i], 0};
        }
    }
    bench_alternate(contenders, SIDES, CARVE_ROUNDS);
    for (size_t i = 0; i < SIDES; i++) {
        seconds[i] = contenders[i].seconds;
        if (sides[i].functions) {
            sides[i].functions->destroy(sides[i].world);
        }
    }
}

BENCH_TOPIC(carve) {
    // The array's pages are all mapped before its clock starts, while the sparse sides take memory
    // as they go. The first race charges them for the system's page faults. The second reuses the
    // memory that the first gave back, as a game that streams does.
    double growing[SIDES];
    double steady[SIDES];
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
#endif
    race(growing);
    race(steady);
    bench_row("100 carves", steady[KARST] * 1e3, "ms", bench_no_target());
    bench_row("100 carves, over a dense array", steady[DENSE] / steady[KARST], "x",
              bench_at_least(6));
    bench_row("100 carves, over OpenVDB", steady[OPENVDB] / steady[KARST], "x", bench_at_least(30));
    bench_row("100 carves into unmapped memory", growing[KARST] * 1e3, "ms", bench_no_target());
    bench_row("100 carves into unmapped memory, over a dense array",
              growing[DENSE] / growing[KARST], "x", bench_no_target());
    bench_row("100 carves into unmapped memory, over OpenVDB", growing[OPENVDB] / growing[KARST],
              "x", bench_no_target());

    karst_side level;
    create_world(&karst_level_generator, &level);
    bench_row("the level in memory", (double)karst_world_used_bytes(level.world) / (1 << 20), "MiB",
              bench_at_most(48));
    destroy_world(&level);
}

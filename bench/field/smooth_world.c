// What distances cost: the reference level and the 100 carves, each beside its blocky self, and one
// dab of each mould. The times are those of the public calls, with the report, the log and undo.
#include "core/carve.h"
#include "core/level_load.h"
#include "harness/bench.h"

#include <karst/karst.h>

enum { LEVEL_ROUNDS = 3, DABS = 20 };

static karst_world *create_world(const karst_generator *generator, bool smooth) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = generator;
    desc.seed = 1;
    desc.workers = 0;
    desc.smooth = smooth;
    karst_world *world = NULL;
    BENCH_OK(karst_world_create(&desc, &world));
    return world;
}

typedef struct edit_side {
    karst_world *world;
    karst_report *report;
    karst_op brush;
} edit_side;

static karst_op carve_at(int round, int index) {
    karst_int3 at = carve_centre(round, index);
    return karst_carve_sphere(karst_voxel_centre(at.x, at.y, at.z), KARST_VOXELS(CARVE_RADIUS));
}

static double carve(void *context, int round) {
    const edit_side *side = context;
    uint64_t removed = 0;
    double start = bench_now();
    for (int i = 0; i < CARVES; i++) {
        karst_op op = carve_at(round, i);
        op.load_first = true;
        BENCH_OK(karst_world_apply(side->world, &op, side->report));
        removed += karst_report_removed(side->report, KARST_ROCK);
    }
    double seconds = bench_now() - start;
    BENCH_CHECK(removed == (uint64_t)CARVES * VOXELS_PER_CARVE, "the carves' counts are wrong");
    return seconds;
}

// Dabs the walls of the holes that the carves left, and takes each dab back.
static double dab(void *context, int round) {
    const edit_side *side = context;
    double seconds = 0;
    for (int i = 0; i < DABS; i++) {
        karst_op op = side->brush;
        op.a = carve_at(round, i).a;
        op.a.y -= op.radius;
        op.plane_point = op.a;
        op.load_first = true;
        double start = bench_now();
        BENCH_OK(karst_world_apply(side->world, &op, side->report));
        seconds += bench_now() - start;
        karst_box bounds = karst_report_bounds(side->report);
        BENCH_CHECK(bounds.max.x > bounds.min.x, "a dab changed nothing");
        BENCH_OK(karst_world_undo(side->world, NULL));
    }
    return seconds / DABS;
}

static void time_moulds(edit_side carved) {
    const char *const names[] = {"a carve of radius 10 with a blend of 4",
                                 "smoothening a radius of 10", "flattening a radius of 10"};
    edit_side sides[] = {carved, carved, carved};
    sides[0].brush = karst_with_blend(carve_at(0, 0), KARST_VOXELS(4));
    sides[1].brush = karst_with_mode(carve_at(0, 0), KARST_SMOOTHEN, KARST_AIR);
    sides[2].brush = karst_with_mode(carve_at(0, 0), KARST_FLATTEN, KARST_ROCK);
    bench_contender moulds[] = {{dab, &sides[0], 0}, {dab, &sides[1], 0}, {dab, &sides[2], 0}};
    bench_alternate(moulds, COUNT_OF(moulds), MIN(CARVE_ROUNDS, 7));
    for (size_t i = 0; i < COUNT_OF(moulds); i++) {
        bench_row(names[i], moulds[i].seconds * 1e3, "ms", bench_no_target());
    }
}

static void time_edits(void) {
    edit_side sides[2];
    bench_contender carves[2];
    for (size_t smooth = 0; smooth < 2; smooth++) {
        sides[smooth].world = create_world(&karst_solid_generator, smooth);
        BENCH_OK(karst_report_create(NULL, &sides[smooth].report));
        karst_box box = {{0, 0, 0}, {CARVE_WIDTH, CARVE_HEIGHT, CARVE_WIDTH}};
        BENCH_OK(karst_world_load(sides[smooth].world, box, NULL));
        carves[smooth] = (bench_contender){carve, &sides[smooth], 0};
    }
    bench_alternate(carves, 2, CARVE_ROUNDS);
    bench_row("100 smooth carves", carves[1].seconds * 1e3, "ms", bench_no_target());
    bench_row("100 smooth carves, cost over blocky ones", carves[1].seconds / carves[0].seconds,
              "x", bench_no_target());
    time_moulds(sides[1]);
    for (size_t smooth = 0; smooth < 2; smooth++) {
        karst_report_destroy(sides[smooth].report);
        karst_world_destroy(sides[smooth].world);
    }
}

BENCH_TOPIC(smooth_world) {
    level_load sides[] = {{.smooth = false}, {.smooth = true}};
    bench_contender levels[] = {{load_level, &sides[0], 0}, {load_level, &sides[1], 0}};
    bench_alternate(levels, 2, LEVEL_ROUNDS);
    bench_row("the smooth level in memory", (double)sides[1].bytes / (1 << 20), "MiB",
              bench_at_most(256));
    bench_row("generating the smooth level", levels[1].seconds * 1e3, "ms", bench_no_target());
    bench_row("generating the smooth level, cost over the blocky one",
              levels[1].seconds / levels[0].seconds, "x", bench_no_target());
    time_edits();
}

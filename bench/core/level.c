// Generating the reference level, beside a plain walk over its voxels, and on more threads. Karst's
// time is that of the public load, so it includes storing the chunks.
#include "base/thread.h"
#include "core/level_voxels.h"
#include "harness/bench.h"

#include <karst/karst.h>

#include <stdio.h>
#include <string.h>

// The peer is slow, so each round it does another of the level's slabs. Karst does all of it.
enum { ROUNDS = 20, MATERIALS = KARST_BEDROCK + 1, MOST_SIDES = 10 };

static const uint64_t published[MATERIALS] = {428525954, 396697154, 1714901, 175399, 11747392};

static double karst_round(void *threads, int round) {
    (void)round;
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_level_generator;
    desc.seed = 1;
    desc.workers = *(const uint32_t *)threads - 1;
    karst_world *world = NULL;
    BENCH_OK(karst_world_create(&desc, &world));
    double start = bench_now();
    BENCH_OK(karst_world_load(world, karst_level_generator.bounds, NULL));
    double seconds = bench_now() - start;
    uint64_t counts[MATERIALS] = {0};
    BENCH_OK(karst_world_count(world, karst_level_generator.bounds, counts, MATERIALS));
    BENCH_CHECK(memcmp(counts, published, sizeof counts) == 0, "the level's counts are wrong");
    karst_world_destroy(world);
    return seconds;
}

static double peer_round(void *counts, int round) {
    karst_box slab = karst_level_generator.bounds;
    int32_t depth = slab.max.z / ROUNDS;
    slab.min.z = round * depth;
    slab.max.z = slab.min.z + depth;
    double start = bench_now();
    count_level_voxels(1, slab, counts);
    return (bench_now() - start) * ROUNDS;
}

BENCH_TOPIC(level) {
    uint64_t counts[MATERIALS] = {0};
    uint32_t threads[MOST_SIDES] = {0};
    bench_contender sides[MOST_SIDES] = {{peer_round, counts, 0}};
    size_t count = 1;
    for (uint32_t next = 1; next <= karst_core_count() && count < MOST_SIDES; next *= 2, count++) {
        threads[count] = next;
        sides[count] = (bench_contender){karst_round, &threads[count], 0};
    }
    bench_alternate(sides, count, ROUNDS);
    BENCH_CHECK(memcmp(counts, published, sizeof counts) == 0, "the peer's counts are wrong");
    bench_row("generating the level", sides[1].seconds * 1e3, "ms", bench_no_target());
    bench_row("generating the level, over voxel by voxel", sides[0].seconds / sides[1].seconds, "x",
              bench_at_least(60));
    for (size_t i = 2; i < count; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "generating the level, %u threads over 1", threads[i]);
        bench_row(name, sides[1].seconds / sides[i].seconds, "x", bench_at_least(0.8 * threads[i]));
    }
}

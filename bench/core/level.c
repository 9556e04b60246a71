// Generating the reference level, beside a plain walk over its voxels, and on more threads. Karst's
// time is that of the public load, so it includes storing the chunks.
#include "base/thread.h"
#include "core/level_load.h"
#include "core/level_voxels.h"
#include "harness/bench.h"

#include <karst/karst.h>

#include <stdio.h>

// The peer is slow, so each round it does another of the level's slabs. Karst does all of it.
enum { ROUNDS = 20, MOST_SIDES = 10 };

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
    uint64_t counts[LEVEL_MATERIALS] = {0};
    level_load loads[MOST_SIDES] = {0};
    bench_contender sides[MOST_SIDES] = {{peer_round, counts, 0}};
    size_t count = 1;
    for (uint32_t next = 1; next <= karst_core_count() && count < MOST_SIDES; next *= 2, count++) {
        loads[count].workers = next - 1;
        sides[count] = (bench_contender){load_level, &loads[count], 0};
    }
    bench_alternate(sides, count, ROUNDS);
    BENCH_CHECK(are_level_counts(counts), "the peer's counts are wrong");
    bench_row("generating the level", sides[1].seconds * 1e3, "ms", bench_no_target());
    bench_row("generating the level, over voxel by voxel", sides[0].seconds / sides[1].seconds, "x",
              bench_at_least(60));
    for (size_t i = 2; i < count; i++) {
        char name[64];
        uint32_t threads = loads[i].workers + 1;
        (void)snprintf(name, sizeof name, "generating the level, %u threads over 1", threads);
        bench_row(name, sides[1].seconds / sides[i].seconds, "x", bench_at_least(0.8 * threads));
    }
}

// Timing the public load of the reference level.
#ifndef KARST_BENCH_LEVEL_LOAD_H
#define KARST_BENCH_LEVEL_LOAD_H

#include "harness/bench.h"

#include <karst/karst.h>

#include <string.h>

enum { LEVEL_MATERIALS = KARST_BEDROCK + 1 };

static inline bool are_level_counts(const uint64_t counts[LEVEL_MATERIALS]) {
    static const uint64_t published[] = {428525954, 396697154, 1714901, 175399, 11747392};
    return memcmp(counts, published, sizeof published) == 0;
}

typedef struct level_load {
    uint32_t workers;
    bool smooth;
    size_t bytes; // What the world took.
} level_load;

// A contender's round, whose context is a level_load.
static inline double load_level(void *context, int round) {
    (void)round;
    level_load *load = context;
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_level_generator;
    desc.seed = 1;
    desc.workers = load->workers;
    desc.smooth = load->smooth;
    karst_world *world = NULL;
    BENCH_OK(karst_world_create(&desc, &world));
    double start = bench_now();
    BENCH_OK(karst_world_load(world, karst_level_generator.bounds, NULL));
    double seconds = bench_now() - start;
    uint64_t counts[LEVEL_MATERIALS] = {0};
    BENCH_OK(karst_world_count(world, karst_level_generator.bounds, counts, LEVEL_MATERIALS));
    BENCH_CHECK(are_level_counts(counts), "the level's counts are wrong");
    load->bytes = karst_world_used_bytes(world);
    karst_world_destroy(world);
    return seconds;
}

#endif

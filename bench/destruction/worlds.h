// The worlds that destruction is measured in.
#ifndef KARST_BENCH_DESTRUCTION_WORLDS_H
#define KARST_BENCH_DESTRUCTION_WORLDS_H

#include "harness/bench.h"

#include <karst/karst.h>

// Of seed 1 and without workers, with a box loaded.
static inline karst_world *load_world(const karst_generator *generator, karst_box box) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = generator;
    desc.seed = 1;
    desc.workers = 0;
    karst_world *world;
    BENCH_OK(karst_world_create(&desc, &world));
    BENCH_OK(karst_world_load(world, box, NULL));
    return world;
}

#endif

// A topic whose output is wrong.
#include "harness/bench.h"

BENCH_TOPIC(wrong) {
    int removed = 4168;
    BENCH_CHECK(removed == 4169, "removed %d voxels", removed);
}

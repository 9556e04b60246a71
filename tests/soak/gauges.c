// Readings of the memory in use.
#include "soak/gauges.h"

#include "support/test.h"

#include <stdio.h>
#include <unistd.h>

// A sanitiser holds on to what is freed.
static size_t resident_bytes(void) {
    size_t pages = 0;
#if defined(__linux__) && !defined(SOAK_IS_SANITISED)
    char line[256];
    FILE *stream = fopen("/proc/self/statm", "r");
    assert_non_null(stream);
    assert_non_null(fgets(line, sizeof line, stream));
    assert_int_equal(fclose(stream), 0);
    pages = strtoull(line + strcspn(line, " "), NULL, 10);
#endif
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

void gauges_read(gauges *own, size_t world_bytes) {
    size_t(*readings)[GAUGE_COUNT] = realloc(own->readings, (own->count + 1) * sizeof *readings);
    assert_non_null(readings);
    own->readings = readings;
    size_t *reading = readings[own->count++];
    reading[GAUGE_WORLDS] = world_bytes;
    reading[GAUGE_ALLOCATOR] = (size_t)counter_get(&own->allocator.bytes);
    reading[GAUGE_RESIDENT] = resident_bytes();
}

void gauges_release(gauges *own) {
    free(own->readings);
}

size_t gauges_mean(const gauges *own, gauge which, size_t third) {
    size_t first = own->count * third / 3, end = own->count * (third + 1) / 3, mean = 0;
    assert_true(first < end);
    for (size_t i = first; i < end; i++) {
        mean += own->readings[i][which] / (end - first);
    }
    return mean;
}

bool gauges_have_risen(const gauges *own, gauge which, size_t per_cent) {
    return gauges_mean(own, which, 2) > gauges_mean(own, which, 1) / 100 * (100 + per_cent);
}

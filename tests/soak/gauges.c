// Readings of the memory in use.
#include "soak/gauges.h"

#include "support/test.h"

#include <stdio.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// Left alone, glibc raises its thresholds after a large block is freed, and each thread's arena
// then keeps the most that it has ever needed.
void gauges_prepare(void) {
#if defined(__GLIBC__) && !defined(SOAK_IS_SANITISED)
    assert_true(mallopt(M_MMAP_THRESHOLD, 128 << 10));
#endif
}

// Without the pages that are wholly free. A sanitiser holds on to those.
static size_t resident_bytes(void) {
    size_t pages = 0;
#if defined(__linux__) && !defined(SOAK_IS_SANITISED)
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    char line[256];
    FILE *stream = fopen("/proc/self/statm", "r");
    assert_non_null(stream);
    assert_non_null(fgets(line, sizeof line, stream));
    assert_int_equal(fclose(stream), 0);
    pages = strtoull(line + strcspn(line, " "), NULL, 10);
#endif
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static void *allocate(void *user, size_t size) {
    gauges *own = user;
    counter_add(&own->blocks, 1);
    return test_allocator_hooks(&own->allocator).allocate(&own->allocator, size);
}

static void release(void *user, void *block, size_t size) {
    gauges *own = user;
    counter_add(&own->blocks, -1);
    test_allocator_hooks(&own->allocator).release(&own->allocator, block, size);
}

karst_allocator gauges_allocator(gauges *own) {
    return (karst_allocator){allocate, release, own};
}

void gauges_read(gauges *own, size_t world_bytes) {
    size_t(*readings)[GAUGE_COUNT] = realloc(own->readings, (own->count + 1) * sizeof *readings);
    assert_non_null(readings);
    own->readings = readings;
    size_t *reading = readings[own->count++];
    reading[GAUGE_WORLDS] = world_bytes;
    reading[GAUGE_ALLOCATOR] = (size_t)counter_get(&own->allocator.bytes);
    reading[GAUGE_RESIDENT] = resident_bytes();
    reading[GAUGE_BLOCKS] = (size_t)counter_get(&own->blocks);
}

void gauges_release(gauges *own) {
    free(own->readings);
}

size_t gauges_mean(const gauges *own, gauge which, size_t third) {
    size_t first = own->count * third / 3, end = own->count * (third + 1) / 3, sum = 0;
    assert_true(first < end);
    for (size_t i = first; i < end; i++) {
        sum += own->readings[i][which];
    }
    return sum / (end - first);
}

bool gauges_have_risen(const gauges *own, gauge which, size_t per_cent) {
    return 100 * gauges_mean(own, which, 2) > (100 + per_cent) * gauges_mean(own, which, 1);
}

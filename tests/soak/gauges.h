// Readings of the memory in use, and whether they have stayed flat.
#ifndef KARST_TESTS_SOAK_GAUGES_H
#define KARST_TESTS_SOAK_GAUGES_H

#include "support/allocator.h"

typedef enum gauge {
    GAUGE_WORLDS,    // karst_world_used_bytes().
    GAUGE_ALLOCATOR, // What the allocator has handed out.
    GAUGE_RESIDENT,  // The whole process, with SQLite and zstd. 0 where that cannot be told.
    GAUGE_BLOCKS, // The allocator's blocks. Scratch memory that grows adds none, but a leak does.
    GAUGE_COUNT,
} gauge;

// Zero it to start.
typedef struct gauges {
    test_allocator allocator;
    karst_atomic blocks;
    size_t (*readings)[GAUGE_COUNT];
    size_t count;
} gauges;

// Has the C library give freed memory back. Call it before all else.
void gauges_prepare(void);

karst_allocator gauges_allocator(gauges *own);
void gauges_read(gauges *own, size_t world_bytes);
void gauges_release(gauges *own);

// The mean of one third of the readings, of which there must be three or more.
size_t gauges_mean(const gauges *own, gauge which, size_t third);

// Whether the last third is more than `per_cent` above the middle one.
bool gauges_have_risen(const gauges *own, gauge which, size_t per_cent);

#endif

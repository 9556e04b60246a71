// What the guest of prober.c sends in each tick.
#ifndef KARST_TESTS_LOGIC_PROBER_H
#define KARST_TESTS_LOGIC_PROBER_H

#include <karst/guest.h>

enum { PROBER_REACH = 40 }; // Of its voxels from zero, and of its rays.

typedef struct findings {
    karst_int3 voxel;
    karst_material material;
    bool is_supported;
    karst_box box;
    uint64_t count; // Of `material`.
    karst_ray ray;
    karst_hit hit;
    uint64_t sum;
    uint8_t level;
    uint64_t volume; // Of `material`.
    karst_hit aimed;
} findings;

#endif

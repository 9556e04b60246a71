// The "100 carves" workload, shared by Karst's side and its peers: spheres of radius 10 in a box of
// 1280 × 512 × 1280 voxels, each in rock that no earlier one has touched.
#ifndef KARST_BENCH_CARVE_H
#define KARST_BENCH_CARVE_H

#include <karst/base.h>

enum { CARVES = 100, CARVE_ROUNDS = 21, CARVE_RADIUS = 10, VOXELS_PER_CARVE = 4169 };
enum { CARVE_WIDTH = 1280, CARVE_HEIGHT = 512 };

static inline karst_int3 carve_centre(int round, int carve) {
    karst_int3 centre = {100 + 117 * (carve % 10), 12 + 23 * round + carve % 7,
                         100 + 117 * (carve / 10)};
    return centre;
}

typedef struct carve_peer {
    void *(*create)(void);                     // All rock.
    uint64_t (*carve)(void *world, int round); // Returns the rock that the round removed.
    void (*destroy)(void *world);
} carve_peer;

#endif

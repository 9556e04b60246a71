// What the peers of the smooth meshers provide.
#ifndef KARST_BENCH_SMOOTH_H
#define KARST_BENCH_SMOOTH_H

#include <stddef.h>

typedef struct smooth_peer {
    // Takes side³ distances into the peer's own kind of grid, which is not timed.
    void *(*create)(const float *distances, int side);
    size_t (*mesh)(void *grid); // Returns the triangles; a quad is two.
    void (*destroy)(void *grid);
} smooth_peer;

#endif

// What the peers of the primary rays are given, and how they are called.
#ifndef KARST_BENCH_PRIMARY_RAYS_H
#define KARST_BENCH_PRIMARY_RAYS_H

#include "support/poses.h"

#include <stdint.h>

enum { LEVEL_WIDTH = 1280, LEVEL_HEIGHT = 512 };

typedef enum ray_walk { WALK_VOXELS, WALK_NANOVDB, WALK_TREE, WALK_COUNT } ray_walk;

typedef struct rays_peer {
    // The level is a word for each block of 4³ voxels, x fastest, with bit x + 4y + 16z set where
    // it is solid. NULL if there is no CUDA device.
    void *(*create)(const uint64_t *blocks);
    // Draws a pose's depths some times over, and returns the median in milliseconds; 0 on failure.
    double (*draw)(void *level, ray_walk walk, int pose, int frames, float *depth);
    void (*destroy)(void *level);
} rays_peer;

#endif

// A mesh cache and a set of colliders that follow a world, and are compared with fresh ones.
#ifndef KARST_TESTS_SOAK_WATCHER_H
#define KARST_TESTS_SOAK_WATCHER_H

#include <karst/world.h>

typedef struct watcher watcher;

// Sums of hashes, and how many things were compared.
typedef struct comparison {
    uint64_t followed, fresh, count;
} comparison;

watcher *watcher_open(karst_world *world);
void watcher_close(watcher *own);

// The first has too little time to keep up. The colliders are those of `box`.
void watcher_frame(watcher *own, karst_box box);
void watcher_settle(watcher *own, karst_box box);

// All in `box`, and elsewhere the chunks that both caches show at the same level.
comparison watcher_compare_meshes(watcher *own, karst_box box);

// The fresh ones are made from `original`.
comparison watcher_compare_colliders(watcher *own, karst_world *original, karst_box box);

#endif

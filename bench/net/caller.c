// A guest that does little but call its host, and then sends the sum of the answers.
#include "caller.h"

#include <karst/guest.h>

typedef struct state {
    uint32_t place;
} state;

static void start(karst_host *host, state *game, uint64_t seed) {
    (void)host, (void)game, (void)seed;
}

// Any odd stride comes to every voxel of the cube in turn.
static uint64_t add_voxels(karst_host *host, state *game, uint32_t stride) {
    uint64_t sum = 0;
    uint32_t place = game->place;
    for (uint32_t i = 0; i < CALLS; i++, place += stride) {
        karst_int3 voxel = {(int32_t)(place % EDGE), (int32_t)(place / EDGE % EDGE),
                            (int32_t)(place / EDGE / EDGE % EDGE)};
        karst_material material;
        karst_host_get(host, &voxel, &material);
        sum += material;
    }
    game->place = place;
    return sum;
}

static void tick(karst_host *host, state *game, uint64_t now) {
    uint64_t sum = 0;
    if (now % ERRANDS == ERRAND_RANDOM) {
        for (uint32_t i = 0; i < CALLS; i++) {
            sum += karst_host_random(host);
        }
    } else {
        sum = add_voxels(host, game, now % ERRANDS == ERRAND_ROWS ? 1 : 0x9E3779B1);
    }
    karst_host_send(host, 1, &sum, sizeof sum, true);
}

KARST_GUEST(caller, state, start, tick);

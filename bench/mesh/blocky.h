// What the blocky benchmark asks of a peer.
#ifndef KARST_BENCH_MESH_BLOCKY_H
#define KARST_BENCH_MESH_BLOCKY_H

#include <stddef.h>
#include <stdint.h>

// A peer's module exports one of these as `blocky_peer_functions`. A block is 64³ materials at
// z + 64x + 4096y, of which the inner 62³ are meshed.
typedef struct blocky_peer {
    // Sets bit z of masks[x + 64y] where there is a material. NULL if the peer needs no masks.
    void (*build_masks)(const uint8_t *block, uint64_t *masks);
    size_t (*mesh)(const uint8_t *block, uint64_t *masks); // Returns the number of quads.
} blocky_peer;

#endif

// Pockets: the connected parts of one chunk's air. They are the nodes of the graph of rooms.
#ifndef KARST_AIR_POCKETS_H
#define KARST_AIR_POCKETS_H

#include "air/tours.h"
#include "voxel/chunk.h"
#include "voxel/pieces.h"

// A link between the pockets of two chunks, which both hold it.
typedef struct karst_doorway {
    struct karst_pocket *ends[2];
    uint64_t tag;
    uint8_t holders;
    bool is_in_tree;
    karst_stop stops[2];
} karst_doorway;

static inline void doorway_release(karst_heap *heap, karst_doorway *link) {
    if (--link->holders == 0) {
        karst_release(heap, link, sizeof *link);
    }
}

typedef struct karst_pocket {
    // Its `own` has its volume, and whether it touches the region's edge or a chunk that is not
    // there.
    karst_stop stop;
    uint8_t faces;             // A bit for each face of the chunk that it touches.
    struct karst_pocket *heir; // One that has some of its air in the chunk's next version.

    // The graph's.
    struct karst_cavity *left; // Its room, once it is gone.
    ARRAY(karst_doorway *) links;
    uint64_t visit; // The last walk that came by.
} karst_pocket;

// A snapshot of one chunk, and its pockets.
typedef struct karst_pockets {
    const karst_chunk *chunk;
    karst_int3 at;
    karst_box part; // What the region holds of it, in its own voxels.
    size_t bytes;
    // With several pockets: where each brick's pieces start among the rest, and each piece's
    // pocket.
    uint32_t *labels;
    uint32_t count;
    karst_pocket items[];
} karst_pockets;

// Zero it to start.
typedef struct karst_labeller {
    ARRAY(struct air_piece) pieces;
    uint32_t starts[CHUNK_BRICKS + 1];
} karst_labeller;

void karst_labeller_release(karst_labeller *labeller, karst_heap *heap);

// Finds a chunk's pockets within a region, and retains it.
karst_result karst_pockets_find(karst_labeller *labeller, karst_heap *heap, karst_box region,
                                const karst_chunk *chunk, karst_int3 at, karst_pockets **pockets);

// NULL is allowed.
void karst_pockets_destroy(karst_heap *heap, karst_pockets *pockets);

// The air of a brick that lies in the region.
karst_mask karst_pockets_air(const karst_pockets *pockets, uint32_t brick);

// The pocket of a voxel, from the low six bits of each coordinate. NULL if it is not air.
karst_pocket *karst_pocket_at(karst_pockets *pockets, karst_int3 voxel);

// Where a pocket touches a face of a brick.
typedef struct karst_mouth {
    uint64_t places;
    karst_pocket *pocket;
} karst_mouth;

enum { MAX_MOUTHS = 32 };

size_t karst_pockets_mouths(karst_pockets *pockets, uint32_t brick, karst_face face,
                            karst_mouth mouths[MAX_MOUTHS]);

// Sets each `heir` in an earlier version of a chunk.
void karst_pockets_bequeath(karst_pockets *before, karst_pockets *after);

#endif

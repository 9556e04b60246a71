// Pockets: the connected parts of one chunk's air. They are the nodes of the graph of rooms.
#ifndef KARST_AIR_POCKETS_H
#define KARST_AIR_POCKETS_H

#include "voxel/chunk.h"
#include "voxel/pieces.h"

typedef struct karst_pocket {
    uint32_t volume;
    uint8_t faces; // A bit for each face of the chunk that it touches.
    bool at_edge;  // It touches the region's.

    // The graph's.
    bool is_exposed; // It touches a chunk that is not there.
    bool is_gone;
    struct karst_cavity *room;
    ARRAY(struct karst_pocket *) links;
    uint64_t visit; // The last walk that came by.
    struct karst_pocket *next;
    uint32_t search;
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

// Whether all that was air in an earlier version of a chunk still is.
bool karst_pockets_only_grew(const karst_pockets *before, const karst_pockets *after);

#endif

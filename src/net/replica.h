// A client's copy of the world: the chunks that it holds, the server's ops on them, and its own
// predictions on top.
//
// Ops are staged on variants, which lie beside the world in a store of their own. That store has
// only the chunks that are held, so an op that crosses the edge of the view stays exact inside it.
// One commit then shows the outcome, so no reader sees a prediction taken back and put down again.
#ifndef KARST_NET_REPLICA_H
#define KARST_NET_REPLICA_H

#include "net/zones.h"

// A chunk in which the world may not show what the server has.
typedef struct karst_variant {
    karst_chunk *truth; // After the server's ops.
    karst_chunk *guess; // After the predictions too, or NULL if they leave it alone.
    bool is_unshown;
} karst_variant;

// A request that has had no verdict.
typedef struct karst_prediction {
    uint32_t request;
    bool is_shown;
    karst_op op;
} karst_prediction;

typedef ARRAY(karst_prediction) karst_predictions;

typedef struct karst_replica {
    karst_world *world;
    karst_box view;     // In zones.
    karst_map zones;    // Those that have been sent, each to a word of the chunks that are awaited.
    size_t awaited;     // Chunks.
    karst_map variants; // karst_chunk_key to karst_variant.
    bool is_unshown;    // The truth or the predictions have changed.

    karst_store bench; // The variants of the op that is being staged. It holds no references.
    karst_editor *editor;
    karst_writer *writer;
    karst_brick_parts parts;
    karst_brick_room room;
} karst_replica;

// It takes the world, whether or not this works.
karst_result karst_replica_create(karst_world *world, karst_replica **replica);
void karst_replica_destroy(karst_replica *replica);

// Lets go of the zones outside a box. Their chunks stay as they are.
void karst_replica_set_view(karst_replica *replica, karst_box view);

bool karst_replica_holds(const karst_replica *replica, karst_chunk_key chunk);

// What a zone's listing has led to, as words of its chunks.
typedef struct karst_findings {
    uint64_t wanted; // They differ, and must be fetched.
    uint64_t wrong;  // They were held, and should not have differed.
} karst_findings;

// Compares a zone of the view with the server's hashes of its edited chunks, and holds it from then
// on. Chunks that the server has not edited are generated again if need be.
karst_result karst_replica_compare(karst_replica *replica, karst_chunk_key zone, uint64_t edited,
                                   const uint64_t hashes[ZONE_CHUNKS], karst_findings *findings);

// Stops holding a chunk until it is sent whole.
void karst_replica_await(karst_replica *replica, karst_chunk_key chunk);

// These give the server's ops to the chunks that are held, and pass over the others.
karst_result karst_replica_take_shape(karst_replica *replica, const karst_op *op);
karst_result karst_replica_take_patch(karst_replica *replica, karst_chunk_key key,
                                      const karst_mask *bricks, karst_reader coded);
karst_result karst_replica_take_chunk(karst_replica *replica, karst_chunk_key key,
                                      karst_reader coded);

// Makes the world show the truth with the predictions on top, if either has changed.
karst_result karst_replica_show(karst_replica *replica, const karst_predictions *predictions);

#endif

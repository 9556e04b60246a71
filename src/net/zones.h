// The zones that a server's clients follow: which of their chunks have been edited, the hashes of
// those, and the ops in them that have yet to be passed on. The world's tap keeps all this current,
// so the store's turn guards it, and an op where nobody is costs one look-up a chunk.
#ifndef KARST_NET_ZONES_H
#define KARST_NET_ZONES_H

#include "net/wire.h"
#include "world/world.h"

typedef struct karst_zone {
    uint64_t edited;
    uint64_t *hashes; // For each chunk. NULL until one has been edited.
    uint32_t followers;
} karst_zone;

// What an op did to one chunk.
typedef struct karst_touch {
    karst_chunk_key key;
    karst_mask bricks;
    karst_chunk *chunk; // As the op left it.
} karst_touch;

typedef struct karst_bulletin {
    // The whole message, for an op that a client can work out from each chunk alone. Any other has
    // none, and travels as patches.
    size_t message_start, message_size;
    size_t touch_count; // Its touches follow those of the bulletin before. With none it is for all.
} karst_bulletin;

typedef struct karst_zones {
    karst_world *world;
    karst_writer *writer;
    karst_map by_key; // To karst_zone.
    ARRAY(karst_bulletin) bulletins;
    ARRAY(karst_touch) touches;
    karst_bytes messages;
    bool has_gap; // An op could not be noted, so no follower can be kept exact.
} karst_zones;

// Taps the world. Close them whether or not that works. Hold no lock for these two.
karst_result karst_zones_open(karst_zones *zones, karst_world *world);
void karst_zones_close(karst_zones *zones);

// Adds a follower to a zone. The first has its edited chunks read, which `loads` counts.
karst_result karst_zones_follow(karst_zones *zones, karst_chunk_key key, uint32_t *loads);
void karst_zones_unfollow(karst_zones *zones, karst_chunk_key key);

// Empties the bulletins.
void karst_zones_clear_news(karst_zones *zones);

// A chunk as a world has it now, with one reference for the caller. It loads nothing into the
// store. Hold no lock but perhaps the turn.
karst_result karst_world_peek(karst_world *world, karst_chunk_key key, karst_writer *writer,
                              karst_chunk **chunk);

#endif

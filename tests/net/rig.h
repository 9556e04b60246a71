// A server and its clients in one process, over lines that can be slow, lossy or cut.
#ifndef KARST_TESTS_NET_RIG_H
#define KARST_TESTS_NET_RIG_H

#include "support/worlds.h"

#include <karst/net.h>

enum { MOST_MEMBERS = 6, FRAME_MS = 17, MOST_PARCELS = 4096, EVENT_KINDS = KARST_EVENT_DESYNC + 1 };

typedef struct parcel {
    karst_packet packet;
    bool is_reliable;
    uint64_t due;
} parcel;

typedef struct lane {
    size_t count;
    parcel parcels[MOST_PARCELS];
} lane;

// A client, the line to it, and what it has heard.
typedef struct member {
    struct rig *rig;
    karst_client *client;
    karst_transport *end, line;
    uint32_t delay; // In frames, each way. Loose packets take from none to twice that.
    uint32_t loss;  // Per cent of the loose packets.
    bool is_deaf;   // What the server sends piles up.
    bool is_frozen; // The client is not updated.
    lane lanes[2];  // To the server, and from it.
    void *open;

    uint32_t counts[EVENT_KINDS];
    karst_client_event last[EVENT_KINDS];
    char text[EVENT_KINDS][256];
    karst_yield yield; // The first of the last verdict.
} member;

typedef struct rig {
    karst_world *world;
    karst_transport *listener;
    karst_server *server;
    uint64_t frame, random;
    bool may_fail; // Ticks and updates may run out of memory.
    size_t member_count;
    member *members[MOST_MEMBERS];
} rig;

// It takes the world.
rig *rig_open(karst_world *world, karst_server_desc desc);
void rig_close(rig *own);

// A world of seed 1 with nothing loaded.
karst_world *bare_world(const karst_generator *generator, bool is_smooth);

// A client at a voxel, with the smallest view and no workers.
karst_client_desc client_at(int32_t x, int32_t y, int32_t z);

// The first only makes the client, and the second also waits until it has settled.
member *rig_add(rig *own, karst_client_desc desc);
member *rig_join(rig *own, karst_client_desc desc);

// Each frame is a tick and an update of every client.
void rig_run(rig *own, uint32_t frames);

// Runs until all clients that are awake have settled, and nothing is on its way.
void rig_settle(rig *own);

// Makes a request, and waits for its verdict.
karst_verdict rig_ask(member *player, karst_op op);

// Ends a connection, as a network would.
void rig_cut(member *player);

karst_world *world_of(const member *player);
karst_client_stats stats_of(const member *player);
karst_server_stats server_stats(const rig *own);

// Loads a box, and hashes it.
uint64_t loaded_hash(karst_world *world, karst_box box);

// The client holds the part of a box that is in its view, and has the server's voxels there.
void assert_agrees(const member *player, karst_box box);

static inline karst_op dig_at(int32_t x, int32_t y, int32_t z, int32_t radius) {
    karst_op op = karst_carve_sphere(karst_voxel_centre(x, y, z), KARST_VOXELS(radius));
    op.load_first = true;
    return op;
}

#endif

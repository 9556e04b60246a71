// What a client is made of. client.c has the game's calls, line.c the connection, hear.c takes the
// server's messages, and twin.c makes the world that they describe.
#ifndef KARST_NET_CLIENT_H
#define KARST_NET_CLIENT_H

#include "net/batch.h"
#include "net/replica.h"

typedef enum karst_line {
    LINE_DOWN, // It is waiting to try again.
    LINE_DIALLING,
    LINE_GREETING, // It has said hello, and has yet to be welcomed.
    LINE_UP,
    LINE_CLOSED,
} karst_line;

typedef struct karst_neighbour {
    karst_player player;
    uint64_t seen_at; // On the client's own time.
} karst_neighbour;

// The stream has the ops up to `sequence` once it has brought so many bytes.
typedef struct karst_milestone {
    uint64_t sequence, bytes;
} karst_milestone;

// An event, with the places of what it will point to.
typedef struct karst_notice {
    karst_client_event event;
    size_t bytes_start, yields_start;
} karst_notice;

struct karst_client {
    karst_heap heap;
    karst_client_desc desc;
    karst_world_desc world_desc;
    karst_transport transport;
    karst_transport *local; // These two are NULL unless it was given the server itself.
    karst_world *shared_world;
    karst_client_stats stats;
    karst_player self;

    // Times are in milliseconds since the client was made.
    karst_line line;
    uint32_t link;
    uint64_t now, heard_at, lost_at, dial_at, posed_at;
    char reason[REASON_SIZE]; // Why the last connection ended.

    // Of this connection.
    uint64_t received, acknowledged; // Reliable bytes.
    karst_milestone milestone;
    uint64_t pose_serial;
    uint32_t unsent_poses; // Repeats of the last move.
    uint32_t radius;
    bool is_pose_fresh; // The packet that is being read is the newest.
    karst_bytes parameters;
    karst_unpacker unpacker;
    ARRAY(karst_neighbour) neighbours;

    karst_replica *replica; // NULL before the first welcome, and with a shared world.
    uint64_t origin_hash, server_run;
    bool has_joined;
    karst_predictions predictions;
    uint32_t last_request;

    ARRAY(karst_notice) notices;
    karst_bytes notice_bytes;
    ARRAY(karst_yield) yields;

    size_t packet_size; // The reliable messages that wait.
    uint8_t packet[KARST_MAX_PACKET_BYTES];
};

// Adds an event, with a copy of some bytes. Its yields are the last `yield_count` that were added.
karst_result karst_client_notify(karst_client *client, karst_client_event event, const void *bytes,
                                 size_t size);

// Starts a reliable message with room for its head and `extra` bytes, which client_settle() ends.
uint8_t *karst_client_begin(karst_client *client, uint8_t tag, size_t extra);

static inline void client_settle(karst_client *client, const uint8_t *end) {
    client->packet_size = (size_t)(end - client->packet);
}

// The connection's part in an update: it dials if that is due, receives, and then sends.
karst_result karst_client_work_line(karst_client *client);

// Says goodbye if anyone listens, and hangs up. It makes no event.
void karst_client_close_line(karst_client *client);

// Ends the connection, and with it the requests that had no verdict.
karst_result karst_client_part(karst_client *client, bool is_for_good, const char *reason);

// Takes a packet's messages. KARST_ERROR_MEMORY and KARST_ERROR_IO are this machine's failures; any
// other means that it cannot play with this server.
karst_result karst_client_hear(karst_client *client, karst_reader packet);

// Makes the copy that a welcome describes, or checks the one that the client has against it. The
// welcome's materials are next in `reader`.
karst_result karst_client_adopt(karst_client *client, karst_reader origin, karst_reader *reader);

// Takes the next material in a reader for the copy's material `id`, which may be a new one.
karst_result karst_client_take_material(karst_client *client, uint32_t id, karst_reader *reader);

#endif

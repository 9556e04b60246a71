// karst::net: a server that owns a world, and clients that ask it for edits and follow its ops.
//
// A server or a client is used by one thread at a time. Any thread may still edit the server's
// world, and the clients get those ops too, in the order of the log. Neither reads a clock: time
// passes by karst_server_tick() and karst_client_update().
#ifndef KARST_NET_H
#define KARST_NET_H

#include <karst/transport.h>
#include <karst/world.h>

#define KARST_PROTOCOL_VERSION 1        // A server refuses a client of another.
#define KARST_MAX_PLAYERS 256           // On one server.
#define KARST_PLAYER_NAME_MAX 31        // Bytes of UTF-8. It will not change.
#define KARST_MAX_MESSAGE_BYTES 16384   // Of a game's own message.
#define KARST_MAX_UNRELIABLE_BYTES 1024 // Of one that may be lost.
#define KARST_MAX_VIEW_RADIUS 32        // In chunks.
#define KARST_MAX_PENDING_REQUESTS 256  // A client's, without a verdict.
#define KARST_MAX_PROTECTED_BOXES 1024  // For karst_server_protect().
#define KARST_EVERYONE 0                // In place of a player's id.

// Decides what happens to a world, and tells its clients.
typedef struct karst_server karst_server;

// One player's connection to a server, with their copy of its world.
typedef struct karst_client karst_client;

// What became of a request. These numbers are in packets and in files.
typedef enum karst_verdict {
    KARST_ACCEPTED,
    KARST_REFUSED_RULES,     // By the game.
    KARST_REFUSED_REACH,     // It is too far from the player.
    KARST_REFUSED_SIZE,      // It is too large.
    KARST_REFUSED_RATE,      // It came too soon after others.
    KARST_REFUSED_PROTECTED, // It touches a protected box.
    KARST_REFUSED_INVALID,   // The world would not take it, as it takes none outside its bounds.
    KARST_REFUSED_FAILED,    // The server ran out of memory, or met a damaged chunk.
    KARST_VERDICT_LOST,      // The connection ended first, so it may or may not have been applied.
} karst_verdict;

// A verdict in a few words, such as "out of reach". Any thread.
KARST_API const char *karst_verdict_text(karst_verdict verdict);

typedef struct karst_player {
    uint32_t size;
    uint32_t id; // From 1. A player who reconnects to a running server has the same one again.
    char name[KARST_PLAYER_NAME_MAX + 1];
    karst_point position;
    float yaw, pitch;  // In degrees.
    bool is_near;      // At a client: the pose is current, as the player is within its view.
    uint64_t identity; // At the server: what the client gave in its description.
    uint32_t peer;     // At the server: the transport's number for its connection,
    bool is_local;     // unless it was given the server itself.
    uint8_t reserved[3];
} karst_player;

// Inputs ------------------------------------------------------------------------------------------

typedef enum karst_server_input_kind {
    KARST_INPUT_JOIN,    // `bytes` has the player's name.
    KARST_INPUT_LEAVE,   // `bytes` says why.
    KARST_INPUT_REQUEST, // For `op`. A tool that hit is given as the capsule that it digs.
    KARST_INPUT_MESSAGE, // The game's own `bytes`.
    KARST_INPUT_EFFECT,  // A further op of the game's. Only the record has these.
} karst_server_input_kind;

// Something that a player did, and what came of it. Karst owns it, and all that it points to.
typedef struct karst_server_input {
    uint32_t size;
    karst_server_input_kind kind;
    uint64_t number; // Rises with each input, also from one run of the server to the next.
    uint64_t tick;
    uint32_t player;
    karst_point position; // The player's, at that moment.
    const karst_op *op;   // Or NULL.
    const void *bytes;    // A zero follows them, so text can be read as it is.
    size_t byte_count;
    karst_verdict verdict;
    uint64_t sequence; // The op that it caused, or 0.
    uint64_t cause;    // Of an effect: the number of an input, or 0.
    uint64_t identity; // The player's. It is a secret, so the record has 0.
} karst_server_input;

// Returns false to stop.
typedef bool (*karst_server_input_visitor)(void *user, const karst_server_input *input);

// Visits the inputs that servers have recorded in a world, oldest first. It may wait for the disk.
// Any thread.
KARST_API karst_result karst_world_read_inputs(karst_world *world, karst_server_input_visitor visit,
                                               void *user);

// The server --------------------------------------------------------------------------------------

// A game's part in each tick. Start from a zeroed struct; all are optional. They run within
// karst_server_tick(), and may call the world, and the server except to tick or destroy it.
typedef struct karst_rules {
    uint32_t size;
    void *user;
    // Decides on a join, or on a request that is within the server's limits. `op` is NULL for a
    // join. It may be changed, and is then applied without those limits.
    bool (*allows)(void *user, karst_server *server, const karst_server_input *input, karst_op *op);
    // Hears of a request that has just been applied.
    void (*applied)(void *user, karst_server *server, const karst_server_input *input,
                    const karst_report *report);
    // Runs after all the tick's inputs, which karst_server_input_at() gives, and before the
    // simulation. What it edits and sends reaches the clients in this same tick. It may return the
    // failure of a call to Karst, which karst_server_tick() passes on once the tick is done.
    karst_result (*tick)(void *user, karst_server *server, uint64_t tick);
    // Requests that are allowed are not applied, but left to `tick`, which gives each a
    // karst_server_answer(). Those that get none are refused.
    bool defers_requests;
    uint64_t reserved[8];
} karst_rules;

typedef struct karst_server_desc {
    uint32_t size;
    // By which others join. Copied, and what it stands for must outlive the server. With NULL only
    // clients in this process can play, so a solo game and a shared one are the same code.
    const karst_transport *transport;
    const karst_rules *rules; // Optional. Copied.
    uint32_t tick_rate;       // How often a second the game ticks the server. 60.
    // A world that is simulated is ticked once in this many, loading what it needs. 2 by default.
    // With 0 that is left to the game.
    uint32_t simulation_interval;
    // As a viewer's, around each player. The last players to leave keep theirs until one joins. 16.
    uint32_t simulation_radius;
    uint32_t max_players; // 64.
    uint32_t view_radius; // The most that a client may follow, in chunks. 16.

    // What a request may do.
    karst_fixed reach;            // From the player to a shape's ends, or along a tool. 128 voxels.
    uint32_t max_op_size;         // Voxels along an axis, or an explosion's reach. 128.
    uint32_t requests_per_second; // Of a player, who may also make that many at once. 30.
    // How fast a player's position follows what the client says, along each axis and in a second.
    // With 0, the default, it is believed at once.
    karst_fixed max_speed;

    // A client is dropped if it is silent for this long, has this much waiting for it, or goes on
    // sending more than this.
    uint32_t timeout_ms;       // 10,000.
    size_t queue_bytes;        // 16 MiB.
    uint32_t bytes_per_second; // 256 KiB.

    uint32_t audit_bytes_per_second; // Of hashes, to each client. 1024.
    bool records_inputs;             // For karst_world_read_inputs(). True by default.
    uint8_t reserved[7];
} karst_server_desc;

KARST_API void karst_server_init(karst_server_desc *desc, size_t size);

static inline karst_server_desc karst_server_defaults(void) {
    karst_server_desc desc;
    karst_server_init(&desc, sizeof desc);
    return desc;
}

// The caller owns the server, and destroys it before the world, which has one at a time and counts
// its memory. `desc` may be NULL for the defaults.
KARST_API karst_result karst_server_create(karst_world *world, const karst_server_desc *desc,
                                           karst_server **server);

// Tells the clients that the server has stopped, and frees it. NULL is allowed.
KARST_API void karst_server_destroy(karst_server *server);

// Runs one tick, with which it stamps the world's ops: takes the inputs, applies the requests that
// it allows, runs the rules and the simulation, and sends each client what has changed near it.
// Nothing that a client does makes it fail, and after a failure the server can go on.
KARST_API karst_result karst_server_tick(karst_server *server);

// An input of the latest tick, in order, or NULL past the last. It lasts until the next tick.
KARST_API const karst_server_input *karst_server_input_at(const karst_server *server, size_t index);

// karst_world_apply(), and a record that the op, or its refusal, was the effect of the input
// numbered `cause`, or with 0 of none. It also answers a deferred request that has had no answer.
KARST_API karst_result karst_server_apply(karst_server *server, uint64_t cause, const karst_op *op,
                                          karst_report *report);

// For the rules' `tick`: gives the verdict on the input numbered `input`, and the op that it
// caused, or 0. Call it for each op, if there are several. `report` is optional, and gives a player
// the yields of a request.
KARST_API karst_result karst_server_answer(karst_server *server, uint64_t input,
                                           karst_verdict verdict, uint64_t sequence,
                                           const karst_report *report);

// Queues a game's own message for a player, or for KARST_EVERYONE. A reliable one arrives after
// all the ops so far. KARST_ERROR_NOT_FOUND if the player is not there.
KARST_API karst_result karst_server_send(karst_server *server, uint32_t player, const void *bytes,
                                         size_t size, bool is_reliable);

// Drops a player, who is told the reason and does not reconnect.
KARST_API karst_result karst_server_kick(karst_server *server, uint32_t player, const char *reason);

// Puts a player somewhere at once, whatever `max_speed`. The game tells the client.
KARST_API karst_result karst_server_place(karst_server *server, uint32_t player,
                                          karst_point position);

// Replaces the boxes that no request may touch. Copied.
KARST_API karst_result karst_server_protect(karst_server *server, const karst_box *boxes,
                                            size_t count);

// The players, in no set order, or NULL past the last. One lasts until the next tick.
KARST_API const karst_player *karst_server_player_at(const karst_server *server, size_t index);

typedef struct karst_server_stats {
    uint32_t size;
    uint32_t players;
    uint64_t tick;
    uint64_t sequence, saved;   // The last op, and the last that would survive a crash.
    uint64_t accepted, refused; // Requests. These and the next three are totals.
    uint64_t dropped;           // Connections that the server ended.
    uint64_t sent_chunks;
    uint64_t sent_bytes, received_bytes; // Of payload, without what the transport adds.
    uint64_t waiting_bytes;              // That clients have yet to acknowledge.
} karst_server_stats;

// Fills the statistics, whose `size` must be set.
KARST_API karst_result karst_server_get_stats(const karst_server *server,
                                              karst_server_stats *stats);

// The client --------------------------------------------------------------------------------------

typedef struct karst_client_desc {
    uint32_t size;
    // Give one of these two. A server in this process shares its world with the client, which then
    // has no copy, predicts nothing, and is destroyed before that world. It always has a place, and
    // neither end drops the other for silence or for flooding, so the game may pause either.
    karst_server *server;
    const karst_transport *transport; // Copied. What it stands for must outlive the client.
    // Optional: the workers, tasks and allocator of the copy, and its generator if that is not
    // built in. The struct is copied, but what it points to must outlive the client.
    const karst_world_desc *copy;
    const char *name; // Optional. Copied.
    // By which the server knows the player again. Other players never see it. With 0, the default,
    // the client makes one up.
    uint64_t identity;
    karst_point position;
    uint32_t view_radius; // The chunks within this many of the player are kept exact. 16.
    uint32_t timeout_ms;  // A server that is silent for this long is lost. 10,000.
    // How long it tries to reach the server, at first and whenever that is lost. 30,000.
    uint32_t patience_ms;
    bool predicts; // True by default.
    uint8_t reserved[3];
} karst_client_desc;

KARST_API void karst_client_init(karst_client_desc *desc, size_t size);

static inline karst_client_desc karst_client_defaults(void) {
    karst_client_desc desc;
    karst_client_init(&desc, sizeof desc);
    return desc;
}

// Starts connecting. The caller owns the client.
KARST_API karst_result karst_client_create(const karst_client_desc *desc, karst_client **client);

// Leaves the server, and frees the client with its copy of the world, whose feeds, surfaces and
// renderers must have been destroyed. NULL is allowed.
KARST_API void karst_client_destroy(karst_client *client);

// Takes what has arrived, shows it in the world as one change, and sends what waits. Call it once
// a frame, with the time since the last. After a failure it reconnects, and so mends its copy.
KARST_API karst_result karst_client_update(karst_client *client, uint32_t elapsed_ms);

typedef enum karst_client_state {
    KARST_CLIENT_CONNECTING, // For the first time, or again.
    KARST_CLIENT_PLAYING,
    KARST_CLIENT_CLOSED, // For good. Its world can still be read.
} karst_client_state;

// As the last update left it.
KARST_API karst_client_state karst_client_get_state(const karst_client *client);

// NULL until the first KARST_EVENT_JOINED, and from then on the same. It has the server's material
// ids. Load, stream, query and draw it as any world. An edit made to a copy is a desync.
KARST_API karst_world *karst_client_world(const karst_client *client);

// Whether the server keeps a box exact. Elsewhere the copy is as generated, or as it was last seen.
KARST_API bool karst_client_holds(const karst_client *client, karst_box box);

// Whether it is playing, holds all of its view, and has no request without a verdict.
KARST_API bool karst_client_is_settled(const karst_client *client);

// Moves the player, and with it the view. Angles are in degrees.
KARST_API karst_result karst_client_move(karst_client *client, karst_point position, float yaw,
                                         float pitch);

// Asks the server for an op, and shows it at once where the client holds the world. One
// KARST_EVENT_VERDICT follows, with the number that `request` gets; that may be NULL. Fields and
// prefabs cannot be asked for. KARST_ERROR_BUSY unless it is playing, with room for one more.
KARST_API karst_result karst_client_request(karst_client *client, const karst_op *op,
                                            uint32_t *request);

// Queues a game's own message for the server. KARST_ERROR_BUSY unless it is playing.
KARST_API karst_result karst_client_send(karst_client *client, const void *bytes, size_t size,
                                         bool is_reliable);

// The other players, in no set order, or NULL past the last. One lasts until the next update.
KARST_API const karst_player *karst_client_player_at(const karst_client *client, size_t index);

typedef enum karst_client_event_kind {
    KARST_EVENT_JOINED,        // As `player`, for the first time or again.
    KARST_EVENT_DISCONNECTED,  // `bytes` says why. It is reconnecting.
    KARST_EVENT_CLOSED,        // `bytes` says why. It has given up, or has been turned away.
    KARST_EVENT_VERDICT,       // On `request`. The world now shows the outcome.
    KARST_EVENT_MESSAGE,       // The game's own `bytes`.
    KARST_EVENT_PLAYER_JOINED, // `bytes` has the name of `player`.
    KARST_EVENT_PLAYER_LEFT,
    KARST_EVENT_DESYNC, // `chunk` differs from the server's, and is being repaired.
} karst_client_event_kind;

// The voxels of one material that a request took away, and put in. This struct will not grow.
typedef struct karst_yield {
    karst_material material;
    uint64_t removed, added;
} karst_yield;

typedef struct karst_client_event {
    uint32_t size;
    karst_client_event_kind kind;
    uint32_t player;
    uint32_t request;
    karst_verdict verdict;
    uint64_t sequence;         // The request's op. 0 if it was refused, or is a tool that missed.
    const karst_yield *yields; // By rising material.
    size_t yield_count;
    karst_chunk_key chunk;
    const void *bytes; // A zero follows them, so text can be read as it is.
    size_t byte_count;
} karst_client_event;

// An event of the latest update, in order, or NULL past the last. The client owns it, and all that
// it points to, until the next update.
KARST_API const karst_client_event *karst_client_event_at(const karst_client *client, size_t index);

typedef struct karst_client_stats {
    uint32_t size;
    uint32_t player;
    uint32_t tick_rate; // These three are the server's settings.
    uint32_t requests_per_second;
    karst_fixed reach;
    uint64_t tick;             // The server's, as last heard.
    uint64_t sequence, saved;  // Likewise its last op, and the last that would survive a crash.
    uint64_t held_through;     // What the client holds has at least the ops up to this one.
    karst_box view;            // The voxels that it holds once it is settled.
    uint32_t pending_requests; // Without a verdict.
    uint64_t fetched_chunks;   // These four are totals.
    uint64_t desyncs;
    uint64_t sent_bytes, received_bytes;
    bool is_saving;    // The server's world has a file. Otherwise `saved` stays 0.
    uint32_t restarts; // How often it has found the server started anew.
    // The last op when the server started. If it was killed, the ops past this one were lost, and
    // their numbers are given again.
    uint64_t started_after;
} karst_client_stats;

// Fills the statistics, whose `size` must be set.
KARST_API karst_result karst_client_get_stats(const karst_client *client,
                                              karst_client_stats *stats);

#endif

// What a server is made of. A tick goes through its files in this order: admit.c takes the packets,
// judge.c decides on requests, relay.c passes ops and poses on, and view.c brings each client the
// zones around it.
//
// All that a client must see in order goes into one reliable stream, and both ends know from that
// stream alone which chunks the client holds at each point of it.
#ifndef KARST_NET_SERVER_H
#define KARST_NET_SERVER_H

#include "net/batch.h"
#include "net/inputs.h"
#include "net/zones.h"

// Chunks are sent only to a client that has less than this to acknowledge.
enum { WINDOW_BYTES = 256 << 10 };

typedef enum karst_peer_stage {
    PEER_SILENT,   // It has yet to say hello.
    PEER_ADMITTED, // It is a player, and is being sent the generator's parameters.
    PEER_PLAYING,
} karst_peer_stage;

// Whether a client that is dropped should come back.
typedef enum karst_parting { PART_FOR_NOW, PART_FOR_GOOD } karst_parting;

// An allowance that is spent by use, and refilled by each tick. It counts in 1/tick_rate.
typedef int64_t karst_credit;

typedef karst_chunk_keys karst_zone_list;

typedef struct karst_peer {
    const karst_transport *line; // One of the server's two.
    uint32_t link;               // That transport's number for it.
    karst_peer_stage stage;
    karst_player player;
    karst_point claimed; // Where it says that it is.
    uint64_t pose_serial;
    uint64_t moved_at, heard_at, advanced_at; // Ticks. It advances by acknowledging.
    karst_credit requests, inputs, packets, bytes, audits;

    bool is_leaving;
    karst_parting parting;
    char reason[REASON_SIZE];

    karst_bytes batch;
    bool has_voxels; // The batch has bricks in it.
    uint64_t sent, acknowledged;
    size_t parameters_sent;

    // Its view, which is empty if it shares the server's world.
    bool has_copy;
    uint32_t radius;
    karst_box view;         // In zones.
    karst_map followed;     // Those that it has been sent, each to a word of the chunks it is owed.
    karst_zone_list unsent; // The others, nearest last.
    karst_zone_list owed;   // Those that owe chunks, oldest first. A few may no longer.
    size_t audit_cursor;    // In `followed`.
    karst_chunk_key stirred; // The zone of the last op, with a level of 0 once it is audited.
    uint64_t stirred_audit_at;
} karst_peer;

// An input or an effect, with what it points to.
typedef struct karst_slip {
    karst_server_input input;
    karst_op op;
    karst_peer *peer; // That waits for the verdict on `request`, or NULL.
    uint32_t request;
    bool is_open;       // A deferred request that has had no answer.
    karst_bytes yields; // As in the verdict's message, or empty.
    uint8_t bytes[];
} karst_slip;

typedef ARRAY(karst_slip *) karst_slips;

struct karst_server {
    karst_heap *heap;
    karst_world *world;
    karst_server_desc desc;
    karst_transport transport; // The game's, or all zero.
    karst_transport *local;    // For the clients that are given the server itself.
    karst_rules rules;
    karst_server_stats stats;
    uint64_t run; // Tells this server from those before it at the same address.
    uint64_t started_after;
    bool is_saving;

    karst_map links; // The transport's numbers, as link_key(), to karst_peer *.
    ARRAY(karst_peer *) peers;
    ARRAY(karst_peer *) players;
    karst_map identities; // To the id that each had.
    uint32_t last_player;
    ARRAY(karst_box) protected_boxes;

    karst_slips slips;  // Since the tick began, by rising number.
    karst_slips inputs; // Those that are not effects.
    size_t recorded_slips;
    uint64_t last_number;
    karst_input_book book;
    karst_report *report;

    karst_zones zones;
    size_t first_served; // Peers take turns at being first to the tick's budget.
    karst_bytes scratch;
    karst_packer packer;
    bool is_ticking;
    bool is_followed; // The world's simulation follows the players.
};

static inline uint64_t peer_backlog(const karst_peer *peer) {
    return peer->sent - peer->acknowledged + peer->batch.count;
}

static inline bool peer_is_playing(const karst_peer *peer) {
    return peer->stage == PEER_PLAYING && !peer->is_leaving;
}

static inline bool peer_is_local(const karst_server *server, const karst_peer *peer) {
    return peer->line == server->local;
}

// Takes from an allowance, if it has enough.
static inline bool spend(const karst_server *server, karst_credit *credit, size_t amount) {
    karst_credit price = (karst_credit)amount * server->desc.tick_rate;
    bool has_enough = *credit >= price;
    *credit -= has_enough ? price : 0;
    return has_enough;
}

// peer.c ------------------------------------------------------------------------------------------

// Marks a peer to be removed when the packets have next been taken. The first reason stands.
void karst_peer_drop(karst_peer *peer, karst_parting parting, const char *reason);

// Starts a message with room for its head and `extra` bytes, which bytes_settle() on the batch then
// ends. NULL if the peer has had to be dropped, as a stream with a gap is of no use.
uint8_t *karst_peer_begin(karst_server *server, karst_peer *peer, uint8_t tag, size_t extra);

// Adds whole messages.
void karst_peer_post(karst_server *server, karst_peer *peer, const void *bytes, size_t size);

// Sends the batch. Hold no lock, as the transport may be the game's.
void karst_peer_flush(karst_server *server, karst_peer *peer);

// A new connection, or NULL if there is no room for one.
karst_peer *karst_peer_add(karst_server *server, const karst_transport *line, uint32_t link);
karst_peer *karst_peer_find(const karst_server *server, const karst_transport *line, uint32_t link);

// Says goodbye unless the connection has gone, tells the rules and the others, and frees the peer.
void karst_peer_remove(karst_server *server, karst_peer *peer, bool is_connected);

// Refills a peer's allowances for a tick, and drops it if it is silent or has stalled.
void karst_peer_age(karst_server *server, karst_peer *peer);

// The others --------------------------------------------------------------------------------------

// Takes the packets that have arrived, and removes the peers that are leaving.
void karst_server_admit(karst_server *server);

// Adds a slip for a peer, or with NULL for an effect. NULL if memory ran out.
karst_slip *karst_slip_add(karst_server *server, karst_server_input_kind kind,
                           const karst_peer *peer, const void *bytes, size_t size);

// Decides on the request in a slip, and applies it if it may.
void karst_server_judge(karst_server *server, karst_peer *peer, karst_slip *slip);

// Queues the verdicts on the tick's requests, after the ops that they caused.
void karst_server_give_verdicts(karst_server *server);

// Puts new slips on the record, and frees all slips.
karst_result karst_server_record(karst_server *server);
void karst_server_clear_slips(karst_server *server);

// Passes the ops so far on to those who follow them. Hold the turn.
void karst_server_relay(karst_server *server);

// Sends the time and the poses of the players near each, if they are due.
void karst_server_relay_poses(karst_server *server);

// A clock says that the stream has all ops so far once `sent` of its bytes have arrived.
uint8_t *karst_put_clock(uint8_t *out, const karst_server *server, uint64_t sent);

// Writes the message of some bricks of a chunk to the scratch memory: a patch, or with NULL for
// `bricks` the whole chunk.
karst_result karst_server_encode(karst_server *server, karst_chunk_key key,
                                 const karst_chunk *chunk, const karst_mask *bricks);

// Welcomes peers, and sends them zones, chunks and audits as far as the tick's budget goes. Hold
// the turn, and relay first.
karst_result karst_server_serve(karst_server *server);

// Notes that a peer needs chunks of a zone, if it follows that, and tells it that it no longer
// holds them: they get no ops until they have been sent.
void karst_view_owe(karst_server *server, karst_peer *peer, karst_chunk_key zone, uint64_t chunks);

// Stops following the zones outside a box. Hold the turn.
void karst_view_narrow(karst_server *server, karst_peer *peer, karst_box view);

#endif

// What a server hears from its clients. One that breaks the protocol or a limit is dropped, and
// nothing that it sends can make a tick fail.
#include "net/server.h"

#include <inttypes.h>
#include <stdio.h>

enum { PACKETS_PER_TICK = 1 << 14, MAX_IDENTITIES = 4096 };

#define FLOODING "the client sent more than the server allows"
#define NO_MEMORY "the server ran out of memory"

// Joining -----------------------------------------------------------------------------------------

// A player who comes back may do so before the old connection has been missed.
static void replace_namesake(karst_server *server, uint64_t identity) {
    for (size_t i = 0; i < server->players.count; i++) {
        karst_peer *other = server->players.items[i];
        if (other->player.identity == identity) {
            karst_peer_drop(other, PART_FOR_GOOD, "the player has joined again");
            karst_peer_remove(server, other, true);
            return;
        }
    }
}

static uint32_t id_for(karst_server *server, uint64_t identity) {
    const uint64_t key[2] = {identity, 0};
    if (server->identities.count == MAX_IDENTITIES && !karst_map_find(&server->identities, key)) {
        karst_map_clear(&server->identities);
    }
    uint32_t *known = karst_map_put(&server->identities, key);
    uint32_t id = known && *known != 0 ? *known : ++server->last_player;
    if (known) {
        *known = id;
    }
    return id;
}

static void join(karst_server *server, karst_peer *peer) {
    karst_player *player = &peer->player;
    replace_namesake(server, player->identity);
    if (server->players.count >=
        (peer_is_local(server, peer) ? KARST_MAX_PLAYERS : server->desc.max_players)) {
        karst_peer_drop(peer, PART_FOR_GOOD, "the server is full");
        return;
    }
    player->id = id_for(server, player->identity);
    karst_slip *slip =
        karst_slip_add(server, KARST_INPUT_JOIN, peer, player->name, strlen(player->name));
    if (!slip) {
        karst_peer_drop(peer, PART_FOR_NOW, NO_MEMORY);
        return;
    }
    // It is listed first, so that the rules can look it up, and kick it with a reason of their own.
    server->players.items[server->players.count++] = peer;
    const karst_rules *rules = &server->rules;
    if (rules->allows && !rules->allows(rules->user, server, &slip->input, NULL)) {
        slip->input.verdict = KARST_REFUSED_RULES;
        server->players.count--;
        karst_peer_drop(peer, PART_FOR_GOOD, "the game does not let this player join");
        return;
    }
    peer->stage = PEER_ADMITTED;
    peer->heard_at = server->stats.tick;
}

static void hear_hello(karst_server *server, karst_peer *peer, karst_reader *reader) {
    char magic[sizeof PROTOCOL_MAGIC - 1];
    take_bytes(reader, magic, sizeof magic);
    uint64_t version = take_varint(reader);
    if (!reader_expect(reader, memcmp(magic, PROTOCOL_MAGIC, sizeof magic) == 0)) {
        return;
    }
    if (version != KARST_PROTOCOL_VERSION) {
        char reason[REASON_SIZE];
        (void)snprintf(reason, sizeof reason,
                       "the server speaks version %d of the protocol, and the client %" PRIu64,
                       KARST_PROTOCOL_VERSION, version);
        karst_peer_drop(peer, PART_FOR_GOOD, reason);
        return;
    }
    peer->player.identity = take_word(reader);
    peer->player.is_local = peer_is_local(server, peer);
    peer->player.peer = peer->player.is_local ? 0 : peer->link;
    peer->has_copy = take_bounded(reader, 1);
    peer->radius = take_bounded(reader, KARST_MAX_VIEW_RADIUS);
    peer->radius = MIN(peer->radius, server->desc.view_radius);
    karst_take_plain_text(reader, peer->player.name, sizeof peer->player.name);
    karst_take_pose(reader, &peer->player);
    peer->claimed = peer->player.position;
    if (!reader->failed) {
        join(server, peer);
    }
}

// Playing -----------------------------------------------------------------------------------------

static void hear_pose(karst_server *server, karst_peer *peer, karst_reader *reader) {
    karst_player *player = &peer->player, said;
    uint64_t serial = take_varint(reader), received = take_varint(reader);
    karst_take_pose(reader, &said);
    if (!reader_expect(reader, received <= peer->sent) || serial <= peer->pose_serial) {
        return;
    }
    peer->pose_serial = serial;
    if (received > peer->acknowledged) {
        peer->acknowledged = received;
        peer->advanced_at = server->stats.tick;
    }
    if (said.yaw != player->yaw || said.pitch != player->pitch ||
        memcmp(&said.position, &peer->claimed, sizeof said.position) != 0) {
        peer->moved_at = server->stats.tick;
    }
    peer->claimed = said.position;
    player->position = server->desc.max_speed == 0 ? said.position : player->position;
    player->yaw = said.yaw;
    player->pitch = said.pitch;
}

static karst_slip *add_input(karst_server *server, karst_peer *peer, karst_server_input_kind kind,
                             karst_reader bytes) {
    if (!peer_is_local(server, peer) && !spend(server, &peer->inputs, 1)) {
        karst_peer_drop(peer, PART_FOR_GOOD, FLOODING);
        return NULL;
    }
    karst_slip *slip = karst_slip_add(server, kind, peer, bytes.next, bytes.left);
    if (!slip) {
        karst_peer_drop(peer, PART_FOR_NOW, NO_MEMORY);
    }
    return slip;
}

// Poses may overtake a request, so it says where the player stood.
static void hear_request(karst_server *server, karst_peer *peer, karst_reader *reader) {
    uint32_t request = take_bounded(reader, UINT32_MAX);
    karst_point position = karst_take_point(reader);
    karst_op op;
    karst_take_op(reader, &op);
    karst_slip *slip =
        reader->failed ? NULL : add_input(server, peer, KARST_INPUT_REQUEST, reader_of(NULL, 0));
    if (slip) {
        slip->op = op;
        slip->input.op = &slip->op;
        slip->input.position = server->desc.max_speed == 0 ? position : slip->input.position;
        slip->peer = peer;
        slip->request = request;
        karst_server_judge(server, peer, slip);
    }
}

static void hear_fetch(karst_server *server, karst_peer *peer, karst_reader *reader) {
    karst_chunk_key zone = karst_take_key(reader, ZONE_SHIFT);
    uint64_t chunks = take_varint(reader);
    if (!reader->failed) {
        karst_view_owe(server, peer, zone, chunks);
    }
}

static void hear_message(karst_server *server, karst_peer *peer, karst_reader *reader) {
    karst_reader bytes = take_string(reader);
    if (reader_expect(reader, bytes.left <= KARST_MAX_MESSAGE_BYTES)) {
        add_input(server, peer, KARST_INPUT_MESSAGE, bytes);
    }
}

static bool may_say(const karst_peer *peer, uint8_t tag, bool is_loose) {
    if (peer->stage == PEER_SILENT || tag == SAY_HELLO) {
        return peer->stage == PEER_SILENT && tag == SAY_HELLO;
    }
    if (tag == SAY_POSE || (tag == SAY_GOODBYE && !is_loose)) {
        return true;
    }
    return peer->stage == PEER_PLAYING && (!is_loose || tag == SAY_MESSAGE);
}

// False if the client has said goodbye.
static bool hear_messages(karst_server *server, karst_peer *peer, karst_reader *reader,
                          bool is_loose) {
    while (reader->left != 0 && !peer->is_leaving) {
        uint8_t tag = take_byte(reader);
        if (!reader_expect(reader, tag <= SAY_MESSAGE && may_say(peer, tag, is_loose))) {
            break;
        }
        if (tag == SAY_GOODBYE) {
            return false;
        }
        static void (*const hear[])(karst_server *, karst_peer *, karst_reader *) = {
            [SAY_HELLO] = hear_hello, [SAY_POSE] = hear_pose,       [SAY_REQUEST] = hear_request,
            [SAY_FETCH] = hear_fetch, [SAY_MESSAGE] = hear_message,
        };
        hear[tag](server, peer, reader);
    }
    return true;
}

// Packets -----------------------------------------------------------------------------------------

static void hear_data(karst_server *server, karst_peer *peer, const karst_packet *packet) {
    server->stats.received_bytes += packet->byte_count;
    if (!peer_is_local(server, peer) &&
        (!spend(server, &peer->packets, 1) ||
         !spend(server, &peer->bytes, MIN(packet->byte_count, KARST_MAX_PACKET_BYTES)))) {
        karst_peer_drop(peer, PART_FOR_GOOD, FLOODING);
        return;
    }
    karst_reader reader = reader_of(packet->bytes, packet->byte_count);
    uint8_t kind = take_byte(&reader);
    if (kind == PACKET_LOOSE && peer->stage == PEER_SILENT) {
        return; // It has overtaken the hello.
    }
    reader_expect(&reader, (kind == PACKET_LAST || kind == PACKET_LOOSE) &&
                               packet->byte_count <= KARST_MAX_PACKET_BYTES);
    peer->heard_at = peer->stage != PEER_SILENT ? server->stats.tick : peer->heard_at;
    if (!hear_messages(server, peer, &reader, kind == PACKET_LOOSE)) {
        karst_peer_drop(peer, PART_FOR_GOOD, "the player left");
        karst_peer_remove(server, peer, true);
    } else if (reader.failed) {
        karst_peer_drop(peer, PART_FOR_GOOD, "the client sent a malformed packet");
    }
}

static void hear_packet(karst_server *server, const karst_transport *line,
                        const karst_packet *packet) {
    karst_peer *peer = karst_peer_find(server, line, packet->peer);
    if (packet->kind == KARST_PACKET_DATA) {
        if (peer && !peer->is_leaving) {
            hear_data(server, peer, packet);
        }
        return;
    }
    if (peer) {
        karst_peer_drop(peer, PART_FOR_NOW,
                        packet->reason ? packet->reason : "the connection ended");
        karst_peer_remove(server, peer, false);
    }
    if (packet->kind == KARST_PACKET_CONNECTED && !karst_peer_add(server, line, packet->peer)) {
        server->stats.dropped++;
        if (line->disconnect) {
            line->disconnect(line->user, packet->peer);
        }
    }
}

static void remove_leavers(karst_server *server) {
    for (size_t i = server->peers.count; i-- > 0;) {
        if (server->peers.items[i]->is_leaving) {
            server->stats.dropped++;
            karst_peer_remove(server, server->peers.items[i], true);
        }
    }
}

static void listen_to(karst_server *server, const karst_transport *line) {
    for (size_t count = 0; line->receive && count < PACKETS_PER_TICK; count++) {
        karst_packet packet = {0};
        if (!line->receive(line->user, &packet)) {
            break;
        }
        hear_packet(server, line, &packet);
    }
}

void karst_server_admit(karst_server *server) {
    remove_leavers(server);
    listen_to(server, server->local);
    listen_to(server, &server->transport);
    for (size_t i = 0; i < server->peers.count; i++) {
        karst_peer_age(server, server->peers.items[i]);
    }
    remove_leavers(server);
}

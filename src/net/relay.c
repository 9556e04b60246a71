// Passing on what happens: each op to the clients that hold a chunk that it changed, and each
// player's pose to those who are near.
#include "net/server.h"

enum {
    // A client with more than this to acknowledge gets no patches, but later the chunks as they
    // then are. So a flood costs a slow client only its smoothness.
    PATCH_WINDOW_BYTES = 4 * WINDOW_BYTES,
    POSES_PER_SECOND = 20,
    POSE_REPEATS = 4, // Rounds in which a move is sent, as some may be lost.
    CLOCK_ROUNDS = 5, // Between packets when nobody moves.
};

// Ops ---------------------------------------------------------------------------------------------

karst_result karst_server_encode(karst_server *server, karst_chunk_key key,
                                 const karst_chunk *chunk, const karst_mask *bricks) {
    const karst_id_map same = {.count = KARST_MAX_MATERIALS};
    const karst_mask all = mask_all(true);
    uint8_t *out;
    server->scratch.count = 0;
    TRY(bytes_extend(server->heap, &server->scratch, HEAD_MAX_BYTES + coded_chunk_bound(chunk),
                     &out));
    *out++ = bricks ? TELL_PATCH : TELL_CHUNK;
    out = karst_put_place(out, chunk_key_place(key));
    uint8_t *length = bricks ? karst_put_sparse_mask(out, bricks) : out;
    uint8_t *start = out = length + sizeof(uint32_t);
    const karst_mask *wanted = bricks ? bricks : &all;
    FOR_EACH_BIT (index, wanted) {
        out = put_brick(out, chunk_brick(chunk, index), &same);
    }
    uint32_t size = (uint32_t)(out - start);
    put_bytes(length, &size, sizeof size);
    bytes_settle(&server->scratch, out);
    return KARST_OK;
}

// Whether the stream has given a peer a chunk, which it is not owed anew.
static bool holds(karst_peer *peer, karst_chunk_key chunk) {
    karst_chunk_key zone = zone_over(chunk);
    const uint64_t *owed = peer_is_playing(peer) && box_holds(peer->view, chunk_key_place(zone))
                               ? karst_map_find(&peer->followed, &zone)
                               : NULL;
    return owed && !(*owed & bit_in_zone(chunk));
}

static void relay_message(karst_server *server, const karst_bulletin *bulletin,
                          const karst_touch *touches) {
    const uint8_t *message = server->zones.messages.items + bulletin->message_start;
    for (size_t p = 0; p < server->players.count; p++) {
        karst_peer *peer = server->players.items[p];
        bool is_wanted = bulletin->touch_count == 0 && peer_is_playing(peer) && peer->has_copy;
        for (size_t i = 0; i < bulletin->touch_count && !is_wanted; i++) {
            is_wanted = holds(peer, touches[i].key);
            peer->stirred = is_wanted ? zone_over(touches[i].key) : peer->stirred;
        }
        if (is_wanted) {
            karst_peer_post(server, peer, message, bulletin->message_size);
        }
    }
}

static void relay_patch(karst_server *server, const karst_touch *touch) {
    bool is_encoded = false;
    for (size_t p = 0; p < server->players.count; p++) {
        karst_peer *peer = server->players.items[p];
        if (!holds(peer, touch->key)) {
            continue;
        }
        bool has_room = peer_backlog(peer) < PATCH_WINDOW_BYTES;
        if (has_room && !is_encoded) {
            is_encoded =
                karst_server_encode(server, touch->key, touch->chunk, &touch->bricks) == KARST_OK;
        }
        if (has_room && is_encoded) {
            karst_peer_post(server, peer, server->scratch.items, server->scratch.count);
            peer->has_voxels = true;
            peer->stirred = zone_over(touch->key);
        } else {
            karst_view_owe(server, peer, zone_over(touch->key), bit_in_zone(touch->key));
        }
    }
}

void karst_server_relay(karst_server *server) {
    karst_zones *zones = &server->zones;
    size_t first = 0;
    for (size_t i = 0; i < zones->bulletins.count; i++) {
        const karst_bulletin *bulletin = &zones->bulletins.items[i];
        const karst_touch *touches =
            bulletin->touch_count != 0 ? zones->touches.items + first : NULL;
        if (bulletin->message_size != 0) {
            relay_message(server, bulletin, touches);
        }
        for (size_t t = 0; bulletin->message_size == 0 && t < bulletin->touch_count; t++) {
            relay_patch(server, &touches[t]);
        }
        first += bulletin->touch_count;
    }
    karst_zones_clear_news(zones);
    karst_writer_ease(zones->writer);
    for (size_t p = 0; zones->has_gap && p < server->players.count; p++) {
        karst_peer *peer = server->players.items[p];
        if (peer->has_copy && peer->stage == PEER_PLAYING) {
            karst_peer_drop(peer, PART_FOR_NOW, "the world changed faster than it could be sent");
            karst_view_narrow(server, peer, (karst_box){{0, 0, 0}, {0, 0, 0}});
        }
    }
    zones->has_gap = false;
}

// Poses -------------------------------------------------------------------------------------------

uint8_t *karst_put_clock(uint8_t *out, const karst_server *server, uint64_t sent) {
    *out++ = TELL_CLOCK;
    out = put_varint(put_varint(out, server->stats.tick), server->stats.sequence);
    return put_varint(put_varint(out, server->stats.saved), sent);
}

// A pose that is due, as a message.
typedef struct sighting {
    const karst_peer *peer;
    karst_int3 chunk;
    size_t size;
    uint8_t message[1 + VARINT_MAX_BYTES + POSE_MAX_BYTES];
} sighting;

static void send_loose(karst_server *server, const karst_peer *peer, const uint8_t *packet,
                       const uint8_t *end) {
    size_t size = (size_t)(end - packet);
    peer->line->send(peer->line->user, peer->link, packet, size, false);
    server->stats.sent_bytes += size;
}

static void send_sightings(karst_server *server, const karst_peer *peer, const sighting *sightings,
                           size_t count, bool even_if_none) {
    uint8_t packet[KARST_MAX_UNRELIABLE_PACKET_BYTES] = {PACKET_LOOSE};
    uint8_t *start = karst_put_clock(packet + 1, server, peer->sent), *out = start;
    karst_box around =
        box_grow(box_cube(chunk_of_point(peer->player.position), 1), (int32_t)peer->radius);
    for (size_t i = 0; i < count; i++) {
        if (sightings[i].peer == peer || !box_holds(around, sightings[i].chunk)) {
            continue;
        }
        if (sightings[i].size > (size_t)(packet + sizeof packet - out)) {
            send_loose(server, peer, packet, out);
            out = start;
        }
        out = put_bytes(out, sightings[i].message, sightings[i].size);
    }
    if (out != start || even_if_none) {
        send_loose(server, peer, packet, out);
    }
}

void karst_server_relay_poses(karst_server *server) {
    uint64_t now = server->stats.tick, interval = MAX(server->desc.tick_rate / POSES_PER_SECOND, 1);
    if (now % interval != 0) {
        return;
    }
    uint64_t round = now / interval, rounds = MAX(server->desc.tick_rate / interval, 1);
    sighting sightings[KARST_MAX_PLAYERS];
    size_t count = 0;
    for (size_t i = 0; i < server->players.count; i++) {
        const karst_peer *peer = server->players.items[i];
        // One who stands still is sent once a second, for those who have only just come near.
        if (peer_is_playing(peer) &&
            (now - peer->moved_at < POSE_REPEATS * interval || round % rounds == 0)) {
            sighting *seen = &sightings[count++];
            *seen = (sighting){peer, chunk_of_point(peer->player.position), 0, {TELL_POSE}};
            uint8_t *out = put_varint(seen->message + 1, peer->player.id);
            seen->size = (size_t)(karst_put_pose(out, &peer->player) - seen->message);
        }
    }
    for (size_t i = 0; i < server->players.count; i++) {
        if (peer_is_playing(server->players.items[i])) {
            send_sightings(server, server->players.items[i], sightings, count,
                           round % MIN(CLOCK_ROUNDS, rounds) == 0);
        }
    }
}

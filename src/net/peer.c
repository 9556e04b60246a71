// A server's connections: their coming and going, their allowances, and their streams.
#include "net/server.h"

enum {
    SPARE_CONNECTIONS = 32, // Beyond the players, for those that have yet to say hello.
    PACKETS_PER_SECOND = 1000,
    INPUTS_PER_SECOND = 500, // On top of the requests that are allowed.
    BURST_SECONDS = 4,       // A hiccup of the network delivers this much at once.
};

static karst_chunk_key link_key(const karst_server *server, const karst_transport *line,
                                uint32_t link) {
    return (karst_chunk_key){.x = (int32_t)link, .y = line == server->local};
}

// The stream --------------------------------------------------------------------------------------

void karst_peer_drop(karst_peer *peer, karst_parting parting, const char *reason) {
    if (!peer->is_leaving) {
        peer->is_leaving = true;
        peer->parting = parting;
        karst_copy_reason(peer->reason, reason);
    }
}

static uint8_t *make_room(karst_server *server, karst_peer *peer, size_t size) {
    uint8_t *out = NULL;
    if (peer_backlog(peer) + size > server->desc.queue_bytes) {
        karst_peer_drop(peer, PART_FOR_NOW, "the client fell too far behind");
    }
    if (!peer->is_leaving && bytes_extend(server->heap, &peer->batch, size, &out) != KARST_OK) {
        karst_peer_drop(peer, PART_FOR_NOW, "the server ran out of memory");
    }
    return out;
}

uint8_t *karst_peer_begin(karst_server *server, karst_peer *peer, uint8_t tag, size_t extra) {
    uint8_t *out = make_room(server, peer, HEAD_MAX_BYTES + extra);
    return out ? put_varint(out, tag) : NULL;
}

void karst_peer_post(karst_server *server, karst_peer *peer, const void *bytes, size_t size) {
    uint8_t *out = make_room(server, peer, size);
    if (out) {
        bytes_settle(&peer->batch, put_bytes(out, bytes, size));
    }
}

void karst_peer_flush(karst_server *server, karst_peer *peer) {
    size_t sent = karst_batch_send(&server->packer, server->heap, peer->line, peer->link,
                                   &peer->batch, peer->has_voxels);
    peer->has_voxels = false;
    peer->sent += sent;
    server->stats.sent_bytes += sent;
}

// Allowances --------------------------------------------------------------------------------------

static void refill(const karst_server *server, karst_credit *credit, uint32_t per_second,
                   uint32_t seconds, uint32_t ticks) {
    karst_credit most = (karst_credit)per_second * seconds * server->desc.tick_rate;
    *credit = MIN(*credit + (karst_credit)per_second * ticks, most);
}

static void refill_all(const karst_server *server, karst_peer *peer, uint32_t ticks) {
    const karst_server_desc *desc = &server->desc;
    refill(server, &peer->requests, desc->requests_per_second, 1, ticks);
    refill(server, &peer->inputs, INPUTS_PER_SECOND + desc->requests_per_second, BURST_SECONDS,
           ticks);
    refill(server, &peer->packets, PACKETS_PER_SECOND, BURST_SECONDS, ticks);
    refill(server, &peer->bytes, desc->bytes_per_second, BURST_SECONDS, ticks);
    refill(server, &peer->audits, desc->audit_bytes_per_second, 1, MIN(ticks, 1));
}

static karst_fixed approach(karst_fixed from, karst_fixed to, karst_fixed step) {
    return MIN(MAX(to, from - step), from + step);
}

static void follow_claim(const karst_server *server, karst_peer *peer) {
    karst_fixed step =
        (server->desc.max_speed + server->desc.tick_rate - 1) / server->desc.tick_rate;
    karst_point from = peer->player.position, to = peer->claimed;
    if (memcmp(&from, &to, sizeof from) != 0) {
        peer->player.position =
            (karst_point){approach(from.x, to.x, step), approach(from.y, to.y, step),
                          approach(from.z, to.z, step)};
        peer->moved_at = server->stats.tick;
    }
}

void karst_peer_age(karst_server *server, karst_peer *peer) {
    uint64_t now = server->stats.tick;
    uint64_t patience = (uint64_t)server->desc.timeout_ms * server->desc.tick_rate / 1000;
    refill_all(server, peer, 1);
    if (server->desc.max_speed != 0) {
        follow_claim(server, peer);
    }
    if (peer->sent == peer->acknowledged) {
        peer->advanced_at = now;
    }
    if (peer_is_local(server, peer)) {
        return;
    }
    if (now - peer->heard_at > patience) {
        karst_peer_drop(peer, PART_FOR_NOW, "the client was silent for too long");
    } else if (now - peer->advanced_at > patience) {
        karst_peer_drop(peer, PART_FOR_NOW, "the client stopped taking what it was sent");
    }
}

// Coming and going --------------------------------------------------------------------------------

karst_peer *karst_peer_find(const karst_server *server, const karst_transport *line,
                            uint32_t link) {
    karst_chunk_key key = link_key(server, line, link);
    karst_peer *const *found = karst_map_find(&server->links, &key);
    return found ? *found : NULL;
}

karst_peer *karst_peer_add(karst_server *server, const karst_transport *line, uint32_t link) {
    size_t total = server->peers.count + 1;
    if ((line != server->local && total > server->desc.max_players + SPARE_CONNECTIONS) ||
        ARRAY_RESERVE(server->heap, &server->peers, total) != KARST_OK ||
        ARRAY_RESERVE(server->heap, &server->players, total) != KARST_OK ||
        karst_map_reserve(&server->links, 1) != KARST_OK) {
        return NULL;
    }
    karst_peer *peer = karst_allocate_zeroed(server->heap, sizeof *peer);
    if (peer) {
        karst_chunk_key key = link_key(server, line, link);
        *(karst_peer **)karst_map_put(&server->links, &key) = peer;
        server->peers.items[server->peers.count++] = peer;
        peer->line = line;
        peer->link = link;
        peer->player.size = sizeof peer->player;
        peer->heard_at = peer->advanced_at = server->stats.tick;
        karst_map_init(&peer->followed, server->heap, sizeof(uint64_t));
        refill_all(server, peer, BURST_SECONDS * server->desc.tick_rate);
    }
    return peer;
}

static void say_goodbye(karst_server *server, karst_peer *peer) {
    uint8_t packet[2 * HEAD_MAX_BYTES] = {PACKET_LAST};
    uint8_t *out =
        peer->stage == PEER_PLAYING ? karst_put_clock(packet + 1, server, 0) : packet + 1;
    *out++ = TELL_GOODBYE;
    out = put_string(put_varint(out, peer->parting), peer->reason, strlen(peer->reason));
    karst_peer_flush(server, peer);
    peer->line->send(peer->line->user, peer->link, packet, (size_t)(out - packet), true);
    if (peer->line->disconnect) {
        peer->line->disconnect(peer->line->user, peer->link);
    }
}

static void strike_off(karst_peer **items, size_t *count, const karst_peer *peer) {
    for (size_t i = 0; i < *count; i++) {
        if (items[i] == peer) {
            items[i] = items[--*count];
            return;
        }
    }
}

static void announce_departure(karst_server *server, const karst_peer *peer) {
    karst_slip_add(server, KARST_INPUT_LEAVE, peer, peer->reason, strlen(peer->reason));
    uint8_t message[HEAD_MAX_BYTES] = {TELL_DEPARTURE};
    size_t size = (size_t)(put_varint(message + 1, peer->player.id) - message);
    for (size_t i = 0; i < server->players.count; i++) {
        if (peer_is_playing(server->players.items[i])) {
            karst_peer_post(server, server->players.items[i], message, size);
        }
    }
}

void karst_peer_remove(karst_server *server, karst_peer *peer, bool is_connected) {
    if (is_connected) {
        say_goodbye(server, peer);
    }
    karst_chunk_key key = link_key(server, peer->line, peer->link);
    karst_map_remove(&server->links, &key);
    strike_off(server->peers.items, &server->peers.count, peer);
    strike_off(server->players.items, &server->players.count, peer);
    if (peer->stage != PEER_SILENT) {
        announce_departure(server, peer);
    }
    for (size_t i = 0; i < server->inputs.count; i++) {
        karst_slip *slip = server->inputs.items[i];
        slip->peer = slip->peer == peer ? NULL : slip->peer;
    }
    karst_mutex_lock(&server->world->store.turn);
    karst_view_narrow(server, peer, (karst_box){{0, 0, 0}, {0, 0, 0}});
    karst_mutex_unlock(&server->world->store.turn);
    karst_map_release(&peer->followed);
    ARRAY_RELEASE(server->heap, &peer->unsent);
    ARRAY_RELEASE(server->heap, &peer->owed);
    ARRAY_RELEASE(server->heap, &peer->batch);
    karst_release(server->heap, peer, sizeof *peer);
}

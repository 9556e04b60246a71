// A client's connection: dialling, sending and receiving, giving up, and dialling again.
#include "net/client.h"

#include <stdio.h>

enum {
    REDIAL_MS = 500,
    POSE_MS = 50,
    HEARTBEAT_MS = 250,
    OUT_OF_SIGHT_MS = 3500,
    UNACKNOWLEDGED_BYTES = 16 << 10, // It does not wait for a heartbeat to acknowledge this many.
    // An update takes no more, which also bounds its events.
    PACKETS_PER_UPDATE = 4096,
    NOTICE_BYTES_PER_UPDATE = 16 << 20,
};

// Sending -----------------------------------------------------------------------------------------

static bool is_connected(const karst_client *client) {
    return client->line == LINE_GREETING || client->line == LINE_UP;
}

static void send_packet(karst_client *client, const uint8_t *bytes, size_t size, bool is_reliable) {
    client->transport.send(client->transport.user, client->link, bytes, size, is_reliable);
    client->stats.sent_bytes += size;
}

static void send_reliable(karst_client *client) {
    if (client->packet_size != 0) {
        send_packet(client, client->packet, client->packet_size, true);
    }
    client->packet_size = 0;
}

uint8_t *karst_client_begin(karst_client *client, uint8_t tag, size_t extra) {
    if (client->packet_size + 2 * (size_t)HEAD_MAX_BYTES + extra > sizeof client->packet) {
        send_reliable(client);
    }
    client->packet[0] = PACKET_LAST;
    return put_varint(client->packet + MAX(client->packet_size, 1), tag);
}

static void say_hello(karst_client *client) {
    const karst_player *self = &client->self;
    uint8_t *out = karst_client_begin(client, SAY_HELLO, 0);
    out =
        put_varint(put_bytes(out, PROTOCOL_MAGIC, strlen(PROTOCOL_MAGIC)), KARST_PROTOCOL_VERSION);
    out = put_varint(put_word(out, self->identity), !client->shared_world);
    out = put_string(put_varint(out, client->desc.view_radius), self->name, strlen(self->name));
    client_settle(client, karst_put_pose(out, self));
    send_reliable(client);
}

// A pose is also the heartbeat and the acknowledgement. It goes ahead of the game's messages.
static void send_pose(karst_client *client) {
    uint64_t since = client->now - client->posed_at;
    bool has_moved = client->unsent_poses != 0 && (since >= POSE_MS || client->packet_size != 0);
    if (!has_moved && since < HEARTBEAT_MS &&
        client->received - client->acknowledged < UNACKNOWLEDGED_BYTES) {
        return;
    }
    uint8_t packet[HEAD_MAX_BYTES] = {PACKET_LOOSE, SAY_POSE};
    uint8_t *out = put_varint(put_varint(packet + 2, ++client->pose_serial), client->received);
    send_packet(client, packet, (size_t)(karst_put_pose(out, &client->self) - packet), false);
    client->acknowledged = client->received;
    client->posed_at = client->now;
    client->unsent_poses -= client->unsent_poses != 0;
}

static void flush_transport(const karst_client *client) {
    if (client->transport.flush) {
        client->transport.flush(client->transport.user);
    }
}

static void hang_up(karst_client *client) {
    if (client->line != LINE_DOWN && client->line != LINE_CLOSED && client->transport.disconnect) {
        client->transport.disconnect(client->transport.user, client->link);
    }
}

void karst_client_close_line(karst_client *client) {
    if (is_connected(client)) {
        client_settle(client, karst_client_begin(client, SAY_GOODBYE, 0));
        send_reliable(client);
    }
    hang_up(client);
    flush_transport(client);
}

// The connection ----------------------------------------------------------------------------------

static karst_result tell_of_parting(karst_client *client, bool was_playing) {
    for (size_t i = 0; i < client->predictions.count; i++) {
        karst_client_event event = {.kind = KARST_EVENT_VERDICT,
                                    .player = client->self.id,
                                    .request = client->predictions.items[i].request,
                                    .verdict = KARST_VERDICT_LOST};
        TRY(karst_client_notify(client, event, NULL, 0));
    }
    bool is_closed = client->line == LINE_CLOSED;
    karst_client_event event = {.kind = is_closed ? KARST_EVENT_CLOSED : KARST_EVENT_DISCONNECTED};
    return is_closed || was_playing
               ? karst_client_notify(client, event, client->reason, strlen(client->reason))
               : KARST_OK;
}

karst_result karst_client_part(karst_client *client, bool is_for_good, const char *reason) {
    bool was_playing = client->line == LINE_UP;
    karst_copy_reason(client->reason, reason);
    hang_up(client);
    client->line = is_for_good ? LINE_CLOSED : LINE_DOWN;
    client->dial_at = client->now + REDIAL_MS;
    client->lost_at = was_playing ? client->now : client->lost_at;
    karst_result result = tell_of_parting(client, was_playing);
    client->predictions.count = client->neighbours.count = client->parameters.count = 0;
    client->received = client->acknowledged = client->packet_size = 0;
    client->milestone = (karst_milestone){client->stats.held_through, 0};
    client->unpacker.is_partway = false;
    if (client->replica) {
        client->replica->is_unshown = true;
    }
    if (client->replica && !is_for_good) {
        karst_replica_set_view(client->replica, (karst_box){{0, 0, 0}, {0, 0, 0}});
    }
    return result;
}

static karst_result hear_data(karst_client *client, const karst_packet *packet) {
    client->stats.received_bytes += packet->byte_count;
    client->heard_at = client->now;
    karst_result result = karst_client_hear(client, reader_of(packet->bytes, packet->byte_count));
    if (result == KARST_OK) {
        return KARST_OK;
    }
    bool is_own_fault = result == KARST_ERROR_MEMORY || result == KARST_ERROR_IO;
    char reason[ERROR_MESSAGE_SIZE];
    (void)snprintf(reason, sizeof reason, "%s%s",
                   result == KARST_ERROR_FORMAT ? "the server broke the protocol: " : "",
                   karst_last_error());
    if (client->replica) {
        karst_replica_set_view(client->replica, (karst_box){{0, 0, 0}, {0, 0, 0}});
    }
    TRY(client->line != LINE_CLOSED ? karst_client_part(client, !is_own_fault, reason) : KARST_OK);
    return is_own_fault ? FAIL(result, "%s", reason) : KARST_OK;
}

static karst_result hear_packet(karst_client *client, const karst_packet *packet) {
    if (packet->kind == KARST_PACKET_DATA) {
        return is_connected(client) ? hear_data(client, packet) : KARST_OK;
    }
    if (packet->kind != KARST_PACKET_CONNECTED) {
        const char *reason = is_connected(client) ? "the connection ended" : "it does not answer";
        return client->line == LINE_DOWN
                   ? KARST_OK
                   : karst_client_part(client, packet->kind == KARST_PACKET_REFUSED,
                                       packet->reason ? packet->reason : reason);
    }
    if (!is_connected(client)) {
        client->line = LINE_GREETING;
        client->link = packet->peer;
        client->heard_at = client->posed_at = client->now;
        say_hello(client);
    }
    return KARST_OK;
}

static karst_result receive(karst_client *client) {
    for (size_t count = 0; count < PACKETS_PER_UPDATE && client->line != LINE_CLOSED &&
                           client->notice_bytes.count < NOTICE_BYTES_PER_UPDATE;
         count++) {
        karst_packet packet = {0};
        if (!client->transport.receive(client->transport.user, &packet)) {
            break;
        }
        TRY(hear_packet(client, &packet));
    }
    return KARST_OK;
}

static karst_result watch_the_time(karst_client *client) {
    // Without `connect` the game makes the connections, and only patience limits the wait for one.
    bool is_waiting =
        is_connected(client) || (client->line == LINE_DIALLING && client->transport.connect);
    bool is_patient = client->local && is_connected(client);
    if (is_waiting && !is_patient && client->now - client->heard_at > client->desc.timeout_ms) {
        TRY(karst_client_part(client, false, "it does not answer"));
    }
    if (karst_client_get_state(client) == KARST_CLIENT_CONNECTING && !is_patient &&
        client->now - client->lost_at > client->desc.patience_ms) {
        char reason[2 * REASON_SIZE];
        (void)snprintf(reason, sizeof reason, "cannot reach the server: %s",
                       client->reason[0] != '\0' ? client->reason : "it does not answer");
        TRY(karst_client_part(client, true, reason));
    }
    for (size_t i = 0; i < client->neighbours.count; i++) {
        karst_neighbour *other = &client->neighbours.items[i];
        other->player.is_near &= client->now - other->seen_at <= OUT_OF_SIGHT_MS;
    }
    return KARST_OK;
}

static void dial(karst_client *client) {
    client->line = LINE_DIALLING;
    client->heard_at = client->now;
    if (client->transport.connect) {
        client->transport.connect(client->transport.user);
    }
}

karst_result karst_client_work_line(karst_client *client) {
    if (client->line == LINE_DOWN && client->now >= client->dial_at) {
        dial(client);
    }
    karst_result result = receive(client);
    result = result == KARST_OK ? watch_the_time(client) : result;
    if (is_connected(client)) {
        send_pose(client);
        send_reliable(client);
    }
    flush_transport(client);
    return result;
}

// What a client hears from its server. Each function takes one message, and acts on it only if the
// reader is still sound.
#include "net/client.h"

// Joining and leaving -----------------------------------------------------------------------------

static karst_result hear_goodbye(karst_client *client, karst_reader *reader) {
    char reason[REASON_SIZE];
    bool is_for_good = take_bounded(reader, 1);
    karst_take_plain_text(reader, reason, sizeof reason);
    return reader->failed ? KARST_OK : karst_client_part(client, is_for_good, reason);
}

static karst_result hear_parameters(karst_client *client, karst_reader *reader) {
    karst_reader part = take_string(reader);
    client->lost_at = client->now; // A long download is no reason to give up.
    return reader_expect(reader, client->parameters.count + part.left <= KARST_MAX_PARAMETERS)
               ? bytes_append(&client->heap, &client->parameters, part.next, part.left)
               : KARST_OK;
}

static karst_result hear_welcome(karst_client *client, karst_reader *reader) {
    karst_client_stats *stats = &client->stats;
    stats->player = client->self.id = take_bounded(reader, UINT32_MAX);
    stats->tick_rate = take_bounded(reader, MAX_TICK_RATE);
    stats->requests_per_second = take_bounded(reader, UINT32_MAX);
    stats->reach = take_bounded(reader, UINT32_MAX);
    stats->tick = 0;
    client->radius = take_bounded(reader, client->desc.view_radius);
    stats->is_saving = take_bounded(reader, 1);
    stats->started_after = take_varint(reader);
    uint64_t run = take_word(reader);
    stats->restarts += client->has_joined && run != client->server_run;
    client->server_run = run;
    karst_reader origin = take_string(reader);
    TRY(karst_client_adopt(client, origin, reader));
    ARRAY_RELEASE(&client->heap, &client->parameters);
    if (reader->failed) {
        return KARST_OK;
    }
    client->line = LINE_UP;
    client->has_joined = true;
    return karst_client_notify(
        client, (karst_client_event){.kind = KARST_EVENT_JOINED, .player = stats->player}, NULL, 0);
}

// The world ---------------------------------------------------------------------------------------

static karst_result hear_material(karst_client *client, karst_reader *reader) {
    uint32_t id = take_bounded(reader, KARST_MAX_MATERIALS - 1);
    return karst_client_take_material(client, id, reader);
}

static karst_result hear_view(karst_client *client, karst_reader *reader) {
    karst_int3 first = chunk_key_place(karst_take_key(reader, ZONE_SHIFT));
    karst_int3 last = chunk_key_place(karst_take_key(reader, ZONE_SHIFT));
    karst_box view = {first, int3_add(last, int3_splat(1))};
    karst_box widest = box_cube(first, (int32_t)(2 * (client->radius + 1) >> ZONE_SHIFT) + 2);
    if (reader_expect(reader, !box_is_empty(view) && box_covers(widest, view))) {
        karst_replica_set_view(client->replica, view);
    }
    return KARST_OK;
}

static karst_result hear_zone(karst_client *client, karst_reader *reader) {
    karst_chunk_key zone = karst_take_key(reader, ZONE_SHIFT);
    uint64_t edited = take_varint(reader), hashes[ZONE_CHUNKS];
    for (uint64_t rest = edited; rest != 0; rest &= rest - 1) {
        hashes[lowest_bit(rest)] = take_word(reader);
    }
    if (!reader_expect(reader, box_holds(client->replica->view, chunk_key_place(zone)))) {
        return KARST_OK;
    }
    karst_findings found;
    TRY(karst_replica_compare(client->replica, zone, edited, hashes, &found));
    if (found.wanted != 0) {
        uint8_t *out =
            karst_put_place(karst_client_begin(client, SAY_FETCH, 0), chunk_key_place(zone));
        client_settle(client, put_varint(out, found.wanted));
    }
    for (uint64_t rest = found.wrong; rest != 0; rest &= rest - 1) {
        karst_client_event event = {.kind = KARST_EVENT_DESYNC,
                                    .chunk = chunk_in_zone(zone, lowest_bit(rest))};
        client->stats.desyncs++;
        TRY(karst_client_notify(client, event, NULL, 0));
    }
    return KARST_OK;
}

static karst_reader take_bricks(karst_reader *reader) {
    uint32_t size;
    take_bytes(reader, &size, sizeof size);
    return take_part(reader, size);
}

static karst_result hear_chunk(karst_client *client, karst_reader *reader) {
    karst_chunk_key key = karst_take_key(reader, 0);
    karst_reader coded = take_bricks(reader);
    client->stats.fetched_chunks++;
    return reader->failed ? KARST_OK : karst_replica_take_chunk(client->replica, key, coded);
}

static karst_result hear_stale(karst_client *client, karst_reader *reader) {
    karst_chunk_key key = karst_take_key(reader, 0);
    if (!reader->failed) {
        karst_replica_await(client->replica, key);
    }
    return KARST_OK;
}

static karst_result hear_shape(karst_client *client, karst_reader *reader) {
    karst_op op;
    karst_take_op(reader, &op);
    return reader_expect(reader, op_travels_as_shape(&op))
               ? karst_replica_take_shape(client->replica, &op)
               : KARST_OK;
}

static karst_result hear_patch(karst_client *client, karst_reader *reader) {
    karst_chunk_key key = karst_take_key(reader, 0);
    karst_mask bricks = karst_take_sparse_mask(reader);
    karst_reader coded = take_bricks(reader);
    return reader->failed ? KARST_OK
                          : karst_replica_take_patch(client->replica, key, &bricks, coded);
}

// Verdicts come in the order of the requests.
static karst_result hear_verdict(karst_client *client, karst_reader *reader) {
    karst_predictions *waiting = &client->predictions;
    karst_client_event event = {.kind = KARST_EVENT_VERDICT, .player = client->self.id};
    event.request = take_bounded(reader, UINT32_MAX);
    event.verdict = (karst_verdict)take_bounded(reader, KARST_REFUSED_FAILED);
    event.sequence = take_varint(reader);
    karst_reader yields = take_string(reader);
    uint32_t materials = karst_world_material_count(karst_client_world(client));
    for (; yields.left != 0 && event.yield_count < materials; event.yield_count++) {
        TRY(ARRAY_RESERVE(&client->heap, &client->yields, client->yields.count + 1));
        karst_yield *yield = &client->yields.items[client->yields.count++];
        yield->material = (karst_material)take_bounded(&yields, materials - 1);
        yield->removed = take_varint(&yields);
        yield->added = take_varint(&yields);
    }
    if (!reader_expect(reader, reader_is_done(&yields) && waiting->count != 0 &&
                                   waiting->items[0].request == event.request)) {
        return KARST_OK;
    }
    TRY(karst_client_notify(client, event, NULL, 0));
    memmove(waiting->items, waiting->items + 1, --waiting->count * sizeof *waiting->items);
    if (client->replica) {
        client->replica->is_unshown = true;
    }
    return KARST_OK;
}

// The players -------------------------------------------------------------------------------------

static karst_neighbour *find_neighbour(const karst_client *client, uint32_t id) {
    for (size_t i = 0; i < client->neighbours.count; i++) {
        if (client->neighbours.items[i].player.id == id) {
            return &client->neighbours.items[i];
        }
    }
    return NULL;
}

static karst_result hear_arrival(karst_client *client, karst_reader *reader) {
    karst_player player = {.size = sizeof player, .id = take_bounded(reader, UINT32_MAX)};
    karst_take_plain_text(reader, player.name, sizeof player.name);
    if (!reader_expect(reader, client->neighbours.count < KARST_MAX_PLAYERS &&
                                   !find_neighbour(client, player.id))) {
        return KARST_OK;
    }
    TRY(ARRAY_APPEND(&client->heap, &client->neighbours, (karst_neighbour){player, 0}));
    karst_client_event event = {.kind = KARST_EVENT_PLAYER_JOINED, .player = player.id};
    return karst_client_notify(client, event, player.name, strlen(player.name));
}

// One who left before being welcomed was never introduced.
static karst_result hear_departure(karst_client *client, karst_reader *reader) {
    karst_neighbour *found = find_neighbour(client, take_bounded(reader, UINT32_MAX));
    if (!found) {
        return KARST_OK;
    }
    karst_player player = found->player;
    *found = client->neighbours.items[--client->neighbours.count];
    karst_client_event event = {.kind = KARST_EVENT_PLAYER_LEFT, .player = player.id};
    return karst_client_notify(client, event, player.name, strlen(player.name));
}

static karst_result hear_message(karst_client *client, karst_reader *reader) {
    karst_reader bytes = take_string(reader);
    return reader_expect(reader, bytes.left <= KARST_MAX_MESSAGE_BYTES)
               ? karst_client_notify(client, (karst_client_event){.kind = KARST_EVENT_MESSAGE},
                                     bytes.next, bytes.left)
               : KARST_OK;
}

static void pass_milestone(karst_client *client) {
    if (client->milestone.bytes <= client->received) {
        client->stats.held_through = client->milestone.sequence;
    }
}

// A loose clock may overtake the stream, and is then kept until that has caught up.
static karst_result hear_clock(karst_client *client, karst_reader *reader) {
    karst_client_stats *stats = &client->stats;
    uint64_t tick = take_varint(reader), sequence = take_varint(reader);
    uint64_t saved = take_varint(reader), sent = take_varint(reader);
    client->is_pose_fresh = !reader->failed && tick >= stats->tick;
    if (!client->is_pose_fresh) {
        return KARST_OK;
    }
    stats->tick = tick;
    stats->sequence = sequence;
    stats->saved = saved;
    if (sent == 0 || client->milestone.bytes <= client->received) {
        client->milestone = (karst_milestone){sequence, sent};
        pass_milestone(client);
    }
    return KARST_OK;
}

static karst_result hear_pose(karst_client *client, karst_reader *reader) {
    karst_neighbour *found = find_neighbour(client, take_bounded(reader, UINT32_MAX));
    karst_player seen = found ? found->player : (karst_player){0};
    karst_take_pose(reader, &seen);
    if (found && client->is_pose_fresh && !reader->failed) {
        seen.is_near = true;
        *found = (karst_neighbour){seen, client->now};
    }
    return KARST_OK;
}

// Packets -----------------------------------------------------------------------------------------

// When a message may come.
enum { BEFORE_WELCOME = 1, WITH_COPY = 2, WITH_SHARED = 4, IN_PLAY = WITH_COPY | WITH_SHARED };

static const struct {
    karst_result (*hear)(karst_client *client, karst_reader *reader);
    uint32_t when;
} messages[] = {
    [TELL_GOODBYE] = {hear_goodbye, BEFORE_WELCOME | IN_PLAY},
    [TELL_PARAMETERS] = {hear_parameters, BEFORE_WELCOME},
    [TELL_WELCOME] = {hear_welcome, BEFORE_WELCOME},
    [TELL_MATERIAL] = {hear_material, WITH_COPY},
    [TELL_VIEW] = {hear_view, WITH_COPY},
    [TELL_ZONE] = {hear_zone, WITH_COPY},
    [TELL_CHUNK] = {hear_chunk, WITH_COPY},
    [TELL_STALE] = {hear_stale, WITH_COPY},
    [TELL_SHAPE] = {hear_shape, WITH_COPY},
    [TELL_PATCH] = {hear_patch, WITH_COPY},
    [TELL_VERDICT] = {hear_verdict, IN_PLAY},
    [TELL_ARRIVAL] = {hear_arrival, IN_PLAY},
    [TELL_DEPARTURE] = {hear_departure, IN_PLAY},
    [TELL_MESSAGE] = {hear_message, BEFORE_WELCOME | IN_PLAY},
    [TELL_CLOCK] = {hear_clock, IN_PLAY},
    [TELL_POSE] = {hear_pose, IN_PLAY},
};

static karst_result hear_messages(karst_client *client, karst_reader reader, uint8_t least_tag) {
    uint32_t in_play = client->shared_world ? WITH_SHARED : WITH_COPY;
    while (reader.left != 0 && (client->line == LINE_GREETING || client->line == LINE_UP)) {
        uint8_t tag = take_byte(&reader);
        uint32_t now = client->line == LINE_UP ? in_play : BEFORE_WELCOME;
        if (reader_expect(&reader, tag >= least_tag && tag < COUNT_OF(messages) &&
                                       (messages[tag].when & now))) {
            TRY(messages[tag].hear(client, &reader));
        }
    }
    return reader.failed ? FAIL(KARST_ERROR_FORMAT, "a message is malformed") : KARST_OK;
}

karst_result karst_client_hear(karst_client *client, karst_reader packet) {
    size_t size = packet.left;
    uint8_t kind = take_byte(&packet);
    if (packet.failed || size > KARST_MAX_PACKET_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "a packet is empty, or too long");
    }
    if (kind == PACKET_LOOSE) {
        return client->line == LINE_UP ? hear_messages(client, packet, TELL_MESSAGE) : KARST_OK;
    }
    client->received += size;
    karst_reader batch;
    TRY(karst_batch_receive(&client->unpacker, &client->heap, kind, packet, &batch));
    TRY(hear_messages(client, batch, TELL_GOODBYE));
    pass_milestone(client);
    return KARST_OK;
}

// A client's life, its events, and the game's calls.
#include "net/client.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/options.h"
#include "net/server.h"
#include "voxel/cast.h"

#include <math.h>
#include <stdio.h>

enum { POSE_REPEATS = 3 }; // Times that a move is sent, as some may be lost.

void karst_client_init(karst_client_desc *desc, size_t size) {
    const karst_client_desc defaults = {
        .view_radius = 16, .timeout_ms = 10000, .patience_ms = 30000, .predicts = true};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_desc(const karst_client_desc *desc) {
    if (!desc->server == !desc->transport) {
        return FAIL(KARST_ERROR_ARGUMENT, "a client needs just one of `server` and `transport`");
    }
    if (desc->view_radius > KARST_MAX_VIEW_RADIUS) {
        return FAIL(KARST_ERROR_LIMIT, "a view of %u chunks is past the limit of %d",
                    desc->view_radius, KARST_MAX_VIEW_RADIUS);
    }
    if (desc->name &&
        (strlen(desc->name) > KARST_PLAYER_NAME_MAX || !karst_is_plain_text(desc->name))) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a player's name must be at most %d bytes of UTF-8, with no control character",
                    KARST_PLAYER_NAME_MAX);
    }
    return karst_point_check(desc->position, "the player's position");
}

static karst_result take_transport(karst_client *client) {
    const karst_server *server = client->desc.server;
    if (!server) {
        return karst_transport_read(client->desc.transport, &client->transport);
    }
    client->shared_world = server->world;
    TRY(karst_local_dial(server->local, &client->local));
    client->transport = *client->local;
    return KARST_OK;
}

karst_result karst_client_create(const karst_client_desc *desc, karst_client **client) {
    REQUIRE(client);
    *client = NULL;
    karst_client_desc whole = karst_client_defaults();
    karst_world_desc world = karst_world_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_client_desc"));
    TRY(check_desc(&whole));
    if (whole.server) {
        world.allocator = &whole.server->heap->allocator;
    } else if (whole.copy) {
        TRY(karst_options_read(&world, sizeof world, whole.copy, "karst_world_desc"));
    }
    void *owner;
    TRY(karst_heap_create_owner(world.allocator, sizeof **client, &owner));
    karst_client *made = owner;
    made->desc = whole;
    made->world_desc = world;
    made->self.position = whole.position;
    made->self.identity =
        whole.identity != 0 ? whole.identity : hash_pair(karst_clock_now(), (uintptr_t)made, 0);
    (void)snprintf(made->self.name, sizeof made->self.name, "%s", whole.name ? whole.name : "");
    karst_result result = take_transport(made);
    if (result != KARST_OK) {
        karst_client_destroy(made);
        return result;
    }
    *client = made;
    return KARST_OK;
}

void karst_client_destroy(karst_client *client) {
    if (!client) {
        return;
    }
    karst_client_close_line(client);
    karst_transport_destroy(client->local);
    karst_heap *heap = &client->heap;
    karst_replica_destroy(client->replica);
    karst_unpacker_release(&client->unpacker, heap);
    ARRAY_RELEASE(heap, &client->parameters);
    ARRAY_RELEASE(heap, &client->neighbours);
    ARRAY_RELEASE(heap, &client->predictions);
    ARRAY_RELEASE(heap, &client->notices);
    ARRAY_RELEASE(heap, &client->notice_bytes);
    ARRAY_RELEASE(heap, &client->yields);
    karst_heap_destroy_owner(client, sizeof *client);
}

// Events ------------------------------------------------------------------------------------------

karst_result karst_client_notify(karst_client *client, karst_client_event event, const void *bytes,
                                 size_t size) {
    uint8_t *out;
    TRY(ARRAY_RESERVE(&client->heap, &client->notices, client->notices.count + 1));
    TRY(bytes_extend(&client->heap, &client->notice_bytes, size + 1, &out));
    event.size = sizeof event;
    event.byte_count = size;
    client->notices.items[client->notices.count++] =
        (karst_notice){event, client->notice_bytes.count, client->yields.count - event.yield_count};
    bytes_settle(&client->notice_bytes, put_varint(put_bytes(out, bytes, size), 0));
    return KARST_OK;
}

// The arrays move while they grow, so events get their pointers last.
static void link_notices(karst_client *client) {
    for (size_t i = 0; i < client->notices.count; i++) {
        karst_notice *notice = &client->notices.items[i];
        notice->event.bytes = client->notice_bytes.items + notice->bytes_start;
        if (notice->event.yield_count != 0) {
            notice->event.yields = client->yields.items + notice->yields_start;
        }
    }
}

const karst_client_event *karst_client_event_at(const karst_client *client, size_t index) {
    return index < client->notices.count ? &client->notices.items[index].event : NULL;
}

karst_result karst_client_update(karst_client *client, uint32_t elapsed_ms) {
    REQUIRE(client);
    client->notices.count = client->notice_bytes.count = client->yields.count = 0;
    client->now += elapsed_ms;
    karst_result result = karst_client_work_line(client);
    link_notices(client);
    TRY(result);
    return client->replica ? karst_replica_show(client->replica, &client->predictions) : KARST_OK;
}

// The game's calls --------------------------------------------------------------------------------

karst_client_state karst_client_get_state(const karst_client *client) {
    if (client->line == LINE_CLOSED) {
        return KARST_CLIENT_CLOSED;
    }
    return client->line == LINE_UP ? KARST_CLIENT_PLAYING : KARST_CLIENT_CONNECTING;
}

karst_world *karst_client_world(const karst_client *client) {
    if (!client->has_joined) {
        return NULL;
    }
    return client->replica ? client->replica->world : client->shared_world;
}

bool karst_client_holds(const karst_client *client, karst_box box) {
    if (!client->replica) {
        return client->has_joined;
    }
    karst_box chunks = store_chunks_in(&client->replica->world->store, box);
    FOR_EACH_IN_BOX (at, chunks) {
        if (!karst_replica_holds(client->replica, chunk_key(at, 0))) {
            return false;
        }
    }
    return true;
}

bool karst_client_is_settled(const karst_client *client) {
    const karst_replica *replica = client->replica;
    if (client->line != LINE_UP || client->predictions.count != 0) {
        return false;
    }
    return !replica ||
           (replica->awaited == 0 && replica->zones.count == box_volume(replica->view) &&
            view_covers(replica->view, zones_around(client->self.position, client->radius,
                                                    replica->bench.bounds)));
}

karst_result karst_client_move(karst_client *client, karst_point position, float yaw, float pitch) {
    REQUIRE(client);
    TRY(karst_point_check(position, "the player's position"));
    if (!isfinite(yaw) || !isfinite(pitch)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the player's yaw and pitch must be finite");
    }
    karst_player *self = &client->self;
    if (yaw != self->yaw || pitch != self->pitch ||
        memcmp(&position, &self->position, sizeof position) != 0) {
        client->unsent_poses = POSE_REPEATS;
    }
    self->position = position;
    self->yaw = yaw;
    self->pitch = pitch;
    return KARST_OK;
}

static karst_result check_playing(const karst_client *client) {
    return client->line == LINE_UP ? KARST_OK
                                   : FAIL(KARST_ERROR_BUSY, "the client is not connected");
}

// Turns a request into the shape to show, unless it is too large to stage again and again.
static bool foresee(karst_world *world, karst_op *op) {
    karst_hit hit;
    if (op->shape == KARST_SHAPE_TOOL &&
        (karst_world_aim(world, &op->ray, &hit) != KARST_OK || hit.outcome != KARST_RAY_HIT ||
         karst_op_resolve(op, &hit) != KARST_OK)) {
        return false;
    }
    karst_box bounds = karst_op_bounds(op);
    return box_covers(box_cube(bounds.min, KARST_MAX_MOULD_SIZE), bounds);
}

karst_result karst_client_request(karst_client *client, const karst_op *op, uint32_t *request) {
    REQUIRE(client);
    karst_predictions *waiting = &client->predictions;
    karst_op whole;
    TRY(karst_op_read(op, &whole));
    if (!op_can_travel(&whole)) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "a client cannot ask for a field or a prefab: send the "
                    "server a message, and apply the op there");
    }
    TRY(check_playing(client));
    if (waiting->count == KARST_MAX_PENDING_REQUESTS) {
        return FAIL(KARST_ERROR_BUSY, "%d requests are waiting for their verdicts already",
                    KARST_MAX_PENDING_REQUESTS);
    }
    TRY(ARRAY_RESERVE(&client->heap, waiting, waiting->count + 1));
    uint32_t number = client->last_request = client->last_request % UINT32_MAX + 1;
    uint8_t *out = put_varint(karst_client_begin(client, SAY_REQUEST, 0), number);
    client_settle(client, karst_put_op(karst_put_point(out, client->self.position), &whole));
    karst_replica *replica = client->replica;
    bool is_shown = replica && client->desc.predicts && foresee(replica->world, &whole);
    waiting->items[waiting->count++] = (karst_prediction){number, is_shown, whole};
    if (is_shown) {
        replica->is_unshown = true;
        (void)karst_replica_show(replica, waiting); // The next update tries again, and tells.
    }
    if (request) {
        *request = number;
    }
    return KARST_OK;
}

karst_result karst_client_send(karst_client *client, const void *bytes, size_t size,
                               bool is_reliable) {
    REQUIRE(client);
    TRY(karst_message_check(bytes, size, is_reliable));
    TRY(check_playing(client));
    if (is_reliable) {
        client_settle(client,
                      put_string(karst_client_begin(client, SAY_MESSAGE, size), bytes, size));
    } else {
        client->stats.sent_bytes +=
            karst_send_loose_message(&client->transport, client->link, SAY_MESSAGE, bytes, size);
    }
    return KARST_OK;
}

const karst_player *karst_client_player_at(const karst_client *client, size_t index) {
    return index < client->neighbours.count ? &client->neighbours.items[index].player : NULL;
}

karst_result karst_client_get_stats(const karst_client *client, karst_client_stats *stats) {
    REQUIRE(client);
    karst_client_stats whole;
    TRY(karst_options_read(&whole, sizeof whole, stats, "karst_client_stats"));
    whole = client->stats;
    whole.pending_requests = (uint32_t)client->predictions.count;
    if (client->replica && !box_is_empty(client->replica->view)) {
        whole.view =
            box_intersection(box_scale(client->replica->view, KARST_CHUNK_SIZE << ZONE_SHIFT),
                             client->replica->bench.bounds);
    }
    karst_options_write(stats, stats->size, &whole, sizeof whole);
    return KARST_OK;
}

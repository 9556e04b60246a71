// A server's life, its tick, and the game's calls.
#include "net/server.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/options.h"
#include "save/tap.h"
#include "voxel/cast.h"

#include <karst/sim.h>

#include <inttypes.h>

// A queue has room for the largest chunk, of about 2 MB.
enum { MIN_QUEUE_BYTES = 4 << 20, MAX_RATE = 1 << 30 };

void karst_server_init(karst_server_desc *desc, size_t size) {
    const karst_server_desc defaults = {
        .tick_rate = 60,
        .simulation_interval = 2,
        .simulation_radius = 16,
        .max_players = 64,
        .view_radius = 16,
        .reach = KARST_VOXELS(128),
        .max_op_size = 128,
        .requests_per_second = 30,
        .timeout_ms = 10000,
        .queue_bytes = 16 << 20,
        .bytes_per_second = 256 << 10,
        .audit_bytes_per_second = 1024,
        .records_inputs = true,
    };
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_desc(const karst_server_desc *desc) {
    const struct {
        const char *name;
        int64_t value, least, most;
    } ranges[] = {
        {"tick_rate", desc->tick_rate, 1, MAX_TICK_RATE},
        {"simulation_radius", desc->simulation_radius, 0, KARST_MAX_SIMULATION_RADIUS},
        {"max_players", desc->max_players, 1, KARST_MAX_PLAYERS},
        {"view_radius", desc->view_radius, 0, KARST_MAX_VIEW_RADIUS},
        {"reach", desc->reach, 0, KARST_VOXELS(KARST_MAX_REACH)},
        {"max_op_size", desc->max_op_size, 0, KARST_MAX_OP_SIZE},
        {"requests_per_second", desc->requests_per_second, 0, MAX_RATE},
        {"max_speed", desc->max_speed, 0, KARST_VOXELS(KARST_MAX_REACH)},
        {"timeout_ms", desc->timeout_ms, 1000, UINT32_MAX},
        {"queue_bytes", (int64_t)desc->queue_bytes, MIN_QUEUE_BYTES, BATCH_MAX_BYTES},
        {"bytes_per_second", desc->bytes_per_second, KARST_MAX_PACKET_BYTES, MAX_RATE},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (ranges[i].value < ranges[i].least || ranges[i].value > ranges[i].most) {
            return FAIL(KARST_ERROR_LIMIT,
                        "a server's `%s` must be from %" PRId64 " to %" PRId64 ", not %" PRId64,
                        ranges[i].name, ranges[i].least, ranges[i].most, ranges[i].value);
        }
    }
    return KARST_OK;
}

// Gives the world's own tick.
static uint64_t read_progress(karst_server *server) {
    uint64_t remembered;
    karst_state state = karst_archive_state(server->world->archive, &remembered);
    server->stats.sequence = state.sequence;
    if (server->is_saving) {
        (void)karst_world_last_saved(server->world, &server->stats.saved);
    }
    return state.tick;
}

static karst_result start(karst_server *server) {
    karst_map_init(&server->links, server->heap, sizeof(karst_peer *));
    karst_map_init(&server->identities, server->heap, sizeof(uint32_t));
    TRY(karst_zones_open(&server->zones, server->world));
    TRY(karst_local_listen(&server->heap->allocator, &server->local));
    if (server->desc.transport) {
        TRY(karst_transport_read(server->desc.transport, &server->transport));
    }
    if (server->desc.rules) {
        TRY(karst_options_read(&server->rules, sizeof server->rules, server->desc.rules,
                               "karst_rules"));
    }
    TRY(server->desc.records_inputs ? karst_input_book_open(&server->book, server->world)
                                    : KARST_OK);
    server->is_followed = server->desc.simulation_radius != 0;
    TRY(server->is_followed ? karst_world_keep_focus(server->world) : KARST_OK);
    server->last_number = server->book.last_number;
    server->is_saving = karst_archive_writes_file(server->world->archive);
    server->stats.tick = read_progress(server);
    server->started_after = server->stats.sequence;
    server->run = hash_pair(karst_clock_now(), (uintptr_t)server, 0);
    return karst_report_create(&server->heap->allocator, &server->report);
}

karst_result karst_server_create(karst_world *world, const karst_server_desc *desc,
                                 karst_server **server) {
    REQUIRE(server);
    *server = NULL;
    REQUIRE(world);
    karst_server_desc whole = karst_server_defaults();
    TRY(options_read_if_given(&whole, sizeof whole, desc, "karst_server_desc"));
    TRY(check_desc(&whole));
    karst_server *made = karst_allocate_zeroed(&world->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->heap = &world->heap;
    made->world = world;
    made->desc = whole;
    karst_result result = start(made);
    if (result != KARST_OK) {
        karst_server_destroy(made);
        return result;
    }
    *server = made;
    return KARST_OK;
}

static void relay(karst_server *server) {
    karst_mutex_lock(&server->world->store.turn);
    karst_server_relay(server);
    karst_mutex_unlock(&server->world->store.turn);
}

static void flush_transport(const karst_server *server) {
    if (server->transport.flush) {
        server->transport.flush(server->transport.user);
    }
}

static void close_all(karst_server *server) {
    read_progress(server);
    relay(server);
    for (size_t i = 0; i < server->peers.count; i++) {
        karst_peer_drop(server->peers.items[i], PART_FOR_GOOD, "the server has stopped");
    }
    while (server->peers.count != 0) {
        karst_peer_remove(server, server->peers.items[0], true);
    }
    flush_transport(server);
}

void karst_server_destroy(karst_server *server) {
    if (!server) {
        return;
    }
    karst_heap *heap = server->heap;
    if (server->peers.count != 0) {
        close_all(server);
    }
    if (server->is_followed) {
        (void)karst_world_place_players(server->world, NULL, 0, 0);
    }
    karst_transport_destroy(server->local);
    (void)karst_server_record(server);
    karst_server_clear_slips(server);
    karst_input_book_close(&server->book);
    karst_zones_close(&server->zones);
    karst_report_destroy(server->report);
    karst_packer_release(&server->packer, heap);
    karst_map_release(&server->links);
    karst_map_release(&server->identities);
    ARRAY_RELEASE(heap, &server->peers);
    ARRAY_RELEASE(heap, &server->players);
    ARRAY_RELEASE(heap, &server->protected_boxes);
    ARRAY_RELEASE(heap, &server->slips);
    ARRAY_RELEASE(heap, &server->inputs);
    ARRAY_RELEASE(heap, &server->scratch);
    karst_release(heap, server, sizeof *server);
}

// The tick ----------------------------------------------------------------------------------------

static karst_result place_players(karst_server *server) {
    karst_point places[KARST_MAX_PLAYERS];
    size_t count = server->players.count;
    if (count == 0 || !server->is_followed) {
        return KARST_OK;
    }
    for (size_t i = 0; i < count; i++) {
        places[i] = server->players.items[i]->player.position;
    }
    return karst_world_place_players(server->world, places, count, server->desc.simulation_radius);
}

static karst_result simulate(karst_server *server) {
    TRY(place_players(server));
    uint32_t interval = server->desc.simulation_interval;
    bool is_due = interval != 0 && server->stats.tick % interval == 0;
    return is_due && karst_world_is_simulated(server->world)
               ? karst_world_tick(server->world, 1, true, NULL)
               : KARST_OK;
}

// Ops, verdicts and zones enter the streams under one hold of the turn, so each chunk that is sent
// is the outcome of just the ops before it.
static karst_result publish(karst_server *server) {
    karst_mutex_lock(&server->world->store.turn);
    read_progress(server);
    karst_server_relay(server);
    karst_server_give_verdicts(server);
    karst_result result = karst_server_serve(server);
    karst_mutex_unlock(&server->world->store.turn);
    return result;
}

static void keep_first(karst_failure *failure, karst_result result) {
    if (result != KARST_OK && failure->result == KARST_OK) {
        karst_failure_keep(failure, result);
    }
}

// Each stage runs whatever became of those before it, as the clients wait for all of them.
karst_result karst_server_tick(karst_server *server) {
    REQUIRE(server);
    if (server->is_ticking) {
        return FAIL(KARST_ERROR_BUSY, "a server cannot be ticked from within its tick");
    }
    karst_failure failure;
    failure.result = KARST_OK;
    keep_first(&failure, karst_server_record(server));
    karst_server_clear_slips(server);
    uint64_t stamp = read_progress(server);
    server->stats.tick = MAX(server->stats.tick + 1, stamp);
    keep_first(&failure, karst_world_set_tick(server->world, server->stats.tick));

    server->is_ticking = true;
    karst_server_admit(server);
    if (server->rules.tick) {
        keep_first(&failure, server->rules.tick(server->rules.user, server, server->stats.tick));
    }
    keep_first(&failure, simulate(server));
    keep_first(&failure, publish(server));
    for (size_t i = 0; i < server->players.count; i++) {
        karst_peer_flush(server, server->players.items[i]);
    }
    karst_server_relay_poses(server);
    flush_transport(server);
    server->is_ticking = false;

    keep_first(&failure, karst_server_record(server));
    karst_archive_catch_up(server->world->archive); // A world without workers saves only when used.
    return karst_failure_raise(&failure);
}

// The game's calls --------------------------------------------------------------------------------

static karst_result find_player(const karst_server *server, uint32_t id, karst_peer **peer) {
    for (size_t i = 0; i < server->players.count; i++) {
        *peer = server->players.items[i];
        if ((*peer)->player.id == id) {
            return KARST_OK;
        }
    }
    return FAIL(KARST_ERROR_NOT_FOUND, "the server has no player %u", id);
}

static void send_to(karst_server *server, karst_peer *peer, const void *bytes, size_t size,
                    bool is_reliable) {
    uint8_t *out = is_reliable ? karst_peer_begin(server, peer, TELL_MESSAGE, size) : NULL;
    if (out) {
        bytes_settle(&peer->batch, put_string(out, bytes, size));
    } else if (!is_reliable && peer_is_playing(peer)) {
        server->stats.sent_bytes +=
            karst_send_loose_message(peer->line, peer->link, TELL_MESSAGE, bytes, size);
    }
}

karst_result karst_server_send(karst_server *server, uint32_t player, const void *bytes,
                               size_t size, bool is_reliable) {
    REQUIRE(server);
    TRY(karst_message_check(bytes, size, is_reliable));
    karst_peer *only = NULL;
    TRY(player != KARST_EVERYONE ? find_player(server, player, &only) : KARST_OK);
    if (is_reliable) {
        relay(server);
    }
    for (size_t i = 0; i < (only ? 1 : server->players.count); i++) {
        send_to(server, only ? only : server->players.items[i], bytes, size, is_reliable);
    }
    return KARST_OK;
}

karst_result karst_server_kick(karst_server *server, uint32_t player, const char *reason) {
    REQUIRE(server);
    REQUIRE(reason);
    karst_peer *peer;
    TRY(find_player(server, player, &peer));
    karst_peer_drop(peer, PART_FOR_GOOD, reason);
    return KARST_OK;
}

karst_result karst_server_place(karst_server *server, uint32_t player, karst_point position) {
    REQUIRE(server);
    TRY(karst_point_check(position, "the player's position"));
    karst_peer *peer;
    TRY(find_player(server, player, &peer));
    peer->player.position = peer->claimed = position;
    peer->moved_at = server->stats.tick;
    return KARST_OK;
}

karst_result karst_server_protect(karst_server *server, const karst_box *boxes, size_t count) {
    REQUIRE(server);
    if (count > KARST_MAX_PROTECTED_BOXES) {
        return FAIL(KARST_ERROR_LIMIT, "%zu protected boxes are past the limit of %d", count,
                    KARST_MAX_PROTECTED_BOXES);
    }
    if (count != 0) {
        REQUIRE(boxes);
    }
    TRY(ARRAY_RESERVE(server->heap, &server->protected_boxes, count));
    put_bytes((uint8_t *)server->protected_boxes.items, boxes, count * sizeof *boxes);
    server->protected_boxes.count = count;
    return KARST_OK;
}

const karst_player *karst_server_player_at(const karst_server *server, size_t index) {
    return index < server->players.count ? &server->players.items[index]->player : NULL;
}

karst_result karst_server_get_stats(const karst_server *server, karst_server_stats *stats) {
    REQUIRE(server);
    karst_server_stats whole;
    TRY(karst_options_read(&whole, sizeof whole, stats, "karst_server_stats"));
    whole = server->stats;
    whole.players = (uint32_t)server->players.count;
    for (size_t i = 0; i < server->players.count; i++) {
        whole.waiting_bytes += peer_backlog(server->players.items[i]);
    }
    karst_options_write(stats, stats->size, &whole, sizeof whole);
    return KARST_OK;
}

// A transport that plays packets from a fuzzer's input, and one end's packets written as such an
// input. Each is a string: a varint length, and the bytes.
#ifndef KARST_TESTS_FUZZ_REEL_H
#define KARST_TESTS_FUZZ_REEL_H

#include "fuzz/fuzz.h"
#include "net/batch.h"
#include "support/worlds.h"

enum { MOST_GAME_BYTES = MOST_SEED_BYTES - 100 }; // A target may add a packet of its own.

typedef struct reel {
    karst_reader packets;
    bool has_connected, is_paused; // It gives one packet for each tick or update.
} reel;

static inline bool reel_receive(void *user, karst_packet *packet) {
    reel *own = user;
    own->is_paused = !own->is_paused;
    if (!own->is_paused || own->packets.left == 0) {
        return false;
    }
    karst_reader next = own->has_connected ? take_string(&own->packets) : reader_of(NULL, 0);
    *packet = (karst_packet){own->has_connected ? KARST_PACKET_DATA : KARST_PACKET_CONNECTED, 1,
                             next.next, next.left, NULL};
    own->has_connected = true;
    return true;
}

static inline void reel_send(void *user, uint32_t peer, const void *bytes, size_t size,
                             bool is_reliable) {
    (void)user, (void)peer, (void)bytes;
    assert_in_range(size, 1,
                    is_reliable ? KARST_MAX_PACKET_BYTES : KARST_MAX_UNRELIABLE_PACKET_BYTES);
}

static inline karst_transport reel_transport(reel *own) {
    return (karst_transport){
        .size = sizeof(karst_transport), .user = own, .receive = reel_receive, .send = reel_send};
}

// Records what one end of a local transport receives.
typedef struct recorder {
    const karst_transport *end;
    karst_heap heap;
    karst_unpacker unpacker;
    bool unpacks; // Damage then reaches the messages, and not only zstd.
    uint8_t *out, *limit;
} recorder;

static inline bool recorder_receive(void *user, karst_packet *packet) {
    recorder *own = user;
    if (!own->end->receive(own->end->user, packet)) {
        return false;
    }
    karst_reader rest = reader_of(packet->bytes, packet->byte_count);
    uint8_t kind = take_byte(&rest);
    if (kind == PACKET_PACKED && own->unpacks) {
        assert_ok(karst_batch_receive(&own->unpacker, &own->heap, kind, rest, &rest));
        kind = PACKET_LAST;
    }
    if (rest.left + 4 > (size_t)(own->limit - own->out)) {
        own->limit = own->out;
    } else if (packet->kind == KARST_PACKET_DATA) {
        own->out =
            put_bytes(put_varint(put_varint(own->out, rest.left + 1), kind), rest.next, rest.left);
    }
    return true;
}

static inline void recorder_send(void *user, uint32_t peer, const void *bytes, size_t size,
                                 bool is_reliable) {
    const karst_transport *end = ((recorder *)user)->end;
    end->send(end->user, peer, bytes, size, is_reliable);
}

static inline karst_server *serve_rock(const karst_transport *transport, bool is_smooth,
                                       const karst_allocator *allocator, karst_world **world) {
    karst_server_desc desc = karst_server_defaults();
    *world = make_world_of(&karst_solid_generator, around_zero(0), allocator, is_smooth);
    desc.transport = transport;
    desc.max_op_size = 32;
    karst_server *server;
    assert_ok(karst_server_create(*world, &desc, &server));
    karst_op dig = karst_carve_sphere(karst_voxel_centre(100, 100, 100), KARST_VOXELS(1));
    dig.load_first = true;
    must_apply(*world, dig);
    return server;
}

static inline karst_client *make_client(const karst_transport *transport,
                                        const karst_allocator *allocator) {
    karst_world_desc world = karst_world_defaults();
    world.workers = 0;
    world.allocator = allocator;
    karst_client_desc desc = karst_client_defaults();
    desc.transport = transport;
    desc.copy = &world;
    desc.identity = 1;
    desc.view_radius = 0;
    desc.position = karst_voxel_centre(128, 128, 128);
    karst_client *client;
    assert_ok(karst_client_create(&desc, &client));
    return client;
}

// Plays a short game, and writes what the server or the client has heard of it. A client that is
// recorded asks for nothing, as one that replays it would not expect the verdicts.
static inline uint8_t *put_game(uint8_t *out, uint64_t *random, bool is_servers) {
    const karst_box box = box_cube(int3_splat(120), 16);
    recorder tape = {.unpacks = random_next(random) % 4, .limit = out + MOST_GAME_BYTES};
    tape.out = out;
    karst_transport *listener, *dialler,
        taped = {.size = sizeof taped,
                 .user = &tape,
                 .receive = recorder_receive,
                 .send = recorder_send};
    karst_heap_init(&tape.heap, NULL);
    assert_ok(karst_local_listen(NULL, &listener));
    assert_ok(karst_local_dial(listener, &dialler));
    tape.end = is_servers ? listener : dialler;
    if (!is_servers) {
        dialler->connect(dialler->user);
    }
    karst_world *world;
    karst_server *server = serve_rock(is_servers ? &taped : listener, false, NULL, &world);
    karst_client *client = make_client(is_servers ? dialler : &taped, NULL);
    for (int frame = 0; frame < (is_servers ? 7 : 12); frame++) {
        assert_ok(karst_client_update(client, is_servers ? 0 : 50));
        assert_ok(karst_server_tick(server));
        karst_op op = frame % 3 == 0 ? random_mould(random, box, 2) : random_op(random, box, 3);
        op.load_first = true;
        if (frame >= 3 && is_servers) {
            assert_ok(karst_client_move(client, random_point(random, box), 10, 20));
            assert_ok(karst_client_request(client, &op, NULL));
            assert_ok(karst_client_send(client, "hello", 5, frame % 2));
        } else if (frame >= 3) {
            must_apply(world, op);
            assert_ok(karst_server_send(server, KARST_EVERYONE, "hello", 5, frame % 2));
        }
    }
    karst_client_destroy(client);
    karst_server_destroy(server);
    karst_world_destroy(world);
    karst_transport_destroy(listener);
    karst_transport_destroy(dialler);
    karst_unpacker_release(&tape.unpacker, &tape.heap);
    return tape.out;
}

#endif

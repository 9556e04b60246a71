// The rig of the network's tests.
#include "net/rig.h"

#include <stdio.h>

enum { TO_SERVER, FROM_SERVER, MOST_SETTLING_FRAMES = 3000 };

// Lines -------------------------------------------------------------------------------------------

static void dispatch(member *player, lane *way, karst_packet packet, bool is_reliable) {
    uint64_t *random = &player->rig->random;
    if (!is_reliable && random_next(random) % 100 < player->loss) {
        return;
    }
    void *copy = malloc(packet.byte_count + 1);
    assert_non_null(copy);
    packet.bytes = packet.byte_count != 0 ? memcpy(copy, packet.bytes, packet.byte_count) : copy;
    uint64_t delay = is_reliable ? player->delay : random_next(random) % (2 * player->delay + 1);
    assert_true(way->count < MOST_PARCELS);
    way->parcels[way->count++] = (parcel){packet, is_reliable, player->rig->frame + delay};
}

// The caller frees the bytes.
static bool deliver(const member *player, lane *way, parcel *next) {
    for (size_t i = 0; i < way->count; i++) {
        if (way->parcels[i].due <= player->rig->frame) {
            *next = way->parcels[i];
            memmove(way->parcels + i, way->parcels + i + 1, (--way->count - i) * sizeof *next);
            return true;
        }
    }
    return false;
}

static void clear_lanes(member *player) {
    for (lane *way = player->lanes; way < player->lanes + 2; way++) {
        while (way->count != 0) {
            free((void *)way->parcels[--way->count].packet.bytes);
        }
    }
}

static bool line_receive(void *user, karst_packet *packet) {
    member *player = user;
    for (karst_packet got = {0};
         !player->is_deaf && player->end->receive(player->end->user, &got);) {
        bool is_loose = got.kind == KARST_PACKET_DATA && *(const uint8_t *)got.bytes == 3;
        assert_in_range(got.byte_count, 0,
                        is_loose ? KARST_MAX_UNRELIABLE_PACKET_BYTES : KARST_MAX_PACKET_BYTES);
        dispatch(player, &player->lanes[FROM_SERVER], got, !is_loose);
    }
    parcel next = {0};
    bool has_one = deliver(player, &player->lanes[FROM_SERVER], &next);
    free(player->open);
    player->open = (void *)next.packet.bytes;
    *packet = next.packet;
    return has_one;
}

static void line_send(void *user, uint32_t peer, const void *bytes, size_t size, bool is_reliable) {
    member *player = user;
    karst_packet packet = {.peer = peer, .bytes = bytes, .byte_count = size};
    dispatch(player, &player->lanes[TO_SERVER], packet, is_reliable);
}

static void line_flush(void *user) {
    member *player = user;
    for (parcel next; deliver(player, &player->lanes[TO_SERVER], &next);) {
        player->end->send(player->end->user, next.packet.peer, next.packet.bytes,
                          next.packet.byte_count, next.is_reliable);
        free((void *)next.packet.bytes);
    }
}

static void line_disconnect(void *user, uint32_t peer) {
    member *player = user;
    line_flush(player);
    player->end->disconnect(player->end->user, peer);
}

static void line_connect(void *user) {
    member *player = user;
    clear_lanes(player);
    player->end->connect(player->end->user);
}

void rig_cut(member *player) {
    clear_lanes(player);
    player->end->disconnect(player->end->user, 0);
    dispatch(player, &player->lanes[FROM_SERVER], (karst_packet){.kind = KARST_PACKET_DISCONNECTED},
             true);
}

// The rig -----------------------------------------------------------------------------------------

karst_world *bare_world(const karst_generator *generator, bool is_smooth) {
    karst_box nothing = {{0, 0, 0}, {0, 0, 0}};
    return is_smooth ? make_smooth_world(generator, nothing) : make_world(generator, nothing);
}

rig *rig_open(karst_world *world, karst_server_desc desc) {
    rig *own = calloc(1, sizeof *own);
    assert_non_null(own);
    own->world = world;
    assert_ok(karst_local_listen(NULL, &own->listener));
    desc.transport = own->listener;
    assert_ok(karst_server_create(world, &desc, &own->server));
    return own;
}

void rig_close(rig *own) {
    for (size_t i = 0; i < own->member_count; i++) {
        member *player = own->members[i];
        karst_client_destroy(player->client);
        karst_transport_destroy(player->end);
        clear_lanes(player);
        free(player->open);
        free(player);
    }
    karst_server_destroy(own->server);
    karst_transport_destroy(own->listener);
    karst_world_destroy(own->world);
    free(own);
}

karst_client_desc client_at(int32_t x, int32_t y, int32_t z) {
    karst_client_desc desc = karst_client_defaults();
    desc.position = karst_voxel_centre(x, y, z);
    desc.view_radius = 0;
    return desc;
}

member *rig_add(rig *own, karst_client_desc desc) {
    assert_true(own->member_count < MOST_MEMBERS);
    member *player = own->members[own->member_count++] = calloc(1, sizeof *player);
    assert_non_null(player);
    player->rig = own;
    player->line = (karst_transport){.size = sizeof player->line,
                                     .user = player,
                                     .receive = line_receive,
                                     .send = line_send,
                                     .disconnect = line_disconnect,
                                     .connect = line_connect,
                                     .flush = line_flush};
    karst_world_desc world = karst_world_defaults();
    world.workers = 0;
    desc.copy = desc.copy ? desc.copy : &world;
    desc.transport = desc.server ? NULL : &player->line;
    assert_ok(karst_local_dial(own->listener, &player->end));
    assert_ok(karst_client_create(&desc, &player->client));
    return player;
}

member *rig_join(rig *own, karst_client_desc desc) {
    member *player = rig_add(own, desc);
    rig_settle(own);
    return player;
}

static void check_unless_allowed(const rig *own, karst_result result) {
    assert_ok(own->may_fail && result == KARST_ERROR_MEMORY ? KARST_OK : result);
}

static void update(member *player) {
    check_unless_allowed(player->rig, karst_client_update(player->client, FRAME_MS));
    const karst_client_event *event;
    for (size_t i = 0; (event = karst_client_event_at(player->client, i)); i++) {
        player->counts[event->kind]++;
        player->last[event->kind] = *event;
        (void)snprintf(player->text[event->kind], sizeof player->text[0], "%.255s",
                       (const char *)event->bytes);
        player->yield = event->yield_count != 0 ? event->yields[0] : player->yield;
    }
}

void rig_run(rig *own, uint32_t frames) {
    for (; frames > 0; frames--, own->frame++) {
        check_unless_allowed(own, own->server ? karst_server_tick(own->server) : KARST_OK);
        for (size_t i = 0; i < own->member_count; i++) {
            if (!own->members[i]->is_frozen) {
                update(own->members[i]);
            }
        }
    }
}

void rig_settle(rig *own) {
    uint32_t calm = 0, needed = 2;
    for (uint32_t frames = 0; calm < needed; frames++) {
        assert_true(frames < MOST_SETTLING_FRAMES);
        rig_run(own, 1);
        calm++;
        for (size_t i = 0; i < own->member_count; i++) {
            const member *player = own->members[i];
            needed = MAX(needed, 2 * player->delay + 2);
            if (!player->is_frozen && !player->is_deaf &&
                !karst_client_is_settled(player->client) &&
                karst_client_get_state(player->client) != KARST_CLIENT_CLOSED) {
                calm = 0;
            }
        }
    }
}

karst_verdict rig_ask(member *player, karst_op op) {
    uint32_t request;
    assert_ok(karst_client_request(player->client, &op, &request));
    rig_settle(player->rig);
    assert_int_equal(player->last[KARST_EVENT_VERDICT].request, request);
    return player->last[KARST_EVENT_VERDICT].verdict;
}

karst_world *world_of(const member *player) {
    return karst_client_world(player->client);
}

karst_client_stats stats_of(const member *player) {
    karst_client_stats stats = {.size = sizeof stats};
    assert_ok(karst_client_get_stats(player->client, &stats));
    return stats;
}

karst_server_stats server_stats(const rig *own) {
    karst_server_stats stats = {.size = sizeof stats};
    assert_ok(karst_server_get_stats(own->server, &stats));
    return stats;
}

uint64_t loaded_hash(karst_world *world, karst_box box) {
    assert_ok(karst_world_load(world, box, NULL));
    return hash_of(world, box);
}

void assert_agrees(const member *player, karst_box box) {
    box = box_intersection(box, stats_of(player).view);
    assert_false(box_is_empty(box));
    assert_true(karst_client_holds(player->client, box));
    assert_int_equal(loaded_hash(world_of(player), box), loaded_hash(player->rig->world, box));
}

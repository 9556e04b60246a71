// Opening the world, hosting it, or joining someone else's.
#include "game.h"

#include <stdio.h>

static karst_result apply(karst_world *world, karst_op op, karst_material material) {
    op = karst_with_mode(op, material == KARST_AIR ? KARST_CARVE : KARST_REPLACE, material);
    op.load_first = true;
    return karst_world_apply(world, &op, NULL);
}

static karst_op box(karst_int3 low, karst_int3 high) {
    return karst_carve_box(karst_voxel_corner(low.x, low.y, low.z),
                           karst_voxel_corner(high.x, high.y, high.z));
}

// A hall around the origin, in which a boulder of ore stands on a pillar.
static karst_result build_hall(karst_world *world) {
    TRY(apply(world, box((karst_int3){-64, -16, -96}, (karst_int3){64, 80, 32}), KARST_ROCK));
    TRY(apply(world, box((karst_int3){-40, 0, -72}, (karst_int3){40, 64, 16}), KARST_AIR));
    TRY(apply(world, box((karst_int3){-4, 0, -48}, (karst_int3){4, 24, -40}), KARST_ROCK));
    return apply(world, karst_carve_sphere(karst_voxel_corner(0, 32, -44), KARST_VOXELS(12)),
                 KARST_ORE);
}

static karst_result open_world(const char *path, karst_world **world) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_cave_generator;
    TRY(karst_world_open(path, KARST_OPEN_OR_CREATE, &desc, world));
    if (karst_world_hash(*world) == 0) { // Nobody has edited it yet.
        TRY(build_hall(*world));
    }
    return karst_world_simulate(*world, NULL);
}

// Things fall only at the server, so it tells the players what there is to hear.
static karst_result tell_of_crashes(void *world, karst_server *server, uint64_t tick) {
    (void)tick;
    karst_fall_event fall;
    while (karst_world_poll_falls(world, &fall, 1, sizeof fall) == 1) {
        if (fall.phase == KARST_FALL_LANDED) {
            const crash news = {fall.bounds, (uint32_t)fall.mass};
            TRY(karst_server_send(server, KARST_EVERYONE, &news, sizeof news, true));
        }
    }
    return KARST_OK;
}

static karst_result host(session *self, const options *asked) {
    TRY(open_world(asked->file, &self->file));
    if (asked->is_online) {
        uint16_t port;
        TRY(karst_udp_listen(&asked->udp, &self->transport, &port));
        printf("Hosting on port %u.\n", port);
    }
    const karst_rules rules = {.size = sizeof rules, .user = self->file, .tick = tell_of_crashes};
    karst_server_desc desc = karst_server_defaults();
    desc.transport = self->transport;
    desc.rules = &rules;
    return karst_server_create(self->file, &desc, &self->server);
}

karst_result session_open(session *self, const options *asked) {
    karst_client_desc desc = karst_client_defaults();
    desc.patience_ms = 5000;
    if (asked->file) {
        TRY(host(self, asked));
        desc.server = self->server;
    } else {
        TRY(karst_udp_dial(&asked->udp, &self->transport));
        desc.transport = self->transport;
    }
    return karst_client_create(&desc, &self->client);
}

karst_result session_step(session *self) {
    TRY(self->server ? karst_server_tick(self->server) : KARST_OK);
    return karst_client_update(self->client, 1000 / FRAME_RATE);
}

void session_close(session *self) {
    karst_client_destroy(self->client);
    karst_server_destroy(self->server);
    karst_transport_destroy(self->transport);
    karst_world_destroy(self->file);
}

// What the network's benchmarks share. Their files lie in $TMPDIR or /tmp.
#ifndef KARST_BENCH_NET_VENUE_H
#define KARST_BENCH_NET_VENUE_H

#include "harness/bench.h"

#include <karst/karst.h>
#include <karst/net.h>
#include <karst/udp.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// A server on a free port of the loopback interface, over endless rock in a file.
typedef struct venue {
    char path[300];
    karst_world *world;
    karst_udp_desc udp;
    karst_transport *listener;
    karst_server *server;
} venue;

static inline void venue_open_world(venue *own, const char *name, karst_open_mode mode,
                                    size_t history_bytes) {
    const char *folder = getenv("TMPDIR");
    (void)snprintf(own->path, sizeof own->path, "%.200s/karst-%s-%d.karst",
                   folder ? folder : "/tmp", name, (int)getpid());
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    desc.workers = 1;
    desc.history_bytes = history_bytes;
    BENCH_OK(karst_world_open(own->path, mode, &desc, &own->world));
}

static inline void venue_serve(venue *own, karst_server_desc desc) {
    own->udp = karst_udp_defaults();
    own->udp.port = 0;
    BENCH_OK(karst_udp_listen(&own->udp, &own->listener, &own->udp.port));
    desc.transport = own->listener;
    BENCH_OK(karst_server_create(own->world, &desc, &own->server));
}

static inline void venue_close(venue *own) {
    karst_server_destroy(own->server);
    karst_transport_destroy(own->listener);
    karst_world_destroy(own->world);
    (void)remove(own->path);
}

static inline void check_same_voxels(karst_world *first, karst_world *second, karst_box box) {
    karst_world *worlds[] = {first, second};
    uint64_t hashes[2];
    for (size_t i = 0; i < 2; i++) {
        BENCH_OK(karst_world_load(worlds[i], box, NULL));
        BENCH_OK(karst_world_hash_region(worlds[i], box, &hashes[i]));
        BENCH_OK(karst_world_unload(worlds[i], box));
    }
    BENCH_CHECK(hashes[0] == hashes[1], "a client's world differs from the server's");
}

#endif

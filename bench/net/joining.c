// Joining among the same thousand digs, in a world with no others and in one with a million more
// elsewhere. It runs from the first packet until all of a default view is held. Server and client
// take turns on one thread without waiting for the clock, so the time is the work of both.
#include "base/box.h"
#include "net/venue.h"
#include "support/random.h"

enum { NEAR_OPS = 1000, FAR_OPS = 1000000, FAR_CHUNKS = 16384, ROUNDS = 11, MOST_TICKS = 100000 };

static const karst_box near = {{-160, -160, -160}, {160, 160, 160}};

typedef struct site {
    venue place;
    karst_client_stats stats; // Of the last join.
    uint32_t ticks;
} site;

static void dig(karst_world *world, uint64_t *random, karst_box box, int32_t radius) {
    karst_op op = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(radius));
    op.a.x += KARST_VOXELS(1) * random_between(random, box.min.x, box.max.x - 1);
    op.a.y += KARST_VOXELS(1) * random_between(random, box.min.y, box.max.y - 1);
    op.a.z += KARST_VOXELS(1) * random_between(random, box.min.z, box.max.z - 1);
    op.load_first = true;
    BENCH_OK(karst_world_apply(world, &op, NULL));
}

// The file is opened afresh, so that none of it is in the world's memory.
static void prepare(site *own, const char *name, int32_t far_ops) {
    venue *place = &own->place;
    venue_open_world(place, name, KARST_OPEN_REPLACE, 16 << 20);
    uint64_t random = 1;
    for (int32_t i = 0; i < NEAR_OPS; i++) {
        dig(place->world, &random, near, 10);
    }
    for (int32_t i = 0; i < far_ops; i++) {
        int32_t chunk = (int32_t)((int64_t)i * FAR_CHUNKS / far_ops);
        karst_int3 corner = {32 + chunk % 32, chunk / 32 % 16 - 8, chunk / 512 - 16};
        dig(place->world, &random, box_cube(int3_add(int3_scale(corner, 64), int3_splat(8)), 24),
            1);
    }
    karst_world_destroy(place->world);
    venue_open_world(place, name, KARST_OPEN_EXISTING, 16 << 20);
    karst_server_desc desc = karst_server_defaults();
    desc.timeout_ms = UINT32_MAX;
    venue_serve(place, desc);
}

static double join(void *context, int index) {
    (void)index;
    site *own = context;
    karst_transport *transport;
    BENCH_OK(karst_udp_dial(&own->place.udp, &transport));
    karst_world_desc world = karst_world_defaults();
    world.workers = 0;
    karst_client_desc desc = karst_client_defaults();
    desc.transport = transport;
    desc.copy = &world;
    karst_client *client;
    double start = bench_now();
    BENCH_OK(karst_client_create(&desc, &client));
    for (own->ticks = 0; !karst_client_is_settled(client); own->ticks++) {
        BENCH_CHECK(own->ticks < MOST_TICKS, "the client does not settle");
        BENCH_OK(karst_client_update(client, 16));
        BENCH_OK(karst_server_tick(own->place.server));
    }
    double seconds = bench_now() - start;
    own->stats.size = sizeof own->stats;
    BENCH_OK(karst_client_get_stats(client, &own->stats));
    check_same_voxels(own->place.world, karst_client_world(client), box_grow(near, 16));
    karst_client_destroy(client);
    BENCH_OK(karst_server_tick(own->place.server));
    karst_transport_destroy(transport);
    BENCH_OK(karst_server_tick(own->place.server));
    return seconds;
}

BENCH_TOPIC(joining) {
    site young = {0}, old = {0};
    prepare(&young, "young", 0);
    prepare(&old, "old", FAR_OPS);
    bench_contender sides[] = {{.round = join, .context = &young},
                               {.round = join, .context = &old}};
    bench_alternate(sides, 2, ROUNDS);
    BENCH_CHECK(young.stats.fetched_chunks == old.stats.fetched_chunks,
                "the joins fetched unalike");
    bench_row("joining among 1,000 digs", sides[0].seconds * 1e3, "ms", bench_no_target());
    bench_row("its chunks", (double)old.stats.fetched_chunks, "", bench_no_target());
    bench_row("its payload", (double)old.stats.received_bytes / 1e3, "kB", bench_no_target());
    bench_row("its ticks", old.ticks, "", bench_no_target());
    bench_row("the same after a million ops elsewhere", sides[1].seconds / sides[0].seconds, "x",
              bench_no_greater());
    venue_close(&young.place);
    venue_close(&old.place);
}

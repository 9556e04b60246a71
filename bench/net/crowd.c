// A server in real time, with 64 players who tunnel side by side, so that each hears of every dig.
// It saves, simulates, records its inputs and encrypts. Its time is that of the whole process but
// for the players' thread. One player is a whole client, which checks the outcome; the others only
// speak the protocol, as one machine has no room for 64 copies of the work.
#include "base/atomic.h"
#include "base/thread.h"
#include "net/venue.h"
#include "net/wire.h"

#include <time.h>

enum { PLAYERS = 64, TICK_RATE = 60, TICKS_PER_DIG = 6, DIG_RADIUS = 10, STRIDE = 6, SPACING = 28 };
enum { WARM_UP_SECONDS = 3, SECONDS = 18, LAST_FRAME = (WARM_UP_SECONDS + SECONDS) * TICK_RATE };

typedef struct puppet {
    karst_transport *transport;
    karst_player self;
    uint32_t link;
    bool is_playing;
    uint64_t received, loose_bytes, serial;
} puppet;

typedef struct crowd {
    double start;
    puppet puppets[PLAYERS]; // The first lends its transport to the client.
    karst_client *client;
    karst_atomic microseconds; // That its thread has used.
    karst_atomic is_done;
} crowd;

static double seconds_of(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void wait_for_frame(double start, double frame) {
    double seconds = start + frame / TICK_RATE - bench_now();
    if (seconds > 0) {
        nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
    }
}

static karst_point place_of(int32_t player, int32_t frame) {
    return karst_voxel_centre(MIN(frame, LAST_FRAME) * STRIDE / TICKS_PER_DIG, player % 8 * SPACING,
                              player / 8 * SPACING);
}

static void say(puppet *own, const uint8_t *packet, const uint8_t *end) {
    own->transport->send(own->transport->user, own->link, packet, (size_t)(end - packet),
                         packet[0] != PACKET_LOOSE);
}

static void listen_as(puppet *own, int32_t player) {
    for (karst_packet packet = {0}; own->transport->receive(own->transport->user, &packet);) {
        BENCH_CHECK(packet.kind <= KARST_PACKET_CONNECTED, "a player was dropped");
        if (packet.kind == KARST_PACKET_CONNECTED) {
            uint8_t hello[HEAD_MAX_BYTES] = {PACKET_LAST, SAY_HELLO};
            uint8_t *out = put_bytes(hello + 2, PROTOCOL_MAGIC, strlen(PROTOCOL_MAGIC));
            out = put_word(put_varint(out, KARST_PROTOCOL_VERSION), (uint64_t)player);
            out = put_string(put_varint(put_varint(out, true), 16), "", 0);
            own->link = packet.peer;
            say(own, hello, karst_put_pose(out, &own->self));
        } else if (*(const uint8_t *)packet.bytes == PACKET_LOOSE) {
            own->loose_bytes += packet.byte_count;
        } else {
            own->received += packet.byte_count;
            own->is_playing = true;
        }
    }
}

static void play_puppet(puppet *own, int32_t player, int32_t frame, const karst_op *dig) {
    own->self.position = place_of(player, frame);
    listen_as(own, player);
    if (own->is_playing && (frame + player) % 3 == 0) {
        uint8_t pose[HEAD_MAX_BYTES] = {PACKET_LOOSE, SAY_POSE};
        uint8_t *out = put_varint(put_varint(pose + 2, ++own->serial), own->received);
        say(own, pose, karst_put_pose(out, &own->self));
    }
    if (own->is_playing && dig) {
        uint8_t request[HEAD_MAX_BYTES] = {PACKET_LAST, SAY_REQUEST};
        uint8_t *out =
            karst_put_point(put_varint(request + 2, (uint64_t)frame), own->self.position);
        say(own, request, karst_put_op(out, dig));
    }
    own->transport->flush(own->transport->user);
}

static void play_client(karst_client *client, int32_t frame, const karst_op *dig) {
    BENCH_OK(karst_client_move(client, place_of(0, frame), 0, 0));
    if (dig && karst_client_get_state(client) == KARST_CLIENT_PLAYING) {
        BENCH_OK(karst_client_request(client, dig, NULL));
    }
    BENCH_OK(karst_client_update(client, 1000 / TICK_RATE));
}

static void play(void *context) {
    crowd *own = context;
    for (int32_t frame = 0; frame < LAST_FRAME + TICK_RATE; frame++) {
        wait_for_frame(own->start, frame + 0.5);
        for (int32_t player = 0; player < PLAYERS; player++) {
            karst_op op = karst_carve_sphere(place_of(player, frame), KARST_VOXELS(DIG_RADIUS));
            bool digs = frame < LAST_FRAME && (frame + player) % TICKS_PER_DIG == 0;
            if (player == 0) {
                play_client(own->client, frame, digs ? &op : NULL);
            } else {
                play_puppet(&own->puppets[player], player, frame, digs ? &op : NULL);
            }
        }
        counter_set(&own->microseconds, (int64_t)(seconds_of(CLOCK_THREAD_CPUTIME_ID) * 1e6));
    }
    counter_set(&own->is_done, 1);
}

static void gather(crowd *own, const karst_udp_desc *udp) {
    for (size_t i = 0; i < PLAYERS; i++) {
        BENCH_OK(karst_udp_dial(udp, &own->puppets[i].transport));
        const karst_transport *transport = own->puppets[i].transport;
        if (i != 0) {
            transport->connect(transport->user);
        }
    }
    karst_world_desc world = karst_world_defaults();
    world.workers = 0;
    karst_client_desc desc = karst_client_defaults();
    desc.transport = own->puppets[0].transport;
    desc.copy = &world;
    BENCH_OK(karst_client_create(&desc, &own->client));
}

typedef struct reading {
    double wall, server, ticks; // Seconds: on the clock, of all its threads, and of its own.
    karst_server_stats stats;
} reading;

static reading read_meters(const venue *place, crowd *players) {
    reading now = {bench_now(),
                   seconds_of(CLOCK_PROCESS_CPUTIME_ID) -
                       (double)counter_get(&players->microseconds) / 1e6,
                   seconds_of(CLOCK_THREAD_CPUTIME_ID),
                   {.size = sizeof now.stats}};
    BENCH_OK(karst_server_get_stats(place->server, &now.stats));
    return now;
}

static void report(const reading *first, const reading *last, const double peaks[3],
                   const crowd *players, uint64_t digs) {
    double seconds = (double)(last->stats.tick - first->stats.tick) / TICK_RATE;
    double rate = (double)(last->stats.accepted - first->stats.accepted) / seconds;
    bool kept_time = last->wall - first->wall < seconds * 1.05 && rate > PLAYERS * 10 * 0.95;
    const puppet *one = &players->puppets[PLAYERS / 2];
    bench_row("digs a second", rate, "", bench_no_target());
    bench_row("a server of 64 diggers, of one core", 100 * (last->server - first->server) / seconds,
              "%", bench_only_if(kept_time, bench_at_most(25)));
    bench_row("its ticks alone, without the saver", 100 * (last->ticks - first->ticks) / seconds,
              "%", bench_no_target());
    bench_row("its peak memory in the last third", peaks[2] / (1 << 20), "MiB", bench_no_target());
    bench_row("that over the middle third's", peaks[2] / peaks[1], "x", bench_at_most(1.1));
    bench_row("a dig to each client, with all of the reliable stream",
              (double)one->received / (double)digs, "bytes", bench_at_most(32));
    bench_row("the poses of 63 players, to each client",
              (double)one->loose_bytes / (WARM_UP_SECONDS + SECONDS) / 1e3, "kB/s",
              bench_no_target());
}

BENCH_TOPIC(crowd) {
    venue place = {0};
    venue_open_world(&place, "crowd", KARST_OPEN_REPLACE, 1 << 20);
    // The history and the budget are small, so that the run outgrows both early.
    BENCH_OK(karst_world_set_budget(place.world, 10 << 20));
    karst_sim_desc simulation = karst_sim_defaults();
    BENCH_OK(karst_world_simulate(place.world, &simulation));
    venue_serve(&place, karst_server_defaults());
    crowd *players = bench_allocate(1, sizeof *players);
    gather(players, &place.udp);

    karst_thread thread;
    reading first = {0}, last = {0};
    double peaks[3] = {0};
    players->start = bench_now();
    BENCH_OK(karst_thread_start(&thread, play, players));
    for (int32_t frame = 0; !counter_get(&players->is_done); frame++) {
        wait_for_frame(players->start, frame);
        BENCH_OK(karst_server_tick(place.server));
        int32_t measured = frame - WARM_UP_SECONDS * TICK_RATE;
        if (measured >= 0 && frame < LAST_FRAME) {
            *(measured == 0 ? &first : &last) = read_meters(&place, players);
            double *peak = &peaks[3 * measured / (SECONDS * TICK_RATE)];
            *peak = MAX(*peak, (double)karst_world_used_bytes(place.world));
        }
    }
    karst_thread_join(&thread);

    karst_server_stats stats = read_meters(&place, players).stats;
    karst_client_stats seen = {.size = sizeof seen};
    BENCH_OK(karst_client_get_stats(players->client, &seen));
    BENCH_CHECK(stats.players == PLAYERS && seen.desyncs == 0, "a player was lost, or desynced");
    karst_box face = {{LAST_FRAME - 512, -64, -64}, {LAST_FRAME + 64, 256, 256}};
    check_same_voxels(place.world, karst_client_world(players->client), face);
    report(&first, &last, peaks, players, stats.accepted);
    karst_client_destroy(players->client);
    BENCH_OK(karst_server_tick(place.server));
    for (size_t i = 0; i < PLAYERS; i++) {
        karst_transport_destroy(players->puppets[i].transport);
    }
    venue_close(&place);
    free(players);
}

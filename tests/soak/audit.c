// The checks. They note what they find and go on, so that a test can plant a fault.
#include "soak/soak.h"

#include <inttypes.h>

void audit_expect(soak *own, fault kind, const char *what, uint64_t got, uint64_t expected) {
    if (got != expected && !(own->faults & kind)) {
        print_message("seed %u, round %u, frame %u: %s: %" PRIx64 " in place of %" PRIx64 "\n",
                      own->seed, own->round, own->frame, what, got, expected);
        own->faults |= kind;
    }
}

// It leaves nothing held in memory.
static uint64_t visit_and_hash(karst_world *world, karst_box box) {
    uint64_t hash = loaded_hash(world, box);
    assert_ok(karst_world_unload(world, box));
    return hash;
}

// The ledger --------------------------------------------------------------------------------------

static int64_t net_gain(const karst_report *report, karst_material liquid) {
    return (int64_t)(karst_report_liquid(report, liquid, KARST_LIQUID_ADDED) -
                     karst_report_liquid(report, liquid, KARST_LIQUID_DRAINED) -
                     karst_report_liquid(report, liquid, KARST_LIQUID_REACTED) -
                     karst_report_liquid(report, liquid, KARST_LIQUID_DESTROYED));
}

static void list_chunk(ledger *book, karst_chunk_key key) {
    for (size_t i = 0; i < book->chunk_count; i++) {
        if (memcmp(&book->chunks[i], &key, sizeof key) == 0) {
            return;
        }
    }
    karst_chunk_key *chunks = realloc(book->chunks, (book->chunk_count + 1) * sizeof key);
    assert_non_null(chunks);
    book->chunks = chunks;
    chunks[book->chunk_count++] = key;
}

void audit_book(soak *own, const karst_report *report) {
    own->ledger.water += net_gain(report, KARST_WATER);
    own->ledger.lava += net_gain(report, own->lava);
    size_t count;
    const karst_chunk_key *chunks = karst_report_chunks(report, &count);
    for (size_t i = 0; i < count; i++) {
        list_chunk(&own->ledger, chunks[i]);
    }
}

void audit_clear_ledger(soak *own) {
    free(own->ledger.chunks);
    own->ledger = (ledger){0};
}

// What a world holds in the ledger's chunks.
typedef struct stock {
    uint64_t hash, water, lava;
} stock;

static stock take_stock(const soak *own, karst_world *world) {
    stock sums = {0};
    for (size_t i = 0; i < own->ledger.chunk_count; i++) {
        karst_chunk_key key = own->ledger.chunks[i];
        karst_int3 corner = int3_scale((karst_int3){key.x, key.y, key.z}, KARST_CHUNK_SIZE);
        karst_box box = box_cube(corner, KARST_CHUNK_SIZE);
        uint64_t volumes[32];
        sums.hash += loaded_hash(world, box);
        assert_ok(karst_world_measure_liquids(world, box, volumes, COUNT_OF(volumes)));
        assert_ok(karst_world_unload(world, box));
        sums.water += volumes[KARST_WATER];
        sums.lava += volumes[own->lava];
    }
    return sums;
}

// The file ----------------------------------------------------------------------------------------

// The replay works every tick out again, in one go, whatever the restarts were.
static void check_replay(soak *own, karst_world *reopened, stock now) {
    karst_replay *replay;
    assert_ok(karst_replay_create(reopened, &replay));
    karst_world *second = karst_replay_world(replay);
    stock base = take_stock(own, second);
    audit_expect(own, FAULT_LEDGER, "the water", now.water,
                 base.water + (uint64_t)own->ledger.water);
    audit_expect(own, FAULT_LEDGER, "the lava", now.lava, base.lava + (uint64_t)own->ledger.lava);
    own->deeds.ledger_chunks += own->ledger.chunk_count;
    own->deeds.replayed_ops += karst_replay_remaining(replay);
    assert_ok(karst_replay_step(replay, UINT64_MAX, NULL));
    audit_expect(own, FAULT_REPLAY, "the replay's match", karst_replay_matches(replay), true);
    audit_expect(own, FAULT_REPLAY, "the replay's chunks", take_stock(own, second).hash, now.hash);
    karst_replay_destroy(replay);
}

void audit_file(soak *own) {
    karst_world *world = own->rig->world;
    assert_ok(karst_world_flush(world));
    karst_world_desc desc = soak_world_desc(own);
    karst_world *reopened = must_open(own->place.world, KARST_OPEN_READ_ONLY, &desc);
    stock now = take_stock(own, world);
    audit_expect(own, FAULT_REOPENED, "the file's hash", karst_world_hash(reopened),
                 karst_world_hash(world));
    audit_expect(own, FAULT_REOPENED, "the file's chunks", take_stock(own, reopened).hash,
                 now.hash);
    for (const player *who = own->players; who < own->players + PLAYERS; who++) {
        audit_expect(own, FAULT_REOPENED, "the file's site", loaded_hash(reopened, player_box(who)),
                     visit_and_hash(world, player_box(who)));
    }
    assert_ok(karst_world_check(reopened, NULL));
    audit_expect(own, FAULT_REOPENED, "the damage", karst_world_damage_count(reopened), 0);
    check_replay(own, reopened, now);
    karst_world_destroy(reopened);
}

// The clients -------------------------------------------------------------------------------------

// A client lags, so its box must be as the server's was after some tick, and no earlier than it
// says.
static void check_copy(soak *own, player *who) {
    karst_box box = player_box(who);
    sighting *latest = &who->sightings[who->sighting_count++ % REMEMBERED_TICKS];
    *latest = (sighting){history_of(own->rig->world).sequence, loaded_hash(own->rig->world, box)};
    karst_client_stats stats = stats_of(who->member);
    uint64_t count = MIN(who->sighting_count, REMEMBERED_TICKS);
    if (karst_client_get_state(who->member->client) != KARST_CLIENT_PLAYING ||
        !karst_world_is_loaded(world_of(who->member), box) ||
        !karst_client_holds(who->member->client, box) || stats.pending_requests != 0 ||
        stats.held_through <
            who->sightings[(who->sighting_count - count) % REMEMBERED_TICKS].sequence) {
        return;
    }
    uint64_t hash = hash_of(world_of(who->member), box), expected = latest->hash;
    for (const sighting *seen = who->sightings; seen < who->sightings + count; seen++) {
        expected = seen->sequence >= stats.held_through && seen->hash == hash ? hash : expected;
    }
    audit_expect(own, FAULT_COPY, "a client's site", hash, expected);
    own->deeds.copy_checks++;
}

void audit_copies(soak *own) {
    for (player *who = own->players; who < own->players + PLAYERS; who++) {
        check_copy(own, who);
    }
}

void audit_views(soak *own) {
    for (const player *who = own->players; who < own->players + PLAYERS; who++) {
        karst_box box = box_grow(box_cube(who->site, 0), KARST_CHUNK_SIZE);
        assert_true(karst_client_holds(who->member->client, box));
        audit_expect(own, FAULT_COPY, "a client's view", visit_and_hash(world_of(who->member), box),
                     visit_and_hash(own->rig->world, box));
        audit_expect(own, FAULT_DESYNC, "the count of desyncs",
                     who->member->counts[KARST_EVENT_DESYNC], 0);
    }
    karst_box box = player_box(own->players);
    comparison meshes = watcher_compare_meshes(own->watcher, box);
    audit_expect(own, FAULT_MESH, "the meshes", meshes.followed, meshes.fresh);
    own->deeds.meshes += meshes.count;
    comparison colliders = watcher_compare_colliders(own->watcher, own->rig->world, box);
    audit_expect(own, FAULT_COLLIDER, "the colliders", colliders.followed, colliders.fresh);
    own->deeds.colliders += colliders.count;
}

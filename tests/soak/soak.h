// A seeded game with every system in it: a server with a smooth world in a file, and players over
// bad lines. It is played in rounds, each at new places, and each ends in an audit.
#ifndef KARST_TESTS_SOAK_SOAK_H
#define KARST_TESTS_SOAK_SOAK_H

#include "net/rig.h"
#include "save/files.h"
#include "soak/gauges.h"
#include "soak/watcher.h"

enum {
    PLAYERS = 3,
    SITE_REACH = 24,      // Of the edits around a site, in voxels.
    REMEMBERED_TICKS = 64 // How far a client may lag, and still be compared with the server.
};

// What the checks can find.
typedef enum fault {
    FAULT_COPY = 1 << 0,     // A client holds voxels that the server never had.
    FAULT_DESYNC = 1 << 1,   // A client has said so itself.
    FAULT_LEDGER = 1 << 2,   // Liquid has come or gone unreported.
    FAULT_UNDO = 1 << 3,     // An undo or a redo has not led back.
    FAULT_REOPENED = 1 << 4, // The file holds another world, or is damaged.
    FAULT_REPLAY = 1 << 5,   // The log leads to another world.
    FAULT_MESH = 1 << 6,     // A mesh differs from a fresh one.
    FAULT_COLLIDER = 1 << 7, // So does a collider.
} fault;

// What is counted, to show that each system has had work to do.
// clang-format off
#define DEEDS(X)                                                                                   \
    X(dug) X(built) X(moulded) X(poured) X(blasted) X(stamped) X(field_ops) X(written)             \
    X(demolished) X(weathered) X(undone) X(redone) X(reverted) X(redefined) X(refused) X(falls)    \
    X(landings) X(flow_ticks) X(sprung) X(drained) X(reacted) X(eroded) X(compactions)             \
    X(restarts) X(restarts_in_motion) X(rollbacks) X(rejoins) X(cuts) X(strolls) X(stalls)         \
    X(fetched_chunks) X(streamed_chunks) X(copy_checks) X(ledger_chunks) X(replayed_ops)           \
    X(meshes) X(colliders)
// clang-format on

typedef struct deeds {
#define DECLARE(name) uint64_t name;
    DEEDS(DECLARE)
#undef DECLARE
} deeds;

// The server's hash of a player's box, after the op `sequence`.
typedef struct sighting {
    uint64_t sequence, hash;
} sighting;

typedef struct player {
    member *member;
    karst_viewer *viewer; // In its copy, once it has one.
    karst_int3 site;      // The first air above the ground.
    bool is_away;
    sighting sightings[REMEMBERED_TICKS];
    uint64_t sighting_count; // Since it came to the site.
} player;

// The liquid that reports have told of since the base of the log, and where.
typedef struct ledger {
    int64_t water, lava;
    karst_chunk_key *chunks;
    size_t chunk_count;
} ledger;

typedef struct soak {
    uint32_t seed, workers;
    uint64_t random;
    folder place;
    char backup[320];
    bool has_backup;
    karst_generator generator;
    uint8_t hills[KARST_HEIGHTMAP_PARAMETER_BYTES];
    gauges memory;
    karst_allocator allocator;
    karst_world_desc client_world;

    rig *rig;
    karst_viewer *host_viewer; // The host looks over the first player's shoulder.
    karst_material lava;
    karst_prefab *prefab;
    karst_field *field;
    karst_report *report;
    player players[PLAYERS];
    watcher *watcher; // Of the first player's copy, which lasts for the whole game.

    uint32_t round, frame;       // The frame is within the round.
    bool is_paused;              // Nobody edits, and the simulation waits.
    bool has_fallen, has_flowed; // In the last tick of the simulation.
    bool can_rewind;             // An undo must lead to `hash_before_stroke`.
    uint64_t hash_before_stroke, hash_before_request, last_edit;

    ledger ledger;
    deeds deeds;
    uint32_t faults;
} soak;

// soak.c
soak *soak_open(uint32_t seed, uint32_t workers, const karst_generator *generator);
void soak_close(soak *own);
karst_world_desc soak_world_desc(const soak *own);

// Plays a round, and leaves the game paused with all clients settled. With `restarts` the server
// is closed and opened again on the way, which would hide any growth of its memory.
void soak_play(soak *own, uint32_t frames, bool restarts);

// Audits the round, compacts the log, and takes a reading of the memory.
void soak_end_round(soak *own);

// acts.c
void acts_prepare(soak *own);
void acts_set_weather(soak *own);
void acts_request(soak *own, player *who);
void acts_as_host(soak *own);
void acts_undo(soak *own); // And perhaps redo.
void acts_tick(soak *own);
void acts_note_request(soak *own, const karst_op *op, const karst_report *report);

// audit.c, whose checks add to `faults`.
void audit_expect(soak *own, fault kind, const char *what, uint64_t got, uint64_t expected);
void audit_book(soak *own, const karst_report *report);
void audit_clear_ledger(soak *own);
void audit_copies(soak *own); // After each frame.
void audit_views(soak *own);  // These two need a paused game.
void audit_file(soak *own);

static inline bool soak_chance(soak *own, uint32_t one_in) {
    return random_next(&own->random) % one_in == 0;
}

// The 2³ chunks nearest to a player, which hold all of its site.
static inline karst_box player_box(const player *who) {
    karst_int3 first = int3_shift_down(int3_add(who->site, int3_splat(-KARST_CHUNK_SIZE / 2)), 6);
    return box_cube(int3_scale(first, KARST_CHUNK_SIZE), 2 * KARST_CHUNK_SIZE);
}

#endif

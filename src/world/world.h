// What a world is made of, for this folder and for the libraries above it.
#ifndef KARST_WORLD_WORLD_H
#define KARST_WORLD_WORLD_H

#include "base/jobs.h"
#include "edit/revert.h"
#include "generate/source.h"
#include "save/journal.h"
#include "stream/streamer.h"
#include "voxel/region.h"
#include "voxel/store.h"

#include <karst/world.h>

typedef enum karst_stroke_state {
    STROKE_NONE,
    STROKE_EMPTY, // One has been begun, and has no op yet.
    STROKE_OPEN,
} karst_stroke_state;

typedef struct karst_simulation karst_simulation;

struct karst_world {
    karst_heap heap;
    karst_store store;
    karst_source source;
    karst_editor *editor;            // Used under the store's turn.
    karst_stroke_state stroke;       // Likewise.
    karst_simulation *simulation;    // Likewise. NULL until something asks for it.
    ARRAY(karst_box) around_players; // Likewise.
    karst_archive *archive;
    karst_task_system tasks; // All zero if the game gave none.
    karst_jobs *jobs;
    karst_residency residency;
    karst_streamer *streamer;
    karst_mutex consumers_lock; // Guards the next two, and is taken before any other.
    karst_list surfaces, colliders;
    size_t history_bytes;
    float voxel_size;
};

// Makes what the editor has staged the world's next op, which `entry` describes. Hold the turn.
karst_result karst_world_commit(karst_world *world, karst_entry *entry);

// Ends a call that may have changed the world. Hold no lock.
static inline karst_result catch_up(karst_world *world, karst_result result) {
    if (result == KARST_OK) {
        karst_streamer_catch_up(world->streamer);
        karst_archive_catch_up(world->archive);
    }
    return result;
}

// Adds the materials that a stamp lacks, and stages it on an editor that has been begun.
karst_result karst_world_stage_stamp(karst_world *world, const karst_op *op);

// For a world that has a simulation: making room to note the staged op, and noting it once it has
// been committed. Hold the turn.
karst_result karst_simulation_reserve(karst_world *world);
void karst_simulation_notice(karst_world *world, const karst_entry *entry);

// Works out a step of another world's simulation again. Hold no lock.
karst_result karst_simulation_follow(karst_world *world, karst_reader step);

// Moves the edits that no tick has seen from the log into the simulation's state. Hold no lock.
karst_result karst_simulation_keep_edits(karst_world *world);

// karst_world_is_supported(), loading what it needs. `cells` gets a measure of the work, which does
// not depend on what was in memory. Hold no lock.
karst_result karst_world_find_support(karst_world *world, karst_int3 voxel, bool *is_supported,
                                      uint64_t *cells);

void karst_simulation_destroy(karst_world *world);

// Has the simulation follow a server's players, in place of those it was last told of. Hold no
// lock.
karst_result karst_world_place_players(karst_world *world, const karst_point *places, size_t count,
                                       uint32_t radius);

// Has it go on where its last tick was, until it is told of players. Hold no lock.
karst_result karst_world_keep_focus(karst_world *world);

// Goes through a world's log. Zero it to start.
typedef struct karst_log_reader {
    karst_run run;
    // The last asset that an op needed, as one of these two.
    karst_asset_id asset;
    karst_field *field;
    karst_prefab *prefab;
} karst_log_reader;

void karst_log_reader_release(karst_world *world, karst_log_reader *reader);

// Reads an op of the log with its asset, which last until the reader is used again, and the length
// of its record.
karst_result karst_world_read_entry(karst_world *world, uint64_t sequence, const karst_id_map *map,
                                    karst_log_reader *reader, karst_entry *entry, size_t *bytes);

// The same for an op's record and its image, as bytes. Zero it to start.
typedef struct karst_tape_reader {
    karst_run runs[TAPE_COUNT];
    karst_reader strings[TAPE_COUNT]; // Of the op that was read last.
} karst_tape_reader;

karst_result karst_world_read_tapes(karst_world *world, uint64_t sequence,
                                    karst_tape_reader *reader);
void karst_tape_reader_release(karst_world *world, karst_tape_reader *reader);

// Applies the next op of another world's log, loading what it needs. Hold no lock.
karst_result karst_world_follow(karst_world *world, const karst_entry *entry,
                                const karst_id_map *map);

// Whether every mesh cache has handed over all that it will for a box. Hold no lock.
bool karst_world_is_meshed(karst_world *world, karst_box box);

// The same for every set of colliders, and those that it was last asked for.
bool karst_world_has_colliders(karst_world *world, karst_box box);

// Chunks of level 0 that one call has claimed. Zero it to start.
typedef karst_chunk_keys karst_claims;

// Fails for a box that is inside out, past the coordinate limits, or too large for one call.
karst_result karst_world_check_region(const karst_world *world, karst_box box);

// Checks a box in that way, and takes a snapshot of it.
karst_result karst_world_take_region(karst_world *world, karst_box box, karst_region *region);

// Claims more chunks, and brings them into memory. Hold no lock.
karst_result karst_world_claim(karst_world *world, karst_claims *claims,
                               const karst_chunk_key *keys, size_t count);

// The same for the chunks of a box.
karst_result karst_world_claim_box(karst_world *world, karst_claims *claims, karst_box box);

// The same for the chunks that an op other than a tool reads or writes.
karst_result karst_world_claim_shape(karst_world *world, karst_claims *claims, const karst_op *op);

// Casts a ray with karst_world_cast() or karst_world_aim(), and claims the chunks that it lacks.
typedef karst_result (*karst_caster)(karst_world *world, const karst_ray *ray, karst_hit *hit);
karst_result karst_world_cast_loading(karst_world *world, karst_claims *claims, karst_caster cast,
                                      const karst_ray *ray, karst_hit *hit);

// Gives the claims up. The chunks stay until they are unloaded, streaming finds them unwanted, or a
// later claim needs their room.
void karst_world_unclaim(karst_world *world, karst_claims *claims);

#endif

// A world's history: the log of its ops, undo and redo, and replay.
//
// A world file holds the whole history, back to its last compaction. Without one, a world remembers
// as much as fits in its `history_bytes`. Any thread may call these functions, unless one says not.
#ifndef KARST_HISTORY_H
#define KARST_HISTORY_H

#include <karst/edit.h>

// Whether two ops leave the same voxels in either order, in every blocky world, or with `is_smooth`
// the same distances too, in every world. It is never wrongly true, and it is false for an op that
// a world would refuse. Their reports may still differ, and so may where displaced liquid goes.
KARST_API bool karst_ops_commute(const karst_op *a, const karst_op *b, bool is_smooth);

// Where the history stands.
typedef struct karst_history {
    uint32_t size;
    uint64_t sequence; // The last op, or 0.
    uint64_t tick;     // What the next op will be stamped with.
    uint64_t base;     // The log holds the ops after this one.
    uint64_t undo;     // The newest op that karst_world_undo() would take back, or 0.
    uint64_t redo;     // The undo that karst_world_redo() would take back, or 0.
} karst_history;

// Fills a struct whose `size` must be set.
KARST_API karst_result karst_world_get_history(karst_world *world, karst_history *history);

// Stamps the ops from now on with the game's tick, which must not run backwards.
KARST_API karst_result karst_world_set_tick(karst_world *world, uint64_t tick);

// Undo --------------------------------------------------------------------------------------------

// The ops between these two calls are one stroke, which is undone and redone as one. Any other op
// is a stroke by itself. Strokes do not nest, and an undo or a redo splits the one that is open.
KARST_API void karst_world_begin_stroke(karst_world *world);
KARST_API void karst_world_end_stroke(karst_world *world);

// Takes back the newest stroke, as one new op: whole or not at all, and loading what it needs
// first. Only voxels that still hold what the stroke wrote go back; karst_report_conflicts() counts
// the rest. KARST_ERROR_NOT_FOUND if there is nothing to undo. `report` may be NULL.
KARST_API karst_result karst_world_undo(karst_world *world, karst_report *report);

// Takes back the newest undo in the same way. A new edit leaves nothing to redo.
KARST_API karst_result karst_world_redo(karst_world *world, karst_report *report);

// Takes back any one op in the same way, whatever came after it. This is a new edit, which can be
// undone. It serves games that keep an undo stack for each player.
KARST_API karst_result karst_world_revert(karst_world *world, uint64_t sequence,
                                          karst_report *report);

// The log -----------------------------------------------------------------------------------------

typedef enum karst_record_kind {
    KARST_RECORD_SHAPE,    // karst_world_apply().
    KARST_RECORD_MATERIAL, // karst_world_set_material().
    KARST_RECORD_WRITE,    // karst_world_write() or karst_world_demolish().
    KARST_RECORD_UNDO,
    KARST_RECORD_REDO,
    KARST_RECORD_REVERT,
    KARST_RECORD_SIMULATION, // A tick, or a change of the simulation's settings.
} karst_record_kind;

// One op in the log. Karst owns it, and all that it points to, for the length of a visit.
typedef struct karst_record {
    uint32_t size;
    karst_record_kind kind;
    uint64_t sequence;
    uint64_t tick;
    bool joins_stroke;       // It is undone together with the edit before it.
    const karst_op *op;      // Of a shape, or NULL. A tool is logged as the capsule that it dug.
    karst_material material; // The one that was added or changed.
    uint64_t target;         // The newest op that an undo, a redo or a revert took back.
    size_t byte_count;       // The length of its encoding.
} karst_record;

// Returns false to stop. It may call the world.
typedef bool (*karst_record_visitor)(void *user, const karst_record *record);

// Visits the ops after `sequence` that the log holds now, in order. It may wait for the disk.
KARST_API karst_result karst_world_read_log(karst_world *world, uint64_t sequence,
                                            karst_record_visitor visit, void *user);

// Replay ------------------------------------------------------------------------------------------

// A second world that goes through the log of a first one. One thread at a time.
typedef struct karst_replay karst_replay;

// Starts at the base of a world's log, and will end where that world is now. The caller owns the
// replay, and destroys it before the world. KARST_ERROR_NOT_FOUND if ops have been forgotten.
KARST_API karst_result karst_replay_create(karst_world *world, karst_replay **replay);
KARST_API void karst_replay_destroy(karst_replay *replay);

// The second world, which the replay owns. It has no file, and the material ids, workers and
// `history_bytes` of the first. It can be used like any world, but once it has been edited the
// replay can step no further.
KARST_API karst_world *karst_replay_world(karst_replay *replay);

// The ops that are yet to be applied.
KARST_API uint64_t karst_replay_remaining(const karst_replay *replay);

// Applies the next `count` ops, or as many as remain, loading the chunks that they need.
// `progress` may be NULL.
KARST_API karst_result karst_replay_step(karst_replay *replay, uint64_t count,
                                         const karst_progress *progress);

// Whether all ops have been applied, and have led to the hash of the first world.
KARST_API bool karst_replay_matches(const karst_replay *replay);

#endif

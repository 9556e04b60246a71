// What an archive is made of, for the files of this folder.
//
// Changes gather in memory under `lock`, which nobody holds while waiting for anything. A save
// holds `saving` throughout: it takes a snapshot under `lock`, writes it as one transaction, and
// only then lets go of what it wrote. So whatever is not in memory is in a layer of storage.
#ifndef KARST_SAVE_STATE_H
#define KARST_SAVE_STATE_H

#include "base/scratch.h"
#include "save/journal.h"
#include "save/pending.h"
#include "save/tap.h"

// A blob that waits to be written. It never changes.
typedef struct karst_blob {
    karst_atomic references;
    karst_key key;
    size_t size; // 0 removes the blob.
    uint8_t bytes[];
} karst_blob;

typedef ARRAY(karst_blob *) karst_blob_list;

// The layers of storage, newest first.
enum { LAYER_SPILL, LAYER_FILE, LAYER_COUNT };

typedef struct karst_layers {
    karst_storage *storage[LAYER_COUNT]; // Each may be NULL.
    uint64_t saves;                      // How many had ended when this copy was taken.
} karst_layers;

struct karst_archive {
    // These are set before any other thread can call.
    karst_heap *heap;
    karst_archive *parent; // Of a replay: the archive whose base lies under this one.
    uint64_t parent_base;
    bool is_replay;
    bool is_started;
    bool writes_file;
    bool is_unstable, is_smooth; // Its generator is.
    bool may_start_thread;
    uint64_t delay; // In nanoseconds, from a change to its save.
    size_t history_bytes;
    karst_material *id_tables; // To the file's ids, and back; NULL in a new world.
    karst_material *ids_back;  // The second half of those.
    uint32_t mapped_ids;
    karst_bytes origin_row;
    karst_bytes first_materials; // The row that a new world starts with.

    // Under the store's turn.
    karst_bytes record, image, next_simulation;
    karst_scratch_use string_uses[TAPE_COUNT]; // Of the first two.
    karst_tap tap;
    karst_map assets; // The ids of those that have been put since the archive was made.

    // Under `lock`.
    karst_mutex lock;
    karst_layers layers;
    karst_state state;
    karst_state stored;     // What the file says. It changes only under `saving` too.
    karst_bytes simulation; // Its state, or no bytes. It changes only under the turn too.
    karst_material_list materials;
    uint64_t materials_revision, stored_materials_revision;
    karst_tape tapes[TAPE_COUNT];
    karst_pending pending;
    karst_blob_list blobs; // In the order of their keys.
    size_t blob_bytes;
    size_t unsaved_tape_bytes;
    size_t budget;
    karst_map directory; // The lowest nodes of pending.h's pyramid, for the stored chunks: a cache.
    ARRAY(karst_damage) damage;
    uint64_t due;          // When to save next, or 0.
    karst_failure failure; // Of the last save.
    karst_condition wake;
    uint32_t groups; // That are open. No save starts meanwhile.
    karst_condition ungrouped;
    karst_thread thread;
    bool has_thread, is_closing;
    bool is_copying; // A batch points into blocks that could otherwise be dropped.

    karst_mutex saving; // Taken before `lock`.
};

// The map to the file's ids, and the one back, for which hold `lock` or the store's turn.
static inline karst_id_map ids_to_file(const karst_archive *archive) {
    return (karst_id_map){archive->id_tables, archive->mapped_ids, KARST_MAX_MATERIALS};
}

static inline karst_id_map ids_from_file(const karst_archive *archive) {
    return (karst_id_map){archive->ids_back, archive->mapped_ids,
                          (uint32_t)archive->materials.count};
}

karst_layers karst_archive_layers(karst_archive *archive);

// Writes the head of a world that was new when the archive started, as it was then.
karst_result karst_archive_put_first_head(karst_archive *archive, karst_storage *storage);

// Whether an op's record and image can still be read. Hold `lock`.
bool karst_archive_holds(const karst_archive *archive, uint64_t sequence);

// Sees to it that a change will be saved. Hold `lock`.
void karst_archive_schedule(karst_archive *archive);

// Drops the oldest history from memory, as far as it is over its limit and can be spared. Hold
// `lock`.
void karst_archive_trim(karst_archive *archive);

// Takes `saving` and `lock` while no group is open. False if it would have to wait, and may not.
bool karst_archive_lock_between_groups(karst_archive *archive, bool may_wait);

// Saves what is left, and ends the saving thread.
void karst_archive_stop(karst_archive *archive);

// Marks a chunk that has been stored in the directory. Hold `lock`.
void karst_directory_mark(karst_archive *archive, karst_chunk_key key);

// Reads a chunk's row. `chunk` is NULL if there is none; `sequence` is the op that made it.
karst_result karst_stored_chunk(karst_archive *archive, karst_storage *storage, karst_table table,
                                karst_chunk_key key, karst_writer *writer, karst_chunk **chunk,
                                uint64_t *sequence);

// Reads a summary from the content of its row.
karst_result karst_stored_summary(const karst_bytes *content, const karst_id_map *map,
                                  karst_brick_parts *parts, karst_brick_room *room,
                                  karst_brick *summary);

// Reads the row of a tape that holds an op. `last` is that row's last op, also if it is damaged, or
// UINT64_MAX if there is no telling.
karst_result karst_stored_run(karst_archive *archive, karst_storage *file, karst_tape_kind tape,
                              uint64_t sequence, karst_run *run, uint64_t *last);

// Takes blobs that have been written off the list. Hold `lock`.
void karst_blobs_settle(karst_archive *archive, const karst_blob_list *written);
void karst_blob_list_release(karst_heap *heap, karst_blob_list *list);

// These return `result`. If it is KARST_ERROR_FORMAT they list the damage first, and the second
// and third put what is damaged ahead of the message. Do not hold `lock`.
karst_result karst_note_damage(karst_archive *archive, karst_result result);
karst_result karst_note_damaged_chunk(karst_archive *archive, karst_result result,
                                      karst_chunk_key key);
karst_result karst_note_damaged_row(karst_archive *archive, karst_result result, karst_table table,
                                    const karst_key *key);

// For callers that go on past damage, once it is listed.
static inline karst_result past_damage(karst_result result) {
    return result == KARST_ERROR_FORMAT ? KARST_OK : result;
}

#endif

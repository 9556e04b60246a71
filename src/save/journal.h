// The archive as its world sees it: opening it, putting ops through it, and reading them back.
#ifndef KARST_SAVE_JOURNAL_H
#define KARST_SAVE_JOURNAL_H

#include "edit/tape.h"
#include "save/archive.h"
#include "save/head.h"

typedef enum karst_tape_kind { TAPE_RECORDS, TAPE_IMAGES, TAPE_COUNT } karst_tape_kind;

static inline karst_table table_of_tape(karst_tape_kind tape) {
    return tape == TAPE_RECORDS ? TABLE_LOG : TABLE_UNDO;
}

// Opening -----------------------------------------------------------------------------------------

// What a file that exists says of its world. The archive owns it until it starts.
typedef struct karst_saved_world {
    bool exists;
    karst_origin origin;
    const karst_material_list *materials;
} karst_saved_world;

// Makes an archive, over the file at `path` unless that is NULL. Nothing is written yet. Destroy
// the archive whether or not this works.
karst_result karst_archive_create(karst_heap *heap, const char *path, karst_open_mode mode,
                                  karst_archive **archive, karst_saved_world *saved);

typedef struct karst_archive_options {
    size_t history_bytes;
    uint32_t save_delay_ms;
    bool may_start_thread;
} karst_archive_options;

// Binds the archive to a store that has all of the file's materials, and sets the store's sequence
// and hash. Materials that differ from the file's are logged.
karst_result karst_archive_start(karst_archive *archive, karst_store *store,
                                 const karst_origin *origin, const karst_archive_options *options);

// Gives the state and the materials from which the log starts, the latter by the world's ids, and
// makes the chunks of that moment ready for karst_archive_branch(). May wait.
karst_result karst_archive_base(karst_archive *archive, karst_state *state,
                                karst_material_list *materials);

// Lays a started archive without a file or ops over the base of another, which must outlive it.
void karst_archive_branch(karst_archive *archive, karst_store *store, karst_archive *parent,
                          const karst_state *base);

// Gives such an archive the state that the simulation had at that base. May wait.
karst_result karst_archive_inherit_simulation(karst_archive *archive, karst_archive *parent);

// Saves what is left, if it can. NULL is allowed.
void karst_archive_destroy(karst_archive *archive);

// Ops, under the store's turn ---------------------------------------------------------------------

// Makes staged swaps the next op, in the store, the log and the archive, or in none. It sets the
// entry's sequence and tick. `follows_shape` is as in karst_image.
karst_result karst_archive_commit(karst_archive *archive, karst_store *store, karst_entry *entry,
                                  bool follows_shape, karst_swap *swaps, size_t count);

// The same for setting a checked material.
karst_result karst_archive_set_material(karst_archive *archive, karst_store *store,
                                        const karst_material_desc *desc, karst_material *material);

// Keeps the bytes of an asset, unless the world has them already, and gives their id. Call it
// before the commit of an op that refers to them, so that they are saved no later than its record.
karst_result karst_archive_put_asset(karst_archive *archive, karst_asset_kind kind,
                                     karst_reader bytes, karst_asset_id *id);

// The state that the simulation's last op left, or no bytes. It lasts until the next such op.
karst_reader karst_archive_simulation(const karst_archive *archive);

karst_result karst_archive_set_tick(karst_archive *archive, uint64_t tick);

// Reading, on any thread --------------------------------------------------------------------------

// The state, with 0 for the top of a stack that has been forgotten, and the op after which the
// records are all still to be had.
karst_state karst_archive_state(karst_archive *archive, uint64_t *remembered);

// The map from the ids in records and images to the world's.
karst_id_map karst_archive_ids(karst_archive *archive);

// Gives the string of an op, which lasts until `run` is used again. It may wait, unless the op is
// recent or the run holds it. KARST_ERROR_NOT_FOUND if it has been forgotten.
karst_result karst_archive_read(karst_archive *archive, karst_tape_kind tape, uint64_t sequence,
                                karst_run *run, karst_reader *string);

// Replaces `bytes` with those of an asset. KARST_ERROR_FORMAT if it is missing or damaged. May
// wait.
karst_result karst_archive_get_asset(karst_archive *archive, karst_asset_kind kind,
                                     karst_asset_id id, karst_bytes *bytes);

// The calls behind <karst/save.h>, on any thread --------------------------------------------------

typedef enum karst_save_kind {
    SAVE_FLUSH,   // Only if there is a file to write.
    SAVE_COMPACT, // The same, with the present as the new base.
    SAVE_SPILL,   // To the temporary file if there is no other.
    SAVE_IF_FREE, // The same, but it does nothing while a group is open, where the others wait.
} karst_save_kind;

karst_result karst_archive_save(karst_archive *archive, karst_save_kind kind);
karst_result karst_archive_copy(karst_archive *archive, const char *path, karst_open_mode mode);
karst_result karst_archive_durable(karst_archive *archive, uint64_t *sequence);

karst_result karst_archive_set_blob(karst_archive *archive, const karst_key *key, const void *bytes,
                                    size_t size);
karst_result karst_archive_get_blob(karst_archive *archive, const karst_key *key, void *bytes,
                                    size_t capacity, size_t *size);

// Lists the blobs in a range, in order.
karst_result karst_archive_find_blobs(karst_archive *archive, const karst_range *range,
                                      karst_keys *keys);

karst_result karst_archive_check(karst_archive *archive, const karst_progress *progress);

// The length of the list of damage. `damage`, unless NULL, gets the entry at `index` if it has one.
size_t karst_archive_damage(karst_archive *archive, size_t index, karst_damage *damage);

// Counts a frame for the scratch memory of ops. Hold the store's turn.
void karst_archive_ease(karst_archive *archive);

#endif

// The keys of rows. Chunks are in Morton order, so those under a coarse key are one range.
#ifndef KARST_SAVE_KEYS_H
#define KARST_SAVE_KEYS_H

#include "edit/asset.h"
#include "save/storage.h"

enum { CHUNK_KEY_BYTES = 10 };

// Whether a key has a known level, and lies within the coordinate limits.
bool karst_chunk_key_is_sound(karst_chunk_key key);

karst_key karst_key_of_chunk(karst_chunk_key chunk);
karst_key karst_key_of_sequence(uint64_t sequence);
karst_key karst_key_of_name(const char *name); // In the head. At most KEY_MAX_BYTES.
karst_key karst_key_of_named_blob(const char *name);
karst_key karst_key_of_voxel_blob(karst_int3 voxel);
karst_key karst_key_of_asset(karst_asset_id id); // Among the blobs.

// These are false for a key of another form.
bool karst_chunk_of_key(const karst_key *key, karst_chunk_key *chunk);
bool karst_sequence_of_key(const karst_key *key, uint64_t *sequence);
bool karst_voxel_of_key(const karst_key *key, karst_int3 *voxel);
bool karst_key_is_of_asset(const karst_key *key);

// The level-0 chunks, or in TABLE_BLOBS the voxels, under a sound key.
karst_range karst_range_under(karst_table table, karst_chunk_key key);

karst_range karst_range_of_table(karst_table table);

static inline karst_range range_of_key(karst_table table, const karst_key *key) {
    return (karst_range){table, *key, *key};
}

int karst_compare_keys(const void *first, const void *second);

typedef ARRAY(karst_key) karst_keys;

// Appends the keys of a range. Those before a failure stay.
karst_result karst_keys_scan(karst_heap *heap, karst_storage *storage, const karst_range *range,
                             karst_keys *keys);

// Sorts keys, and leaves each once.
void karst_keys_sort(karst_keys *keys);

// The state of the simulation, now or at the base of the log.
karst_key karst_key_of_simulation(bool at_base);
bool karst_key_is_of_simulation(const karst_key *key);

#endif

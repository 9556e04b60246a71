// World files: opening them, knowing what is safe in them, and the game's own data beside the ops.
//
// A world with a file saves itself in the background, in transactions of whole ops, and once more
// when it is destroyed. Any thread may call these functions.
#ifndef KARST_SAVE_H
#define KARST_SAVE_H

#include <karst/voxel.h>

#define KARST_FORMAT_VERSION 1 // Of the files that this release writes. It opens all earlier ones.
#define KARST_MAX_BLOB_BYTES (16 << 20) // Of one blob.
#define KARST_BLOB_NAME_MAX 63          // Bytes.

typedef struct karst_world_desc karst_world_desc;

typedef enum karst_open_mode {
    KARST_OPEN_OR_CREATE,
    KARST_OPEN_EXISTING,
    KARST_OPEN_READ_ONLY, // The world can be edited, but its file never changes.
    KARST_OPEN_NEW,       // Fails if the file exists.
    KARST_OPEN_REPLACE,   // A new file takes the place of any that exists.
} karst_open_mode;

// Opens or makes the world in the file at `path`, in UTF-8, with nothing loaded. The caller owns
// it. `desc` may be NULL for the defaults. A file that is refused is left as it was.
//
// A file that exists gives the generator, the seed, the parameters and the voxel size. `desc` needs
// a generator only if that is not built in, and one of another name or version is refused; so is a
// seed other than 0, or parameters, that differ from the file's, and `smooth` for a blocky file.
// Materials are matched by name: those in `desc` take the ids from 1 and update the file's, and the
// file's others follow.
//
// KARST_ERROR_NO_FILE or KARST_ERROR_EXISTS if the mode wants it otherwise, KARST_ERROR_BUSY if
// another world writes to the file, KARST_ERROR_FORMAT if it is no world, KARST_ERROR_CONFLICT if
// the -wal file beside it is not its own, and KARST_ERROR_UNSUPPORTED if its format is newer.
KARST_API karst_result karst_world_open(const char *path, karst_open_mode mode,
                                        const karst_world_desc *desc, karst_world **world);

// Waits until every op and blob so far would survive a crash or a power cut. After a failure they
// are all still in memory, and saving is tried again. Does nothing without a file to write.
KARST_API karst_result karst_world_flush(karst_world *world);

// Gives the last op that would survive a crash, without waiting. If the latest attempt to save
// failed, it gives that too, and returns the failure.
KARST_API karst_result karst_world_last_saved(karst_world *world, uint64_t *sequence);

// Flushes, makes the present the base of the log, and drops the ops before it from the file. They
// can no longer be listed or undone. Does nothing without a file to write.
KARST_API karst_result karst_world_compact(karst_world *world);

// Writes any world, as it is now, to a new file that appears whole or not at all. `mode` is
// KARST_OPEN_NEW or KARST_OPEN_REPLACE. The world keeps the file that it has, if any. The copy has
// the whole history, unless the world has had to forget ops or spill chunks: it is then compacted.
KARST_API karst_result karst_world_save_as(karst_world *world, const char *path,
                                           karst_open_mode mode);

// Blobs -------------------------------------------------------------------------------------------
//
// Bytes of the game's own, under a name or on a voxel. They are saved in order with the ops, but
// are no part of the log or the hash, and stay when their voxel changes. Setting copies the bytes,
// and a size of 0 removes the blob. Getting may wait for the disk. It gives the blob's size, or 0
// if there is none, and copies as much of it as fits in `capacity`.

// Under a name of up to KARST_BLOB_NAME_MAX bytes. Those that start with "karst." are Karst's.
KARST_API karst_result karst_world_set_blob(karst_world *world, const char *name, const void *bytes,
                                            size_t size);
KARST_API karst_result karst_world_get_blob(karst_world *world, const char *name, void *bytes,
                                            size_t capacity, size_t *size);

// On a voxel, which need not be loaded.
KARST_API karst_result karst_world_set_voxel_blob(karst_world *world, karst_int3 voxel,
                                                  const void *bytes, size_t size);
KARST_API karst_result karst_world_get_voxel_blob(karst_world *world, karst_int3 voxel, void *bytes,
                                                  size_t capacity, size_t *size);

// Counts the voxels that have a blob under a chunk key of any level, and lists as many as fit.
KARST_API karst_result karst_world_find_voxel_blobs(karst_world *world, karst_chunk_key chunk,
                                                    karst_int3 *voxels, size_t capacity,
                                                    size_t *count);

// Damage ------------------------------------------------------------------------------------------
//
// A damaged chunk stays unloaded, so nothing is generated or saved over it. The call that meets it
// fails with KARST_ERROR_FORMAT, the rest of the world works, and the damage is added to a list.

#define KARST_MAX_DAMAGE 4096 // The longest that the list gets.

typedef struct karst_damage {
    uint32_t size;
    bool is_chunk; // The voxels of `chunk` cannot be loaded.
    karst_chunk_key chunk;
    char message[256];
} karst_damage;

// Reads all that is in the world's file, and lists what is damaged. It fails only if it cannot
// finish. `progress` may be NULL.
KARST_API karst_result karst_world_check(karst_world *world, const karst_progress *progress);

// The length of the list, and one entry, whose `size` must be set.
KARST_API size_t karst_world_damage_count(karst_world *world);
KARST_API karst_result karst_world_get_damage(karst_world *world, size_t index,
                                              karst_damage *damage);

#endif

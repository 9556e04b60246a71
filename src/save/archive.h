// The archive: where the newest version of every edited chunk can always be had, so that the store
// may drop any chunk at any moment. Each op hands it its new chunks, and it retains them until they
// are in the world file. A world with no file to write keeps them up to a budget, and past that
// spills them to a temporary file.
//
// Any thread may call these, with or without the store's locks. Those that may wait for the disk
// say so; they never wait for a save.
#ifndef KARST_SAVE_ARCHIVE_H
#define KARST_SAVE_ARCHIVE_H

#include "voxel/writer.h"

typedef struct karst_archive karst_archive;

// Gives the newest edited version of a level-0 chunk, with one reference for the caller, or NULL if
// it has none. May wait, though for a chunk that was never edited only once in 8³ chunks.
//
// KARST_ERROR_FORMAT means that this chunk is damaged in the file. The damage has been listed, the
// chunk must stay unloaded and never be generated in its place, and other chunks are unaffected.
karst_result karst_archive_load(karst_archive *archive, karst_chunk_key key, karst_writer *writer,
                                karst_chunk **chunk);

// Keeps a level-0 chunk that an unstable generator has just made, and that was not in the archive.
// If another thread was first, `chunk` is released and replaced by the newest version. May wait.
karst_result karst_archive_keep(karst_archive *archive, karst_chunk_key key, karst_writer *writer,
                                karst_chunk **chunk);

// Hears of one edited level-0 chunk and its karst_chunk_summary(), which lasts for the call. It
// must not call the archive.
typedef karst_result (*karst_summary_visitor)(void *context, karst_chunk_key key,
                                              karst_brick summary);

// Visits each edited chunk under a key of any level, or all if that is NULL, once and in no set
// order. A damaged summary is listed and skipped. May wait.
karst_result karst_archive_visit(karst_archive *archive, const karst_chunk_key *key,
                                 karst_summary_visitor visit, void *context);

// Whether there may be an edited chunk under a key of any level. It is exact unless the file cannot
// be read, and then it is true. May wait.
bool karst_archive_has_any(karst_archive *archive, karst_chunk_key key);

// The bytes of chunks and blobs that may wait in memory before they are written out.
void karst_archive_set_budget(karst_archive *archive, size_t bytes);

// Saves on the calling thread if a save is due and no other thread will see to it, which is so in a
// world without workers, or if the unsaved changes have far outgrown the budget. Hold no lock.
void karst_archive_catch_up(karst_archive *archive);

#endif

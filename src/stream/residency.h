// Who needs which chunks in memory. A chunk stays while it is pinned or anyone has a claim on it.
//
// Whoever makes a chunk claims it first. If another thread loads and edits that chunk meanwhile, it
// then cannot be evicted, so the stale result always meets the newer chunk and is dropped.
#ifndef KARST_STREAM_RESIDENCY_H
#define KARST_STREAM_RESIDENCY_H

#include "base/jobs.h"
#include "generate/source.h"
#include "save/archive.h"
#include "voxel/store.h"

typedef struct karst_residency {
    karst_store *store;
    const karst_source *source;
    karst_archive *archive;
    karst_jobs *jobs;
    karst_mutex lock; // Taken after the store's turn, and before its view lock.
    karst_map holds;  // karst_chunk_key to what holds the chunk.
    karst_map loose;  // The keys of `holds` that nothing holds any more.
} karst_residency;

void karst_residency_init(karst_residency *residency, karst_store *store,
                          const karst_source *source, karst_archive *archive, karst_jobs *jobs);
void karst_residency_release(karst_residency *residency);

// Makes room for more chunks, here and in the store. Hold the turn.
karst_result karst_residency_expect(karst_residency *residency, size_t count);

// Claims all of the chunks, or none.
karst_result karst_residency_claim(karst_residency *residency, const karst_chunk_key *keys,
                                   size_t count);

// Gives claims up, and with `pin` keeps the chunks until they are unpinned.
void karst_residency_unclaim(karst_residency *residency, const karst_chunk_key *keys, size_t count,
                             bool pin);

// Makes a claimed chunk of level 0 as it is now: the edited one if there is one. Any thread.
karst_result karst_residency_make(const karst_residency *residency, karst_chunk_key key,
                                  karst_writer *writer, karst_chunk **chunk);

// Puts claimed chunks of level 0 into the store, unless they are there already. Hold the turn, and
// release the swaps afterwards.
karst_result karst_residency_admit(karst_residency *residency, karst_swap *swaps, size_t count);

// Brings claimed chunks of level 0 into the store, and waits. If some are damaged it brings the
// others, and then fails with KARST_ERROR_FORMAT. Hold no lock.
karst_result karst_residency_load(karst_residency *residency, const karst_chunk_key *keys,
                                  size_t count, const karst_progress *progress);

// Unpins a box of chunks of level 0, and evicts those that nobody claims. Hold the turn.
karst_result karst_residency_unpin(karst_residency *residency, karst_box chunks);

// Evicts up to `limit` of the chunks that nothing holds, and says whether more are left. Hold the
// turn.
karst_result karst_residency_evict(karst_residency *residency, size_t limit, bool *more);

#endif

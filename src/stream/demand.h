// What a consumer that chooses its own chunks, such as the mesh cache, asks of the streamer. All of
// it goes over the streamer's desk, so nothing here waits for an update. Any thread.
#ifndef KARST_STREAM_DEMAND_H
#define KARST_STREAM_DEMAND_H

#include "base/heap.h"
#include "stream/consumer.h"

#include <karst/voxel.h>

typedef struct karst_demand {
    karst_chunk_key key;
    bool is_withdrawn;
} karst_demand;

typedef struct karst_demands {
    ARRAY(karst_demand) queue;
    size_t met;      // Those at the start of the queue that have been dealt with.
    size_t standing; // Those not yet withdrawn. The queue has room to withdraw them all.
} karst_demands;

// Has chunks loaded and kept current, as if a viewer wanted them: all of them, or none.
karst_result karst_streamer_demand(karst_streamer *streamer, const karst_chunk_key *keys,
                                   size_t count);
void karst_streamer_withdraw(karst_streamer *streamer, const karst_chunk_key *keys, size_t count);

// An update's step, which passes some demands on to the wants. It sets `did_work` if there were
// any. Hold the streamer's lock.
karst_result karst_demands_meet(karst_streamer *streamer, bool *did_work);

// Where a viewer is, and how many voxels each level reaches from there. They never fall.
typedef struct karst_outlook {
    karst_int3 eye;
    int32_t reaches[KARST_MAX_LEVEL + 1];
    bool is_cube;
} karst_outlook;

typedef ARRAY(karst_outlook) karst_outlooks;

// Lists those of all the viewers, oldest first, in memory from the store's heap.
karst_result karst_streamer_outlooks(karst_streamer *streamer, karst_outlooks *outlooks);

#endif

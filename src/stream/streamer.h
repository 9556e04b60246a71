// The streamer: the viewers, and the update that moves the store towards what they want.
#ifndef KARST_STREAM_STREAMER_H
#define KARST_STREAM_STREAMER_H

#include "stream/demand.h"
#include "stream/governor.h"
#include "stream/viewer.h"

struct karst_streamer {
    karst_store *store;

    // What a game tells and asks every frame has a lock of its own, which is taken last and held
    // briefly, so that the game never waits for planning. Changing the consumers takes both locks.
    struct {
        karst_mutex lock;
        karst_stream_stats stats; // As the last update left them.
        bool has_news;            // A viewer has changed since an update last looked.
        karst_list viewers;       // By their `desk_link`, without those that are leaving.
        karst_demands demands;
    } desk;

    karst_job sequel; // Goes on, on a worker, with what an update had no time for.

    karst_mutex lock; // Guards the rest. Taken before the store's turn, which an update only tries.
    karst_list viewers;
    karst_wants wants;
    karst_governor governor;
    karst_cursor cursor; // Follows the feed from the first viewer on.
    bool is_following;
    size_t to_recall[WANT_STATES]; // Those whose urgency is out of date, or that get another try.
    uint64_t retry_at;             // On the clock.
    bool has_more_to_evict;
    karst_atomic missed_turn; // An edit had the store's turn when an update last tried it.
};

karst_result karst_streamer_create(karst_residency *residency, karst_streamer **streamer);

// Call it once the pool has stopped. NULL is allowed.
void karst_streamer_destroy(karst_streamer *streamer);

karst_result karst_streamer_add_viewer(karst_streamer *streamer, const karst_viewer_desc *desc,
                                       karst_viewer **viewer);

// Hold the lock.
void karst_streamer_free_viewer(karst_streamer *streamer, karst_viewer *viewer);

// The `run` of the sequel.
void karst_streamer_go_on(karst_job *job);

// As karst_world_update(), karst_world_load_wanted() and karst_world_is_ready().
karst_result karst_streamer_update(karst_streamer *streamer, uint32_t microseconds);
karst_result karst_streamer_load_wanted(karst_streamer *streamer, const karst_progress *progress);
bool karst_streamer_is_ready(karst_streamer *streamer, karst_box box);

// Ends an edit. If an update has missed the turn, this does some of its changes to the store, so
// that a thread that edits without a pause cannot stall streaming. Hold no lock.
void karst_streamer_catch_up(karst_streamer *streamer);

// If the memory budget is spent, evicts all the chunks that nothing holds. Hold no lock.
karst_result karst_streamer_make_room(karst_streamer *streamer);

void karst_streamer_set_budget(karst_streamer *streamer, size_t bytes);
karst_stream_stats karst_streamer_stats(karst_streamer *streamer);

#endif

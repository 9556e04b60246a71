// The chunks that any viewer wants, each on its way from being wanted to being let go:
//
//   due -> ordered -> current -> lingering
//
// A coarse chunk that an edit has outdated is due again. A chunk that nobody wants lingers until
// the level that takes its place is there, so that no hole opens meanwhile. Each step does a small,
// bounded amount of work. One thread at a time.
#ifndef KARST_STREAM_WANTS_H
#define KARST_STREAM_WANTS_H

#include "base/recycler.h"
#include "stream/maker.h"

enum { WANTS_STEP = 32 }; // The most chunks that one step deals with.

typedef enum karst_want_state {
    WANT_DUE,
    WANT_ORDERED,
    WANT_POSTPONED, // The memory budget was spent.
    WANT_FAILED,
    WANT_CURRENT,
    WANT_DAMAGED, // It is not tried again while it stays wanted.
    WANT_LINGERING,
    WANT_STATES,
} karst_want_state;

typedef struct karst_wants {
    karst_residency *residency;
    karst_maker maker;
    karst_map by_key;
    karst_recycler records, orders;
    karst_list in_state[WANT_STATES];
    size_t lingering_bytes;
    size_t changes; // Adds and drops, which its owner counts down.
    uint32_t lap;   // Its owner counts it up. A chunk notes the one in which it was last dropped.
} karst_wants;

// How urgent a chunk is: its distance from the viewers in voxels, or more if it is out of view.
typedef uint64_t (*karst_urgency)(const void *context, karst_chunk_key key);

void karst_wants_init(karst_wants *wants, karst_residency *residency);

// Call it once the pool has stopped.
void karst_wants_release(karst_wants *wants);

// One more, or one fewer, shell holds a chunk.
karst_result karst_wants_add(karst_wants *wants, karst_chunk_key key);
void karst_wants_drop(karst_wants *wants, karst_chunk_key key);

// Outdates the coarse chunks over a chunk of level 0.
void karst_wants_note_edit(karst_wants *wants, karst_chunk_key key);

// Orders some of the chunks that are due.
karst_result karst_wants_order(karst_wants *wants, karst_urgency urgency, const void *context);

// Makes the postponed chunks next to a voxel due again, if they have become vital.
void karst_wants_hasten(karst_wants *wants, karst_int3 voxel, karst_urgency urgency,
                        const void *context);

// Makes up to `limit` chunks due again, of those that are postponed, have failed, or are ordered
// and not yet begun. Returns how many it looked at.
size_t karst_wants_recall(karst_wants *wants, karst_want_state state, size_t limit);

// Puts some of the filled orders into the store, and gives their number. Hold the turn.
karst_result karst_wants_admit(karst_wants *wants, size_t *admitted);

// Looks at up to `limit` lingering chunks in turn. It lets go of those that were dropped at least
// `laps` ago and have been replaced, or of all with `at_once`. Returns how many it looked at.
size_t karst_wants_let_go(karst_wants *wants, size_t limit, uint32_t laps, bool at_once);

static inline size_t wants_waiting(const karst_wants *wants) {
    return wants->in_state[WANT_DUE].count + wants->in_state[WANT_ORDERED].count +
           wants->in_state[WANT_POSTPONED].count + wants->in_state[WANT_FAILED].count;
}

#endif

// When scratch memory goes back. It is kept from job to job, so that steady work does not allocate,
// but one large job must not set its size for good.
#ifndef KARST_BASE_SCRATCH_H
#define KARST_BASE_SCRATCH_H

#include "base/heap.h"

enum {
    SCRATCH_SMALL_BYTES = 32 << 10, // What jobs up to this size need is always kept.
    SCRATCH_PATIENCE = 128,         // In turns.
};

// What an owner's jobs have needed since it last gave its memory back. Zero it to start.
typedef struct karst_scratch_use {
    size_t largest;
    uint32_t lull; // Turns since a job needed more than half of that.
} karst_scratch_use;

// Tells of a job. `bytes` may be an estimate, as jobs are only compared with one another.
static inline void scratch_note(karst_scratch_use *use, size_t bytes) {
    if (bytes > use->largest / 2) {
        *use = (karst_scratch_use){bytes > use->largest ? bytes : use->largest, 0};
    }
}

// Counts a turn, which is a job or a frame. If it returns true, the owner releases its memory.
static inline bool scratch_is_due(karst_scratch_use *use) {
    if (use->largest <= SCRATCH_SMALL_BYTES || ++use->lull < SCRATCH_PATIENCE) {
        return false;
    }
    *use = (karst_scratch_use){0};
    return true;
}

// Empties a list for its next job, and releases it if the last one left most of a large one unused.
// That has no patience, so it is for lists that cost little to grow, next to the work of filling
// them.
#define SCRATCH_CLEAR(heap, array)                                                                 \
    ((array)->count < (array)->capacity / 4 &&                                                     \
             (array)->capacity > 2 * (size_t)SCRATCH_SMALL_BYTES / sizeof *(array)->items          \
         ? ARRAY_RELEASE(heap, array)                                                              \
         : ((array)->count = 0))

#endif

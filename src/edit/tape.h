// A tape: one string of bytes for each of the latest ops. The log has one of records and one of
// images. Strings lie end to end in blocks, each behind its length, just as a file stores them.
#ifndef KARST_EDIT_TAPE_H
#define KARST_EDIT_TAPE_H

#include "base/bytes.h"

// Bytes are added to a block, and never changed or moved.
typedef struct karst_tape_block {
    uint64_t first, last; // The ops that it holds.
    size_t used, capacity;
    size_t saved; // The bytes that are in the file, which the tape's owner keeps count of.
    uint8_t bytes[];
} karst_tape_block;

typedef struct karst_tape {
    karst_heap *heap;
    size_t block_size;
    ARRAY(karst_tape_block *) blocks; // Oldest first. None is empty.
    karst_tape_block *spare;          // For the next string, if that does not fit the newest block.
    size_t bytes;                     // That the blocks take.
} karst_tape;

void karst_tape_release(karst_tape *tape);

// Makes sure that adding a string of `size` bytes cannot fail.
karst_result karst_tape_reserve(karst_tape *tape, size_t size);

// Adds the string of the op after the last one, and returns the bytes that it takes.
size_t karst_tape_add(karst_tape *tape, uint64_t sequence, const karst_bytes *string);

// Drops old blocks, though no op after `sequence`, until the tape takes at most `bytes`. The newest
// block stays whatever its size.
void karst_tape_trim(karst_tape *tape, size_t bytes, uint64_t sequence);

// The block that holds an op, or NULL.
const karst_tape_block *karst_tape_find(const karst_tape *tape, uint64_t sequence);

// A copy of the strings of some ops in a row, from a block or from a file. Zero it to start.
typedef struct karst_run {
    karst_bytes bytes;
    uint64_t first, count;
    uint64_t index; // The string that `rest` starts with.
    karst_reader rest;
} karst_run;

// Starts on the strings that have been put in `bytes`, which end with that of op `last`. False, and
// the run is empty, if they are malformed.
bool karst_run_open(karst_run *run, uint64_t last);

static inline bool run_holds(const karst_run *run, uint64_t sequence) {
    return sequence - run->first < run->count;
}

// The string of an op that the run holds. Going through them in order takes one step each.
karst_reader karst_run_string(karst_run *run, uint64_t sequence);

#endif

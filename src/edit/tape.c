// A tape: one string of bytes for each of the latest ops.
#include "edit/tape.h"

static void release_block(karst_tape *tape, karst_tape_block *block) {
    if (block) {
        tape->bytes -= block->capacity;
        karst_release(tape->heap, block, sizeof *block + block->capacity);
    }
}

void karst_tape_release(karst_tape *tape) {
    for (size_t i = 0; i < tape->blocks.count; i++) {
        release_block(tape, tape->blocks.items[i]);
    }
    release_block(tape, tape->spare);
    tape->spare = NULL;
    ARRAY_RELEASE(tape->heap, &tape->blocks);
}

static karst_tape_block *newest_block(const karst_tape *tape) {
    return tape->blocks.count != 0 ? tape->blocks.items[tape->blocks.count - 1] : NULL;
}

static bool has_room(const karst_tape_block *block, size_t size) {
    return block && block->capacity - block->used >= VARINT_MAX_BYTES + size;
}

karst_result karst_tape_reserve(karst_tape *tape, size_t size) {
    if (has_room(newest_block(tape), size)) {
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(tape->heap, &tape->blocks, tape->blocks.count + 1));
    size_t capacity = MAX(tape->block_size, VARINT_MAX_BYTES + size);
    karst_tape_block *block = karst_allocate(tape->heap, sizeof *block + capacity);
    if (!block) {
        return FAIL_MEMORY();
    }
    *block = (karst_tape_block){.capacity = capacity};
    release_block(tape, tape->spare);
    tape->spare = block;
    tape->bytes += capacity;
    return KARST_OK;
}

size_t karst_tape_add(karst_tape *tape, uint64_t sequence, const karst_bytes *string) {
    karst_tape_block *block = newest_block(tape);
    if (!has_room(block, string->count)) {
        block = tape->spare;
        block->first = sequence;
        tape->blocks.items[tape->blocks.count++] = block;
        tape->spare = NULL;
    }
    uint8_t *start = block->bytes + block->used;
    size_t size = (size_t)(put_string(start, string->items, string->count) - start);
    block->used += size;
    block->last = sequence;
    return size;
}

void karst_tape_trim(karst_tape *tape, size_t bytes, uint64_t sequence) {
    karst_tape_block **blocks = tape->blocks.items;
    size_t dropped = 0;
    while (tape->bytes > bytes && dropped + 1 < tape->blocks.count &&
           blocks[dropped]->last <= sequence) {
        release_block(tape, blocks[dropped++]);
    }
    if (dropped != 0) {
        tape->blocks.count -= dropped;
        memmove(blocks, blocks + dropped, tape->blocks.count * sizeof(karst_tape_block *));
    }
}

const karst_tape_block *karst_tape_find(const karst_tape *tape, uint64_t sequence) {
    size_t low = 0;
    size_t high = tape->blocks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const karst_tape_block *block = tape->blocks.items[middle];
        if (block->last < sequence) {
            low = middle + 1;
        } else if (block->first > sequence) {
            high = middle;
        } else {
            return block;
        }
    }
    return NULL;
}

static void rewind_run(karst_run *run) {
    run->index = 0;
    run->rest = reader_of(run->bytes.items, run->bytes.count);
}

bool karst_run_open(karst_run *run, uint64_t last) {
    uint64_t count = 0;
    for (rewind_run(run); run->rest.left != 0; count++) {
        take_string(&run->rest);
    }
    run->count = run->rest.failed || count > last ? 0 : count;
    run->first = last - run->count + 1;
    rewind_run(run);
    return run->count != 0;
}

karst_reader karst_run_string(karst_run *run, uint64_t sequence) {
    if (sequence - run->first < run->index) {
        rewind_run(run);
    }
    karst_reader string;
    do {
        string = take_string(&run->rest);
    } while (run->index++ < sequence - run->first);
    return string;
}

// What a fuzz target defines. fuzz.c drives it, and checks what must hold for any input.
#ifndef KARST_TESTS_FUZZ_H
#define KARST_TESTS_FUZZ_H

#include "support/test.h"

enum { MOST_INPUT_BYTES = 4096 };

// No input of that size may make the reader hold more.
extern const size_t most_held_bytes;

// Writes a sound input into MOST_INPUT_BYTES, and gives its size.
size_t write_seed(uint64_t *random, uint8_t *bytes);

// Reads an input, and releases all that it has made.
karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator);

#endif

// What a fuzz target defines: a list of readers, of which an input's first byte chooses one. fuzz.c
// drives them, and checks what must hold for any input.
#ifndef KARST_TESTS_FUZZ_H
#define KARST_TESTS_FUZZ_H

#include "base/bytes.h"
#include "support/test.h"

enum { MOST_SEED_BYTES = 4000, MOST_INPUT_BYTES = 4096 };

typedef struct fuzz_reader {
    const char *name;
    // Writes a sound input, and gives its end.
    uint8_t *(*put_seed)(uint8_t *out, uint64_t *random);
    // Reads an input, uses what it takes, and releases all that it has made.
    karst_result (*read)(karst_reader input, const karst_allocator *allocator);
    size_t most_mebibytes; // That an input may make it hold.
    bool is_rationed;      // A sound input may ask for more, so allocation fails at that bound.
    int seeds;             // In the quick test, which damages each 40 times.
    const char *words;     // Optional. Parted by spaces, to be put into inputs.
} fuzz_reader;

// Ends with one that has no name.
extern const fuzz_reader fuzz_readers[];

// An input of several parts has marks between them. Unlike lengths, those outlast an insertion.
uint8_t *put_section_end(uint8_t *out);
karst_reader take_section(karst_reader *input);

static inline uint8_t *put_text(uint8_t *out, const char *text) {
    return put_bytes(out, text, strlen(text));
}

#define ONE_OF(random, array) (array)[random_next(random) % COUNT_OF(array)]

// It must be UTF-8 that cannot steer a terminal.
void assert_printable(const char *text);

// For what may fail only for want of its ration.
static inline karst_result must_work(karst_result result) {
    assert_ok(result == KARST_ERROR_MEMORY ? KARST_OK : result);
    return result;
}

typedef struct scratch_path {
    char text[400];
} scratch_path;

// A path in a folder that goes with the program, and a file written there.
scratch_path path_in_scratch(const char *name);
scratch_path write_scratch(const char *name, karst_reader bytes);

#endif

// Feeds a target's readers with damaged inputs: libFuzzer's, or a fixed series.
#include "fuzz/fuzz.h"

#include "support/allocator.h"

#include <ctype.h>
#include <signal.h>
#include <sys/time.h>

typedef struct guard {
    const fuzz_reader *reader;
    test_allocator counted;
    karst_allocator inner;
} guard;

static void *allocate_within_bound(void *user, size_t size) {
    guard *watch = user;
    size_t held = (size_t)counter_get(&watch->counted.bytes) + size;
    size_t most = watch->reader->most_mebibytes << 20;
    if (held > most && watch->reader->is_rationed) {
        return NULL;
    }
    assert_in_range(held, 0, most);
    return watch->inner.allocate(watch->inner.user, size);
}

static void release(void *user, void *block, size_t size) {
    guard *watch = user;
    watch->inner.release(watch->inner.user, block, size);
}

// The reader keeps to its memory and gives it all back, and a refusal has a printable message.
static bool is_accepted(const fuzz_reader *reader, karst_reader input) {
    guard watch = {.reader = reader};
    watch.inner = test_allocator_hooks(&watch.counted);
    karst_allocator hooks = {.allocate = allocate_within_bound, .release = release, .user = &watch};
    karst_set_error("%s", "");
    karst_result result = reader->read(input, &hooks);
    assert_int_equal(counter_get(&watch.counted.bytes), 0);
    assert_true(result == KARST_OK || karst_last_error()[0] != '\0');
    assert_printable(karst_last_error());
    return result == KARST_OK;
}

static bool is_in_word(uint8_t byte) {
    return isalnum(byte) || byte == '_' || byte == '.' || byte == '-';
}

// Puts in one of some words, half of the time in the place of another, and gives the new size.
static size_t insert_word(const char *words, uint64_t *random, uint8_t *bytes, size_t size,
                          size_t room) {
    const char *word = words + random_next(random) % strlen(words);
    while (word > words && word[-1] != ' ') {
        word--;
    }
    size_t length = strcspn(word, " "), at = random_next(random) % (size + 1);
    size_t cut = 0;
    if (random_next(random) % 2) {
        while (at > 0 && is_in_word(bytes[at - 1])) {
            at--;
        }
        while (at + cut < size && is_in_word(bytes[at + cut])) {
            cut++;
        }
    } else {
        length += word[length] == ' ' && random_next(random) % 2;
    }
    if (size - cut + length > room) {
        return size;
    }
    memmove(bytes + at + length, bytes + at + cut, size - at - cut);
    put_bytes(bytes + at, word, length);
    return size - cut + length;
}

#ifdef KARST_FUZZ

enum { MOST_SECONDS = 20 }; // For one input. libFuzzer's own limit counts the time of others too.

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const fuzz_reader *reader_for(uint8_t choice) {
    size_t count = 1;
    while (fuzz_readers[count].name) {
        count++;
    }
    return &fuzz_readers[choice % count];
}

static void give_up(int number) {
    (void)number;
    abort();
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libFuzzer's.
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    (void)signal(SIGVTALRM, give_up);
    return setenv("CMOCKA_TEST_ABORT", "1", 1); // Otherwise a failed check keeps its message.
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size != 0 && size <= MOST_INPUT_BYTES) {
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MOST_SECONDS}, NULL);
        (void)is_accepted(reader_for(bytes[0]), reader_of(bytes + 1, size - 1));
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    }
    return 0;
}

// Now and then it starts from a sound input, so no corpus is needed.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    uint64_t random = seed;
    if (room >= MOST_INPUT_BYTES && random_next(&random) % 32 == 0) {
        bytes[0] = (uint8_t)random_next(&random);
        return (size_t)(reader_for(bytes[0])->put_seed(bytes + 1, &random) - bytes);
    }
    const char *words = size != 0 ? reader_for(bytes[0])->words : NULL;
    if (words && random_next(&random) % 4 == 0) {
        return 1 + insert_word(words, &random, bytes + 1, size - 1, room - 1);
    }
    return LLVMFuzzerMutate(bytes, size, room);
}

#else

// Gives the new size, which is never 0.
static size_t damage(const fuzz_reader *reader, uint64_t *random, uint8_t *bytes, size_t size) {
    static const uint8_t edges[] = {0, 1, 0x1B, '-', '9', 'e', 0x7F, 0x80, 0xFF};
    if (reader->words && random_next(random) % 3 == 0) {
        return insert_word(reader->words, random, bytes, size, MOST_INPUT_BYTES);
    }
    size_t at = random_next(random) % size, other = random_next(random) % size;
    switch (random_next(random) % 8) {
    case 0:
        return at + 1;
    case 1:
        memmove(bytes + at, bytes + other, size - MAX(at, other));
        break;
    case 2:
    case 3:
        bytes[at] ^= (uint8_t)(1 << other % 8);
        break;
    default:
        bytes[at] = edges[other % sizeof edges];
    }
    return size;
}

static void sound_inputs_are_read_and_damaged_ones_do_no_harm(void **state) {
    enum { VARIANTS = 40 };
    const fuzz_reader *reader = *state;
    uint64_t random = 1;
    int refused = 0;
    for (int i = 0; i < reader->seeds; i++) {
        uint8_t seed[MOST_INPUT_BYTES], bytes[MOST_INPUT_BYTES];
        size_t seed_size = (size_t)(reader->put_seed(seed, &random) - seed);
        assert_in_range(seed_size, 1, MOST_SEED_BYTES);
        if (!is_accepted(reader, reader_of(seed, seed_size))) {
            fail_msg("seed %d is refused: %s", i, karst_last_error());
        }
        for (int variant = 0; variant < VARIANTS; variant++) {
            size_t size = seed_size;
            memcpy(bytes, seed, size);
            for (int blow = 0; blow <= variant % 3; blow++) {
                size = damage(reader, &random, bytes, size);
            }
            // A block of its own, so that a sanitizer sees a read past its end.
            uint8_t *exact = malloc(size);
            assert_non_null(exact);
            refused += !is_accepted(reader, reader_of(memcpy(exact, bytes, size), size));
            free(exact);
        }
    }
    assert_in_range(refused, reader->seeds, reader->seeds * VARIANTS - 1);
}

int main(void) {
    int failures = 0;
    for (const fuzz_reader *reader = fuzz_readers; reader->name; reader++) {
        const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(
            sound_inputs_are_read_and_damaged_ones_do_no_harm, (void *)reader)};
        print_message("The reader of %s\n", reader->name);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}

#endif

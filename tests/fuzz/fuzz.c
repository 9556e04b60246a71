// Feeds a reader with damaged inputs: libFuzzer's, or a fixed series.
#include "fuzz/fuzz.h"

#include "base/atomic.h"
#include "support/allocator.h"

typedef struct guard {
    test_allocator counted;
    karst_allocator inner;
} guard;

static void *allocate_within_bound(void *user, size_t size) {
    guard *watch = user;
    assert_in_range((size_t)counter_get(&watch->counted.bytes) + size, 0, most_held_bytes);
    return watch->inner.allocate(watch->inner.user, size);
}

static void release(void *user, void *block, size_t size) {
    guard *watch = user;
    watch->inner.release(watch->inner.user, block, size);
}

// The reader keeps to its memory and gives it all back, and a message is safe to print.
static bool is_accepted(const uint8_t *bytes, size_t size) {
    guard watch = {0};
    watch.inner = test_allocator_hooks(&watch.counted);
    karst_allocator hooks = {.allocate = allocate_within_bound, .release = release, .user = &watch};
    karst_result result = read_input(bytes, size, &hooks);
    assert_int_equal(counter_get(&watch.counted.bytes), 0);
    for (const char *next = karst_last_error(); result != KARST_OK && *next; next++) {
        if ((unsigned char)*next < ' ' || *next == 0x7F) {
            fail_msg("a control character in: %s", karst_last_error());
        }
    }
    return result == KARST_OK;
}

#ifdef KARST_FUZZ

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    (void)is_accepted(bytes, size < MOST_INPUT_BYTES ? size : MOST_INPUT_BYTES);
    return 0;
}

// Now and then it starts from a sound input, so no corpus is needed.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    uint64_t random = seed;
    bool starts_anew = room >= MOST_INPUT_BYTES && random_next(&random) % 64 == 0;
    return starts_anew ? write_seed(&random, bytes) : LLVMFuzzerMutate(bytes, size, room);
}

#else

// Gives the new size.
static size_t damage(uint64_t *random, uint8_t *bytes, size_t size) {
    static const uint8_t edges[] = {0, 1, 0x1B, '-', '9', 'e', 0x7F, 0x80, 0xFF};
    size_t at = random_next(random) % size, other = random_next(random) % size;
    switch (random_next(random) % 8) {
    case 0:
        return at + 1;
    case 1:
        memmove(bytes + at, bytes + other, size - (at > other ? at : other));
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

TEST(sound_inputs_are_read_and_damaged_ones_do_no_harm) {
    enum { SEEDS = 24, VARIANTS = 40 };
    uint64_t random = 1;
    int refused = 0;
    for (int i = 0; i < SEEDS; i++) {
        uint8_t seed[MOST_INPUT_BYTES], bytes[MOST_INPUT_BYTES];
        size_t seed_size = write_seed(&random, seed);
        assert_true(is_accepted(seed, seed_size));
        for (int variant = 0; variant < VARIANTS; variant++) {
            size_t size = seed_size;
            memcpy(bytes, seed, size);
            for (int blow = 0; blow <= variant % 3; blow++) {
                size = damage(&random, bytes, size);
            }
            // A block of its own, so that a sanitizer sees a read past its end.
            uint8_t *exact = malloc(size);
            assert_non_null(exact);
            refused += !is_accepted(memcpy(exact, bytes, size), size);
            free(exact);
        }
    }
    assert_in_range(refused, SEEDS, SEEDS * VARIANTS - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_inputs_are_read_and_damaged_ones_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif

// What every test program starts with: cmocka, checks on results, and seeded random numbers.
#ifndef KARST_TESTS_TEST_H
#define KARST_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <karst/base.h>

// Defines a test that takes no state.
#define TEST(name)                                                                                 \
    static void name##_body(void);                                                                 \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        name##_body();                                                                             \
    }                                                                                              \
    static void name##_body(void)

#define assert_ok(call) check_result(call, KARST_OK, "", __FILE__, __LINE__)

// The call must fail with `result`, and with a message that holds `words`.
#define assert_fails(call, result, words) check_result(call, result, words, __FILE__, __LINE__)

static inline void check_result(karst_result got, karst_result expected, const char *words,
                                const char *file, int line) {
    if (got != expected || !strstr(karst_last_error(), words)) {
        print_error("result %d (\"%s\"), expected %d (\"%s\")\n", got, karst_last_error(), expected,
                    words);
        _fail(file, line);
        abort(); // Not reached; it tells analysers so.
    }
}

// SplitMix64 (Steele, Lea and Flood). The state is the seed.
static inline uint64_t random_next(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

// A number in [low, high].
static inline int32_t random_between(uint64_t *state, int32_t low, int32_t high) {
    return (int32_t)(low + (int64_t)(random_next(state) % (uint64_t)((int64_t)high - low + 1)));
}

#endif

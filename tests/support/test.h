// What every test program starts with: cmocka, checks on results, and seeded random numbers.
#ifndef KARST_TESTS_TEST_H
#define KARST_TESTS_TEST_H

#include "support/random.h"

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

// KARST_TESTS may hold a pattern, such as *pinned*, which picks a program's tests by name.
#undef cmocka_run_group_tests
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    (cmocka_set_test_filter(getenv("KARST_TESTS")),                                                \
     cmocka_run_group_tests_name(#tests, tests, setup, teardown))

// cmocka does not declare that a failure ends the test, so analysers would follow the NULL.
#undef assert_non_null
#define assert_non_null(pointer)                                                                   \
    ((pointer) ? (void)0 : (_assert_true(0, #pointer, __FILE__, __LINE__), abort()))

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

#endif

// 128-bit arithmetic.
#include "base/wide.h"
#include "support/test.h"

#include <fenv.h>

TEST(roots_are_exact_around_squares_in_every_rounding_mode) {
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    uint64_t random = 1;
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        fesetround(modes[mode]);
        for (int round = 0; round < 10000; round++) {
            uint64_t root = random_next(&random) >> round % 64 | 1;
            karst_wide just_below = wide_multiply(root - 1, root + 1);
            assert_int_equal(karst_wide_root(wide_multiply(root, root)), root);
            assert_int_equal(karst_wide_root(just_below), root - 1);
        }
        assert_int_equal(karst_wide_root((karst_wide){UINT64_MAX, UINT64_MAX}), UINT64_MAX);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_are_exact_around_squares_in_every_rounding_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

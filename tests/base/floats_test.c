// The arithmetic that every pinned hash of floats rests on. If that differs, this says how.
#include "base/floats.h"
#include "support/denormals.h"
#include "support/test.h"

#include <fenv.h>

typedef struct mode {
    bool rounds_up, flushes;
} mode;

static void find_mode(void *found) {
    volatile float one = 1;
    volatile float sum = one + 0x1p-30F;
    *(mode *)found = (mode){sum > 1, denormals_are_flushed()};
}

TEST(the_mode_is_pinned_for_a_call_and_then_given_back) {
    mode inside, after;
    assert_int_equal(fesetround(FE_UPWARD), 0);
    const bool flushes = flush_denormals(true);
    karst_with_standard_floats(find_mode, &inside);
    find_mode(&after);
    flush_denormals(false);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    assert_false(inside.rounds_up || inside.flushes);
    assert_true(after.rounds_up);
    assert_int_equal(after.flushes, flushes);
}

// (1 + e)(1 - e) = 1 - e², which rounds to 1. A fused or a wider sum would keep the e².
TEST(products_are_pinned_to_their_type_before_they_are_added) {
    volatile float above = 1 + 0x1p-13F, below = 1 - 0x1p-13F;
    volatile double just_above = 1 + 0x1p-28, just_below = 1 - 0x1p-28;
    assert_true(above * below - 1 == 0);
    assert_true(just_above * just_below - 1 == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mode_is_pinned_for_a_call_and_then_given_back),
        cmocka_unit_test(products_are_pinned_to_their_type_before_they_are_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

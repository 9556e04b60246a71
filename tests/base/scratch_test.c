// The rule for giving scratch memory back.
#include "base/scratch.h"

#include "support/test.h"

enum { LARGE = 1 << 20, LONG_RUN = 10 * SCRATCH_PATIENCE };

// Gives the first turn at which memory is due, among jobs of one size, or 0.
static uint32_t first_due(karst_scratch_use *use, size_t bytes) {
    for (uint32_t turn = 1; turn <= LONG_RUN; turn++) {
        if (scratch_is_due(use)) {
            return turn;
        }
        scratch_note(use, bytes);
    }
    return 0;
}

TEST(memory_is_due_once_after_a_lull_of_jobs_of_half_the_size) {
    karst_scratch_use use = {0};
    scratch_note(&use, LARGE);
    assert_int_equal(first_due(&use, LARGE / 2), SCRATCH_PATIENCE);
    assert_int_equal(first_due(&use, LARGE / 2), 0);
}

TEST(small_jobs_and_those_that_recur_keep_their_memory) {
    karst_scratch_use use = {0};
    scratch_note(&use, SCRATCH_SMALL_BYTES);
    assert_int_equal(first_due(&use, 0), 0);
    for (uint32_t turn = 0; turn < LONG_RUN; turn++) {
        assert_false(scratch_is_due(&use));
        scratch_note(&use, turn % (SCRATCH_PATIENCE - 1) == 0 ? LARGE - turn : 0);
    }
}

static bool keeps_list(size_t capacity, size_t count) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    ARRAY(uint32_t) list = {0};
    assert_ok(ARRAY_RESERVE(&heap, &list, capacity));
    list.count = count;
    SCRATCH_CLEAR(&heap, &list);
    assert_int_equal(list.count, 0);
    bool is_kept = counter_get(&heap.bytes) != 0;
    ARRAY_RELEASE(&heap, &list);
    return is_kept;
}

TEST(a_list_is_released_only_if_it_is_large_and_was_mostly_unused) {
    assert_true(keeps_list(SCRATCH_SMALL_BYTES / sizeof(uint32_t), 0));
    assert_true(keeps_list(LARGE, LARGE / 4));
    assert_false(keeps_list(LARGE, LARGE / 4 - 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_due_once_after_a_lull_of_jobs_of_half_the_size),
        cmocka_unit_test(small_jobs_and_those_that_recur_keep_their_memory),
        cmocka_unit_test(a_list_is_released_only_if_it_is_large_and_was_mostly_unused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

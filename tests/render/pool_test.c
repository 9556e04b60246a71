// The allocator of the mirror's memory, against a plain array of who owns each unit.
#include "render/pool.h"
#include "support/test.h"

enum { START = 100, UNITS = 40000, BLOCKS = 200 };

static void hand_over(bool *taken, const pool_range *range, bool to_user) {
    assert_true(range->offset >= START && range->offset + range->size <= START + UNITS);
    size_t clashes = 0;
    for (uint32_t i = 0; i < range->size; i++) {
        clashes += taken[range->offset - START + i] == to_user;
        taken[range->offset - START + i] = to_user;
    }
    assert_int_equal(clashes, 0);
}

static uint32_t longest_gap(const bool *taken) {
    uint32_t longest = 0;
    for (uint32_t i = 0, run = 0; i < UNITS; i++) {
        run = taken[i] ? 0 : run + 1;
        longest = MAX(longest, run);
    }
    return longest;
}

TEST(blocks_never_overlap_and_merge_back_into_one) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_range_pool pool;
    assert_ok(karst_pool_init(&pool, &heap, START, UNITS));
    bool *taken = calloc(UNITS, sizeof *taken);
    pool_block blocks[BLOCKS] = {0};
    uint64_t random = 1;
    size_t refusals = 0;
    for (int turn = 0; turn < 20000; turn++) {
        pool_block *block = &blocks[random_next(&random) % BLOCKS];
        if (*block) {
            hand_over(taken, pool_range_of(&pool, *block), false);
            karst_pool_give_back(&pool, *block);
        }
        uint32_t size = (uint32_t)random_between(&random, 1, 1 << random_between(&random, 0, 12));
        assert_ok(karst_pool_take(&pool, size, block));
        if (*block) {
            assert_int_equal(pool_range_of(&pool, *block)->size, size);
            hand_over(taken, pool_range_of(&pool, *block), true);
        } else {
            // A bin spans an eighth, and only a gap in the size's own bin may be overlooked.
            assert_true(longest_gap(taken) <= size + size / 8);
            refusals++;
        }
    }
    assert_true(refusals > 100);

    for (size_t i = 0; i < BLOCKS; i++) {
        karst_pool_give_back(&pool, blocks[i]);
    }
    assert_int_equal(pool.used, 0);
    assert_ok(karst_pool_take(&pool, UNITS, &blocks[0]));
    assert_int_equal(pool_range_of(&pool, blocks[0])->offset, START);
    assert_true(pool.ranges.count <= 2 * BLOCKS + 2);
    karst_pool_release(&pool);
    free(taken);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_never_overlap_and_merge_back_into_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

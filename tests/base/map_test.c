// The hash map, against a plain array.
#include "base/map.h"
#include "support/test.h"

TEST(random_puts_and_removals_agree_with_an_array) {
    enum { KEYS = 300 };
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_map map;
    karst_map_init(&map, &heap, sizeof(uint64_t));
    uint64_t expected[KEYS] = {0};
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        int32_t chosen = random_between(&random, 0, KEYS - 1);
        int32_t key[4] = {chosen, -chosen, 0, 0};
        if (random_next(&random) & 1) {
            uint64_t *value = karst_map_put(&map, key);
            assert_int_equal(*value, expected[chosen]);
            *value = expected[chosen] = random_next(&random) | 1;
        } else {
            karst_map_remove(&map, key);
            expected[chosen] = 0;
            assert_null(karst_map_find(&map, key));
        }
    }
    size_t present = 0;
    for (int32_t i = 0; i < KEYS; i++) {
        const uint64_t *value = karst_map_find(&map, (int32_t[4]){i, -i, 0, 0});
        assert_int_equal(value ? *value : 0, expected[i]);
        present += value != NULL;
    }
    assert_int_equal(map.count, present);
    karst_map_release(&map);
    assert_int_equal(counter_get(&heap.bytes), 0);
}

TEST(a_cleared_map_forgets_every_key_however_full_it_was) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_map map;
    karst_map_init(&map, &heap, 0);
    for (uint64_t count = 1024; count != 0; count /= 2) {
        for (uint64_t i = 0; i < count; i++) {
            assert_null(karst_map_find(&map, (uint64_t[2]){i, 0}));
            assert_non_null(karst_map_put(&map, (uint64_t[2]){i, 0}));
        }
        assert_int_equal(map.count, count);
        karst_map_clear(&map);
        for (size_t i = 0; i < 2 * map.capacity; i++) {
            assert_int_equal(map.buckets[i], 0);
        }
    }
    karst_map_release(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cleared_map_forgets_every_key_however_full_it_was),
        cmocka_unit_test(random_puts_and_removals_agree_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Prefabs: copying, variants, their bytes, and placing them during generation.
#include "edit/site.h"
#include "support/allocator.h"

static void assert_holds(karst_world *world, karst_int3 voxel, const char *name) {
    karst_material expected, found;
    assert_ok(karst_world_find_material(world, name, &expected));
    assert_ok(karst_world_get(world, voxel, &found));
    assert_int_equal(found, expected);
}

static uint64_t count_of(karst_world *world, karst_box box, karst_material material) {
    uint64_t counts[8];
    assert_ok(karst_world_count(world, box, counts, COUNT_OF(counts)));
    return counts[material];
}

TEST(quarter_turns_reach_24_rotations_and_four_are_none) {
    for (karst_rotation rotation = 0; rotation < KARST_ROTATIONS; rotation++) {
        for (karst_axis axis = KARST_AXIS_X; axis <= KARST_AXIS_Z; axis++) {
            karst_rotation turned = rotation;
            for (int quarters = 1; quarters <= 4; quarters++) {
                turned = karst_turn(turned, axis, 1);
                assert_int_equal(turned == rotation, quarters == 4);
                assert_int_equal(turned, karst_turn(rotation, axis, quarters - 8));
            }
        }
    }
    assert_int_equal(karst_turn(0, KARST_AXIS_Y, 3), 3);
}

TEST(a_generated_prefab_lies_where_its_turns_take_each_voxel) {
    uint64_t random = 1;
    uint32_t seen = 0;
    for (int round = 0; round < 150; round++) {
        karst_box box = {random_voxel(&random, box_cube(int3_splat(-12), 12)),
                         random_voxel(&random, box_cube(int3_splat(1), 12))};
        karst_prefab *prefab = random_prefab(&random, box, round % 2 ? 3 : 40, NULL);
        site place = {prefab, {random_voxel(&random, around_zero(20)), 0, round % 3 == 0}};
        karst_axis axes[7];
        size_t turns = 4 + round % 4;
        for (size_t i = 0; i < turns; i++) {
            axes[i] = (karst_axis)random_between(&random, 0, 2);
            place.placement.rotation = karst_turn(place.placement.rotation, axes[i], 1);
        }
        seen |= 1U << place.placement.rotation;
        karst_world *world = generate(&place, around_zero(40), false);
        uint64_t rock = box_volume(around_zero(40));
        FOR_EACH_IN_BOX (at, box) {
            karst_int3 voxel = at;
            for (size_t i = 0; i < turns; i++) {
                voxel = quarter_turn(voxel, axes[i]);
            }
            bool stays = !place.placement.keeps_air && karst_prefab_get(prefab, at) == KARST_AIR;
            karst_material_desc desc = material_at(prefab, at);
            assert_holds(world, int3_add(voxel, place.placement.at), stays ? "rock" : desc.name);
            rock -= !stays;
        }
        assert_int_equal(count_of(world, around_zero(40), KARST_ROCK), rock);
        karst_world_destroy(world);
        karst_prefab_release(prefab);
    }
    assert_int_equal(seen, (1U << KARST_ROTATIONS) - 1);
}

TEST(a_copy_outlives_its_world_and_has_its_hash) {
    const karst_box box = {{-37, -70, -5}, {41, 3, 66}};
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *cave = make_world_of(&karst_cave_generator, box, NULL, smooth);
        uint64_t hash = hash_of(cave, box);
        karst_prefab *copy;
        assert_fails(karst_world_copy(cave, around_zero(200), box.min, &copy),
                     KARST_ERROR_NOT_LOADED, "not loaded");
        assert_ok(karst_world_copy(cave, box, int3_splat(0), &copy));
        karst_world_destroy(cave);
        karst_world *again = make_prefab_world(copy, smooth);
        assert_ok(karst_world_load(again, around_zero(128), NULL));
        assert_int_equal(hash_of(again, around_zero(128)), hash);
        karst_world_destroy(again);
        karst_prefab_release(copy);
    }
}

TEST(a_variant_moves_the_origin_or_renames_entries) {
    uint64_t random = 2;
    const karst_int3 origin = {3, -100, 17};
    const karst_prefab_mapping mappings[] = {{1, "Ore"}, {2, "air"}, {99, "unused"}, {3, "a b"}};
    karst_prefab *prefab = random_prefab(&random, around_zero(6), 3, NULL);
    karst_prefab *moved, *mapped;
    assert_fails(karst_prefab_with_origin(prefab, int3_splat(INT32_MIN), &moved), KARST_ERROR_LIMIT,
                 "origin");
    assert_ok(karst_prefab_with_origin(prefab, origin, &moved));
    assert_fails(karst_prefab_with_materials(moved, mappings, 4, &mapped), KARST_ERROR_ARGUMENT,
                 "no space");
    assert_ok(karst_prefab_with_materials(moved, mappings, 3, &mapped));
    karst_prefab_release(moved);
    karst_world *world = make_prefab_world(mapped, false);
    const char *const names[] = {"air", "ore", "air", "part3"};
    FOR_EACH_IN_BOX (at, around_zero(6)) {
        assert_holds(world, int3_subtract(at, origin), names[karst_prefab_get(prefab, at)]);
    }
    karst_world_destroy(world);
    karst_prefab_release(prefab);
    karst_prefab_release(mapped);
}

TEST(the_extent_of_a_world_holds_its_prefab_and_all_that_was_built) {
    uint64_t random = 3;
    karst_prefab *prefab = random_prefab(&random, around_zero(5), 3, NULL);
    karst_world *world = make_prefab_world(prefab, false);
    karst_box extent;
    assert_ok(karst_world_extent(world, &extent));
    assert_same_box(extent, around_zero(5));
    karst_op op = op_on_box(box_cube((karst_int3){1000, 0, 0}, 3), KARST_FILL, 1);
    op.load_first = true;
    must_apply(world, op);
    assert_ok(karst_world_extent(world, &extent));
    assert_same_box(extent, ((karst_box){{-5, -5, -5}, {1008, 8, 8}}));
    karst_world_destroy(world);
    karst_prefab_release(prefab);
    world = make_world(&karst_solid_generator, around_zero(1));
    assert_fails(karst_world_extent(world, &extent), KARST_ERROR_LIMIT, "endless");
    karst_world_destroy(world);
}

TEST(damaged_bytes_are_refused_or_give_a_prefab_that_can_be_placed) {
    uint64_t random = 4;
    karst_prefab *prefab = random_prefab(&random, (karst_box){{-2, 0, 0}, {2, 3, 3}}, 3, NULL);
    const void *bytes;
    size_t size;
    assert_ok(karst_prefab_bytes(prefab, &bytes, &size));
    uint8_t *copy = malloc(size);
    size_t refused = 0;
    for (size_t i = 0; i < size; i++) {
        memcpy(copy, bytes, size);
        copy[i] ^= (uint8_t)(1U << random_next(&random) % 8);
        karst_prefab *damaged;
        if (karst_prefab_decode(copy, size, NULL, &damaged) == KARST_OK) {
            karst_world_destroy(generate(&(site){damaged, {.rotation = 7}}, around_zero(1), true));
            karst_prefab_release(damaged);
        } else {
            refused++;
        }
    }
    assert_true(refused > size / 2);
    free(copy);
    karst_prefab_release(prefab);
}

TEST(a_failed_allocation_leaves_nothing_behind) {
    uint64_t random = 5;
    karst_prefab *prefab = random_prefab(&random, around_zero(3), 3, NULL);
    const void *bytes, *again = "";
    size_t size, size_again = 0;
    assert_ok(karst_prefab_bytes(prefab, &bytes, &size));
    test_allocator counter = {0};
    karst_allocator allocator = test_allocator_hooks(&counter);
    for (int64_t turn = 1, failed = true; failed; turn++) {
        test_allocator_fail_at(&counter, turn);
        karst_prefab *decoded = NULL, *variant = NULL;
        karst_result result = karst_prefab_decode(bytes, size, &allocator, &decoded);
        result = result ? result : karst_prefab_with_materials(decoded, NULL, 0, &variant);
        result = result ? result : karst_prefab_bytes(variant, &again, &size_again);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_true(failed || (size_again == size && memcmp(again, bytes, size) == 0));
        karst_prefab_release(decoded);
        karst_prefab_release(variant);
        assert_int_equal(counter_get(&counter.bytes), 0);
    }
    karst_prefab_release(prefab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quarter_turns_reach_24_rotations_and_four_are_none),
        cmocka_unit_test(a_generated_prefab_lies_where_its_turns_take_each_voxel),
        cmocka_unit_test(a_copy_outlives_its_world_and_has_its_hash),
        cmocka_unit_test(a_variant_moves_the_origin_or_renames_entries),
        cmocka_unit_test(the_extent_of_a_world_holds_its_prefab_and_all_that_was_built),
        cmocka_unit_test(damaged_bytes_are_refused_or_give_a_prefab_that_can_be_placed),
        cmocka_unit_test(a_failed_allocation_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Counts, hashes, the coarse grid and materials.
#include "support/allocator.h"
#include "support/worlds.h"

#include <stdio.h>

static karst_material_desc named(const char *name) {
    karst_material_desc desc = karst_material_defaults();
    (void)snprintf(desc.name, sizeof desc.name, "%s", name);
    return desc;
}

TEST(counts_and_the_coarse_grid_agree_with_single_voxels) {
    karst_world *world = make_world(&karst_level_generator, around_zero(128));
    uint64_t random = 1;
    for (int round = 0; round < 20; round++) {
        karst_box box =
            box_cube(random_voxel(&random, box_cube(int3_splat(-20), 100)), 3 + 2 * round);
        karst_box bricks = box_coarsen(box, 3);
        karst_box whole = box_scale(bricks, 8);
        karst_material *voxels = read_voxels(world, box);
        uint64_t expected[KARST_WATER + 1] = {0};
        uint16_t expected_solid[7 * 7 * 7] = {0};
        FOR_EACH_IN_BOX (at, whole) {
            karst_material material;
            assert_ok(karst_world_get(world, at, &material));
            if (material != KARST_AIR) {
                expected_solid[box_index(bricks, int3_shift_down(at, 3))]++;
            }
            if (box_holds(box, at)) {
                expected[material]++;
                assert_true(voxels[box_index(box, at)] == material);
            }
        }
        uint64_t counts[COUNT_OF(expected)];
        uint16_t solid[COUNT_OF(expected_solid)] = {0};
        assert_ok(karst_world_count(world, box, counts, COUNT_OF(counts)));
        assert_ok(karst_world_read_coarse(world, bricks, solid));
        assert_memory_equal(counts, expected, sizeof counts);
        assert_memory_equal(solid, expected_solid, sizeof solid);
        free(voxels);
    }
    karst_world_destroy(world);
}

TEST(unloaded_is_not_air_and_bad_regions_are_refused) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_material material;
    uint64_t value;
    assert_fails(karst_world_get(world, (karst_int3){0, 64, 0}, &material), KARST_ERROR_NOT_LOADED,
                 "not loaded");
    assert_fails(karst_world_count(world, around_zero(65), &value, 1), KARST_ERROR_NOT_LOADED,
                 "not loaded");
    assert_fails(karst_world_hash_region(world, around_zero(65), &value), KARST_ERROR_NOT_LOADED,
                 "not loaded");
    assert_fails(karst_world_load(world, around_zero(100000), NULL), KARST_ERROR_LIMIT,
                 "limit of 262144 chunks");
    assert_fails(karst_world_load(world, around_zero(-1), NULL), KARST_ERROR_ARGUMENT,
                 "ends before it starts");
    assert_fails(karst_world_load(world, box_cube(int3_splat(KARST_COORDINATE_LIMIT), 1), NULL),
                 KARST_ERROR_LIMIT, "coordinate limit");
    assert_ok(karst_world_unload(world, box_cube(int3_splat(0), 1)));
    assert_false(karst_world_is_loaded(world, around_zero(1)));
    assert_true(karst_world_is_loaded(world, box_cube(int3_splat(-64), 64)));
    assert_false(karst_world_is_loaded(world, box_cube(int3_splat(KARST_COORDINATE_LIMIT), 1)));
    assert_non_null(strstr(karst_last_error(), "coordinate limit")); // Asking is no failure.
    assert_false(karst_world_bounds(world, NULL));
    karst_world_destroy(world);
}

TEST(unloading_works_with_no_memory_to_spare) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_with(&karst_solid_generator, around_zero(128), &hooks);
    test_allocator_fail_at(&allocator, 1);
    assert_ok(karst_world_unload(world, around_zero(128)));
    assert_false(test_allocator_disarm(&allocator));
    assert_false(karst_world_is_loaded(world, around_zero(1)));
    karst_world_destroy(world);
}

TEST(a_hash_follows_names_and_content_but_not_ids_or_history) {
    const karst_box box = {{-30, -17, -9}, {41, 22, 50}};
    const karst_material_desc reordered[] = {named("gold"), named("ORE"), named("rock")};
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_cave_generator;
    desc.seed = 1;
    desc.materials = reordered;
    desc.material_count = COUNT_OF(reordered);
    karst_world *other;
    assert_ok(karst_world_create(&desc, &other));
    assert_ok(karst_world_load(other, box, NULL));
    karst_world *world = make_world(&karst_cave_generator, box);
    uint64_t hash = hash_of(world, box);
    assert_int_equal(hash_of(other, box), hash);

    karst_material *before = read_voxels(world, box);
    must_apply(world, op_on_box(around_zero(5), KARST_REPLACE, KARST_ORE));
    must_apply(other, op_on_box(around_zero(5), KARST_REPLACE, 2));
    assert_int_equal(karst_world_hash(other), karst_world_hash(world));
    assert_int_not_equal(hash_of(world, box), hash);
    assert_ok(karst_world_write(world, box, before, NULL));
    assert_int_equal(hash_of(world, box), hash);
    assert_int_equal(karst_world_hash(world), 0);

    // A voxel just outside the box shares a brick with it, and does not count.
    must_apply(world, op_on_box(box_cube(box.max, 1), KARST_REPLACE, KARST_WATER));
    assert_int_equal(hash_of(world, box), hash);
    karst_box left = {box.min, {8, box.max.y, box.max.z}};
    karst_box right = {{8, box.min.y, box.min.z}, box.max};
    assert_int_equal(hash_of(world, left) + hash_of(world, right), hash);
    free(before);
    karst_world_destroy(world);
    karst_world_destroy(other);
}

static int compare_hashes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint64_t));
}

TEST(every_single_voxel_gives_its_own_hash) {
    karst_box box = around_zero(8);
    karst_world *world = make_world(&karst_solid_generator, box);
    static uint64_t hashes[16 * 16 * 16];
    FOR_EACH_IN_BOX (at, box) {
        must_apply(world, op_on_box(box_cube(at, 1), KARST_CARVE, KARST_AIR));
        hashes[box_index(box, at)] = karst_world_hash(world);
        must_apply(world, op_on_box(box_cube(at, 1), KARST_FILL, KARST_ROCK));
    }
    qsort(hashes, COUNT_OF(hashes), sizeof *hashes, compare_hashes);
    for (size_t i = 1; i < COUNT_OF(hashes); i++) {
        assert_int_not_equal(hashes[i], hashes[i - 1]);
    }
    karst_world_destroy(world);
}

static karst_result fill_painted_brick(const karst_generate_request *request,
                                       karst_writer *writer) {
    uint16_t paint[512] = {[0] = 7, [511] = (uint16_t)request->seed};
    karst_write_uniform(writer, 0, request->materials[KARST_ROCK]);
    karst_write_channel(writer, 0, KARST_CHANNEL_PAINT, paint);
    return KARST_OK;
}

TEST(channels_count_in_hashes_and_the_feed_and_go_with_their_voxels) {
    karst_generator generator = karst_solid_generator;
    generator.is_uniform = NULL;
    generator.fill = fill_painted_brick;
    const karst_box brick = box_cube(int3_splat(0), 8);
    karst_world *painted = make_world(&generator, brick);
    karst_world *plain = make_world(&karst_solid_generator, brick);
    karst_feed *feed;
    assert_ok(karst_feed_create(painted, &feed));
    for (int32_t corner = 0; corner < 8; corner += 7) {
        assert_int_not_equal(hash_of(painted, brick), hash_of(plain, brick));
        assert_int_equal(hash_of(painted, box_cube(int3_splat(1), 6)),
                         hash_of(plain, box_cube(int3_splat(1), 6)));
        must_apply(painted, op_on_box(box_cube(int3_splat(corner), 1), KARST_CARVE, KARST_AIR));
        must_apply(plain, op_on_box(box_cube(int3_splat(corner), 1), KARST_CARVE, KARST_AIR));
    }
    assert_int_equal(hash_of(painted, brick), hash_of(plain, brick));
    karst_change changes[3];
    assert_int_equal(karst_feed_poll(feed, changes, 3, sizeof *changes), 3);
    assert_int_equal(changes[2].channels, 1 << KARST_CHANNEL_PAINT);
    karst_feed_destroy(feed);
    karst_world_destroy(painted);
    karst_world_destroy(plain);
}

TEST(the_material_table_checks_its_entries_and_fills_to_its_limit) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_material id;
    karst_material_desc desc = named("two words");
    assert_fails(karst_world_set_material(world, &desc, &id), KARST_ERROR_ARGUMENT, "no space");
    memcpy(desc.name, "a\xC2\x9B", sizeof "a\xC2\x9B");
    assert_fails(karst_world_set_material(world, &desc, &id), KARST_ERROR_ARGUMENT, "control");
    desc = named("caf\xE9");
    assert_fails(karst_world_set_material(world, &desc, &id), KARST_ERROR_ARGUMENT, "UTF-8");
    desc = named("Air");
    assert_fails(karst_world_set_material(world, &desc, &id), KARST_ERROR_ARGUMENT, "built in");
    desc = named("ROCK");
    desc.roughness = 2;
    assert_fails(karst_world_set_material(world, &desc, &id), KARST_ERROR_ARGUMENT, "roughness");
    desc.roughness = 0.5F;
    assert_ok(karst_world_set_material(world, &desc, &id));
    assert_ok(karst_world_get_material(world, KARST_ROCK, &desc));
    assert_string_equal(desc.name, "rock");
    assert_true(desc.roughness == 0.5F);

    for (uint32_t next = karst_world_material_count(world); next <= KARST_MAX_MATERIALS; next++) {
        (void)snprintf(desc.name, sizeof desc.name, "m%u", next);
        assert_int_equal(karst_world_set_material(world, &desc, &id),
                         next < KARST_MAX_MATERIALS ? KARST_OK : KARST_ERROR_LIMIT);
    }
    assert_ok(karst_world_find_material(world, "M65535", &id));
    assert_int_equal(id, 65535);
    assert_fails(karst_world_find_material(world, "gold", &id), KARST_ERROR_NOT_FOUND,
                 "unknown material \"gold\"");
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_and_the_coarse_grid_agree_with_single_voxels),
        cmocka_unit_test(unloaded_is_not_air_and_bad_regions_are_refused),
        cmocka_unit_test(unloading_works_with_no_memory_to_spare),
        cmocka_unit_test(a_hash_follows_names_and_content_but_not_ids_or_history),
        cmocka_unit_test(every_single_voxel_gives_its_own_hash),
        cmocka_unit_test(channels_count_in_hashes_and_the_feed_and_go_with_their_voxels),
        cmocka_unit_test(the_material_table_checks_its_entries_and_fills_to_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

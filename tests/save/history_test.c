// Undo, redo and replay, in a world without a file.
#include "save/files.h"
#include "support/allocator.h"

static const karst_box BOX = {{-64, -64, -64}, {64, 64, 64}};

static karst_op ball(int32_t x, int32_t radius, karst_mode mode, karst_material material) {
    karst_op op = karst_carve_sphere(karst_voxel_centre(x, 0, 0), KARST_VOXELS(radius));
    return karst_with_mode(op, mode, material);
}

TEST(undo_gives_back_each_earlier_hash_and_redo_each_later_one) {
    enum { OPS = 150 };
    karst_world *world = make_world(&karst_cave_generator, BOX);
    uint64_t random = 1;
    uint64_t hashes[OPS + 1] = {hash_of(world, BOX)};
    size_t changes = 0;
    for (size_t i = 1; i <= OPS; i++) {
        karst_op op = random_op(&random, BOX, 20);
        op.power = i % 3 == 0 ? (uint32_t)random_between(&random, 0, 3) : KARST_FULL_POWER;
        must_apply(world, op);
        hashes[i] = hash_of(world, BOX);
        changes += hashes[i] != hashes[i - 1];
    }
    assert_true(changes > OPS / 2);
    for (size_t i = OPS; i-- > 0;) {
        assert_ok(karst_world_undo(world, NULL));
        assert_int_equal(hash_of(world, BOX), hashes[i]);
    }
    assert_int_equal(karst_world_hash(world), 0);
    assert_fails(karst_world_undo(world, NULL), KARST_ERROR_NOT_FOUND, "nothing to undo");
    for (size_t i = 1; i <= OPS; i++) {
        assert_ok(karst_world_redo(world, NULL));
        assert_int_equal(hash_of(world, BOX), hashes[i]);
    }
    assert_fails(karst_world_redo(world, NULL), KARST_ERROR_NOT_FOUND, "nothing to redo");
    assert_sound(world);
    karst_world_destroy(world);
}

TEST(an_undo_reports_what_it_put_back_and_an_edit_ends_redoing) {
    karst_world *world = make_world(&karst_solid_generator, BOX);
    karst_report *report = make_report();
    must_apply(world, ball(0, 10, KARST_REPLACE, KARST_BEDROCK));
    assert_ok(karst_world_undo(world, report));
    assert_int_equal(karst_report_sequence(report), 2);
    assert_int_equal(karst_report_removed(report, KARST_BEDROCK), 4169);
    assert_int_equal(karst_report_added(report, KARST_ROCK), 4169);
    assert_int_equal(karst_report_conflicts(report), 0);
    assert_int_equal(history_of(world).redo, 2);
    must_apply(world, ball(0, 1, KARST_CARVE, KARST_AIR));
    assert_fails(karst_world_redo(world, report), KARST_ERROR_NOT_FOUND, "nothing to redo");
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(a_stroke_is_undone_and_redone_as_one_op_even_where_it_is_unloaded) {
    karst_world *world = make_world(&karst_cave_generator, BOX);
    uint64_t random = 2;
    must_apply(world, ball(0, 30, KARST_REPLACE, KARST_ORE));
    uint64_t before = hash_of(world, BOX);
    karst_world_begin_stroke(world);
    for (int i = 0; i < 40; i++) {
        must_apply(world, random_op(&random, BOX, 20));
    }
    karst_world_end_stroke(world);
    uint64_t after = hash_of(world, BOX);
    assert_int_not_equal(before, after);
    must_apply(world, ball(5, 9, KARST_REPLACE, KARST_WATER));
    assert_ok(karst_world_undo(world, NULL));
    assert_int_equal(hash_of(world, BOX), after);

    assert_ok(karst_world_unload(world, BOX));
    assert_false(karst_world_is_loaded(world, box_cube(int3_splat(0), 1)));
    assert_ok(karst_world_undo(world, NULL));
    assert_ok(karst_world_load(world, BOX, NULL));
    assert_int_equal(hash_of(world, BOX), before);
    assert_int_equal(history_of(world).sequence, 44);
    assert_int_equal(history_of(world).undo, 1);
    assert_ok(karst_world_redo(world, NULL));
    assert_int_equal(hash_of(world, BOX), after);
    assert_sound(world);
    karst_world_destroy(world);
}

TEST(a_revert_changes_only_the_voxels_that_still_hold_what_the_op_wrote) {
    karst_box box = around_zero(24);
    karst_report *report = make_report();
    uint64_t random = 3;
    uint64_t all_conflicts = 0;
    karst_world *world = make_world(&karst_cave_generator, box);
    for (int round = 0; round < 60; round++) {
        karst_material *before = read_voxels(world, box);
        karst_op op = random_op(&random, box, 12);
        op.power = round % 4 == 0 ? 1 : KARST_FULL_POWER;
        must_apply(world, op);
        uint64_t target = history_of(world).sequence;
        karst_material *written = read_voxels(world, box);
        must_apply(world, random_op(&random, box, 12));
        karst_material *expected = read_voxels(world, box);
        uint64_t conflicts = 0;
        for (size_t i = 0; i < box_volume(box); i++) {
            conflicts += before[i] != written[i] && expected[i] != written[i];
            expected[i] = expected[i] == written[i] ? before[i] : expected[i];
        }
        assert_ok(karst_world_revert(world, target, report));
        karst_material *found = read_voxels(world, box);
        assert_memory_equal(found, expected, box_volume(box) * sizeof *found);
        assert_int_equal(karst_report_conflicts(report), conflicts);
        all_conflicts += conflicts;
        free(before);
        free(written);
        free(expected);
        free(found);
    }
    assert_true(all_conflicts > 1000);
    assert_fails(karst_world_revert(world, 0, NULL), KARST_ERROR_NOT_FOUND, "op 0 is not in");
    assert_fails(karst_world_revert(world, 999, NULL), KARST_ERROR_NOT_FOUND, "op 999 is not in");
    assert_sound(world);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

static karst_result fill_painted(const karst_generate_request *request, karst_writer *writer) {
    uint16_t paint[512];
    for (uint32_t brick = 0; brick < 512; brick += 3) {
        for (uint32_t voxel = 0; voxel < 512; voxel++) {
            paint[voxel] = (uint16_t)(1 + 31 * brick + voxel);
        }
        karst_write_uniform(writer, brick, request->materials[KARST_ROCK]);
        karst_write_channel(writer, brick, KARST_CHANNEL_PAINT, paint);
    }
    return KARST_OK;
}

TEST(channels_come_back_with_their_voxels) {
    karst_generator painted = karst_solid_generator;
    painted.is_uniform = NULL;
    painted.fill = fill_painted;
    karst_world *world = make_world(&painted, BOX);
    must_apply(world, ball(9, 6, KARST_CARVE, KARST_AIR));
    uint64_t only_second = hash_of(world, BOX);
    assert_ok(karst_world_undo(world, NULL));
    assert_int_equal(karst_world_hash(world), 0);

    // The two balls share bricks but no voxel, so the first goes back voxel by voxel.
    must_apply(world, ball(-4, 6, KARST_REPLACE, KARST_ORE));
    must_apply(world, ball(9, 6, KARST_CARVE, KARST_AIR));
    assert_ok(karst_world_revert(world, 3, NULL));
    assert_int_equal(hash_of(world, BOX), only_second);
    assert_sound(world);
    karst_world_destroy(world);
}

typedef struct listing {
    karst_record records[8];
    karst_op first_op;
    size_t count;
} listing;

static bool list_record(void *user, const karst_record *record) {
    listing *list = user;
    if (list->count == 0 && record->op) {
        list->first_op = *record->op;
    }
    list->records[list->count++] = *record;
    return true;
}

TEST(the_log_lists_each_op_with_its_tick_and_a_tool_as_its_capsule) {
    karst_world *world = make_world(&karst_solid_generator, BOX);
    karst_ray ray = {karst_voxel_centre(3, 4, 5), {0, 0, -1}, KARST_VOXELS(10)};
    assert_ok(karst_world_set_tick(world, 70));
    karst_world_begin_stroke(world);
    must_apply(world, karst_carve_along(ray, KARST_VOXELS(2), KARST_VOXELS(6)));
    karst_material_desc glass = karst_material_defaults();
    memcpy(glass.name, "glass", sizeof "glass");
    assert_ok(karst_world_set_material(world, &glass, NULL));
    must_apply(world, ball(0, 3, KARST_REPLACE, KARST_WATER + 1));
    assert_ok(karst_world_set_tick(world, 71));
    assert_ok(karst_world_undo(world, NULL));
    assert_int_equal(karst_world_hash(world), 0);
    assert_fails(karst_world_set_tick(world, 70), KARST_ERROR_ARGUMENT, "before the world's tick");
    assert_fails(karst_world_revert(world, 2, NULL), KARST_ERROR_ARGUMENT, "set a material");

    listing list = {0};
    assert_ok(karst_world_read_log(world, 0, list_record, &list));
    assert_int_equal(list.count, 4);
    assert_int_equal(list.first_op.shape, KARST_SHAPE_CAPSULE);
    assert_int_equal(list.first_op.b.z, karst_voxel_centre(3, 4, -1).z);
    assert_true(list.records[0].tick == 70 && !list.records[0].joins_stroke);
    assert_int_equal(list.records[1].kind, KARST_RECORD_MATERIAL);
    assert_int_equal(list.records[1].material, KARST_WATER + 1);
    assert_true(list.records[2].joins_stroke);
    assert_int_equal(list.records[3].kind, KARST_RECORD_UNDO);
    assert_true(list.records[3].tick == 71 && list.records[3].target == 3);
    assert_sound(world);
    karst_world_destroy(world);
}

TEST(a_replay_passes_through_every_hash_and_notices_a_planted_difference) {
    enum { OPS = 300 };
    karst_world *world = make_world(&karst_cave_generator, BOX);
    uint64_t hashes[OPS];
    for (size_t i = 0; i < OPS; i++) {
        assert_ok(course_step(world));
        hashes[i] = karst_world_hash(world);
    }
    karst_replay *replay;
    assert_ok(karst_replay_create(world, &replay));
    for (size_t i = 0; i < OPS; i++) {
        assert_false(karst_replay_matches(replay));
        assert_ok(karst_replay_step(replay, 1, NULL));
        assert_int_equal(karst_world_hash(karst_replay_world(replay)), hashes[i]);
    }
    assert_true(karst_replay_matches(replay));
    must_apply(karst_replay_world(replay), ball(0, 20, KARST_REPLACE, KARST_WATER));
    assert_false(karst_replay_matches(replay));
    assert_fails(karst_replay_step(replay, 1, NULL), KARST_ERROR_ARGUMENT, "has been edited");
    karst_replay_destroy(replay);
    karst_world_destroy(world);
}

TEST(memory_stays_bounded_as_the_oldest_ops_are_forgotten) {
    karst_world_desc desc = quiet_cave();
    desc.history_bytes = 256 << 10;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_load(world, BOX, NULL));
    size_t early = 0;
    for (int i = 0; i < 100000; i++) {
        must_apply(world, ball(4, 1, KARST_REPLACE, (karst_material)(KARST_ROCK + i % 2)));
        early = i == 20000 ? karst_world_used_bytes(world) : early;
    }
    assert_true(karst_world_used_bytes(world) < early + (128 << 10));
    assert_in_range(history_of(world).base, 80000, 99000);
    assert_ok(karst_world_undo(world, NULL));
    assert_fails(karst_world_revert(world, 5, NULL), KARST_ERROR_NOT_FOUND, "not in the world's");
    karst_replay *replay;
    assert_fails(karst_replay_create(world, &replay), KARST_ERROR_NOT_FOUND, "forgotten");
    karst_world_destroy(world);
}

TEST(failing_each_allocation_of_each_kind_of_op_changes_nothing) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_with(&karst_cave_generator, BOX, &hooks);
    karst_world *reference = make_world(&karst_cave_generator, BOX);
    size_t failures = 0;
    for (uint64_t done = 0; done < 60; done++) {
        uint64_t hash = karst_world_hash(world);
        assert_ok(karst_world_unload(world, done % 3 == 0 ? BOX : (karst_box){0}));
        for (int64_t turn = 1; history_of(world).sequence == done; turn++) {
            assert_int_equal(karst_world_hash(world), hash);
            test_allocator_fail_at(&allocator, turn);
            karst_result result = course_step(world);
            failures += test_allocator_disarm(&allocator);
            assert_int_equal(result, history_of(world).sequence == done ? KARST_ERROR_MEMORY : 0);
        }
    }
    assert_true(failures > 200);
    course_run(reference, 60);
    assert_same_worlds(world, reference);
    assert_sound(world);
    karst_world_destroy(reference);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(undo_gives_back_each_earlier_hash_and_redo_each_later_one),
        cmocka_unit_test(an_undo_reports_what_it_put_back_and_an_edit_ends_redoing),
        cmocka_unit_test(a_stroke_is_undone_and_redone_as_one_op_even_where_it_is_unloaded),
        cmocka_unit_test(a_revert_changes_only_the_voxels_that_still_hold_what_the_op_wrote),
        cmocka_unit_test(channels_come_back_with_their_voxels),
        cmocka_unit_test(the_log_lists_each_op_with_its_tick_and_a_tool_as_its_capsule),
        cmocka_unit_test(a_replay_passes_through_every_hash_and_notices_a_planted_difference),
        cmocka_unit_test(memory_stays_bounded_as_the_oldest_ops_are_forgotten),
        cmocka_unit_test(failing_each_allocation_of_each_kind_of_op_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

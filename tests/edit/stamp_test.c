// Stamping prefabs as ops.
#include "edit/site.h"
#include "support/allocator.h"

#include <unistd.h>

static const karst_box yard = {{-64, -64, -64}, {64, 64, 64}};

// 16³, with walls of brick that are 2 thick.
static karst_prefab *make_vault(void) {
    static karst_material voxels[16 * 16 * 16];
    karst_material_desc brick = karst_material_defaults();
    memcpy(brick.name, "brick", sizeof "brick");
    karst_prefab_desc desc = karst_prefab_defaults();
    desc.box = box_cube(int3_splat(0), 16);
    desc.voxels = voxels;
    desc.palette = &brick;
    desc.palette_count = 1;
    FOR_EACH_IN_BOX (at, desc.box) {
        voxels[box_index(desc.box, at)] = !box_holds(box_cube(int3_splat(2), 12), at);
    }
    karst_prefab *vault;
    assert_ok(karst_prefab_create(&desc, &vault));
    return vault;
}

TEST(a_vault_in_rock_changes_4096_voxels_as_generating_it_would) {
    site place = {make_vault(), {{-5, -13, 59 - 16}, 0, true}};
    karst_world *world = make_world(&karst_solid_generator, yard);
    karst_report *report = make_report();
    karst_op op = karst_stamp_prefab(place.prefab, place.placement);
    assert_ok(karst_world_apply(world, &op, report));
    karst_material brick;
    assert_ok(karst_world_find_material(world, "brick", &brick));
    assert_int_equal(karst_report_removed(report, KARST_ROCK), 4096);
    assert_int_equal(karst_report_added(report, brick), 4096 - 12 * 12 * 12);
    assert_same_box(karst_report_bounds(report), box_cube(place.placement.at, 16));
    karst_world *generated = generate(&place, yard, false);
    assert_int_equal(hash_of(world, yard), hash_of(generated, yard));
    karst_world_destroy(generated);
    karst_report_destroy(report);
    karst_world_destroy(world);
    karst_prefab_release(place.prefab);
}

static karst_prefab *copy_of_cave(karst_box box, bool smooth) {
    karst_world *cave = make_world_of(&karst_cave_generator, box, NULL, smooth);
    karst_prefab *copy;
    assert_ok(karst_world_copy(cave, box, int3_splat(0), &copy));
    karst_world_destroy(cave);
    return copy;
}

TEST(stamping_and_generating_agree_at_every_rotation_in_blocky_and_smooth_worlds) {
    uint64_t random = 1;
    karst_prefab *prefabs[] = {
        random_prefab(&random, (karst_box){{-9, 0, 2}, {8, 11, 9}}, 30, NULL),
        copy_of_cave((karst_box){{-30, -21, -25}, {27, 30, 9}}, true)};
    for (uint32_t round = 0; round < 4 * KARST_ROTATIONS; round++) {
        bool smooth = round & 1;
        site place = {
            prefabs[round >> 1 & 1],
            {random_voxel(&random, around_zero(20)), (karst_rotation)(round / 4), round % 3 == 0}};
        karst_world *world = make_world_of(&karst_solid_generator, yard, NULL, smooth);
        must_apply(world, karst_stamp_prefab(place.prefab, place.placement));
        karst_world *generated = generate(&place, yard, smooth);
        assert_int_equal(hash_of(world, yard), hash_of(generated, yard));
        karst_world_destroy(generated);
        karst_world_destroy(world);
    }
    karst_prefab_release(prefabs[0]);
    karst_prefab_release(prefabs[1]);
}

// Stamps a prefab into empty space, and copies it out again.
static karst_prefab *turned(karst_prefab *prefab, karst_rotation rotation, uint64_t *hash) {
    karst_world *world = make_smooth_world(&karst_empty_generator, yard);
    karst_placement placement = {.rotation = rotation};
    karst_box box;
    must_apply(world, karst_stamp_prefab(prefab, placement));
    assert_ok(karst_placement_bounds(prefab, placement, &box));
    karst_prefab_release(prefab);
    assert_ok(karst_world_copy(world, box, placement.at, &prefab));
    *hash = karst_world_hash(world);
    karst_world_destroy(world);
    return prefab;
}

TEST(four_quarter_turns_give_back_every_voxel_and_distance) {
    uint64_t first, hash;
    karst_prefab *prefab =
        turned(copy_of_cave((karst_box){{-30, -21, -5}, {7, 30, 39}}, true), 0, &first);
    for (int turn = 0; turn < 12; turn++) {
        prefab = turned(prefab, karst_turn(0, (karst_axis)(turn / 4), 1), &hash);
        assert_int_equal(hash == first, turn % 4 == 3);
    }
    karst_prefab_release(prefab);
}

TEST(a_stamp_spares_what_resists_and_a_refused_one_adds_no_material) {
    karst_prefab *vault = make_vault();
    karst_world *world = make_world(&karst_level_generator, box_cube(int3_splat(0), 64));
    karst_report *report = make_report();
    uint32_t materials = karst_world_material_count(world);
    karst_op op = karst_stamp_prefab(vault, (karst_placement){.at = {60, 0, 0}});
    assert_fails(karst_world_apply(world, &op, report), KARST_ERROR_NOT_LOADED, "not loaded");
    op.placement.at.x = -99;
    assert_fails(karst_world_apply(world, &op, report), KARST_ERROR_ARGUMENT, "outside the world");
    op.placement.at.x = INT32_MAX;
    assert_fails(karst_op_check(&op), KARST_ERROR_LIMIT, "past the limit");
    op.placement = (karst_placement){{60, 0, 20}, KARST_ROTATIONS, true};
    assert_fails(karst_op_check(&op), KARST_ERROR_ARGUMENT, "no rotation 24");
    op.placement.rotation = 0;
    assert_fails(karst_op_check((karst_op[]){karst_with_mode(op, KARST_CARVE, 0)}),
                 KARST_ERROR_ARGUMENT, "only replaces");
    assert_int_equal(karst_world_material_count(world), materials);

    op.load_first = true;
    assert_ok(karst_world_apply(world, &op, report));
    assert_int_equal(karst_report_too_hard(report, KARST_BEDROCK), 2 * 16 * 16);
    karst_op other = karst_carve_sphere(karst_voxel_centre(68, 8, 28), KARST_VOXELS(2));
    assert_false(karst_ops_commute(&op, &other, false));
    other = karst_stamp_prefab(vault, (karst_placement){.at = {70, 0, 20}});
    assert_false(karst_ops_commute(&op, &other, false));
    other.placement.at.x = 76;
    assert_true(karst_ops_commute(&op, &other, false));
    karst_report_destroy(report);
    karst_world_destroy(world);
    karst_prefab_release(vault);
}

static bool check_record(void *stamps, const karst_record *record) {
    if (record->op) {
        assert_in_range(record->byte_count, 1, 56);
        assert_int_equal(record->op->placement.rotation, (*(int *)stamps)++);
        assert_same_box(karst_prefab_bounds(record->op->prefab), around_zero(12));
    }
    return true;
}

TEST(stamps_are_short_in_the_log_and_survive_saving_undo_and_replay) {
    char path[64];
    (void)snprintf(path, sizeof path, "stamps-%d.karst", (int)getpid());
    uint64_t random = 2, hashes[KARST_ROTATIONS + 1] = {0};
    karst_prefab *prefab = random_prefab(&random, around_zero(12), 5, NULL);
    karst_world *world;
    assert_ok(karst_world_open(path, KARST_OPEN_REPLACE, NULL, &world));
    for (karst_rotation turn = 0; turn < KARST_ROTATIONS; turn++) {
        karst_op op = karst_stamp_prefab(
            prefab, (karst_placement){random_voxel(&random, around_zero(30)), turn, turn % 2});
        op.load_first = true;
        must_apply(world, op);
        hashes[turn + 1] = karst_world_hash(world);
    }
    karst_prefab_release(prefab);
    karst_world_destroy(world);

    assert_ok(karst_world_open(path, KARST_OPEN_EXISTING, NULL, &world));
    int stamps = 0;
    assert_ok(karst_world_read_log(world, 0, check_record, &stamps));
    assert_int_equal(stamps, KARST_ROTATIONS);
    for (; stamps > 0; stamps--) {
        assert_int_equal(karst_world_hash(world), hashes[stamps]);
        assert_ok(karst_world_undo(world, NULL));
    }
    assert_int_equal(karst_world_hash(world), 0);
    assert_ok(karst_world_redo(world, NULL));
    karst_replay *replay;
    assert_ok(karst_replay_create(world, &replay));
    assert_ok(karst_replay_step(replay, UINT64_MAX, NULL));
    assert_true(karst_replay_matches(replay));
    assert_int_equal(karst_world_hash(karst_replay_world(replay)), hashes[1]);
    karst_replay_destroy(replay);
    karst_world_destroy(world);
    assert_int_equal(remove(path), 0);
}

// Its bytes are more than a game's blob or a table of materials may take.
TEST(a_large_prefab_can_be_a_saved_worlds_generator_and_its_stamp) {
    char path[64];
    (void)snprintf(path, sizeof path, "large-%d.karst", (int)getpid());
    karst_prefab *prefab = copy_of_cave(around_zero(256), true);
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_prefab_generator;
    assert_ok(karst_prefab_bytes(prefab, &desc.parameters, &desc.parameter_bytes));
    assert_true(desc.parameter_bytes > KARST_MAX_BLOB_BYTES);
    karst_world *world;
    assert_ok(karst_world_open(path, KARST_OPEN_REPLACE, &desc, &world));
    karst_op op = karst_stamp_prefab(prefab, (karst_placement){0});
    op.load_first = true;
    must_apply(world, op);
    assert_int_equal(karst_world_hash(world), 0);
    assert_ok(karst_world_flush(world));
    karst_world_destroy(world);
    karst_prefab_release(prefab);
    karst_replay *replay;
    assert_ok(karst_world_open(path, KARST_OPEN_EXISTING, NULL, &world));
    assert_ok(karst_replay_create(world, &replay));
    assert_ok(karst_replay_step(replay, 1, NULL));
    assert_true(karst_replay_matches(replay));
    karst_replay_destroy(replay);
    karst_world_destroy(world);
    assert_int_equal(remove(path), 0);
}

TEST(a_stamp_that_runs_out_of_memory_changes_no_voxel) {
    karst_prefab *vault = make_vault();
    test_allocator counter = {0};
    karst_allocator allocator = test_allocator_hooks(&counter);
    karst_op op = karst_stamp_prefab(vault, (karst_placement){.at = {-8, -8, -8}});
    for (int64_t turn = 1, failed = true; failed; turn++) {
        karst_world *world = make_world_with(&karst_solid_generator, yard, &allocator);
        test_allocator_fail_at(&counter, turn);
        karst_result result = karst_world_apply(world, &op, NULL);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result != KARST_OK, karst_world_hash(world) == 0);
        karst_world_destroy(world);
        assert_int_equal(counter_get(&counter.bytes), 0);
    }
    karst_prefab_release(vault);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vault_in_rock_changes_4096_voxels_as_generating_it_would),
        cmocka_unit_test(
            stamping_and_generating_agree_at_every_rotation_in_blocky_and_smooth_worlds),
        cmocka_unit_test(four_quarter_turns_give_back_every_voxel_and_distance),
        cmocka_unit_test(a_stamp_spares_what_resists_and_a_refused_one_adds_no_material),
        cmocka_unit_test(stamps_are_short_in_the_log_and_survive_saving_undo_and_replay),
        cmocka_unit_test(a_large_prefab_can_be_a_saved_worlds_generator_and_its_stamp),
        cmocka_unit_test(a_stamp_that_runs_out_of_memory_changes_no_voxel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

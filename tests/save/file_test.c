// What a world file keeps from one session to the next.
#include "save/files.h"

static const karst_box BOX = {{-64, -64, -64}, {64, 64, 64}};

static karst_world *course_in_memory(uint64_t until) {
    karst_world *world = make_world(&karst_cave_generator, BOX);
    course_run(world, until);
    return world;
}

TEST(a_world_goes_on_across_sessions_as_if_never_closed_and_is_one_file) {
    folder place = folder_create();
    karst_world *reference = course_in_memory(0);
    for (uint64_t until = 7; until < 300; until += 29) {
        karst_world *world = must_open(place.world, KARST_OPEN_OR_CREATE, NULL);
        assert_int_equal(karst_world_hash(world), karst_world_hash(reference));
        course_run(world, until);
        course_run(reference, until);
        assert_same_worlds(world, reference);
        karst_world_destroy(world);
        assert_int_equal(folder_count(&place), 1);
    }
    karst_world *world;
    assert_ok(karst_world_open(place.world, KARST_OPEN_EXISTING, NULL, &world));
    assert_same_worlds(world, reference);
    assert_sound(world);
    while (history_of(world).undo != 0) {
        assert_ok(karst_world_undo(world, NULL));
    }
    assert_int_equal(karst_world_hash(world), 0);
    karst_world_destroy(world);
    karst_world_destroy(reference);
    folder_destroy(&place);
}

TEST(only_edited_chunks_are_saved_and_only_flushed_ops_count_as_durable) {
    folder place = folder_create();
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, NULL);
    assert_ok(karst_world_load(world, around_zero(128), NULL));
    must_apply(world, op_on_box((karst_box){{-9, 3, 3}, {9, 9, 9}}, KARST_REPLACE, KARST_WATER));
    uint64_t durable;
    assert_ok(karst_world_last_saved(world, &durable));
    assert_int_equal(durable, 0);
    assert_ok(karst_world_flush(world));
    assert_ok(karst_world_last_saved(world, &durable));
    assert_int_equal(durable, 1);
    karst_world_destroy(world);
    assert_int_equal(run_sql(place.world, "SELECT count(*) FROM chunks"), 2);
    folder_destroy(&place);
}

static karst_material_desc named(const char *name, uint32_t hardness) {
    karst_material_desc desc = karst_material_defaults();
    memcpy(desc.name, name, strlen(name) + 1);
    desc.hardness = hardness;
    return desc;
}

TEST(materials_are_matched_by_name_whatever_their_order) {
    folder place = folder_create();
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, NULL);
    course_run(world, 80);
    karst_world *reference = course_in_memory(80);
    karst_world_destroy(world);

    const karst_material_desc table[] = {named("glass", 2), named("CRYSTAL", 77), named("Rock", 1)};
    karst_world_desc desc = quiet_cave();
    desc.materials = table;
    desc.material_count = COUNT_OF(table);
    world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
    assert_same_worlds(world, reference);
    karst_material rock;
    assert_ok(karst_world_find_material(world, "rock", &rock));
    assert_int_equal(rock, 3);
    assert_int_equal(history_of(world).sequence, 80 + COUNT_OF(table));
    must_apply(world, op_on_box(around_zero(2), KARST_REPLACE, 1));
    course_run(world, 160);
    assert_sound(world);
    karst_material *voxels = read_voxels(world, BOX);
    uint64_t hash = hash_of(world, BOX);
    karst_world_destroy(world);

    world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    assert_sound(world);
    assert_int_equal(hash_of(world, BOX), hash);
    karst_material_desc crystal = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_CRYSTAL, &crystal));
    assert_int_equal(crystal.hardness, 77);
    const karst_material in_file[] = {KARST_AIR, KARST_WATER + 1, KARST_CRYSTAL, KARST_ROCK,
                                      KARST_ORE, KARST_BEDROCK,   KARST_WATER};
    karst_material *found = read_voxels(world, BOX);
    for (size_t i = 0; i < box_volume(BOX); i++) {
        voxels[i] = in_file[voxels[i]];
    }
    assert_memory_equal(found, voxels, box_volume(BOX) * sizeof *found);
    free(found);
    free(voxels);
    karst_world_destroy(world);
    karst_world_destroy(reference);
    folder_destroy(&place);
}

TEST(compacting_shrinks_the_file_and_leaves_a_base_to_replay_from) {
    folder place = folder_create();
    karst_world_destroy(must_open(place.world, KARST_OPEN_NEW, NULL));
    for (uint64_t base = 400; base <= 800; base += 400) {
        karst_world *world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
        course_run(world, base - 5);
        karst_world_destroy(world);
        int64_t pages = run_sql(place.world, "PRAGMA page_count");

        world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
        course_run(world, base);
        uint64_t hash = karst_world_hash(world);
        assert_ok(karst_world_compact(world));
        assert_int_equal(history_of(world).base, base);
        assert_fails(karst_world_undo(world, NULL), KARST_ERROR_NOT_FOUND, "nothing to undo");
        assert_sound(world);
        karst_world_destroy(world);
        assert_true(run_sql(place.world, "PRAGMA page_count") < pages);

        world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
        for (uint64_t until = base + 10; until <= base + 30; until += 10) {
            course_run(world, until);
            assert_sound(world);
            assert_ok(karst_world_flush(world));
        }
        while (history_of(world).undo != 0) {
            assert_ok(karst_world_undo(world, NULL));
        }
        assert_int_equal(karst_world_hash(world), hash);
        assert_sound(world);
        karst_world_destroy(world);
    }
    folder_destroy(&place);
}

// Each chunk that it makes is different from the last.
static karst_result fill_differently(const karst_generate_request *request, karst_writer *writer) {
    uint64_t *random = request->state;
    for (uint32_t brick = 0; brick < 512; brick++) {
        karst_write_uniform(writer, brick, request->materials[random_between(random, 0, 3)]);
    }
    return KARST_OK;
}

TEST(the_chunks_of_an_unstable_generator_are_kept_once_made) {
    folder place = folder_create();
    uint64_t random = 1;
    karst_generator unstable = karst_solid_generator;
    unstable.name = "script";
    unstable.flags = KARST_GENERATOR_UNSTABLE;
    unstable.is_uniform = NULL;
    unstable.fill = fill_differently;
    unstable.user = &random;
    karst_world_desc desc = quiet_cave();
    desc.generator = &unstable;
    karst_box far = box_cube(int3_splat(1000), 10);
    for (int has_file = 0; has_file < 2; has_file++) {
        karst_world *world =
            has_file ? must_open(place.world, KARST_OPEN_NEW, &desc) : make_world(&unstable, far);
        assert_ok(karst_world_load(world, far, NULL));
        assert_ok(karst_world_load(world, (karst_box){BOX.min, {0, 64, 64}}, NULL));
        assert_ok(karst_world_flush(world));
        course_run(world, 40);
        assert_sound(world);
        uint64_t hashes[2] = {hash_of(world, far), hash_of(world, BOX)};
        assert_ok(karst_world_unload(world, far));
        assert_ok(karst_world_unload(world, BOX));
        if (has_file) {
            karst_world_destroy(world);
            world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
        }
        assert_sound(world);
        assert_ok(karst_world_load(world, far, NULL));
        assert_int_equal(hash_of(world, far), hashes[0]);
        assert_int_equal(hash_of(world, BOX), hashes[1]);
        karst_world_destroy(world);
    }
    folder_destroy(&place);
}

static void assert_blob(karst_world *world, const char *name, const char *expected) {
    char text[64] = {0};
    size_t size;
    assert_ok(karst_world_get_blob(world, name, text, sizeof text, &size));
    assert_int_equal(size, strlen(expected));
    assert_string_equal(text, expected);
}

TEST(blobs_are_kept_under_names_and_on_voxels) {
    const char *awkward = "x'); DROP TABLE blobs; --\xFF";
    const karst_int3 voxels[] = {{-64, -1, -1}, {-1, -1, -1}, {0, -1, -1}, {-5, -5, -5}};
    folder place = folder_create();
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, NULL);
    assert_ok(karst_world_set_blob(world, awkward, "first", 5));
    assert_ok(karst_world_set_blob(world, "gone", "soon", 4));
    for (size_t i = 0; i < COUNT_OF(voxels); i++) {
        assert_ok(karst_world_set_voxel_blob(world, voxels[i], &voxels[i], sizeof *voxels));
    }
    assert_ok(karst_world_flush(world));
    assert_ok(karst_world_set_blob(world, awkward, "second", 6));
    assert_ok(karst_world_set_blob(world, "gone", NULL, 0));
    assert_ok(karst_world_set_voxel_blob(world, voxels[3], NULL, 0));
    for (int session = 0; session < 2; session++) {
        assert_blob(world, awkward, "second");
        assert_blob(world, "gone", "");
        karst_int3 found[4];
        size_t count;
        assert_ok(karst_world_find_voxel_blobs(world, (karst_chunk_key){-1, -1, -1, 0}, found,
                                               COUNT_OF(found), &count));
        assert_int_equal(count, 2);
        assert_memory_equal(found, voxels, 2 * sizeof *voxels);
        assert_ok(
            karst_world_find_voxel_blobs(world, (karst_chunk_key){0, -1, -1, 12}, NULL, 0, &count));
        assert_int_equal(count, 1);
        found[0].y = 99;
        assert_ok(karst_world_get_voxel_blob(world, voxels[2], found, sizeof found->x, &count));
        assert_true(count == sizeof *voxels && found[0].x == 0 && found[0].y == 99);
        karst_world_destroy(world);
        world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    }
    assert_fails(karst_world_set_blob(world, "", "x", 1), KARST_ERROR_ARGUMENT, "1 to 63 bytes");
    assert_fails(karst_world_set_blob(world, "big", "x", KARST_MAX_BLOB_BYTES + 1),
                 KARST_ERROR_LIMIT, "16 MiB");
    karst_world_destroy(world);
    folder_destroy(&place);
}

static void assert_copy(karst_world *world, uint64_t base) {
    folder place = folder_create();
    assert_ok(karst_world_save_as(world, place.world, KARST_OPEN_NEW));
    assert_int_equal(folder_count(&place), 1);
    assert_fails(karst_world_save_as(world, place.world, KARST_OPEN_NEW), KARST_ERROR_EXISTS,
                 "exists");
    karst_world *copy = must_open(place.world, KARST_OPEN_READ_ONLY, NULL);
    assert_int_equal(history_of(copy).sequence, history_of(world).sequence);
    assert_int_equal(history_of(copy).base, base);
    assert_same_worlds(copy, world);
    assert_sound(copy);
    assert_blob(copy, "score", "12");
    karst_world_destroy(copy);
    folder_destroy(&place);
}

TEST(any_world_can_be_saved_as_a_new_file) {
    karst_world *world = course_in_memory(40);
    assert_ok(karst_world_set_blob(world, "score", "12", 2));
    assert_copy(world, 0);
    folder place = folder_create();
    assert_ok(karst_world_save_as(world, place.world, KARST_OPEN_REPLACE));
    karst_world_destroy(world);

    world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    assert_ok(karst_world_compact(world));
    course_run(world, 45);
    assert_ok(karst_world_flush(world));
    course_run(world, 80);
    assert_copy(world, 40);
    assert_fails(karst_world_save_as(world, place.world, KARST_OPEN_REPLACE), KARST_ERROR_BUSY,
                 "in use");
    karst_world_destroy(world);

    karst_world_desc desc = quiet_cave();
    desc.history_bytes = 0;
    world = must_open(place.world, KARST_OPEN_READ_ONLY, &desc);
    course_run(world, 90);
    assert_copy(world, 40);
    course_run(world, 600);
    assert_copy(world, 600);
    karst_world_destroy(world);
    folder_destroy(&place);
}

TEST(a_reader_keeps_one_moment_while_a_writer_goes_on) {
    folder place = folder_create();
    karst_world *writer = must_open(place.world, KARST_OPEN_NEW, NULL);
    course_run(writer, 30);
    assert_ok(karst_world_flush(writer));
    karst_world *reader = must_open(place.world, KARST_OPEN_READ_ONLY, NULL);
    course_run(writer, 90);
    karst_world_destroy(writer);
    karst_world *reference = course_in_memory(30);
    assert_same_worlds(reader, reference);
    assert_sound(reader);
    karst_world_destroy(reader);

    writer = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    course_run(reference, 90);
    assert_same_worlds(writer, reference);
    karst_world_destroy(writer);
    assert_int_equal(folder_count(&place), 1);
    karst_world_destroy(reference);
    folder_destroy(&place);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_goes_on_across_sessions_as_if_never_closed_and_is_one_file),
        cmocka_unit_test(only_edited_chunks_are_saved_and_only_flushed_ops_count_as_durable),
        cmocka_unit_test(materials_are_matched_by_name_whatever_their_order),
        cmocka_unit_test(compacting_shrinks_the_file_and_leaves_a_base_to_replay_from),
        cmocka_unit_test(the_chunks_of_an_unstable_generator_are_kept_once_made),
        cmocka_unit_test(blobs_are_kept_under_names_and_on_voxels),
        cmocka_unit_test(any_world_can_be_saved_as_a_new_file),
        cmocka_unit_test(a_reader_keeps_one_moment_while_a_writer_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A file of each format version, which every later release must open. The files never change.
// `save_fixture_test PATH` writes one in the current version.
#include "save/files.h"

#include <stdio.h>

enum { BASE = 20, OPS = 70, TICK = 1234 };

// What each file holds, as it was when the file was made.
static const struct {
    uint64_t world, region, at_base;
} hashes[KARST_FORMAT_VERSION] = {
    {0x1F716CBC546816D8U, 0xABAD76F4F5A3E721U, 0xE29CE20AF20D5B6AU},
};

static karst_result fill_wet(const karst_generate_request *request, karst_writer *writer) {
    uint8_t levels[512];
    for (uint32_t brick = 0; brick < 512; brick++) {
        memset(levels, 255, sizeof levels);
        levels[brick] = 7;
        karst_write_uniform(writer, brick, request->materials[brick % 61 ? 1 : KARST_WATER]);
        if (brick % 61 == 0) {
            karst_write_channel(writer, brick, KARST_CHANNEL_LIQUID, levels);
        }
    }
    return KARST_OK;
}

static karst_result open_wet(void *user, uint32_t seed, const void *parameters, size_t bytes,
                             const karst_allocator *allocator, void **state) {
    (void)user, (void)allocator, (void)state;
    return seed == 77 && bytes == 3 && memcmp(parameters, "wet", 3) == 0 ? KARST_OK
                                                                         : KARST_ERROR_ARGUMENT;
}

// Rock with pockets of water, so that the file has channels and parameters in it.
static karst_generator wet_rock(void) {
    return (karst_generator){.size = sizeof(karst_generator),
                             .name = "wet-rock",
                             .version = 3,
                             .bounds = around_zero(COURSE_REACH),
                             .describe_material = karst_solid_generator.describe_material,
                             .open = open_wet,
                             .fill = fill_wet};
}

static void make_fixture(const char *path) {
    karst_generator generator = wet_rock();
    karst_world_desc desc = quiet_cave();
    desc.generator = &generator;
    desc.seed = 77;
    desc.parameters = "wet";
    desc.parameter_bytes = 3;
    desc.voxel_size = 0.25F;
    karst_world *world = must_open(path, KARST_OPEN_NEW, &desc);
    course_run(world, BASE);
    assert_ok(karst_world_compact(world));
    uint64_t at_base = karst_world_hash(world);
    assert_ok(karst_world_set_tick(world, TICK));
    course_run(world, OPS - 3);
    assert_ok(karst_world_load(world, generator.bounds, NULL));
    karst_world_begin_stroke(world);
    must_apply(world, op_on_box(around_zero(5), KARST_REPLACE, KARST_ORE));
    must_apply(world, op_on_box(around_zero(3), KARST_CARVE, KARST_AIR));
    karst_world_end_stroke(world);
    assert_ok(karst_world_revert(world, OPS - 2, NULL));
    assert_ok(karst_world_set_blob(world, "score", "12", 2));
    assert_ok(karst_world_set_voxel_blob(world, (karst_int3){-1, 2, -3}, "chest", 5));
    printf("{0x%016llXU, 0x%016llXU, 0x%016llXU}\n", (unsigned long long)karst_world_hash(world),
           (unsigned long long)hash_of(world, generator.bounds), (unsigned long long)at_base);
    karst_world_destroy(world);
}

static void assert_as_made(karst_world *world, size_t version) {
    karst_history history = history_of(world);
    assert_true(history.sequence == OPS && history.base == BASE && history.tick == TICK);
    assert_true(karst_world_voxel_size(world) == 0.25F);
    assert_sound(world);
    assert_int_equal(karst_world_hash(world), hashes[version - 1].world);
    assert_int_equal(hash_of(world, around_zero(COURSE_REACH)), hashes[version - 1].region);
    char text[8] = {0};
    size_t size;
    assert_ok(karst_world_get_blob(world, "score", text, sizeof text, &size));
    assert_string_equal(text, "12");
    assert_ok(karst_world_get_voxel_blob(world, (karst_int3){-1, 2, -3}, text, sizeof text, &size));
    assert_string_equal(text, "chest");
}

TEST(a_file_of_each_version_opens_as_pinned_replays_undoes_and_can_be_written) {
    karst_generator generator = wet_rock();
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &generator;
    for (size_t version = 1; version <= KARST_FORMAT_VERSION; version++) {
        char path[512];
        (void)snprintf(path, sizeof path, "%s/version%zu.karst", FIXTURES, version);
        folder place = folder_create();
        contents file = read_file(path);
        write_file(place.world, file.bytes, file.size);
        free(file.bytes);
        karst_world *world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
        assert_as_made(world, version);
        while (history_of(world).undo != 0) {
            assert_ok(karst_world_undo(world, NULL));
        }
        karst_world_destroy(world);
        world = must_open(place.world, KARST_OPEN_READ_ONLY, &desc);
        assert_int_equal(karst_world_hash(world), hashes[version - 1].at_base);
        assert_sound(world);
        karst_world_destroy(world);
        folder_destroy(&place);
    }
}

int main(int argc, char **argv) {
    if (argc == 2) {
        make_fixture(argv[1]);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_of_each_version_opens_as_pinned_replays_undoes_and_can_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Programs built against an earlier or a later release, whose structs are shorter or longer.
#include "support/test.h"

#include <karst/karst.h>

enum { FOREIGN = 0xA5, MORE = 16 };

// Cuts a struct off before one of its members. What lies there is then another's, and is no value.
#define END_BEFORE(pointer, type, member) cut(pointer, offsetof(type, member), sizeof(type))

static void cut(void *bytes, uint32_t size, size_t whole) {
    memcpy(bytes, &size, sizeof size);
    memset((char *)bytes + size, FOREIGN, whole - size);
}

static void assert_all(const void *bytes, size_t from, size_t to, uint8_t value) {
    for (size_t i = from; i < to; i++) {
        assert_int_equal(((const uint8_t *)bytes)[i], value);
    }
}

static karst_world *solid_world(karst_world_desc desc) {
    desc.generator = &karst_solid_generator;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    return world;
}

TEST(defaults_fill_exactly_the_size_that_is_asked_for) {
    struct {
        karst_op op;
        uint8_t more[MORE];
    } room;
    memset(&room, FOREIGN, sizeof room);
    karst_op_init(&room.op, offsetof(karst_op, blend));
    assert_int_equal(room.op.size, offsetof(karst_op, blend));
    assert_int_equal(room.op.power, KARST_FULL_POWER);
    assert_all(&room, room.op.size, sizeof room, FOREIGN);

    karst_op_init((karst_op *)&room, sizeof room);
    assert_int_equal(room.op.size, sizeof room);
    assert_all(room.more, 0, MORE, 0);
    assert_fails(karst_op_check(&room.op), KARST_ERROR_UNSUPPORTED, "karst_op has a `size` of");
}

TEST(members_that_a_program_does_not_know_get_their_defaults) {
    karst_world_desc desc = karst_world_defaults();
    END_BEFORE(&desc, karst_world_desc, voxel_size);
    karst_world *world = solid_world(desc);
    assert_true(karst_world_voxel_size(world) == 0.1F);
    assert_false(karst_world_is_smooth(world));

    karst_op op = karst_carve_box(karst_voxel_corner(0, 0, 0), karst_voxel_corner(2, 3, 4));
    op.load_first = true;
    END_BEFORE(&op, karst_op, radius);
    karst_report *report;
    assert_ok(karst_report_create(NULL, &report));
    assert_ok(karst_world_apply(world, &op, report));
    assert_int_equal(karst_report_removed(report, KARST_ROCK), 2 * 3 * 4);
    karst_report_destroy(report);
    karst_world_destroy(world);
}

TEST(results_stop_at_the_size_that_a_program_knows) {
    karst_world *world = solid_world(karst_world_defaults());
    karst_material_desc rock;
    END_BEFORE(&rock, karst_material_desc, hardness);
    assert_ok(karst_world_get_material(world, KARST_ROCK, &rock));
    assert_string_equal(rock.name, "rock");
    assert_int_equal(rock.size, offsetof(karst_material_desc, hardness));
    assert_all(&rock, rock.size, sizeof rock, FOREIGN);

    rock.size = 0;
    assert_fails(karst_world_get_material(world, KARST_ROCK, &rock), KARST_ERROR_ARGUMENT,
                 "no `size`");
    karst_world_destroy(world);
}

TEST(the_first_size_of_an_array_is_its_stride) {
    enum { SHORT = offsetof(karst_material_desc, viscosity) };
    karst_material_desc table[2], entry;
    for (size_t i = 0; i < 2; i++) {
        karst_material_init(&entry, SHORT);
        entry.name[0] = (char)('a' + i);
        memcpy((char *)table + i * SHORT, &entry, SHORT);
    }
    karst_world_desc desc = karst_world_defaults();
    desc.materials = table;
    desc.material_count = 2;
    karst_world *world = solid_world(desc);
    entry.size = sizeof entry;
    assert_ok(karst_world_get_material(world, 2, &entry));
    assert_string_equal(entry.name, "b");
    assert_int_equal(entry.viscosity, 1);
    karst_world_destroy(world);

    const karst_material voxel = 2;
    karst_prefab_desc piece = karst_prefab_defaults();
    piece.box = karst_box_around((karst_int3){0}, 0);
    piece.voxels = &voxel;
    piece.palette = table;
    piece.palette_count = 2;
    karst_prefab *prefab;
    assert_ok(karst_prefab_create(&piece, &prefab));
    entry = karst_material_defaults();
    assert_ok(karst_prefab_material(prefab, 2, &entry));
    assert_string_equal(entry.name, "b");
    karst_prefab_release(prefab);
}

TEST(a_poll_keeps_to_its_stride) {
    enum { SHORT = offsetof(karst_change, bricks) };
    karst_world *world = solid_world(karst_world_defaults());
    assert_ok(karst_world_load(world, (karst_box){{0, 0, 0}, {128, 1, 1}}, NULL));
    karst_feed *feed;
    assert_ok(karst_feed_create(world, &feed));
    karst_change changes[2], second = {0};
    memset(changes, FOREIGN, sizeof changes);
    assert_int_equal(karst_feed_poll(feed, changes, 2, SHORT), 2);
    memcpy(&second, (char *)changes + SHORT, SHORT);
    assert_int_equal(second.size, SHORT);
    assert_int_equal(second.cause, KARST_CAUSE_LOAD);
    assert_int_equal(changes[0].chunk.x + second.chunk.x, 1);
    assert_all(changes, (size_t)2 * SHORT, sizeof changes, FOREIGN);
    karst_feed_destroy(feed);
    karst_world_destroy(world);
}

static void run_at_once(void *user, void (*run)(void *context), void *context) {
    (void)user;
    run(context);
}

TEST(plug_ins_may_be_older_but_not_newer) {
    karst_generator generator = karst_solid_generator;
    END_BEFORE(&generator, karst_generator, find_extent);
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &generator;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    karst_box extent;
    assert_int_equal(karst_world_extent(world, &extent), KARST_ERROR_LIMIT);
    karst_world_destroy(world);

    generator = karst_solid_generator;
    generator.reserved[7] = 1;
    assert_fails(karst_world_create(&desc, &world), KARST_ERROR_UNSUPPORTED, "`reserved`");

    const karst_task_system tasks = {.size = sizeof tasks + MORE, .submit = run_at_once};
    desc = karst_world_defaults();
    desc.tasks = &tasks;
    assert_fails(karst_world_create(&desc, &world), KARST_ERROR_UNSUPPORTED, "karst_task_system");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_fill_exactly_the_size_that_is_asked_for),
        cmocka_unit_test(members_that_a_program_does_not_know_get_their_defaults),
        cmocka_unit_test(results_stop_at_the_size_that_a_program_knows),
        cmocka_unit_test(the_first_size_of_an_array_is_its_stride),
        cmocka_unit_test(a_poll_keeps_to_its_stride),
        cmocka_unit_test(plug_ins_may_be_older_but_not_newer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

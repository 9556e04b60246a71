// Crowds and the tuned searches, against single steps that use the plain ones.
#include "yard.h"

#include "physics/controller.h"
#include "support/allocator.h"
#include "support/wander.h"

#include <stdio.h>

enum { COUNT = 70 };

typedef struct actor {
    karst_character character;
    karst_character_input input;
} actor;

static karst_result step_actors(karst_crowd *crowd, size_t count, actor *actors) {
    return karst_crowd_step(crowd, count, &actors->character, sizeof *actors, &actors->input,
                            sizeof *actors);
}

static karst_material set_material(karst_world *world, const char *name, bool collides) {
    karst_material_desc desc = karst_material_defaults();
    (void)snprintf(desc.name, sizeof desc.name, "%s", name);
    desc.flags = collides ? KARST_MATERIAL_COLLIDES : 0;
    karst_material material;
    assert_ok(karst_world_set_material(world, &desc, &material));
    return material;
}

// Does one of the things that put what a crowd remembers out of date, or nothing.
static void disturb(karst_world *world, actor *actors, uint64_t *random) {
    actor *one = &actors[random_between(random, 0, COUNT - 1)];
    karst_int3 voxel = random_voxel(random, around_zero(44));
    switch (random_between(random, 0, 15)) {
    case 0:
        assert_ok(karst_world_unload(world, box_cube(voxel, 1)));
        break;
    case 1:
        set_material(world, "water", random_next(random) & 1);
        break;
    case 2:
        one->character = actors[0].character;
        break;
    case 3:
        one->character.velocity = random_point(random, around_zero(600));
        break;
    case 4:
    case 5:
    case 6:
        assert_ok(karst_world_load(world, around_zero(64), NULL));
        must_apply(world, random_op(random, box_cube(int3_add(voxel, int3_splat(-20)), 40), 12));
        break;
    default:
        break;
    }
}

static void compare_walks(karst_fixed radius, karst_fixed height) {
    uint64_t random = (uint64_t)radius;
    karst_world *world = make_world(&karst_cave_generator, around_zero(64));
    karst_controller_desc desc = karst_controller_defaults(0.1F);
    desc.radius = radius;
    desc.height = height;
    karst_controller *tuned;
    karst_controller *plain;
    assert_ok(karst_controller_create(world, &desc, &tuned));
    assert_ok(karst_controller_create(world, &desc, &plain));
    plain->simd = SIMD_NONE;
    plain->copies_nearby = false;
    karst_crowd *crowd;
    assert_ok(karst_crowd_create(tuned, COUNT, &crowd));
    actor actors[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        actors[i].character = karst_character_at(random_point(&random, around_zero(40)));
        actors[i].input = wander_heading(&random);
    }
    uint32_t flags = 0;
    for (int tick = 0; tick < 300; tick++) {
        disturb(world, actors, &random);
        karst_character expected[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            wander_on(&actors[i].input, &random);
            expected[i] = actors[i].character;
            assert_ok(karst_controller_step(plain, &expected[i], &actors[i].input));
        }
        assert_ok(step_actors(crowd, COUNT, actors));
        for (size_t i = 0; i < COUNT; i++) {
            assert_memory_equal(&actors[i].character, &expected[i], sizeof *expected);
            flags |= expected[i].flags;
        }
    }
    const uint32_t wanted = KARST_CHARACTER_GROUNDED | KARST_CHARACTER_AT_WALL |
                            KARST_CHARACTER_LIFTED | KARST_CHARACTER_HELD;
    assert_int_equal(flags & wanted, wanted);
    karst_crowd_destroy(crowd);
    karst_controller_destroy(tuned);
    karst_controller_destroy(plain);
    karst_world_destroy(world);
}

TEST(a_crowd_walks_as_plain_single_steps_do_whatever_changes) {
    const karst_fixed radii[] = {16, 77, V(3), V(4), V(4) + 1, V(7), V(7) + 1, V(12), V(12) + 1};
    for (size_t i = 0; i < COUNT_OF(radii); i++) {
        compare_walks(radii[i], V(18));
    }
    compare_walks(V(2), V(45)); // It is too tall for the copy whenever it rises or falls fast.
}

TEST(a_material_that_does_not_collide_is_found_anywhere_in_any_palette) {
    yard place = yard_open(0.1F);
    karst_material materials[70];
    char names[COUNT_OF(materials)][16];
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        (void)snprintf(names[i], sizeof *names, "stone%zu", i);
        materials[i] = set_material(place.world, names[i], true);
    }
    const karst_body speck = karst_sphere_body(1);
    for (int32_t size = 1; size <= 8; size++) {
        // From the last down, so that some share their low six bits with water.
        size_t last = COUNT_OF(materials) - 1;
        must_apply(place.world, op_on_box(box_cube((karst_int3){size - 1, 8, 0}, 1), KARST_FILL,
                                          materials[last - (size_t)size + 1]));
        for (int32_t open = 0; open < size; open++) {
            set_material(place.world, names[last - (size_t)open], false);
            for (int32_t x = 0; x < size; x++) {
                karst_contact contact;
                assert_ok(karst_world_overlap(place.world, &speck, karst_voxel_centre(x, 8, 0),
                                              &contact));
                assert_int_equal(contact.outcome,
                                 x == open ? KARST_CONTACT_NONE : KARST_CONTACT_INSIDE);
            }
            set_material(place.world, names[last - (size_t)open], true);
        }
    }
    yard_close(&place);
}

TEST(bad_crowds_are_refused_by_name_and_change_no_character) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world = make_world_with(&karst_empty_generator, around_zero(1), &hooks);
    karst_controller_desc desc = karst_controller_defaults(0.1F);
    karst_controller *controller;
    assert_ok(karst_controller_create(world, &desc, &controller));
    karst_crowd *crowd;
    assert_fails(karst_crowd_create(controller, SIZE_MAX, &crowd), KARST_ERROR_LIMIT, "at most");
    test_allocator_fail_at(&allocator, 1);
    assert_fails(karst_crowd_create(controller, 2, &crowd), KARST_ERROR_MEMORY, "memory");
    assert_null(crowd);
    test_allocator_fail_at(&allocator, 0);
    assert_ok(karst_crowd_create(controller, 2, &crowd));
    const karst_character still = karst_character_at((karst_point){0, 0, 0});
    actor actors[] = {{still, karst_walk(FULL, 0, false)},
                      {still, karst_walk(INT32_MAX, 0, false)}};
    assert_fails(step_actors(crowd, 2, actors), KARST_ERROR_LIMIT, "character 1: the input");
    assert_fails(step_actors(crowd, 3, actors), KARST_ERROR_LIMIT, "room for 2");
    assert_fails(karst_crowd_step(crowd, 1, &actors->character, 0, &actors->input, sizeof *actors),
                 KARST_ERROR_ARGUMENT, "character_stride");
    assert_fails(karst_crowd_step(crowd, 1, &actors->character, sizeof *actors, &actors->input, 17),
                 KARST_ERROR_ARGUMENT, "input_stride");
    assert_memory_equal(&actors->character, &still, sizeof still);
    assert_ok(karst_crowd_step(crowd, 0, NULL, 0, NULL, 0));
    karst_crowd_destroy(crowd);
    karst_controller_destroy(controller);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_walks_as_plain_single_steps_do_whatever_changes),
        cmocka_unit_test(a_material_that_does_not_collide_is_found_anywhere_in_any_palette),
        cmocka_unit_test(bad_crowds_are_refused_by_name_and_change_no_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

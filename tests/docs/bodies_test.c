// The manual's code for what moves through a world: sweeps, characters, paths and debris.
#include "docs/harness.h"

static karst_controller *make_person(karst_world *world) {
    karst_controller_desc desc = karst_controller_defaults(karst_world_voxel_size(world));
    karst_controller *controller;
    assert_ok(karst_controller_create(world, &desc, &controller));
    return controller;
}

static int bounces;

static void bounce(karst_int3 normal, karst_material material) {
    assert_true(int3_equal(normal, (karst_int3){0, KARST_NORMAL_ONE, 0}));
    assert_int_equal(material, KARST_ROCK);
    bounces++;
}

TEST(a_swept_ball_stops_on_the_floor) {
    karst_world *world = make_floor();
    karst_point position = karst_voxel_centre(0, 20, 0), motion = {0, KARST_VOXELS(-50), 0};
#include "collision/sweep.inc"
    assert_int_equal(position.y, KARST_VOXELS(1.5));
    assert_int_equal(bounces, 1);
    karst_world_destroy(world);
}

TEST(a_person_walks_at_four_and_a_half_metres_a_second) {
    karst_world *world = make_floor();
    bool jump_is_down = false;
    karst_point eye = {0};
#include "collision/controller.inc"
    for (uint32_t tick = 0; tick < desc.tick_rate; tick++) {
#include "collision/step.inc"
    }
    assert_in_range(player.velocity.x, KARST_VOXELS(44.9), KARST_VOXELS(45.1));
    assert_in_range(eye.y, KARST_VOXELS(16.1), KARST_VOXELS(16.3));
    assert_int_equal(sizeof player, 72);
    karst_controller_destroy(controller);
    karst_world_destroy(world);
}

TEST(a_crowd_walks_as_its_characters_would) {
    karst_world *world = make_floor();
    karst_controller *controller = make_person(world);
    karst_character alone = karst_character_at(karst_voxel_corner(0, 0, 0));
    struct {
        karst_character character;
        karst_character_input input;
    } npcs[] = {{alone, karst_walk(0, 0, false)}, {alone, karst_walk(0, KARST_FULL_SPEED, true)}};
    size_t count = COUNT_OF(npcs);
#include "collision/crowd.inc"
    assert_ok(karst_controller_step(controller, &alone, &npcs[1].input));
    assert_memory_equal(&npcs[1].character, &alone, sizeof alone);
    assert_true(alone.position.z > npcs[0].character.position.z);
    karst_crowd_destroy(crowd);
    karst_controller_destroy(controller);
    karst_world_destroy(world);
}

static uint64_t pressurised;

static void pressurise(uint64_t id, uint64_t volume) {
    assert_int_not_equal(id, 0);
    pressurised = volume;
}

TEST(a_sealed_room_is_pressurised) {
    karst_world *world = make_room(5);
    karst_int3 voxel = {0, 0, 0};
#include "air/room.inc"
    assert_int_equal(pressurised, 10 * 10 * 10);
    karst_air_destroy(air);
    karst_world_destroy(world);
}

TEST(a_steered_character_gets_round_a_wall) {
    karst_world *world = make_floor();
    must_apply(world, op_on_box((karst_box){{-2, 0, -15}, {2, 30, 15}}, KARST_FILL, KARST_ROCK));
    karst_controller *controller = make_person(world);
    karst_character character = karst_character_at(karst_voxel_corner(-20, 0, 0));
    karst_point goal = karst_voxel_corner(20, 0, 0);
#include "air/path.inc"
    for (int tick = 0; tick < 300; tick++) {
#include "air/follow.inc"
    }
    assert_true(llabs(character.position.x - goal.x) < KARST_VOXELS(2));
    assert_true(llabs(character.position.z - goal.z) < KARST_VOXELS(2));
    karst_path_destroy(path);
    karst_controller_destroy(controller);
    karst_world_destroy(world);
}

TEST(a_block_is_cut_out_weighed_and_settled) {
    karst_world *world = make_floor();
    karst_op blast = op_on_box((karst_box){{0, -10, 0}, {10, 0, 10}}, KARST_CARVE, KARST_AIR);
#include "debris/debris.inc"
    assert_int_equal(count, 1);
    assert_float_equal(body->mass, 2600, 0.01); // A cubic metre of rock.
    assert_int_equal(karst_hulls_count(hulls), 1);
    karst_point position = karst_voxel_corner(-20, 5, 0);
    karst_quaternion orientation = {0, 0, 0, 1};
#include "debris/settle.inc"
    assert_int_equal(voxel_at(world, -25, 9, 4), KARST_ROCK);
    assert_int_equal(voxel_at(world, -25, 10, 4), KARST_AIR);
    karst_debris_destroy(debris);
    karst_prefab_release(pieces[0]);
    karst_prefab_release(removed);
    karst_world_destroy(world);
}

static size_t shapes;

static void replace_shapes(const karst_collider *removed, const karst_collider *added) {
    shapes += (added ? added->box_count : 0) - (removed ? removed->box_count : 0);
}

TEST(a_flat_block_of_ground_is_one_box) {
    karst_world *world = make_floor();
    karst_box boxes_around_bodies[] = {{{8, -4, 8}, {12, 0, 12}}};
    size_t body_count = COUNT_OF(boxes_around_bodies);
#include "debris/colliders.inc"
    assert_int_equal(shapes, 1);
    karst_colliders_destroy(colliders);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swept_ball_stops_on_the_floor),
        cmocka_unit_test(a_person_walks_at_four_and_a_half_metres_a_second),
        cmocka_unit_test(a_crowd_walks_as_its_characters_would),
        cmocka_unit_test(a_sealed_room_is_pressurised),
        cmocka_unit_test(a_steered_character_gets_round_a_wall),
        cmocka_unit_test(a_block_is_cut_out_weighed_and_settled),
        cmocka_unit_test(a_flat_block_of_ground_is_one_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

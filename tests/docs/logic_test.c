// The manual's guest, built natively. commands_test.py builds and serves it as a module.
#include "docs/harness.h"

#include <karst/logic.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "logic/game.inc"
#pragma GCC diagnostic pop

TEST(the_guest_digs_a_small_hole_whatever_a_player_asks_for) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_logic_desc desc = karst_logic_defaults();
    desc.guest = &my_logic;
    karst_logic *logic;
    assert_ok(karst_logic_create(world, &desc, &logic));

    karst_op greedy = karst_carve_sphere(karst_voxel_centre(20, 0, 0), KARST_VOXELS(30));
    karst_logic_input input = {.size = sizeof input, .kind = KARST_GUEST_JOINED, .player = 1};
    assert_ok(karst_logic_push(logic, &input));
    input.kind = KARST_GUEST_REQUEST;
    input.op = &greedy;
    assert_ok(karst_logic_push(logic, &input));
    assert_ok(karst_logic_tick(logic, 1));

    assert_int_equal(voxel_at(world, 23, 0, 0), KARST_AIR);
    assert_int_equal(voxel_at(world, 24, 0, 0), KARST_ROCK);
    karst_logic_destroy(logic);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_guest_digs_a_small_hole_whatever_a_player_asks_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

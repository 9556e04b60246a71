// Streaming a world from its file, and from what it has spilled.
#include "save/files.h"
#include "stream/streaming.h"

static const karst_box TOWER = {{0, 0, 0}, {2, 60, 2}};

static folder save_tower(void) {
    folder place = folder_create();
    karst_world_desc desc = quiet_cave();
    desc.generator = &karst_empty_generator;
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, &desc);
    karst_op op = op_on_box(TOWER, KARST_FILL, KARST_ORE);
    op.load_first = true;
    must_apply(world, op);
    karst_world_destroy(world);
    return place;
}

static karst_world *reopen(const folder *place) {
    karst_world_desc desc = quiet_cave();
    desc.generator = NULL;
    return must_open(place->world, KARST_OPEN_EXISTING, &desc);
}

TEST(a_saved_edit_shows_at_every_level_on_the_way_back_to_it) {
    folder place = save_tower();
    karst_world *world = reopen(&place);
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 2, 11, 2000));
    uint32_t levels = 0;
    for (int32_t distance = 127900; distance > 10; distance -= distance / 6) {
        settle_at(world, viewer, (karst_int3){distance, 0, 0});
        assert_int_equal(seen_at(world, TOWER.min), KARST_ORE);
        levels |= 1U << MAX(finest_level(world, TOWER.min), 0);
    }
    assert_int_equal(levels, (1 << 11) - 1);
    karst_world_destroy(world);
    folder_destroy(&place);
}

TEST(a_damaged_chunk_is_reported_once_and_the_rest_streams) {
    folder place = save_tower();
    run_sql(place.world, "UPDATE chunks SET value = substr(value, 1, 12)");
    karst_world *world = reopen(&place);
    add_viewer(world, viewer_desc(int3_splat(0), 2, 4, 20));
    assert_fails(karst_world_load_wanted(world, NULL), KARST_ERROR_FORMAT, "chunk 0,0,0");
    assert_ok(karst_world_load_wanted(world, NULL));
    assert_false(karst_world_is_ready(world, TOWER));
    assert_true(karst_world_is_ready(world, box_cube(int3_splat(-64), 64)));
    karst_world_destroy(world);
    folder_destroy(&place);
}

TEST(a_long_tunnel_spills_and_so_keeps_to_the_budget) {
    enum { BUDGET = 8 << 20, LENGTH = 40000, STRIDE = 40 };
    karst_world_desc desc = quiet_cave();
    desc.history_bytes = 1 << 16;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_set_budget(world, BUDGET));
    karst_viewer *viewer = add_viewer(world, viewer_desc(int3_splat(0), 1, 0, 0));
    uint64_t hash = 0;
    for (int32_t x = 0; x < LENGTH; x += STRIDE) {
        settle_at(world, viewer, (karst_int3){x, 0, 0});
        must_apply(world,
                   karst_carve_capsule(karst_voxel_centre(x, 0, 0),
                                       karst_voxel_centre(x + STRIDE, 0, 0), KARST_VOXELS(6)));
        hash = x == 0 ? hash_of(world, around_zero(20)) : hash;
        assert_in_range(karst_world_used_bytes(world), 0, BUDGET / 10 * 9);
    }
    settle_at(world, viewer, int3_splat(0));
    assert_int_equal(hash_of(world, around_zero(20)), hash);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_edit_shows_at_every_level_on_the_way_back_to_it),
        cmocka_unit_test(a_damaged_chunk_is_reported_once_and_the_rest_streams),
        cmocka_unit_test(a_long_tunnel_spills_and_so_keeps_to_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

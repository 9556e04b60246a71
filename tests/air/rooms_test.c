// Rooms under edits, loading and unloading.
#include "air/plain_rooms.h"
#include "support/allocator.h"

static karst_air *track(karst_world *world, const karst_box *region) {
    karst_air *air;
    assert_ok(karst_air_create(world, region, &air));
    return air;
}

static karst_room room_at(karst_air *air, karst_int3 voxel) {
    karst_room room = {.size = sizeof room};
    assert_ok(karst_air_room(air, voxel, &room));
    return room;
}

// Returns the number of rooms.
static uint32_t assert_as_flooded(karst_world *world, karst_air *air, karst_box box) {
    karst_material *voxels = read_voxels(world, box);
    plain_rooms plain = flood_plainly(voxels, box);
    karst_air_census census = {.size = sizeof census};
    assert_ok(karst_air_count(air, &census));
    assert_int_equal(census.rooms, plain.count);
    uint64_t *ids = calloc(plain.count + 1, sizeof *ids), largest = 0;
    FOR_EACH_IN_BOX (at, box) {
        uint32_t label = plain.labels[box_index(box, at)];
        if (box_index(box, at) % 61 == 0 || (label != 0 && ids[label] == 0)) {
            karst_room room = room_at(air, at);
            ids[label] = ids[label] != 0 ? ids[label] : room.id;
            assert_int_equal(room.id, label != 0 ? ids[label] : 0);
            assert_int_equal(room.volume, plain.volumes[label]);
            assert_int_equal(room.enclosure == KARST_ENCLOSURE_OPEN, plain.at_edge[label]);
            largest = MAX(largest, room.volume);
        }
    }
    assert_int_equal(census.largest, largest);
    free(ids);
    free(voxels);
    free_rooms(&plain);
    return plain.count;
}

TEST(rooms_agree_with_a_plain_flood_over_40000_digs_and_fills) {
    const karst_box box = {{-70, -13, -20}, {75, 14, 17}};
    karst_world *world = make_world(&karst_solid_generator, box_grow(box, 8));
    karst_air *air = track(world, &box);
    uint64_t random = 1, rooms = 0;
    for (int step = 1; step <= 40000; step++) {
        karst_point a = random_point(&random, box), b = a;
        b.x += KARST_VOXELS(random_between(&random, -4, 4));
        karst_op op = karst_carve_capsule(a, b, random_between(&random, 100, 900));
        // The share of air drifts to and fro across where the rooms all join.
        bool fills = random_between(&random, 0, 99) < (step / 4000 % 2 ? 88 : 65);
        must_apply(world, fills ? karst_with_mode(op, KARST_FILL, KARST_ROCK) : op);
        if (random_next(&random) % 8 == 0) {
            assert_ok(karst_air_update(air));
        }
        rooms += step % 1000 == 0 ? assert_as_flooded(world, air, box) : 0;
    }
    assert_true(rooms > 40 * 50);
    karst_air_destroy(air);
    karst_world_destroy(world);
}

TEST(white_noise_and_a_checkerboard_are_labelled_exactly) {
    const karst_box box = {{-21, -9, -12}, {19, 10, 13}};
    karst_world *world = make_world(&karst_solid_generator, box);
    karst_air *air = track(world, &box);
    karst_material *voxels = read_voxels(world, box);
    uint64_t random = 2;
    for (uint64_t share = 0; share < 8; share++) {
        FOR_EACH_IN_BOX (at, box) {
            voxels[box_index(box, at)] =
                share ? random_next(&random) % 12 >= share : (at.x ^ at.y ^ at.z) & 1;
        }
        assert_ok(karst_world_write(world, box, voxels, NULL));
        assert_true(assert_as_flooded(world, air, box) > 1);
    }
    free(voxels);
    karst_air_destroy(air);
    karst_world_destroy(world);
}

static const karst_int3 west = {-100, 0, 0}, east = {100, 0, 0};

static karst_world *make_two_rooms(const karst_allocator *allocator) {
    karst_world *world = make_world_with(&karst_solid_generator,
                                         (karst_box){{-192, -64, -64}, {192, 64, 64}}, allocator);
    must_apply(world, op_on_box(box_move(around_zero(20), west), KARST_CARVE, KARST_AIR));
    must_apply(world, op_on_box(box_move(around_zero(10), east), KARST_CARVE, KARST_AIR));
    must_apply(world, op_on_box((karst_box){{-80, 0, 0}, {90, 1, 1}}, KARST_CARVE, KARST_AIR));
    return world;
}

TEST(a_plug_seals_a_room_and_unloading_leaves_it_unknown) {
    karst_world *world = make_two_rooms(NULL);
    karst_air *air = track(world, NULL);
    uint64_t whole = room_at(air, west).id;
    assert_int_equal(room_at(air, east).volume, 64000 + 8000 + 170);
    must_apply(world, op_on_box(box_cube((karst_int3){70, 0, 0}, 1), KARST_FILL, KARST_ROCK));
    bool connected;
    assert_ok(karst_air_are_connected(air, west, east, &connected));
    assert_false(connected);
    assert_int_equal(room_at(air, west).id, whole);
    assert_int_equal(room_at(air, east).volume, 8000 + 19);
    assert_int_equal(room_at(air, east).enclosure, KARST_ENCLOSURE_SEALED);
    assert_int_equal(room_at(air, (karst_int3){70, 0, 0}).enclosure, KARST_ENCLOSURE_NO_AIR);

    const karst_box middle = box_cube(int3_splat(0), 64);
    assert_ok(karst_world_unload(world, middle));
    assert_int_equal(room_at(air, west).enclosure, KARST_ENCLOSURE_UNKNOWN);
    assert_int_equal(room_at(air, west).volume, 64000 + 80);
    assert_int_equal(room_at(air, east).enclosure, KARST_ENCLOSURE_SEALED);
    assert_fails(karst_air_are_connected(air, west, middle.min, &connected), KARST_ERROR_NOT_LOADED,
                 "not loaded");
    assert_ok(karst_world_load(world, middle, NULL));
    assert_int_equal(room_at(air, west).enclosure, KARST_ENCLOSURE_SEALED);
    assert_int_equal(room_at(air, west).volume, 64000 + 150);
    karst_air_destroy(air);
    karst_world_destroy(world);
}

TEST(a_room_keeps_its_id_through_edits_and_the_larger_one_does_when_two_join) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_air *air = track(world, NULL);
    const karst_int3 small = {8, 8, 8}, large = {30, 8, 8};
    must_apply(world, op_on_box(box_cube(small, 4), KARST_CARVE, KARST_AIR));
    must_apply(world, op_on_box(box_cube(large, 6), KARST_CARVE, KARST_AIR));
    const uint64_t ids[] = {room_at(air, small).id, room_at(air, large).id};
    must_apply(world, op_on_box(box_cube(int3_splat(10), 3), KARST_CARVE, KARST_AIR));
    must_apply(world, op_on_box(box_cube(int3_splat(1), 2), KARST_CARVE, KARST_AIR));
    assert_true(room_at(air, small).id == ids[0] && room_at(air, large).id == ids[1]);
    must_apply(world, op_on_box((karst_box){{8, 8, 8}, {30, 9, 9}}, KARST_CARVE, KARST_AIR));
    assert_int_equal(room_at(air, small).id, ids[1]);
    karst_air_destroy(air);
    karst_world_destroy(world);
}

TEST(a_ring_that_is_plugged_once_still_connects_the_long_way_round) {
    const karst_box ring = {{-600, 0, -600}, {600, 1, 600}};
    karst_world *world = make_world(&karst_solid_generator, ring);
    must_apply(world, op_on_box(ring, KARST_CARVE, KARST_AIR));
    must_apply(world,
               op_on_box((karst_box){{-599, 0, -599}, {599, 1, 599}}, KARST_FILL, KARST_ROCK));
    karst_air *air = track(world, NULL);
    const karst_int3 plugs[] = {{10, 0, -600}, {599, 0, 200}, {-300, 0, 599}};
    for (size_t i = 0; i < 3 * COUNT_OF(plugs); i++) {
        karst_box plug = box_cube(plugs[i / 3], 1), other = box_cube(plugs[(i / 3 + 1) % 3], 1);
        must_apply(world, op_on_box(i % 3 == 1 ? other : plug, i % 3 < 2 ? KARST_FILL : KARST_CARVE,
                                    KARST_ROCK));
        if (i % 3 == 2) {
            must_apply(world, op_on_box(other, KARST_CARVE, KARST_AIR));
        }
        karst_air_census census = {.size = sizeof census};
        assert_ok(karst_air_count(air, &census));
        assert_int_equal(census.rooms, i % 3 == 1 ? 2 : 1);
    }
    karst_air_destroy(air);
    karst_world_destroy(world);
}

TEST(a_tracker_that_ran_out_of_memory_starts_afresh) {
    test_allocator counter = {0};
    karst_allocator allocator = test_allocator_hooks(&counter);
    karst_world *world = make_two_rooms(&allocator);
    karst_air *air = track(world, NULL);
    for (int64_t turn = 2, failed = true; failed || turn % 2 == 1; turn++) {
        bool is_plugged = turn % 2 == 1;
        must_apply(world, op_on_box(box_cube(int3_splat(0), 1),
                                    is_plugged ? KARST_FILL : KARST_CARVE, KARST_ROCK));
        karst_fixed radius;
        test_allocator_fail_at(&counter, turn / 2);
        karst_result result = karst_air_aperture(air, west, (karst_int3){-70, 0, 0}, &radius);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_int_equal(room_at(air, west).id != room_at(air, east).id, is_plugged);
    }
    karst_air_destroy(air);
    karst_world_destroy(world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_agree_with_a_plain_flood_over_40000_digs_and_fills),
        cmocka_unit_test(white_noise_and_a_checkerboard_are_labelled_exactly),
        cmocka_unit_test(a_plug_seals_a_room_and_unloading_leaves_it_unknown),
        cmocka_unit_test(a_room_keeps_its_id_through_edits_and_the_larger_one_does_when_two_join),
        cmocka_unit_test(a_ring_that_is_plugged_once_still_connects_the_long_way_round),
        cmocka_unit_test(a_tracker_that_ran_out_of_memory_starts_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

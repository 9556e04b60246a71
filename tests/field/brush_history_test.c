// A brush tape as a history: undo, dirty bounds, commuting brushes, paint, and refusals.
#include "field/tape_fixture.h"
#include "support/allocator.h"

enum { ROCK = 1, ORE, MOSS };

static block before, after;

static size_t changes_outside(const karst_field_region *dirty) {
    size_t count = 0;
    FOR_EACH_IN_BOX (at, ALL_SAMPLES) {
        size_t i = box_index(ALL_SAMPLES, at);
        const double point[3] = {at.x + 0.5, at.y + 0.5, at.z + 0.5};
        bool is_inside = true;
        for (int axis = 0; axis < 3; axis++) {
            is_inside &= point[axis] >= dirty->min[axis] && point[axis] <= dirty->max[axis];
        }
        count += !is_inside &&
                 (before.values[i] != after.values[i] || before.materials[i] != after.materials[i]);
    }
    return count;
}

TEST(any_walk_through_the_history_equals_a_fresh_tape_and_stays_in_its_dirty_bounds) {
    karst_field *stamp = make_ring(0.05);
    karst_brush brushes[200];
    karst_brush_tape *tape = make_tape(NULL, 0);
    uint64_t random = 1;
    karst_field_region dirty;
    assert_false(karst_brush_tape_take_dirty(tape, BAND, &dirty));
    for (size_t step = 0; step < COUNT_OF(brushes); step++) {
        fill_block(tape, &before);
        int32_t cursor = (int32_t)karst_brush_tape_cursor(tape);
        if (step % 4 == 3 || step % 16 == 0) {
            int32_t length = (int32_t)karst_brush_tape_length(tape);
            assert_ok(
                karst_brush_tape_seek(tape, random_between(&random, MAX(cursor - 5, 0), length)));
        } else {
            brushes[cursor] = random_brush(&random, stamp);
            assert_ok(karst_brush_tape_push(tape, &brushes[cursor]));
            assert_int_equal(karst_brush_tape_length(tape), cursor + 1);
        }
        fill_block(tape, &after);
        bool is_dirty = karst_brush_tape_take_dirty(tape, BAND, &dirty);
        assert_int_equal(is_dirty, cursor != (int32_t)karst_brush_tape_cursor(tape));
        assert_int_equal(changes_outside(&dirty), 0);
        if (step % 20 == 19) {
            karst_brush_tape *fresh = make_tape(brushes, karst_brush_tape_cursor(tape));
            fill_block(fresh, &before);
            assert_true(same_block(&before, &after));
            karst_brush_tape_destroy(fresh);
        }
    }
    karst_brush_tape_destroy(tape);
    karst_field_release(stamp);
}

// Commuting ---------------------------------------------------------------------------------------

TEST(swapping_brushes_that_commute_changes_nothing_and_other_swaps_do) {
    enum { COUNT = 8 };
    size_t commuting = 0, harmful = 0;
    karst_field_grid grid = cube_of_samples(int3_splat(0), SIDE);
    grid.band = 1;
    for (uint64_t seed = 0; seed < 25; seed++) {
        karst_brush brushes[COUNT];
        uint64_t random = seed;
        for (int i = 0; i < COUNT; i++) {
            brushes[i] = random_brush(&random, NULL);
            brushes[i].blend *= seed % 2 ? 0.25F : 1;
        }
        karst_brush_tape *tape = make_tape(brushes, COUNT);
        fill_grid(tape, grid, &before);
        for (uint32_t pair = 0; pair < 2 * (COUNT - 2); pair++) {
            uint32_t a = pair / 2, b = a + 1 + pair % 2;
            karst_brush order[COUNT];
            memcpy(order, brushes, sizeof order);
            order[a] = brushes[b];
            order[b] = brushes[a];
            karst_brush_tape *swapped = make_tape(order, COUNT);
            fill_grid(swapped, grid, &after);
            karst_brush_tape_destroy(swapped);
            bool commutes = karst_brush_tape_commute(tape, b, a, grid.band);
            assert_true(!commutes || same_block(&before, &after));
            commuting += commutes;
            harmful += !same_block(&before, &after);
        }
        karst_brush_tape_destroy(tape);
    }
    print_message("%zu commute, %zu change the samples\n", commuting, harmful);
    assert_true(commuting > 50 && harmful > 20);
}

TEST(brushes_far_apart_commute_and_so_do_hard_digs) {
    karst_brush brushes[] = {
        karst_sphere_brush(KARST_BRUSH_ADD, 100, 16, 0, 9),
        karst_sphere_brush(KARST_BRUSH_SUBTRACT, 0, 16, 0, 9),
        karst_sphere_brush(KARST_BRUSH_SUBTRACT, 1, 16, 0, 9),
        karst_sphere_brush(KARST_BRUSH_ADD, 2, 16, 0, 9),
    };
    brushes[0].blend = 5;
    karst_brush_tape *tape = make_tape(brushes, COUNT_OF(brushes));
    assert_true(karst_brush_tape_commute(tape, 0, 1, BAND));
    assert_true(karst_brush_tape_commute(tape, 0, 2, BAND));
    assert_true(karst_brush_tape_commute(tape, 1, 2, BAND));
    assert_false(karst_brush_tape_commute(tape, 2, 3, BAND));
    assert_false(karst_brush_tape_commute(tape, 0, 3, BAND)); // The last would pass the digs.
    assert_false(karst_brush_tape_commute(tape, 0, 4, BAND));
    karst_brush_tape_destroy(tape);
}

// Paint -------------------------------------------------------------------------------------------

static karst_brush spray(const char *material) {
    karst_brush brush = karst_sphere_brush(KARST_BRUSH_SPRAY, 18, 16, 18, 9);
    brush.material = material;
    brush.depth = 3;
    return brush;
}

// Samples that are still solid and have another material.
static size_t repainted(void) {
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        count += after.values[i] <= 0 && after.materials[i] != before.materials[i];
    }
    return count;
}

static uint16_t material_at(const block *from, int32_t x, int32_t y, int32_t z) {
    return from->materials[box_index(ALL_SAMPLES, (karst_int3){x, y, z})];
}

TEST(a_spray_reaches_its_depth_moves_nothing_and_is_dirty_by_its_bounds) {
    karst_brush_tape *tape = make_tape(NULL, 0);
    fill_block(tape, &before);
    karst_brush moss = spray("Moss");
    assert_ok(karst_brush_tape_push(tape, &moss));
    fill_block(tape, &after);
    assert_true(same_bits(before.values, after.values, sizeof after.values));
    FOR_EACH_IN_BOX (at, ALL_SAMPLES) {
        double x = at.x - 17.5, y = at.y - 15.5, z = at.z - 17.5;
        bool is_sprayed = y < 0 && y > -3 && x * x + y * y + z * z <= 81;
        assert_int_equal(material_at(&after, at.x, at.y, at.z),
                         is_sprayed ? MOSS : material_at(&before, at.x, at.y, at.z));
    }
    karst_field_region dirty;
    assert_true(karst_brush_tape_take_dirty(tape, BAND, &dirty));
    assert_true(fabs(dirty.min[0] - 9) < 1e-3 && fabs(dirty.max[1] - 25) < 1e-3);
    assert_int_equal(changes_outside(&dirty), 0);
    dirty.max[0] -= 1;
    assert_true(changes_outside(&dirty) > 0);
    karst_brush_tape_destroy(tape);
}

TEST(carves_leave_paint_where_it_was_and_expose_rock_but_a_repaint_shows) {
    karst_brush brushes[] = {spray("moss"),
                             karst_sphere_brush(KARST_BRUSH_SUBTRACT, 18, 16, 18, 5)};
    karst_brush_tape *tape = make_tape(brushes, 1);
    fill_block(tape, &before);
    assert_ok(karst_brush_tape_push(tape, &brushes[1]));
    fill_block(tape, &after);
    assert_int_equal(material_at(&after, 18, 11, 18), 0);
    assert_int_equal(material_at(&after, 18, 10, 18), ROCK); // The hole's floor, within the spray.
    assert_int_equal(material_at(&after, 23, 15, 18), MOSS); // Its rim.

    uint64_t random = 4;
    for (int i = 0; i < 12; i++) {
        karst_brush carve = scattered_brush(&random, SIDE, 1, 5);
        carve.mode = KARST_BRUSH_SUBTRACT;
        carve.position[1] = 15;
        carve.blend = (float)(i % 3);
        assert_ok(karst_brush_tape_push(tape, &carve));
        fill_block(tape, &after);
        assert_int_equal(repainted(), 0);
    }
    karst_brush ore = spray("ore");
    assert_ok(karst_brush_tape_push(tape, &ore));
    fill_block(tape, &after);
    assert_true(repainted() > 100);
    assert_int_equal(material_at(&after, 18, 9, 18), ORE); // It follows the surface as it is now.
    karst_brush_tape_destroy(tape);
}

TEST(an_added_shape_and_its_fillet_take_its_material) {
    karst_brush lump = karst_sphere_brush(KARST_BRUSH_ADD, 16.5, 16, 16.5, 5.5);
    lump.material = "gold";
    lump.blend = 4;
    karst_brush_tape *tape = make_tape(&lump, 1);
    fill_block(tape, &after);
    assert_string_equal(karst_brush_tape_material_name(tape, 4), "gold");
    assert_null(karst_brush_tape_material_name(tape, 5));
    assert_int_equal(material_at(&after, 16, 12, 16), 4);
    assert_int_equal(material_at(&after, 22, 16, 16), 4); // Outside the sphere, above the ground.
    assert_int_equal(material_at(&after, 22, 15, 16), ROCK);
    karst_brush_tape_destroy(tape);
}

// Refusals ----------------------------------------------------------------------------------------

static void assert_refused(karst_brush_tape *tape, karst_brush brush, const char *words) {
    assert_fails(karst_brush_tape_push(tape, &brush), KARST_ERROR_ARGUMENT, words);
}

TEST(bad_brushes_are_refused_and_leave_the_redo_alone) {
    const karst_brush good = spray("moss");
    karst_brush_tape *tape = make_tape(&good, 1);
    assert_ok(karst_brush_tape_seek(tape, 0));
    assert_refused(tape, karst_sphere_brush(KARST_BRUSH_ADD, 0, NAN, 0, 1), "`position`");
    assert_refused(tape, karst_sphere_brush(KARST_BRUSH_ADD, 0, 0, 0, -1), "`radius`");
    assert_refused(tape, karst_sphere_brush((karst_brush_mode)7, 0, 0, 0, 1), "mode 7");
    assert_refused(tape, spray("air"), "subtract it");
    karst_brush bad = good;
    bad.depth = 0;
    assert_refused(tape, bad, "`depth`");
    bad.mode = KARST_BRUSH_ADD;
    bad.blend = -1;
    assert_refused(tape, bad, "`blend`");
    bad = good;
    bad.shape = KARST_BRUSH_FIELD;
    assert_refused(tape, bad, "`field`");
    assert_fails(karst_brush_tape_seek(tape, 2), KARST_ERROR_ARGUMENT, "redo");
    assert_fails(karst_brush_tape_seek(tape, karst_brush_tape_cursor(tape) - 1),
                 KARST_ERROR_ARGUMENT, "undo");
    assert_int_equal(karst_brush_tape_length(tape), 1);
    karst_brush_tape_destroy(tape);
}

// Makes, changes and reads a tape.
static karst_result use_tape(const karst_allocator *hooks, const karst_field *stamp,
                             karst_brush_tape **tape) {
    TRY(karst_brush_tape_create(NULL, hooks, tape));
    karst_brush brush = karst_sphere_brush(KARST_BRUSH_ADD, 4, 4, 4, 3);
    for (uint32_t count = 0; count < 2; count++) {
        karst_result result = karst_brush_tape_push(*tape, &brush);
        assert_int_equal(karst_brush_tape_length(*tape), count + (result == KARST_OK));
        TRY(result);
        brush.shape = KARST_BRUSH_FIELD;
        brush.field = stamp;
    }
    karst_field_grid grid = cube_of_samples(int3_splat(0), 12);
    TRY(karst_brush_tape_fill(*tape, &grid, after.values, after.materials));
    TRY(karst_brush_tape_sample(*tape, BAND, grid.origin, after.values, 9, NULL, before.values,
                                NULL));
    karst_field *plain;
    TRY(karst_brush_tape_to_field(*tape, &(karst_field_region){.max = {9, 9, 9}}, BAND, &plain));
    karst_field_release(plain);
    return KARST_OK;
}

TEST(every_failed_allocation_is_survived) {
    karst_field *stamp = make_ring(1);
    test_allocator memory = {0};
    karst_allocator hooks = test_allocator_hooks(&memory);
    for (int64_t turn = 1, failed = 1; failed; turn++) {
        karst_brush_tape *tape;
        test_allocator_fail_at(&memory, turn);
        karst_result result = use_tape(&hooks, stamp, &tape);
        failed = test_allocator_disarm(&memory);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_brush_tape_destroy(tape);
        assert_int_equal(counter_add(&memory.bytes, 0), 0);
    }
    karst_field_release(stamp);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            any_walk_through_the_history_equals_a_fresh_tape_and_stays_in_its_dirty_bounds),
        cmocka_unit_test(swapping_brushes_that_commute_changes_nothing_and_other_swaps_do),
        cmocka_unit_test(brushes_far_apart_commute_and_so_do_hard_digs),
        cmocka_unit_test(a_spray_reaches_its_depth_moves_nothing_and_is_dirty_by_its_bounds),
        cmocka_unit_test(carves_leave_paint_where_it_was_and_expose_rock_but_a_repaint_shows),
        cmocka_unit_test(an_added_shape_and_its_fillet_take_its_material),
        cmocka_unit_test(bad_brushes_are_refused_and_leave_the_redo_alone),
        cmocka_unit_test(every_failed_allocation_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

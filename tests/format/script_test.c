// Edit scripts.
#include "support/allocator.h"
#include "support/test.h"

#include <karst/format.h>

static const char sample[] = "# A comment.\n"
                             "carve sphere 1 2 -3.5 10 # Another.\n"
                             "\n"
                             "FILL Box 0 0 0  8 9 10  Rock\n"
                             "replace capsule 1 2 3  4 5 6  0.25 power power 7\n"
                             "paint tool 1 2 3  0 -0.5 1  100 4 6 ore";

static karst_result parse(const char *text, const karst_allocator *allocator,
                          karst_script **script) {
    return karst_script_parse(text, strlen(text), "dig.txt", allocator, script);
}

static karst_op op_at(const karst_script *script, size_t index, karst_mode mode,
                      karst_shape shape) {
    karst_op op = karst_op_defaults();
    assert_ok(karst_script_op(script, index, &op));
    assert_int_equal(op.mode, mode);
    assert_int_equal(op.shape, shape);
    return op;
}

static void assert_point(karst_point point, double x, double y, double z) {
    karst_point expected = {KARST_VOXELS(x), KARST_VOXELS(y), KARST_VOXELS(z)};
    assert_memory_equal(&point, &expected, sizeof point);
}

TEST(each_form_fills_its_fields) {
    karst_script *script;
    assert_ok(parse(sample, NULL, &script));
    assert_int_equal(karst_script_count(script), 4);

    karst_op op = op_at(script, 0, KARST_CARVE, KARST_SHAPE_SPHERE);
    assert_point(op.a, 1, 2, -3.5);
    assert_int_equal(op.radius, KARST_VOXELS(10));
    assert_int_equal(op.power, KARST_FULL_POWER);
    assert_null(karst_script_material(script, 0));

    op = op_at(script, 1, KARST_FILL, KARST_SHAPE_BOX);
    assert_point(op.b, 8, 9, 10);
    assert_string_equal(karst_script_material(script, 1), "Rock");
    assert_int_equal(karst_script_line(script, 1), 4);

    op = op_at(script, 2, KARST_REPLACE, KARST_SHAPE_CAPSULE);
    assert_point(op.b, 4, 5, 6);
    assert_int_equal(op.radius, 64);
    assert_string_equal(karst_script_material(script, 2), "power");
    assert_int_equal(op.power, 7);

    op = op_at(script, 3, KARST_PAINT, KARST_SHAPE_TOOL);
    assert_point(op.ray.origin, 1, 2, 3);
    assert_memory_equal(&op.ray.direction, (&(karst_int3){0, -128, 256}), sizeof(karst_int3));
    assert_point((karst_point){op.ray.reach, op.radius, op.depth}, 100, 4, 6);

    assert_fails(karst_script_op(script, 4, &op), KARST_ERROR_ARGUMENT, "no op 4");
    karst_script_destroy(script);
}

TEST(options_come_in_any_order_and_flattening_defaults_to_the_shapes_middle) {
    karst_script *script;
    assert_ok(parse("Smoothen sphere 1 2 3 4 power 9 STRENGTH 0.25 blend 1.5\n"
                    "flatten box 0 0 0 4 10 2 rock\n"
                    "flatten sphere 0 0 0 4 rock plane 1 2 3 0 1 -1\n",
                    NULL, &script));
    karst_op op = op_at(script, 0, KARST_SMOOTHEN, KARST_SHAPE_SPHERE);
    assert_true(op.power == 9 && op.strength == 64 && op.blend == 384);
    assert_null(karst_script_material(script, 0));
    op = op_at(script, 1, KARST_FLATTEN, KARST_SHAPE_BOX);
    assert_point(op.plane_point, 2, 5, 1);
    assert_true(op.plane_normal.x == 0 && op.plane_normal.y > 0 && op.plane_normal.z == 0);
    op = op_at(script, 2, KARST_FLATTEN, KARST_SHAPE_SPHERE);
    assert_point(op.plane_point, 1, 2, 3);
    assert_memory_equal(&op.plane_normal, (&(karst_int3){0, 256, -256}), sizeof(karst_int3));
    karst_script_destroy(script);
}

TEST(a_bad_line_is_named_with_its_cause) {
    static const struct {
        const char *text;
        karst_result result;
        const char *words;
    } cases[] = {
        {"\n\ndig sphere 0 0 0 1", KARST_ERROR_FORMAT, "dig.txt:3: unknown mode 'dig'"},
        {"carve", KARST_ERROR_FORMAT, "the shape is missing"},
        {"carve ball 0 0 0 1", KARST_ERROR_FORMAT, "unknown shape 'ball'"},
        {"carve sphere 0 0 0", KARST_ERROR_FORMAT, "the radius is missing"},
        {"fill sphere 0 0 0 rock", KARST_ERROR_FORMAT, "the radius 'rock' is not a number"},
        {"fill sphere 0 0 0 1", KARST_ERROR_FORMAT, "the material is missing"},
        {"carve sphere 0 0 0 1 rock", KARST_ERROR_FORMAT, "'rock' is one word too many"},
        {"carve sphere 0 0 0 1,5", KARST_ERROR_FORMAT, "decimal comma"},
        {"carve sphere 0 0 0 1 power 1.5", KARST_ERROR_FORMAT, "whole number"},
        {"carve sphere 0 0 0 1 power", KARST_ERROR_FORMAT, "whole number"},
        {"carve sphere 0 0 0 -1", KARST_ERROR_ARGUMENT, "radius is negative"},
        {"carve sphere 0 0 0 1e9", KARST_ERROR_LIMIT, "radius is past the limit"},
        {"carve sphere 2e9 0 0 1", KARST_ERROR_LIMIT, "limit"},
        {"carve tool 0 0 0  0 0 0  9 1 1", KARST_ERROR_ARGUMENT, "direction"},
        {"carve tool 0 0 0  1e9 0 0  9 1 1", KARST_ERROR_LIMIT, "direction"},
        {"paint sphere 0 0 0 1 ore blend 2", KARST_ERROR_FORMAT, "'blend' is one word too many"},
        {"carve sphere 0 0 0 1 blend 1 blend 2", KARST_ERROR_FORMAT, "one word too many"},
        {"carve sphere 0 0 0 1 blend", KARST_ERROR_FORMAT, "the blend is missing"},
        {"carve sphere 0 0 0 1 blend 17", KARST_ERROR_LIMIT, "blend is past the limit of 16"},
        {"smoothen sphere 0 0 0 129", KARST_ERROR_LIMIT, "limit of 256"},
        {"smoothen sphere 0 0 0 5 strength 50", KARST_ERROR_ARGUMENT, "at most 1"},
        {"flatten sphere 0 0 0 5 ore plane 0 0 0 0 0 0", KARST_ERROR_ARGUMENT, "normal is zero"},
        {"flatten tool 0 0 0  1 0 0  9 1 1 ore", KARST_ERROR_FORMAT, "needs a `plane`"},
        {"carve field", KARST_ERROR_FORMAT, "file is missing"},
        {"carve field a.field 0 0 0 1", KARST_ERROR_UNSUPPORTED, "cannot name a file"},
        {"pour sphere 0 0 0 1", KARST_ERROR_FORMAT,
         "the form is `pour sphere X Y Z RADIUS MATERIAL"},
        {"pour box 0 0 0 1", KARST_ERROR_FORMAT, "the form is `pour box"},
        {"explode 0 0 0 1e30", KARST_ERROR_LIMIT, "the energy is past the limit of"},
        {"explode 0 0 0 -1e30", KARST_ERROR_ARGUMENT, "the energy is negative"},
        {"smoothen sphere 0 0 0 5 strength 1e30", KARST_ERROR_ARGUMENT, "at most 1"},
        {"carve sphere 0 0 0 1 blend 1e30", KARST_ERROR_LIMIT, "blend is past the limit of 16"},
        {"carve sphere 0 0 0 1e30", KARST_ERROR_LIMIT, "limit"},
        {"carve box 0 0 0 1 -1e30 1", KARST_ERROR_LIMIT, "limit"},
        {"carve tool 0 0 0  1 0 0  1e30 1 1", KARST_ERROR_LIMIT, "limit"},
        {"carve tool 0 0 0  1 0 0  9 1 1e30", KARST_ERROR_LIMIT, "limit"},
        {"flatten sphere 0 0 0 5 ore plane 1e30 0 0 0 1 0", KARST_ERROR_LIMIT, "limit"},
        {"Tick 1.5", KARST_ERROR_FORMAT, "the form is `tick N`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        karst_script *script;
        assert_fails(parse(cases[i].text, NULL, &script), cases[i].result, cases[i].words);
        assert_null(script);
    }
}

TEST(refused_bytes_leave_no_script) {
    karst_script *first, *script;
    assert_ok(parse("", NULL, &first));
    script = first;
    assert_fails(karst_script_parse("", (size_t)KARST_MAX_TEXT_BYTES + 1, "dig.txt", NULL, &script),
                 KARST_ERROR_LIMIT, "longer than the limit");
    assert_null(script);
    script = first;
    assert_fails(karst_script_parse(NULL, 0, "dig.txt", NULL, &script), KARST_ERROR_ARGUMENT,
                 "bytes");
    assert_null(script);
    karst_script_destroy(first);
}

TEST(a_damaged_script_parses_or_fails_and_leaks_nothing) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        for (int change = 0; change < 3; change++) {
            text[random_between(&seed, 0, sizeof sample - 2)] =
                " \n#.,-e9\xFF"[random_between(&seed, 0, 9)];
        }
        karst_script *script;
        if (parse(text, &hooks, &script) != KARST_OK) {
            assert_non_null(strstr(karst_last_error(), "dig.txt:"));
        }
        karst_script_destroy(script);
        assert_int_equal(counter_get(&allocator.bytes), 0);
    }
}

TEST(each_allocation_may_fail) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    bool failed = true;
    for (int turn = 1; failed; turn++) {
        test_allocator_fail_at(&allocator, turn);
        karst_script *script;
        karst_result result = parse(sample, &hooks, &script);
        failed = test_allocator_disarm(&allocator);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_script_destroy(script);
        assert_int_equal(counter_get(&allocator.bytes), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_fills_its_fields),
        cmocka_unit_test(options_come_in_any_order_and_flattening_defaults_to_the_shapes_middle),
        cmocka_unit_test(a_bad_line_is_named_with_its_cause),
        cmocka_unit_test(refused_bytes_leave_no_script),
        cmocka_unit_test(a_damaged_script_parses_or_fails_and_leaks_nothing),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

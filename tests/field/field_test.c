// Building fields through the C API, and their bytes.
#include "field/programs.h"
#include "support/allocator.h"
#include "support/test.h"

#include "base/compiler.h"
#include "field/batch.h"
#include "field/field.h"
#include "field/waves.h"

#include <math.h>

static karst_field_builder *new_builder(void) {
    karst_field_builder *builder;
    assert_ok(karst_field_builder_create(NULL, &builder));
    return builder;
}

static karst_field *finish(karst_field_builder *builder, karst_term term) {
    karst_field *field;
    assert_ok(karst_field_compile(builder, term, &field));
    karst_field_builder_destroy(builder);
    return field;
}

static void refuse(karst_field_builder *builder, karst_term term, karst_result result,
                   const char *words) {
    karst_field *field;
    assert_fails(karst_field_compile(builder, term, &field), result, words);
    assert_null(field);
    karst_field_builder_destroy(builder);
}

static double value_at(const karst_field *field, const double at[3], float gradient[3]) {
    float value;
    karst_field_tape_run(karst_field_tape_of(field), (const double *[]){at, at + 1, at + 2}, 1,
                         &(karst_field_outputs){&value, gradient, NULL});
    return value;
}

TEST(a_sphere_is_as_exact_at_the_end_of_the_world_as_at_its_middle) {
    const int32_t far = KARST_COORDINATE_LIMIT - 100;
    karst_field_builder *builder = new_builder();
    karst_field *field = finish(
        builder, karst_field_move(builder, karst_field_sphere(builder, 1), far + 0.125, -far, 0));
    float value;
    float gradient[3];
    assert_ok(karst_field_sample(field, (karst_int3){far, -far, 0}, (float[]){0.875F, 1, 0}, 1,
                                 &value, gradient, NULL));
    assert_true(value == 0.25F && gradient[0] == 0.6F && gradient[1] == 0.8F && gradient[2] == 0);
    karst_field_region extent;
    assert_ok(karst_field_extent(field, &extent));
    assert_true(extent.max[0] >= far + 1.125 && extent.max[0] < far + 1.25);
    karst_field_range range;
    assert_ok(karst_field_bound(field, &extent, &range));
    assert_true(range.low == -1 && range.lipschitz == 1);
    karst_field_release(field);
}

// Differences are wrong across a crease, which a few of the points are on.
TEST(gradients_agree_with_differences_over_tiny_steps) {
    int wrong = 0;
    for (uint64_t number = 0; number < 300; number++) {
        karst_field *field = random_field(random_shape, number, 3);
        uint64_t seed = number;
        double at[3];
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = random_size(&seed, -15, 15) + 0.003;
        }
        float gradient[3];
        value_at(field, at, gradient);
        for (int axis = 0; axis < 3; axis++) {
            at[axis] += 0.001;
            double after = value_at(field, at, NULL);
            at[axis] -= 0.002;
            wrong += fabs((after - value_at(field, at, NULL)) / 0.002 - gradient[axis]) > 0.005;
            at[axis] += 0.001;
        }
        karst_field_release(field);
    }
    assert_in_range(wrong, 0, 6);
}

TEST(sines_are_within_a_trillionth) {
    for (int i = -20000; i <= 20000; i++) {
        double angle = i * 0.00731;
        double slopes[3];
        double value = karst_field_operate(FIELD_SINE, (double[3]){angle}, 0, slopes);
        assert_true(fabs(value - sin(angle)) < 1e-12 && fabs(slopes[0] - cos(angle)) < 1e-12);
        value = karst_field_operate(FIELD_COSINE, (double[3]){angle}, 0, slopes);
        assert_true(fabs(value - cos(angle)) < 1e-12 && fabs(slopes[0] + sin(angle)) < 1e-12);
    }
}

// What one component of one corner's slope adds to noise, before scaling.
static double noise_share(const double at[3], int dimensions, int corner, int component) {
    double share = at[component] - (corner >> component & 1);
    for (int axis = 0; axis < dimensions; axis++) {
        double t = at[axis];
        double fade = 6 * pow(t, 5) - 15 * pow(t, 4) + 10 * pow(t, 3);
        share *= corner >> axis & 1 ? fade : 1 - fade;
    }
    return share;
}

// The worst slopes are ±1 in each component, whichever adds to the derivative.
TEST(no_choice_of_slopes_passes_the_bounds_on_noise) {
    const double step = 1e-4;
    uint64_t seed = 1;
    for (int round = 0; round < 8000; round++) {
        int dimensions = 2 + round % 2;
        double way[3] = {0};
        double points[3][3];
        for (int axis = 0; axis < dimensions; axis++) {
            way[axis] = random_size(&seed, -1, 1) + 0.001;
        }
        for (int axis = 0; axis < 3; axis++) {
            double middle = random_between(&seed, 1, 16) / 32.0;
            for (int i = 0; i < 3; i++) {
                points[i][axis] =
                    middle + (i - 1) * step * way[axis] / hypot(hypot(way[0], way[1]), way[2]);
            }
        }
        double slope = 0;
        double curve = 0;
        for (int k = 0; k < dimensions << dimensions; k++) {
            double shares[3];
            for (int i = 0; i < 3; i++) {
                shares[i] = noise_share(points[i], dimensions, k / dimensions, k % dimensions) * 2 /
                            dimensions;
            }
            slope += fabs(shares[2] - shares[0]) / (2 * step);
            curve += fabs(shares[2] - 2 * shares[1] + shares[0]) / (step * step);
        }
        assert_true(slope < NOISE_STEEPEST(dimensions) && curve < NOISE_MOST_CURVED(dimensions));
    }
}

static karst_term row_of_balls(karst_field_builder *builder, int count) {
    karst_term row = karst_field_sphere(builder, 1);
    for (int i = 1; i < count; i++) {
        karst_term ball = karst_field_move(builder, karst_field_sphere(builder, 1), 3 * i, 0, 0);
        ball = karst_field_paint(builder, ball, NULL, i % 2 ? "Ore" : "moss");
        row = i % 3 ? karst_field_union(builder, row, ball, 0.5)
                    : karst_field_union(builder, ball, row, 0);
    }
    return row;
}

TEST(a_long_union_needs_few_registers_and_prunes_to_one_shape) {
    karst_field_builder *builder = new_builder();
    karst_field *field = finish(builder, row_of_balls(builder, 2000));
    assert_in_range(karst_field_tape_of(field)->register_count, 1, 12);
    uint16_t material;
    assert_ok(karst_field_sample(field, (karst_int3){2103, 0, 0}, (float[3]){0}, 1, NULL, NULL,
                                 &material));
    assert_string_equal(karst_field_material_name(field, material), "ore");
    karst_field *special;
    assert_ok(karst_field_specialise(field, &(karst_field_region){{2102.5, -1, -1}, {2103.5, 1, 1}},
                                     &special));
    assert_in_range(karst_field_tape_of(special)->count, 1, 6);
    karst_field_release(special);
    karst_field_release(field);
}

// Each blend leans on the one before, so pruning never shortens this tape.
TEST(a_long_row_of_blended_balls_has_a_close_extent) {
    karst_field_builder *builder = new_builder();
    karst_term row = karst_field_sphere(builder, 2);
    for (int i = 1; i < 2000; i++) {
        karst_term ball = karst_field_move(builder, karst_field_sphere(builder, 2), 3 * i, 0, 0);
        row = karst_field_union(builder, row, ball, 2);
    }
    karst_field *field = finish(builder, row);
    karst_field_region extent;
    assert_ok(karst_field_extent(field, &extent));
    for (int axis = 0; axis < 3; axis++) {
        double past_last = extent.max[axis] - (axis == 0 ? 3 * 1999 : 0);
        assert_true(past_last >= 2 && past_last < 4.1);
        assert_true(extent.min[axis] <= -2 && extent.min[axis] > -4.1);
    }
    karst_field_release(field);
}

// Hundreds of the balls share a coordinate with one far down the union.
TEST(the_longest_field_compiles_and_has_a_close_extent) {
    karst_field_builder *builder = new_builder();
    karst_term cloud = karst_field_sphere(builder, 3);
    uint64_t seed = 1;
    for (int i = 0; i < 2500; i++) {
        karst_term ball = karst_field_sphere(builder, 3);
        cloud = karst_field_union(builder, cloud,
                                  random_call(builder, &seed, "move", &ball, 1, 3, -99, 99), 0);
    }
    karst_field *field = finish(builder, cloud);
    karst_field_region extent;
    assert_ok(karst_field_extent(field, &extent));
    for (int axis = 0; axis < 3; axis++) {
        assert_in_range(extent.max[axis] - extent.min[axis], 200, 216);
    }
    seed = 1;
    for (int i = 0; i < 2500; i++) {
        double centre[3];
        for (int axis = 0; axis < 3; axis++) {
            centre[axis] = random_size(&seed, -99, 99);
        }
        assert_true(i % 10 != 0 || value_at(field, centre, NULL) == -3);
    }
    karst_field_release(field);
}

TEST(a_builder_reports_its_first_failure) {
    karst_field_builder *builder = new_builder();
    karst_term bad = karst_field_call(builder, "spere", NULL, 0, NULL, 0);
    refuse(builder, karst_field_move(builder, bad, NAN, 0, 0), KARST_ERROR_NOT_FOUND, "'spere'");
    builder = new_builder();
    refuse(builder, karst_field_sphere(builder, NAN), KARST_ERROR_LIMIT, "within ±10^30");
    builder = new_builder();
    refuse(builder, karst_field_move(builder, (karst_term){99, 0}, 1, 2, 3), KARST_ERROR_ARGUMENT,
           "another builder");
    builder = new_builder();
    refuse(builder, row_of_balls(builder, 4000), KARST_ERROR_LIMIT, "too long");
}

TEST(too_many_values_at_once_are_refused_and_the_most_are_not) {
    for (size_t count = 250; count <= 300; count += 50) {
        karst_field_builder *builder = new_builder();
        karst_term radius = karst_field_sphere(builder, 0);
        for (int i = 0; i < 9; i++) { // Too deep to be made twice.
            radius = karst_field_call(builder, "abs", &radius, 1, NULL, 0);
        }
        karst_term balls[2][300];
        for (size_t i = 0; i < count; i++) {
            balls[0][i] = balls[1][count - 1 - i] =
                karst_field_call(builder, "-", &radius, 1, (double[]){(double)i}, 1);
        }
        karst_term ends[] = {karst_field_call(builder, "min", balls[0], count, NULL, 0),
                             karst_field_call(builder, "max", balls[1], count, NULL, 0)};
        karst_term sum = karst_field_call(builder, "+", ends, 2, NULL, 0);
        if (count > KARST_MAX_FIELD_REGISTERS) {
            refuse(builder, sum, KARST_ERROR_LIMIT, "at the same time");
            continue;
        }
        karst_field *field = finish(builder, sum);
        float gradient[3];
        assert_true(value_at(field, (double[]){0, 5, 0}, gradient) == 10 - 249 && gradient[1] == 2);
        float values[27];
        karst_field_grid grid = karst_field_grid_defaults();
        grid.count = (karst_int3){3, 3, 3};
        grid.is_exhaustive = true;
        assert_ok(karst_field_fill(field, &grid, values, NULL));
        assert_true(values[26] == (float)(5 * sqrt(3) - 249));
        karst_field_release(field);
    }
}

// Whatever is accepted can be run, and is the only encoding of what it holds.
static bool decodes(const uint8_t *bytes, size_t size) {
    karst_field *field;
    if (karst_field_decode(bytes, size, NULL, &field) != KARST_OK) {
        assert_null(field);
        return false;
    }
    float value;
    uint16_t material;
    assert_ok(karst_field_sample(field, (karst_int3){1, 2, 3}, (float[3]){0}, 1, &value, NULL,
                                 &material));
    karst_field_range range;
    assert_ok(karst_field_bound(field, &(karst_field_region){{0, 0, 0}, {4, 4, 4}}, &range));
    assert_true((float)range.low <= value && value <= (float)range.high);
    assert_non_null(karst_field_material_name(field, material));
    karst_field *again;
    assert_ok(karst_field_from_tape(&field->heap, &field->tape, field->materials.items,
                                    field->materials.count, &again));
    assert_int_equal(again->bytes.count, size);
    assert_memory_equal(again->bytes.items, bytes, size);
    karst_field_release(again);
    karst_field_release(field);
    return true;
}

TEST(damaged_bytes_are_refused_or_are_another_sound_field) {
    karst_field *field = random_field(random_shape, 7, 3);
    size_t size;
    const uint8_t *bytes = karst_field_bytes(field, &size);
    uint8_t *copy = calloc(size + 1, 1);
    assert_non_null(copy);
    memcpy(copy, bytes, size);
    assert_true(decodes(copy, size));
    assert_false(decodes(copy, size + 1));
    size_t accepted = 0;
    for (size_t i = 0; i < size; i++) {
        assert_false(decodes(copy, i));
        for (int bit = 0; bit < 8; bit++) {
            copy[i] ^= (uint8_t)(1 << bit);
            accepted += decodes(copy, size);
            copy[i] = bytes[i];
        }
    }
    assert_in_range(accepted, size, 7 * size);
    copy[0] = 2;
    karst_field *later;
    assert_fails(karst_field_decode(copy, size, NULL, &later), KARST_ERROR_UNSUPPORTED,
                 "version 2");
    free(copy);
    karst_field_release(field);
}

static karst_result build_and_use(const karst_allocator *allocator, const karst_field *part) {
    karst_field_builder *builder = NULL;
    karst_field *fields[2] = {NULL};
    karst_field_region extent;
    karst_field_grid grid = karst_field_grid_defaults();
    float value;
    karst_result result = karst_field_builder_create(allocator, &builder);
    karst_term term = karst_field_subtract(builder, row_of_balls(builder, 9),
                                           karst_field_include(builder, part), 1);
    result = result == KARST_OK ? karst_field_compile(builder, term, &fields[0]) : result;
    karst_field_builder_destroy(builder);
    result = result == KARST_OK ? karst_field_extent(fields[0], &extent) : result;
    result = result == KARST_OK ? karst_field_specialise(fields[0], &extent, &fields[1]) : result;
    result = result == KARST_OK ? karst_field_fill(fields[1], &grid, &value, NULL) : result;
    karst_field_release(fields[0]);
    karst_field_release(fields[1]);
    return result;
}

TEST(each_allocation_may_fail) {
    karst_field *part = random_field(random_shape, 2, 1);
    test_allocator counted = {0};
    karst_allocator hooks = test_allocator_hooks(&counted);
    bool failed = true;
    for (int64_t turn = 1; failed; turn++) {
        test_allocator_fail_at(&counted, turn);
        karst_result result = build_and_use(&hooks, part);
        failed = test_allocator_disarm(&counted);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_int_equal(counter_get(&counted.bytes), 0);
    }
    karst_field_release(part);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_is_as_exact_at_the_end_of_the_world_as_at_its_middle),
        cmocka_unit_test(gradients_agree_with_differences_over_tiny_steps),
        cmocka_unit_test(sines_are_within_a_trillionth),
        cmocka_unit_test(no_choice_of_slopes_passes_the_bounds_on_noise),
        cmocka_unit_test(a_long_union_needs_few_registers_and_prunes_to_one_shape),
        cmocka_unit_test(a_long_row_of_blended_balls_has_a_close_extent),
        cmocka_unit_test(the_longest_field_compiles_and_has_a_close_extent),
        cmocka_unit_test(a_builder_reports_its_first_failure),
        cmocka_unit_test(too_many_values_at_once_are_refused_and_the_most_are_not),
        cmocka_unit_test(damaged_bytes_are_refused_or_are_another_sound_field),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

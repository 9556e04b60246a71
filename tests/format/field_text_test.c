// The text of fields: what each function means, and what bad text is told.
#include "support/allocator.h"
#include "support/test.h"

#include "base/compiler.h"

#include <karst/format.h>

#include <math.h>
#include <stdio.h>

typedef struct reading {
    float value, gradient[3];
    char material[64];
} reading;

static karst_result parse(const char *text, karst_field **field) {
    return karst_field_parse(text, strlen(text), "f", NULL, field);
}

// At the point (3, 4, 12).
static reading read_text(const char *text) {
    karst_field *field;
    assert_ok(parse(text, &field));
    reading found;
    uint16_t material;
    assert_ok(karst_field_sample(field, (karst_int3){3, 4, 12}, (float[3]){0}, 1, &found.value,
                                 found.gradient, &material));
    (void)snprintf(found.material, sizeof found.material, "%s",
                   karst_field_material_name(field, material));
    karst_field_release(field);
    return found;
}

TEST(each_function_has_its_value) {
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2*x - z/y/3", 6},
        {"-x^2 + 2^3^2 - -1", 504},
        {".5e1 + 2. * (x - +1)", 9},
        {"abs(x - y) + sqrt(y) + sin(pi/6) + cos(pi*x)", 2.5},
        {"min(z, y, 9) + max(x, 0) + length(x, y) + clamp(z, 0, 2) + mix(x, y, 0.25)", 17.25},
        {"sphere(10)", 3},
        {"box(5, 5, 20)", -1},
        {"box(0, 0, 20)", 5},
        {"capsule(0, 0, 0, 0, 0, 50, 1)", 4},
        {"capsule(0, 0, -9, 0, 0, 0, 1)", 12},
        {"capsule(3, 4, 0, 3, 4, 0, 1)", 11},
        {"cylinder(2)", sqrt(153) - 2},
        {"cylinder(20, 1)", 3},
        {"torus(sqrt(153) + 3, 1)", 4},
        {"plane(3, 4, 0, 1)", 4},
        {"height(x * 2)", -2},
        {"shell(sphere(14), 4)", -1},
        {"gyroid(2*pi, 1)",
         fabs(sin(3) * cos(4) + sin(4) * cos(12) + sin(12) * cos(3)) / 1.5 - 0.5},
        {"move(sphere(1), 3, 4, 2)", 9},
        {"rotate_z(move(sphere(1), 4, -3, 12), 90)", -1},
        {"rotate_x(y, 90) + 100 * rotate_y(z, 90)", 312},
        {"scale(sphere(2), 5)", 3},
        {"repeat(sphere(1), 3, 0, 5)", sqrt(20) - 1},
        {"at(x - y, z, x, 0)", 9},
        {"union(x, y) + 10 * intersect(x, y) + 100 * subtract(x, -z)", 1243},
        {"smooth_union(x, y, 2)", 2.875},
        {"smooth_intersect(x, y, 2) + smooth_subtract(x, -z, 2)", 16.125},
        {"select(x - y, z, 0) + select(x, 1, 2)", 14},
        {"sqrt(x - y)", 0},
        {"(x - 3) / (y - 4)", 0},
        {"x / (y - 4)", KARST_FIELD_FAR},
        {"noise2(7, 3, 1) - at(noise2(7, 3, 1), x, 99, z)", 0},
        {"ridges(9) + 2 * abs(noise(9))", 1},
        {"R = 2\nr = 3\nbox = R * 10 + r\nbox = box + 100\nBOX", 123},
        {"a = max(x, # the first\n  y) +\n  z\n\n  # done\n", 16},
        {"\xEF\xBB\xBF# c\r\n\r\n\tD = SQRT(X*X + Y*Y)\r\nd \xE2\x88\x92 PI * 0", 5},
        {"max(abs(x)-1,0) + move(box(1,2,3), 3,4,12) + min(x,2.5)", 3.5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = read_text(cases[i].text).value;
        if (!(fabs(value - cases[i].value) <= 1e-6 * fmax(fabs(cases[i].value), 1))) {
            fail_msg("%s is %.9g, not %.9g", cases[i].text, value, cases[i].value);
        }
    }
}

TEST(at_a_crease_the_gradient_is_the_first_branch_s) {
    assert_memory_equal(read_text("max(x + 1, y)").gradient, ((float[]){1, 0, 0}), 12);
    assert_memory_equal(read_text("min(y, x + 1)").gradient, ((float[]){0, 1, 0}), 12);
    assert_memory_equal(read_text("box(9, 9, 12)").gradient, ((float[]){0, 0, 1}), 12);
}

TEST(materials_follow_the_shapes) {
    const char *const cases[][2] = {
        {"x", "rock"},
        {"material(x, Ore) * 2 + y", "ore"},
        {"union(material(x, ore), material(y, moss))", "ore"},
        {"union(material(z, ore), y)", "rock"},
        {"intersect(material(x, ore), material(y, \"wet-moss\"))", "wet-moss"},
        {"intersect(material(x, ore), y)", "ore"},
        {"subtract(material(x, ore), material(-z, moss))", "ore"},
        {"paint(material(x, ore), y - 5, moss)", "moss"},
        {"move(paint(material(x, ore), y - 5, moss), 0, -2, 0)", "ore"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(read_text(cases[i][0]).material, cases[i][1]);
    }
}

TEST(bad_text_gets_its_line_column_and_cause) {
    const char *const cases[][2] = {
        {"# nothing\n", "f is empty"},
        {"a = 1\r\nb = (x + * 2)", "f:2:10: expected a number, a name or '(', not '*'"},
        {"x +\n", "f:1:4: expected a number, a name or '(', but the line ends"},
        {"a = max(x, (y)\n", "f:1:8: this bracket is never closed"},
        {"x)", "f:1:2: expected an operator or the end of the line, not ')'"},
        {"2x", "f:1:2: expected an operator"},
        {"h\xC3\xB6he = 1 + w", "f:1:12: unknown name 'w'"},
        {"a = a + 1", "f:1:5: unknown name 'a'"},
        {"Ab = 1\naB = 2\nab", "f:3:1: unknown name 'ab'"},
        {"1 + tan(x)", "f:1:5: unknown function 'tan'"},
        {"box(1, 2)", "f:1:1: box(half_x, half_y, half_z) cannot take 2 arguments"},
        {"sphere", "sphere(radius) cannot take 0"},
        {"x = 1", "f:1:1: 'x' is built in"},
        {"x\ny", "f:1:1: only the last line is the field"},
        {"k = 2 - 2\nx / k", "f:2:3: division by zero"},
        {"y / (x - x)", "f:1:3: division by zero"},
        {"x + sqrt(1 - 5)", "f:1:5: the square root of a negative number, -4"},
        {"x^0.5", "f:1:2: the exponent of ^ must be a whole number"},
        {"noise(9, 99)", "the octaves of noise must be a number from 1 to 16"},
        {"smooth_union(x, y, z)", "the blend of smooth_union must be a number"},
        {"material(x, air)", "f:1:13: a shape cannot be made of air"},
        {"material(x)", "f:1:11: expected ',' and then a material's name"},
        {"x - 0,9", "f:1:6: this looks like a decimal comma"},
        {"(x - 0,9)", "f:1:7: this looks like a decimal comma"},
        {"sphere(0,9)", "decimal comma"},
        {"box(1,5, 2,5, 3)", "decimal comma"},
        {"max(x - 0,9, y)", "f:1:10: this looks like a decimal comma"},
        {"max(x-0,9,y)", "decimal comma"},
        {"smooth_union(x, y, 0,5)", "decimal comma"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        karst_field *field;
        assert_fails(parse(cases[i][0], &field), KARST_ERROR_FORMAT, cases[i][1]);
        assert_null(field);
    }
}

// `before`, and `after`, each `count` times around `middle`.
static karst_result parse_repeated(const char *before, const char *middle, const char *after,
                                   size_t count) {
    size_t sizes[] = {strlen(before), strlen(middle), strlen(after)};
    char *text = calloc(count * (sizes[0] + sizes[2]) + sizes[1] + 1, 1);
    assert_non_null(text);
    char *end = text;
    for (size_t i = 0; i <= 2 * count; i++) {
        for (const char *next = i < count ? before : i == count ? middle : after; *next; next++) {
            *end++ = *next;
        }
    }
    karst_field *field;
    karst_result result = parse(text, &field);
    karst_field_release(field);
    free(text);
    return result;
}

TEST(nesting_and_length_have_limits) {
    assert_ok(parse_repeated("(", "x", ")", KARST_MAX_FIELD_NESTING));
    assert_fails(parse_repeated("abs(", "x", ")", KARST_MAX_FIELD_NESTING + 1), KARST_ERROR_LIMIT,
                 "f:1:805: the nesting");
    assert_fails(parse_repeated("-", "x", "", 100000), KARST_ERROR_LIMIT, "nesting");
    assert_ok(parse_repeated("", "x", "+1", KARST_MAX_FIELD_INSTRUCTIONS - 1));
    assert_fails(parse_repeated("", "x", "+1", KARST_MAX_FIELD_INSTRUCTIONS), KARST_ERROR_LIMIT,
                 "too long");
    assert_fails(parse_repeated("", "x", " ", KARST_MAX_FIELD_TEXT_BYTES), KARST_ERROR_LIMIT,
                 "limit");
    assert_fails(parse_repeated("", "a = x*y\n", "a = move(a, 1, 0, 0) * rotate_z(a, 1)\n", 60),
                 KARST_ERROR_LIMIT, "too long");
    assert_fails(parse_repeated("", "1e31", "", 0), KARST_ERROR_LIMIT, "f:1:1: a field's numbers");
    assert_ok(parse_repeated("", "a = x\n", "a = a * (a + 1)\n", 1000)); // Shared, not 2^1000 long.
}

TEST(each_allocation_may_fail) {
    const char text[] =
        "a = material(sphere(2), ore)\nb = move(a, 1, 2, 3)\nunion(a, b, noise(5, 3))";
    test_allocator counted = {0};
    karst_allocator hooks = test_allocator_hooks(&counted);
    karst_field *field = NULL;
    for (int64_t turn = 1; !field; turn++) {
        assert_int_equal(counter_get(&counted.bytes), 0);
        test_allocator_fail_at(&counted, turn);
        karst_result result = karst_field_parse(text, sizeof text - 1, "f", &hooks, &field);
        assert_int_equal(result, test_allocator_disarm(&counted) ? KARST_ERROR_MEMORY : KARST_OK);
    }
    karst_field_release(field);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_has_its_value),
        cmocka_unit_test(at_a_crease_the_gradient_is_the_first_branch_s),
        cmocka_unit_test(materials_follow_the_shapes),
        cmocka_unit_test(bad_text_gets_its_line_column_and_cause),
        cmocka_unit_test(nesting_and_length_have_limits),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

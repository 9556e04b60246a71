// Decimal text to numbers.
#include "format/text.h"
#include "support/test.h"

#include <karst/format.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static karst_result parse(const char *text, karst_fixed *value) {
    return karst_parse_fixed(text, strlen(text), value);
}

static karst_fixed value_of(const char *text) {
    karst_fixed value;
    assert_ok(parse(text, &value));
    return value;
}

TEST(every_spelling_of_a_number_has_its_value) {
    const char *const spellings[] = {"12.5",   "+12.5",   "0012.500", "1.25e1",
                                     "125E-1", ".125e+2", "125.e-1",  "0.000000000000125e14"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        assert_int_equal(value_of(spellings[i]), 12 * 256 + 128);
    }
    assert_int_equal(value_of("-0"), 0);
    assert_int_equal(value_of("0e99999999999999999999"), 0);
    assert_int_equal(value_of("7e-99999999999999999999"), 0);
    assert_int_equal(value_of("0.1"), 26); // 25.6
}

// A double cannot tell the first of these from the second.
TEST(rounding_is_exact_beside_every_half_step) {
    uint64_t seed = 1;
    for (int64_t step = 0; step < 256; step++) {
        int64_t whole = random_between(&seed, 0, KARST_COORDINATE_LIMIT);
        int64_t half = (2 * step + 1) * 1953125; // In billionths.
        char text[64];
        (void)snprintf(text, sizeof text, "-%" PRId64 ".%09" PRId64 "99999999999", whole, half - 1);
        assert_int_equal(value_of(text + 1), whole * 256 + step);
        assert_int_equal(value_of(text), -(whole * 256 + step));
        (void)snprintf(text, sizeof text, "-%" PRId64 ".%09" PRId64, whole, half);
        assert_int_equal(value_of(text + 1), whole * 256 + step + 1);
        assert_int_equal(value_of(text), -(whole * 256 + step + 1));
    }
}

TEST(what_is_no_number_is_refused) {
    const char *const words[] = {"",    "-",    ".",   "e5",  "1e", "1e+", "1.2.3",
                                 "--1", "0x10", "nan", "inf", "5m", "1 "};
    karst_fixed value;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        assert_fails(parse(words[i], &value), KARST_ERROR_FORMAT, "is not a number");
    }
    assert_fails(parse("2,5", &value), KARST_ERROR_FORMAT, "decimal comma");
    assert_fails(parse("1,2,3", &value), KARST_ERROR_FORMAT, "only spaces");
    assert_fails(parse("1e12", &value), KARST_ERROR_LIMIT, "limit");
    assert_fails(parse("-1e99999999999999999999", &value), KARST_ERROR_LIMIT, "limit");
}

TEST(reals_agree_with_the_c_library) {
    uint64_t seed = 5;
    for (int round = 0; round < 20000; round++) {
        bool is_short = round % 2 == 0;
        char text[64];
        double drawn = ldexp((double)(int64_t)random_next(&seed),
                             random_between(&seed, is_short ? -70 : -900, is_short ? -20 : 900));
        (void)snprintf(text, sizeof text, "%.*g", is_short ? 1 + round % 15 : 25, drawn);
        double value;
        assert_ok(karst_parse_real(text, strlen(text), &value));
        double expected = strtod(text, NULL);
        assert_true(fabs(value - expected) <= (is_short ? 0 : 2e-15 * fabs(expected)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_number_has_its_value),
        cmocka_unit_test(rounding_is_exact_beside_every_half_step),
        cmocka_unit_test(reals_agree_with_the_c_library),
        cmocka_unit_test(what_is_no_number_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

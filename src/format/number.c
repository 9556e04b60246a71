// Decimal text to numbers, in any locale. Fixed point is made in integers, so that no double rounds
// it first.
#include "base/error.h"
#include "format/text.h"

#include <karst/format.h>

#include <string.h>

// Every point half way between two steps is a multiple of 1/512, which has nine decimals. Digits
// past the ninth therefore cannot carry a number across one.
enum { DECIMALS = 9, BILLION = 1000000000, MAX_WHOLE_DIGITS = 12 };

typedef struct decimal {
    bool negative;
    const char *digits, *digits_end; // May hold one '.'.
    int64_t whole_digits;            // How many lie before the point, after the exponent moved it.
} decimal;

static bool take_sign(const char **next, const char *end) {
    bool negative = *next < end && **next == '-';
    if (negative || (*next < end && **next == '+')) {
        ++*next;
    }
    return negative;
}

static int64_t take_digits(const char **next, const char *end) {
    const char *start = *next;
    while (*next < end && is_digit(**next)) {
        ++*next;
    }
    return *next - start;
}

static bool take_exponent(const char **next, const char *end, int64_t *exponent) {
    bool negative = take_sign(next, end);
    const char *digit = *next;
    bool found = take_digits(next, end) > 0;
    for (; digit < *next; digit++) {
        *exponent = MIN(*exponent * 10 + (*digit - '0'), (int64_t)1 << 40);
    }
    *exponent = negative ? -*exponent : *exponent;
    return found;
}

static bool split(const char *next, const char *end, decimal *number) {
    number->negative = take_sign(&next, end);
    number->digits = next;
    number->whole_digits = take_digits(&next, end);
    int64_t digits = number->whole_digits;
    if (next < end && *next == '.') {
        next++;
        digits += take_digits(&next, end);
    }
    number->digits_end = next;
    int64_t exponent = 0;
    if (next < end && (*next == 'e' || *next == 'E')) {
        next++;
        if (!take_exponent(&next, end, &exponent)) {
            return false;
        }
    }
    number->whole_digits += exponent;
    return digits > 0 && next == end;
}

static int64_t power_of_ten(int64_t exponent) {
    int64_t power = 1;
    while (exponent-- > 0) {
        power *= 10;
    }
    return power;
}

static bool round_to_fixed(const decimal *number, karst_fixed *value) {
    int64_t whole = 0;
    int64_t billionths = 0;
    int64_t place = number->whole_digits;
    for (const char *digit = number->digits; digit < number->digits_end; digit++) {
        place -= *digit != '.'; // The digit now counts 10^place.
        if (*digit == '.' || *digit == '0' || place < -DECIMALS) {
            continue;
        }
        if (place >= MAX_WHOLE_DIGITS) {
            return false;
        }
        if (place >= 0) {
            whole += (*digit - '0') * power_of_ten(place);
        } else {
            billionths += (*digit - '0') * power_of_ten(place + DECIMALS);
        }
    }
    *value = whole * KARST_FIXED_ONE + (billionths * KARST_FIXED_ONE + BILLION / 2) / BILLION;
    *value = number->negative ? -*value : *value;
    return true;
}

static double round_to_real(const decimal *number) {
    enum { KEPT_DIGITS = 18, EXACT_POWER = 22, FURTHEST_POWER = 400 };
    uint64_t digits = 0;
    uint64_t significant = 0; // The same without the zeros at its end.
    int64_t exponent = 0;
    int64_t place = number->whole_digits;
    int kept = 0;
    for (const char *digit = number->digits; digit < number->digits_end && kept < KEPT_DIGITS;
         digit++) {
        if (*digit != '.') {
            place--;
            digits = 10 * digits + (uint64_t)(*digit - '0');
            kept += digits != 0;
            significant = *digit != '0' ? digits : significant;
            exponent = *digit != '0' ? place : exponent;
        }
    }
    double value = (double)significant;
    for (int64_t left = MIN(MAX(exponent, -exponent), FURTHEST_POWER); left > 0;
         left -= EXACT_POWER) {
        double power = 1;
        for (int64_t i = 0; i < MIN(left, EXACT_POWER); i++) {
            power *= 10;
        }
        value = exponent < 0 ? value / power : value * power;
    }
    return number->negative ? -value : value;
}

// What is wrong with a word that is no number.
static const char *diagnose(const char *text, size_t size) {
    const char *comma = memchr(text, ',', size);
    if (!comma) {
        return "is not a number";
    }
    size_t after = size - (size_t)(comma - text) - 1;
    if (after == 0 || !is_digit(comma[1]) || memchr(comma + 1, ',', after)) {
        return "has a comma; put only spaces between numbers, and write decimals with a point";
    }
    return "has a decimal comma; write a point, as in 2.5, and no separator in thousands";
}

static karst_result read_decimal(const char *text, size_t size, decimal *number) {
    if (!split(text, text + size, number)) {
        return FAIL(KARST_ERROR_FORMAT, "'%.*s' %s", karst_quoted_length(text, size), text,
                    diagnose(text, size));
    }
    return KARST_OK;
}

karst_result karst_parse_real(const char *text, size_t size, double *value) {
    decimal number;
    TRY(read_decimal(text, size, &number));
    *value = round_to_real(&number);
    return KARST_OK;
}

karst_result karst_parse_fixed(const char *text, size_t size, karst_fixed *value) {
    REQUIRE(text);
    REQUIRE(value);
    decimal number;
    TRY(read_decimal(text, size, &number));
    if (!round_to_fixed(&number, value)) {
        return FAIL(KARST_ERROR_LIMIT, "'%.*s' is far past the limit of %d voxels",
                    karst_quoted_length(text, size), text, KARST_COORDINATE_LIMIT);
    }
    return KARST_OK;
}

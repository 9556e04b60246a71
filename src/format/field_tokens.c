// The words of a field's text.
#include "format/field_tokens.h"

#include "base/text.h"

#include <string.h>

#define DIGITS "0123456789"

static bool is_letter(char c) {
    return (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || c == '_' || (uint8_t)c >= 0x80;
}

static const char *end_of_number(const char *next) {
    next += strspn(next, DIGITS);
    if (*next == '.') {
        next += 1 + strspn(next + 1, DIGITS);
    }
    if (ascii_lower(*next) != 'e') {
        return next;
    }
    const char *exponent = next + 1 + (next[1] == '-' || next[1] == '+');
    return is_digit(*exponent) ? exponent + strspn(exponent, DIGITS) : next;
}

karst_token karst_next_token(const char *next, bool skips_lines) {
    while (*next == ' ' || *next == '#' || (skips_lines && *next == '\n')) {
        next += *next == '#' ? strcspn(next, "\n") : 1;
    }
    if (is_digit(*next) || (*next == '.' && is_digit(next[1]))) {
        return (karst_token){TOKEN_NUMBER, next, end_of_number(next)};
    }
    if (!is_letter(*next)) {
        return (karst_token){*next, next, next + (*next != '\0')};
    }
    karst_token name = {TOKEN_NAME, next, next};
    while (is_letter(*name.end) || is_digit(*name.end)) {
        name.end++;
    }
    return name;
}

bool karst_may_be_decimal_comma(karst_token before, karst_token token) {
    return token.kind == ',' && before.kind == TOKEN_NUMBER && is_digit(*token.end) &&
           before.start + strspn(before.start, DIGITS) == token.start &&
           token.end[strspn(token.end, DIGITS)] != '.';
}

uint32_t karst_text_column(const karst_text *text, const char *place) {
    uint32_t column = 1;
    for (; place > text->items && place[-1] != '\n'; place--) {
        column += ((uint8_t)place[-1] & 0xC0) != 0x80;
    }
    return column;
}

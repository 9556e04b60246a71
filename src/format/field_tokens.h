// The words of a field's text.
#ifndef KARST_FORMAT_FIELD_TOKENS_H
#define KARST_FORMAT_FIELD_TOKENS_H

#include "format/text.h"

// Any other token is one character, and that is its kind. The text's end is '\0'.
enum { TOKEN_NUMBER = '0', TOKEN_NAME = 'a' };

typedef struct karst_token {
    char kind;
    const char *start, *end;
} karst_token;

// The token at or after `next`. Blanks and comments are skipped, and line ends if asked.
karst_token karst_next_token(const char *next, bool skips_lines);

// Whether a token is a comma that could be meant as a point: digits stand close on both sides, and
// `before`, the token before it, is a whole number.
bool karst_may_be_decimal_comma(karst_token before, karst_token token);

// The column, from 1 and in characters, of a place in a text.
uint32_t karst_text_column(const karst_text *text, const char *place);

#endif

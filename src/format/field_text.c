// Reads a field's text, by recursive descent, straight into a builder.
//
//   line    = [name "="] sum
//   sum     = product {("+" | "-") product}
//   product = signed {("*" | "/") signed}
//   signed  = ("+" | "-") signed | atom ["^" signed]
//   atom    = number | name | name "(" sum {"," sum} ")" | "(" sum ")"
#include "base/file.h"
#include "base/floats.h"
#include "base/hash.h"
#include "base/text.h"
#include "field/graph.h"
#include "format/field_tokens.h"

#define QUOTE(token)                                                                               \
    karst_quoted_length((token).start, (size_t)((token).end - (token).start)), (token).start

typedef struct parser {
    karst_field_builder *builder;
    const char *name; // Of the file.
    karst_text text;
    karst_token token, before;
    const char *fault;       // Where a failure is, if it has a place.
    uint32_t depth;          // Of recursion.
    uint32_t brackets;       // A line goes on while any is open.
    karst_map names;         // Of `meaning`.
    ARRAY(karst_term) stack; // The arguments of the calls that are open.
    karst_field *field;
    karst_result result;
} parser;

typedef struct meaning {
    karst_term term;
    uint64_t spelling; // A hash of the name as it was written.
    bool is_ambiguous; // Names that differ only in letter case have been given values.
} meaning;

static void advance(parser *p) {
    p->before = p->token;
    bool is_unfinished = p->token.kind != '\0' && strchr("+-*/^=\n", p->token.kind);
    p->token = karst_next_token(p->token.end, p->brackets > 0 || is_unfinished);
}

static karst_result blame(parser *p, karst_token token, karst_result result) {
    p->fault = token.start;
    return result;
}

static karst_result fail_decimal_comma(parser *p, karst_token comma) {
    return blame(p, comma,
                 FAIL(KARST_ERROR_FORMAT, "this looks like a decimal comma; write a point, as in "
                                          "2.5, or put a space after a comma between arguments"));
}

static karst_result fail_expecting(parser *p, const char *wanted) {
    if (karst_may_be_decimal_comma(p->before, p->token)) {
        return fail_decimal_comma(p, p->token);
    }
    if (p->token.kind == '\0' || p->token.kind == '\n') {
        return blame(p, (karst_token){.start = p->before.end},
                     FAIL(KARST_ERROR_FORMAT, "expected %s, but the line ends", wanted));
    }
    return blame(p, p->token,
                 FAIL(KARST_ERROR_FORMAT, "expected %s, not '%.*s'", wanted, QUOTE(p->token)));
}

// Passes on a failure of the builder, as that of a token.
static karst_result check_built(parser *p, karst_token token) {
    karst_result result = karst_failure_raise(&p->builder->failure);
    if (result == KARST_OK || result == KARST_ERROR_MEMORY) {
        return result;
    }
    return blame(p, token, result == KARST_ERROR_LIMIT ? result : KARST_ERROR_FORMAT);
}

// Names -------------------------------------------------------------------------------------------

// A word that is too long is cut, which leaves it longer than any function's or material's name.
typedef struct word {
    char text[FIELD_NAME_SIZE + 1];
} word;

static word word_of(karst_token token) {
    word copy = {0};
    memcpy(copy.text, token.start, MIN((size_t)(token.end - token.start), sizeof copy.text - 1));
    return copy;
}

// A name has one key as it is written, and another that it shares with all its spellings.
static karst_text_key key_of(karst_token name, bool ignores_case) {
    karst_text_key key = {{ignores_case, 2}};
    for (const char *next = name.start; next < name.end; next++) {
        uint8_t byte = (uint8_t)(ignores_case ? ascii_lower(*next) : *next);
        key = (karst_text_key){
            {hash_pair(key.halves[0], byte, 0), hash_pair(key.halves[1], byte, 1)}};
    }
    return key;
}

static karst_result define(parser *p, karst_token name, karst_term term) {
    if (karst_field_function_takes(word_of(name).text, 0)) {
        return blame(
            p, name,
            FAIL(KARST_ERROR_FORMAT, "'%.*s' is built in; choose another name", QUOTE(name)));
    }
    uint64_t spelling = key_of(name, false).halves[0];
    for (int ignores_case = 0; ignores_case < 2; ignores_case++) {
        meaning *known = karst_map_put(&p->names, key_of(name, ignores_case).halves);
        if (!known) {
            return FAIL_MEMORY();
        }
        bool differs = known->spelling != 0 && known->spelling != spelling;
        *known = (meaning){term, spelling, known->is_ambiguous || differs};
    }
    return KARST_OK;
}

static karst_result look_up(parser *p, karst_token name, karst_term *term) {
    for (int ignores_case = 0; ignores_case < 2; ignores_case++) {
        const meaning *known = karst_map_find(&p->names, key_of(name, ignores_case).halves);
        if (known && !known->is_ambiguous) {
            *term = known->term;
            return KARST_OK;
        }
    }
    word spelled = word_of(name);
    if (!karst_field_is_function(spelled.text)) {
        return blame(p, name, FAIL(KARST_ERROR_FORMAT, "unknown name '%.*s'", QUOTE(name)));
    }
    *term = karst_field_call(p->builder, spelled.text, NULL, 0, NULL, 0);
    return check_built(p, name);
}

// Calls -------------------------------------------------------------------------------------------

static karst_result parse_sum(parser *p, karst_term *term);

static void open_bracket(parser *p) {
    p->brackets++;
    advance(p);
}

static karst_result close_bracket(parser *p, karst_token opening) {
    if (p->token.kind == '\0') {
        return blame(p, opening, FAIL(KARST_ERROR_FORMAT, "this bracket is never closed"));
    }
    if (p->token.kind != ')') {
        return fail_expecting(p, "an operator or ')'");
    }
    p->brackets--;
    advance(p);
    return KARST_OK;
}

static karst_result parse_argument(parser *p, karst_term *term) {
    TRY(parse_sum(p, term));
    if (p->token.kind != ',' || karst_may_be_decimal_comma(p->before, p->token)) {
        return fail_expecting(p, "',' and then a material's name");
    }
    advance(p);
    return KARST_OK;
}

// material(shape, name) or paint(shape, region, name). The name may be in quotes.
static karst_result parse_paint(parser *p, bool has_region, karst_term *term) {
    karst_token opening = p->token;
    open_bracket(p);
    karst_term region = {0};
    TRY(parse_argument(p, term));
    if (has_region) {
        TRY(parse_argument(p, &region));
    }
    const char *start = p->token.start + strspn(p->token.start, "\"'");
    karst_token name = {TOKEN_NAME, start, start + strcspn(start, "\"'(),# \n")};
    *term = karst_field_paint(p->builder, *term, &region, word_of(name).text);
    TRY(check_built(p, name));
    p->token = (karst_token){TOKEN_NAME, start, name.end + strspn(name.end, "\"'")};
    advance(p);
    return close_bracket(p, opening);
}

typedef struct commas {
    karst_token doubtful; // The first that could be a decimal comma.
    bool has_spaced;      // Another has a blank after it.
} commas;

// box(1,2,3) is clear, but max(r - 0,9, s) has two readings, and sphere(0,9) only the wrong one.
static bool has_decimal_comma(const char *function, size_t count, const commas *seen) {
    if (!seen->doubtful.start) {
        return false;
    }
    bool is_endless = karst_field_function_takes(function, UINT16_MAX);
    return karst_field_function_takes(function, count)
               ? karst_field_function_takes(function, count - 1) && (seen->has_spaced || is_endless)
               : !is_endless &&
                     (seen->has_spaced || karst_field_function_takes(function, count - 1) ||
                      karst_field_function_takes(function, (count + 1) / 2));
}

static karst_result push_arguments(parser *p, commas *seen) {
    karst_token opening = p->token;
    open_bracket(p);
    for (bool has_more = p->token.kind != ')'; has_more;) {
        karst_term argument;
        TRY(parse_sum(p, &argument));
        TRY(ARRAY_APPEND(&p->builder->heap, &p->stack, argument));
        has_more = p->token.kind == ',';
        if (!seen->doubtful.start && karst_may_be_decimal_comma(p->before, p->token)) {
            seen->doubtful = p->token;
        }
        if (has_more) {
            seen->has_spaced |= *p->token.end == ' ' || *p->token.end == '\n';
            advance(p);
        }
    }
    return close_bracket(p, opening);
}

static karst_result parse_call(parser *p, karst_token name, karst_term *term) {
    word function = word_of(name);
    bool is_paint = karst_same_name(function.text, "paint");
    if (is_paint || karst_same_name(function.text, "material")) {
        return parse_paint(p, is_paint, term);
    }
    if (!karst_field_is_function(function.text)) {
        return blame(p, name, FAIL(KARST_ERROR_FORMAT, "unknown function '%.*s'", QUOTE(name)));
    }
    size_t first = p->stack.count;
    commas seen = {0};
    TRY(push_arguments(p, &seen));
    size_t count = p->stack.count - first;
    if (has_decimal_comma(function.text, count, &seen)) {
        return fail_decimal_comma(p, seen.doubtful);
    }
    const karst_term *arguments = count > 0 ? p->stack.items + first : NULL;
    *term = karst_field_call(p->builder, function.text, arguments, count, NULL, 0);
    p->stack.count = first;
    return check_built(p, name);
}

// Expressions -------------------------------------------------------------------------------------

static karst_result parse_atom(parser *p, karst_term *term) {
    karst_token first = p->token;
    double number;
    switch (first.kind) {
    case TOKEN_NUMBER:
        advance(p);
        TRY(karst_parse_real(first.start, (size_t)(first.end - first.start), &number));
        *term = karst_field_number(p->builder, number);
        return check_built(p, first);
    case TOKEN_NAME:
        advance(p);
        return p->token.kind == '(' ? parse_call(p, first, term) : look_up(p, first, term);
    case '(':
        open_bracket(p);
        TRY(parse_sum(p, term));
        return close_bracket(p, first);
    default:
        return fail_expecting(p, "a number, a name or '('");
    }
}

// Takes an operator and what `parse` reads after it, and applies it to `term` and that.
static karst_result parse_operation(parser *p, karst_result (*parse)(parser *, karst_term *),
                                    karst_term *term) {
    karst_token sign = p->token;
    advance(p);
    karst_term operands[2] = {*term};
    TRY(parse(p, &operands[1]));
    *term = karst_field_call(p->builder, (const char[]){sign.kind, '\0'}, operands, 2, NULL, 0);
    return check_built(p, sign);
}

static karst_result parse_signed(parser *p, karst_term *term) {
    if (p->depth++ > KARST_MAX_FIELD_NESTING) {
        return blame(
            p, p->token,
            FAIL(KARST_ERROR_LIMIT,
                 "the nesting is deeper than the limit of %d; give names to the inner parts",
                 KARST_MAX_FIELD_NESTING));
    }
    bool has_sign = p->token.kind == '-' || p->token.kind == '+';
    *term = (karst_term){0};
    if (!has_sign) {
        TRY(parse_atom(p, term));
    }
    if (has_sign || p->token.kind == '^') {
        TRY(parse_operation(p, parse_signed, term));
    }
    p->depth--;
    return KARST_OK;
}

static karst_result parse_product(parser *p, karst_term *term) {
    TRY(parse_signed(p, term));
    while (p->token.kind == '*' || p->token.kind == '/') {
        TRY(parse_operation(p, parse_signed, term));
    }
    return KARST_OK;
}

static karst_result parse_sum(parser *p, karst_term *term) {
    TRY(parse_product(p, term));
    while (p->token.kind == '+' || p->token.kind == '-') {
        TRY(parse_operation(p, parse_product, term));
    }
    return KARST_OK;
}

// Lines -------------------------------------------------------------------------------------------

static karst_result parse_line(parser *p, karst_term *term) {
    karst_token first = p->token;
    bool is_named = first.kind == TOKEN_NAME && karst_next_token(first.end, false).kind == '=';
    if (is_named) {
        advance(p);
        advance(p);
    }
    TRY(parse_sum(p, term));
    if (p->token.kind != '\n' && p->token.kind != '\0') {
        return fail_expecting(p, "an operator or the end of the line");
    }
    advance(p);
    if (is_named) {
        return define(p, first, *term);
    }
    if (p->token.kind != '\0') {
        return blame(p, first,
                     FAIL(KARST_ERROR_FORMAT, "only the last line is the field, so this one needs "
                                              "a name, as in 'a = ...'"));
    }
    return KARST_OK;
}

static karst_result parse_lines(parser *p) {
    p->token = p->before = karst_next_token(p->text.items, true);
    if (p->token.kind == '\0') {
        return FAIL(KARST_ERROR_FORMAT, "%.250s is empty: its last line should be the field",
                    p->name);
    }
    karst_term term = {0};
    karst_token last = p->token;
    while (p->token.kind != '\0') {
        last = p->token;
        TRY(parse_line(p, &term));
    }
    karst_result result = karst_field_compile(p->builder, term, &p->field);
    return result == KARST_ERROR_LIMIT ? blame(p, last, result) : result;
}

static void run_parser(void *context) {
    parser *p = context;
    p->result = parse_lines(p);
}

// Parses the text if `decoded`, the result of getting it, is good, and frees all but the field.
static karst_result finish(parser *p, karst_result decoded, karst_field **field) {
    karst_heap *heap = &p->builder->heap;
    karst_map_init(&p->names, heap, sizeof(meaning));
    p->result = decoded;
    if (decoded == KARST_OK) {
        karst_with_standard_floats(run_parser, p);
    }
    if (p->fault) {
        karst_set_error("%.250s:%u:%u: %s", p->name,
                        karst_text_line(&p->text, (size_t)(p->fault - p->text.items)),
                        karst_text_column(&p->text, p->fault), karst_last_error());
    }
    karst_map_release(&p->names);
    ARRAY_RELEASE(heap, &p->stack);
    ARRAY_RELEASE(heap, &p->text);
    karst_field_builder_destroy(p->builder);
    *field = p->field;
    return p->result;
}

karst_result karst_field_load(const char *path, const karst_allocator *allocator,
                              karst_field **field) {
    REQUIRE(field);
    *field = NULL;
    parser p = {.name = input_name(path)};
    TRY(karst_field_builder_create(allocator, &p.builder));
    return finish(&p, karst_text_load(&p.builder->heap, path, KARST_MAX_FIELD_TEXT_BYTES, &p.text),
                  field);
}

karst_result karst_field_parse(const void *bytes, size_t size, const char *name,
                               const karst_allocator *allocator, karst_field **field) {
    REQUIRE(field);
    *field = NULL;
    REQUIRE(bytes);
    REQUIRE(name);
    if (size > KARST_MAX_FIELD_TEXT_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "%.250s is longer than the limit of %d bytes", name,
                    KARST_MAX_FIELD_TEXT_BYTES);
    }
    parser p = {.name = name};
    TRY(karst_field_builder_create(allocator, &p.builder));
    return finish(&p, karst_text_decode(&p.builder->heap, name, bytes, size, &p.text), field);
}

// The one decoder that all text input goes through.
#ifndef KARST_FORMAT_TEXT_H
#define KARST_FORMAT_TEXT_H

#include "base/heap.h"

#include <karst/format.h>

// UTF-8 with a NUL after its `count` bytes. Lines end in '\n', every other kind of blank is ' ',
// every kind of dash is '-', and there is no other control character.
typedef ARRAY(char) karst_text;

// Both fill an empty text. Release it whether or not they work.
karst_result karst_text_decode(karst_heap *heap, const char *name, const void *bytes, size_t size,
                               karst_text *text);
karst_result karst_text_load(karst_heap *heap, const char *path, size_t limit, karst_text *text);

// Cuts a text into lines, in place, and visits them.
void karst_text_visit(karst_text *text, karst_line_visitor visit, void *user);

// The line, from 1, that the byte at `offset` is on.
uint32_t karst_text_line(const karst_text *text, size_t offset);

// Puts "name:line: " before the last message, and gives `result`.
karst_result karst_fail_on_line(karst_result result, const char *name, uint32_t line);

// How many of a word's bytes a message should quote: a short start that ends on a whole character.
int karst_quoted_length(const char *word, size_t size);

// Reads `size` bytes such as "-12.5" or "1e3". The result is the nearest double for up to 15 digits
// and 22 decimals, and otherwise within a few steps of it. It may be infinite.
karst_result karst_parse_real(const char *text, size_t size, double *value);

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

#endif

// Text helpers that ignore the locale.
#ifndef KARST_BASE_TEXT_H
#define KARST_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

// Whether two strings are the same apart from ASCII letter case.
bool karst_same_name(const char *a, const char *b);

// The length of the longest start of `text` that is well-formed UTF-8.
size_t karst_utf8_prefix(const char *text, size_t size);

// The same for UTF-8 without control characters, which could steer a terminal or forge a line.
size_t karst_printable_prefix(const char *text, size_t size);

// Puts '?' for each byte that is not part of such text.
void karst_make_printable(char *text, size_t size);

#endif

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

#endif

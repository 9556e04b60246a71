// Reads decoded text a word at a time, and counts its lines.
#ifndef KARST_FORMAT_MESH_WORDS_H
#define KARST_FORMAT_MESH_WORDS_H

#include "base/text.h"
#include "format/text.h"

#include <string.h>

// For printing a word with '%.*s'.
#define QUOTED(w) karst_quoted_length((w).text, (w).size), (w).text

typedef struct word {
    const char *text;
    size_t size; // 0 where there is none.
} word;

typedef struct word_reader {
    const char *next;
    uint32_t line;
} word_reader;

// A backslash at the end of a line joins the next to it.
static inline bool joins_lines(const char *at) {
    return at[0] == '\\' && at[1 + strspn(at + 1, " ")] == '\n';
}

// The next word of the line. A '#' in its place starts a comment.
static inline word take_word(word_reader *in) {
    while (*in->next == ' ' || joins_lines(in->next)) {
        in->line += *in->next != ' ';
        in->next += 1 + (*in->next == ' ' ? 0 : strcspn(in->next, "\n"));
    }
    word found = {in->next, 0};
    while (*found.text != '#' && (uint8_t)*in->next > ' ' && !joins_lines(in->next)) {
        in->next++;
    }
    found.size = (size_t)(in->next - found.text);
    return found;
}

// The line's other words, with the spaces between them.
static inline word take_rest(word_reader *in) {
    word rest = take_word(in);
    for (word more = take_word(in); more.size > 0; more = take_word(in)) {
        rest.size = (size_t)(more.text + more.size - rest.text);
    }
    return rest;
}

// Passes over what is left of the line. False if there is no other.
static inline bool skip_line(word_reader *in) {
    in->next += strcspn(in->next, "\n");
    if (in->next[0] == '\0' || in->next[1] == '\0') {
        return false;
    }
    in->next++;
    in->line++;
    return true;
}

// The next word, on whatever line.
static inline word take_any_word(word_reader *in) {
    word found = take_word(in);
    while (found.size == 0 && skip_line(in)) {
        found = take_word(in);
    }
    return found;
}

// Whether a word is a lower-case keyword, in any letter case.
static inline bool word_is(word found, const char *keyword) {
    size_t same = 0;
    while (same < found.size && ascii_lower(found.text[same]) == keyword[same]) {
        same++;
    }
    return same == found.size && keyword[same] == '\0';
}

#endif

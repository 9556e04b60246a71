// Cutting a line of an edit script into words, in place.
#ifndef KARST_FORMAT_SCRIPT_WORDS_H
#define KARST_FORMAT_SCRIPT_WORDS_H

#include "base/error.h"
#include "format/text.h"

#include <string.h>

// The arguments for quoting a word with "%.*s".
#define QUOTE(word) karst_quoted_length(word, strlen(word)), (word)

// Cuts the next word off a line. NULL at the line's end.
static inline char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, " ");
    *rest = word + strcspn(word, " ");
    if (**rest != '\0') {
        *(*rest)++ = '\0';
    }
    return *word != '\0' ? word : NULL;
}

// The same for a file's name, which may stand between double quotes.
static inline char *take_file_name(char **rest) {
    char *name = *rest + strspn(*rest, " ");
    char *end = *name == '"' ? strchr(name + 1, '"') : NULL;
    if (!end) {
        return take_word(rest);
    }
    *end = '\0';
    *rest = end + 1;
    return name + 1;
}

// Ends a line at its first '#' that is not within such a name.
static inline void cut_comment(char *line) {
    char *at = line;
    for (; *at != '\0' && *at != '#'; at++) {
        char *end = *at == '"' && at != line && at[-1] == ' ' ? strchr(at + 1, '"') : NULL;
        at = end ? end : at;
    }
    *at = '\0';
}

#endif

// JSON text through cJSON, with the line numbers that it lacks.
#include "format/json.h"

#include "base/error.h"

#include <string.h>

// What people most often type that makes the parser stop at `stop`.
static const char *diagnose(const char *start, const char *stop) {
    if (start[strspn(start, " \n")] == '\0') {
        return "the file is empty";
    }
    // cJSON stops at the culprit, or one byte past it.
    for (const char *at = stop - MIN(stop - start, 2); at <= stop && *at != '\0'; at++) {
        if (at > start && is_digit(at[-1]) && at[0] == ',' && is_digit(at[1])) {
            return "a number has a decimal comma; write a point, as in 2.5";
        }
        if (*at == '/' || (*at == '#' && (at == start || at[-1] != '"'))) {
            return "JSON has no comments";
        }
        if (*at == '`') {
            return "a backtick is not JSON; remove the code fence around it";
        }
        if (strncmp(at, "NaN", 3) == 0 || strncmp(at + (*at == '-'), "Infinity", 8) == 0) {
            return "JSON has no NaN or Infinity";
        }
        if (*at == '\'' || strncmp(at, "\xE2\x80", 2) == 0) {
            return "JSON needs plain double quotes";
        }
    }
    return "this is not valid JSON; look for a missing or extra comma, quote or bracket";
}

karst_result karst_json_parse(const karst_text *text, const char *name, cJSON **root) {
    const char *stop = text->items;
    *root = cJSON_ParseWithLengthOpts(text->items, text->count + 1, &stop, true);
    if (!*root) {
        karst_set_error("%s", diagnose(text->items, stop));
        return karst_fail_on_line(KARST_ERROR_FORMAT, name,
                                  karst_text_line(text, (size_t)(stop - text->items)));
    }
    return KARST_OK;
}

// In valid JSON every backslash starts an escape.
karst_result karst_json_check_strings(const karst_text *text, const char *name) {
    for (const char *at = text->items; (at = strchr(at, '\\')); at += 2) {
        if (strncmp(at, "\\u0000", 6) == 0) {
            karst_set_error("a string cannot hold \\u0000");
            return karst_fail_on_line(KARST_ERROR_FORMAT, name,
                                      karst_text_line(text, (size_t)(at - text->items)));
        }
    }
    return KARST_OK;
}

// Counts the items that start before `wanted`, and says whether it was reached.
static bool count_until(const cJSON *item, const cJSON *wanted, size_t *count) {
    for (; item && item != wanted; item = item->next) {
        ++*count;
        if (count_until(item->child, wanted, count)) {
            return true;
        }
    }
    return item != NULL;
}

static const char *skip_blanks(const char *next) {
    return next + strspn(next, " \n");
}

// In valid JSON, each item but the root follows a comma, or an opening bracket that does not close
// at once.
static const char *find_next_item(const char *next) {
    for (bool quoted = false; *next != '\0'; next++) {
        if (quoted && *next == '\\') {
            next++;
        } else if (*next == '"') {
            quoted = !quoted;
        } else if (!quoted && strchr(",[{", *next) && !strchr("]}", *skip_blanks(next + 1))) {
            return skip_blanks(next + 1);
        }
    }
    return next;
}

uint32_t karst_json_line(const karst_text *text, const cJSON *root, const cJSON *wanted) {
    size_t before = 0;
    count_until(root, wanted, &before);
    const char *start = skip_blanks(text->items);
    while (before-- > 0) {
        start = find_next_item(start);
    }
    return karst_text_line(text, (size_t)(start - text->items));
}

// How the programs print values: JSON for scripts, and counts for people.
#ifndef KARST_APPS_PRINTING_H
#define KARST_APPS_PRINTING_H

#include <karst/base.h>

#include <cjson/cJSON.h>

// Makes cJSON draw on allocate(), so that building an object cannot fail.
void json_start(void);

// A count keeps all its digits, which a double would not. A hash is a string of 16 hex digits.
void json_add_count(cJSON *object, const char *key, uint64_t count);
void json_add_hash(cJSON *object, const char *key, uint64_t hash);
void json_add_box(cJSON *object, const char *key, karst_box box);

// Prints an object on one line, and frees it.
void json_print(cJSON *object);

// A count with its thousands set apart: grouped(4169).text is "4,169" until the statement ends.
typedef struct grouped_count {
    char text[27];
} grouped_count;

grouped_count grouped(uint64_t count);

// Whether a stranger's bytes are some printable ASCII, and so are safe to show.
bool is_plain_text(const char *bytes, size_t size);

#endif

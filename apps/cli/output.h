// What the commands print: JSON for scripts, and the report of an op in both forms.
#ifndef KARST_CLI_OUTPUT_H
#define KARST_CLI_OUTPUT_H

#include <karst/world.h>

#include <cjson/cJSON.h>

// Makes cJSON draw on allocate(), so that building an object cannot fail.
void json_start(void);

// A count keeps all its digits, which a double would not. A hash is a string of 16 hex digits.
void json_add_count(cJSON *object, const char *key, uint64_t count);
void json_add_hash(cJSON *object, const char *key, uint64_t hash);
void json_add_box(cJSON *object, const char *key, karst_box box);

// Prints an object on one line, and frees it.
void json_print(cJSON *object);

// Adds `seq`, `removed`, `added`, `too_hard` and `bounds`.
void json_add_report(cJSON *object, karst_world *world, const karst_report *report);

// Prints the same in words, "changed 0,0,0:21,21,21; removed 4,169 rock", and ends the line.
void print_report(karst_world *world, const karst_report *report);

// A count with its thousands set apart: grouped(4169).text is "4,169" until the statement ends.
typedef struct grouped_count {
    char text[27];
} grouped_count;

grouped_count grouped(uint64_t count);

#endif

// JSON text through cJSON, with the line numbers that it lacks.
#ifndef KARST_FORMAT_JSON_H
#define KARST_FORMAT_JSON_H

#include "format/text.h"

#include <cjson/cJSON.h>

// The caller frees the tree with cJSON_Delete().
karst_result karst_json_parse(const karst_text *text, const char *name, cJSON **root);

// Refuses a parsed text in which cJSON has cut a string short, at an escaped zero.
karst_result karst_json_check_strings(const karst_text *text, const char *name);

// The line on which an item of the tree starts. It takes time in proportion to the text.
uint32_t karst_json_line(const karst_text *text, const cJSON *root, const cJSON *wanted);

#endif

// The report of an op, as JSON and in words.
#ifndef KARST_CLI_OUTPUT_H
#define KARST_CLI_OUTPUT_H

#include "common/printing.h"

#include <karst/world.h>

// Adds `seq`, `removed`, `added`, `too_hard` and `bounds`.
void json_add_report(cJSON *object, karst_world *world, const karst_report *report);

// Prints the same in words, "changed 0,0,0:21,21,21; removed 4,169 rock", and ends the line.
void print_report(karst_world *world, const karst_report *report);

#endif

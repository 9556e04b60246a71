// Input scripts, which drive the sandbox with no one at it. Each line gives a time in seconds, and
// what happens during it:
//
//     1.5  forward run
//     0.5  dig turn 90 tilt -10
//     0    undo
#ifndef KARST_SANDBOX_SCRIPT_H
#define KARST_SANDBOX_SCRIPT_H

#include "common/program.h"
#include "sandbox/command.h"

// Adds the commands of a file to a tape; "-" is the standard input.
status script_load(const char *path, tape *commands);

// The same for lines in memory, which end with NULL.
status script_parse(const char *name, const char *const *lines, tape *commands);

#endif

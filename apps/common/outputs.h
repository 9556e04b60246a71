// Checks on the files that a command is about to write, made before it does any work.
#ifndef KARST_APPS_OUTPUTS_H
#define KARST_APPS_OUTPUTS_H

#include "common/program.h"

// Fails if an output is also an input or another output, by whatever path. NULLs are passed over.
status check_outputs_apart(const char *const *outputs, size_t output_count,
                           const char *const *inputs, size_t input_count);

// Fails if a world is at `path`, whatever its name. NULL is allowed.
status check_spares_worlds(const char *path);

// The same, or if it cannot be written, or has an extension other than that of the format, such as
// ".png". It may have none, as /dev/stdout does. NULL is allowed.
status check_output(const char *path, const char *extension);

// Fails if there is a file where a world is to be made, unless it is to be replaced.
status check_new_world(const char *path, bool force);

#endif

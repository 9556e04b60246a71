// What `karst check` finds in a file of any kind.
#ifndef KARST_CLI_CHECK_H
#define KARST_CLI_CHECK_H

#include "common/printing.h"
#include "common/program.h"

typedef struct verdict {
    cJSON *problems; // Messages. The file is sound if there are none.
    cJSON *warnings; // Optional.
    cJSON *facts;    // Further keys of the JSON.
} verdict;

// Takes a failure to open a file: damage is a problem of the file's, and all else one of the
// command's.
status note_unreadable(karst_result result, verdict *found);

// Fails only if there is no telling.
status check_mesh(const char *path, verdict *found);

#endif

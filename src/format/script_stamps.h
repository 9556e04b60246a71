// The `stamp` lines of an edit script, and the prefabs that they name.
#ifndef KARST_FORMAT_SCRIPT_STAMPS_H
#define KARST_FORMAT_SCRIPT_STAMPS_H

#include "base/map.h"

#include <karst/edit.h>

// Zero it, and initialise the map with values of a pointer's size.
typedef struct karst_script_stamps {
    karst_map prefabs; // By a hash of the file's name, its frame and the mappings.
    ARRAY(karst_prefab_mapping) mappings;
} karst_script_stamps;

// Parses what follows the word `stamp`. `script_path` is as for karst_script_file().
karst_result karst_script_stamp(karst_script_stamps *stamps, const char *script_path, char *rest,
                                karst_op *op);

void karst_script_stamps_release(karst_script_stamps *stamps);

#endif

// The field files that an edit script names. Each is read once.
#ifndef KARST_FORMAT_SCRIPT_FIELDS_H
#define KARST_FORMAT_SCRIPT_FIELDS_H

#include "base/file.h"

#include <karst/edit.h>

typedef struct karst_named_field {
    const char *name; // In the script's text.
    karst_field *field;
    karst_field_region extent;
    bool has_extent;
} karst_named_field;

// Zero it, and set the heap.
typedef struct karst_script_fields {
    karst_heap *heap;
    const char *script_path; // While parsing. NULL if the script may read no files.
    ARRAY(karst_named_field) named;
} karst_script_fields;

// The path of a file that a script names, which starts from the script's folder.
karst_result karst_script_file(const char *script_path, const char *name, char path[PATH_SIZE]);

// Gives an op the field of a file. With `fits` it also
// gets the box around the field, from its origin and scale.
karst_result karst_script_fields_place(karst_script_fields *fields, const char *name, bool fits,
                                       karst_op *op);

void karst_script_fields_release(karst_script_fields *fields);

#endif

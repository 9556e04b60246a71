// A field file as the SOURCE of a command.
#ifndef KARST_APPS_FIELD_SOURCE_H
#define KARST_APPS_FIELD_SOURCE_H

#include "common/source.h"

typedef struct field_file {
    karst_field *field; // For the caller to release, whether or not it was read well.
    karst_field_region extent;
    double longest; // The extent's longest side: 0 if there is no solid, and infinite for no end.
} field_file;

status field_file_read(field_file *file, const char *path);

// Says so if the field takes a bad root or divides by zero in a region, which may have no end.
void field_file_check(const field_file *file, const char *path, karst_field_region region);

// The power of two that cuts a length into 128 to 256 cells.
double cell_for(double length);

// Sets a source's `field`, `cell` and generator.
status describe_field(source *opened, const source_options *options);

#endif

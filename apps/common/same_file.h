// Whether two paths name one file.
#ifndef KARST_APPS_SAME_FILE_H
#define KARST_APPS_SAME_FILE_H

#include <stdbool.h>

// Links count, devices and pipes do not. Where a file is missing, the paths themselves decide.
bool is_same_file(const char *a, const char *b);

#endif

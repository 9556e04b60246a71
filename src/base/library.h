// Shared libraries that are loaded at run time, and then stay.
#ifndef KARST_BASE_LIBRARY_H
#define KARST_BASE_LIBRARY_H

#include <karst/base.h>

typedef struct karst_library karst_library;

// Loads the library at a path, in UTF-8. A failure's message is the system's.
karst_result karst_library_open(const char *path, karst_library **library);

// Loads the library whose file is named after `name` as is usual here, such as libname.so: from the
// program's folder, or else from the system's.
karst_result karst_library_find(const char *name, karst_library **library);

// Sets a function pointer, whose address `function` is. False if there is no such symbol.
bool karst_library_bind(karst_library *library, const char *symbol, void *function);

#endif

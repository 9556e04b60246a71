// Text in memory, with numbers that are the same in every locale. A failure is remembered.
#ifndef KARST_FORMAT_MESH_PRINTER_H
#define KARST_FORMAT_MESH_PRINTER_H

#include "base/bytes.h"

typedef struct karst_printer {
    karst_heap *heap;
    karst_bytes bytes;
    karst_result result;
} karst_printer;

// For words and integers, up to 500 bytes at a time.
void karst_print(karst_printer *printer, const char *format, ...) PRINTF_LIKE(2);

// Finite numbers of so many significant digits, with `between` between them.
void karst_print_reals(karst_printer *printer, const double *values, size_t count, int digits,
                       const char *between);

// A JSON string, with its quotes.
void karst_print_quoted(karst_printer *printer, const char *text);

#endif

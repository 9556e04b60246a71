// Text in memory, with numbers that are the same in every locale.
#include "format/mesh/printer.h"

#include <stdarg.h>
#include <stdio.h>

void karst_print(karst_printer *printer, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (printer->result == KARST_OK) {
        printer->result = bytes_append(printer->heap, &printer->bytes, text, strlen(text));
    }
}

void karst_print_reals(karst_printer *printer, const double *values, size_t count, int digits,
                       const char *between) {
    for (size_t i = 0; i < count; i++) {
        char text[48];
        (void)snprintf(text, sizeof text, "%.*g", digits, values[i]);
        size_t point = strspn(text, "0123456789e+-"); // The locale's may be several bytes.
        const char *fraction = text + point + strcspn(text + point, "0123456789");
        karst_print(printer, "%s%.*s%s%s", i > 0 ? between : "", (int)point, text,
                    *fraction != '\0' ? "." : "", fraction);
    }
}

void karst_print_quoted(karst_printer *printer, const char *text) {
    karst_print(printer, "\"");
    for (const uint8_t *next = (const uint8_t *)text; *next != '\0'; next++) {
        if (*next < ' ' || *next == '"' || *next == '\\') {
            karst_print(printer, "\\u%04x", *next);
        } else {
            karst_print(printer, "%c", *next);
        }
    }
    karst_print(printer, "\"");
}

// What a compiled field holds.
#ifndef KARST_FIELD_FIELD_H
#define KARST_FIELD_FIELD_H

#include "base/bytes.h"
#include "field/tape.h"

enum { FIELD_NAME_SIZE = 64 };

typedef struct karst_field_name {
    char text[FIELD_NAME_SIZE];
} karst_field_name;

// A field is always made from its bytes, so what is saved is what runs.
struct karst_field {
    karst_heap heap;
    karst_atomic references;
    karst_field_tape tape;
    ARRAY(karst_field_instruction) instructions;
    ARRAY(double) constants;
    ARRAY(karst_field_name) materials; // Material n is item n - 1.
    karst_bytes bytes;
    uint64_t hash;
};

#define FAIL_REGISTERS()                                                                           \
    FAIL(KARST_ERROR_LIMIT, "the field needs more than %d values at the same time",                \
         KARST_MAX_FIELD_REGISTERS)

// For working memory. A heap may be used from any thread.
static inline karst_heap *field_heap(const karst_field *field) {
    return (karst_heap *)&field->heap;
}

// Makes a field of a tape's operations, operands and seeds, all of which must be needed.
karst_result karst_field_from_tape(karst_heap *heap, const karst_field_tape *tape,
                                   const karst_field_name *materials, size_t material_count,
                                   karst_field **field);

// Checks a material's name, and puts it in lower case.
karst_result karst_field_name_read(const char *text, karst_field_name *name);

karst_result karst_field_region_check(const karst_field_region *region);

// Lays a caller's grid over the defaults, and checks it.
karst_result karst_field_grid_read(const karst_field_grid *theirs, karst_field_grid *grid);

#endif

// Weighing a module before it is compiled. Compiling cannot be stopped, and at worst takes a time
// that grows with the square of a function's size.
#include "logic/module.h"

enum { HEADER_BYTES = 8, SECTION_CUSTOM = 0, SECTION_CODE = 10, SECTION_DATA = 11 };

typedef struct scales {
    uint64_t squares;
    size_t largest;
} scales;

// A number in LEB128. Linkers pad theirs with zeros, which a varint of Karst's own never has.
static uint32_t take_number(karst_reader *reader) {
    uint32_t number = 0;
    for (uint32_t shift = 0; reader_expect(reader, shift < 32); shift += 7) {
        uint8_t byte = take_byte(reader);
        number |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return number;
}

static void add_part(scales *sum, size_t size) {
    sum->squares += (uint64_t)size * size;
    sum->largest = MAX(sum->largest, size);
}

static karst_result add_functions(scales *sum, karst_reader code) {
    if (code.left > KARST_MAX_CODE_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "its code is past the limit of %d MiB",
                    KARST_MAX_CODE_BYTES >> 20);
    }
    for (take_number(&code); code.left != 0;) {
        add_part(sum, take_part(&code, take_number(&code)).left);
    }
    return KARST_OK;
}

// What is malformed is left for wasmtime to name. It meets that before it compiles anything.
karst_result karst_module_weigh(karst_reader bytes) {
    if (bytes.left > KARST_MAX_MODULE_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "it is past the limit of %d MiB",
                    KARST_MAX_MODULE_BYTES >> 20);
    }
    if (bytes.left < 4 || memcmp(bytes.next, "\0asm", 4) != 0) {
        return FAIL(KARST_ERROR_FORMAT, "it is not WebAssembly in the binary format");
    }
    scales sum = {0};
    for (take_part(&bytes, HEADER_BYTES); bytes.left != 0;) {
        uint8_t id = take_byte(&bytes);
        karst_reader section = take_part(&bytes, take_number(&bytes));
        if (id == SECTION_CODE) {
            TRY(add_functions(&sum, section));
        } else if (id != SECTION_CUSTOM && id != SECTION_DATA) {
            add_part(&sum, section.left); // Types, exports and tables lead to code too.
        }
    }
    if (sum.squares > (uint64_t)KARST_MAX_FUNCTION_BYTES * KARST_MAX_FUNCTION_BYTES) {
        return FAIL(KARST_ERROR_LIMIT,
                    "its functions could take too long to compile. The largest part has %zu bytes, "
                    "and all together may be as much work as one of %d. Split it, or inline less",
                    sum.largest, KARST_MAX_FUNCTION_BYTES);
    }
    return KARST_OK;
}

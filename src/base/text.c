// Text helpers that ignore the locale.
#include "base/text.h"

#include <stdint.h>

bool karst_same_name(const char *a, const char *b) {
    while (*a != '\0' && ascii_lower(*a) == ascii_lower(*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

// The length of the character at the start of `bytes`, or 0 if it is malformed.
static size_t character_length(const uint8_t *bytes, size_t size) {
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t length = 0;
    while (length < 8 && (bytes[0] & 0x80 >> length) != 0) {
        length++;
    }
    if (length < 2 || length > 4 || length > size) {
        return 0;
    }
    uint32_t code = bytes[0] & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least_code[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

size_t karst_utf8_prefix(const char *text, size_t size) {
    size_t valid = 0;
    while (valid < size) {
        size_t length = character_length((const uint8_t *)text + valid, size - valid);
        if (length == 0) {
            break;
        }
        valid += length;
    }
    return valid;
}

size_t karst_printable_prefix(const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    size_t valid = 0;
    while (valid < size) {
        size_t length = character_length(bytes + valid, size - valid);
        if (length == 0 || bytes[valid] < ' ' || bytes[valid] == 0x7F ||
            (bytes[valid] == 0xC2 && bytes[valid + 1] < 0xA0)) { // U+0080 to U+009F.
            break;
        }
        valid += length;
    }
    return valid;
}

void karst_make_printable(char *text, size_t size) {
    for (size_t done = 0; (done += karst_printable_prefix(text + done, size - done)) < size;) {
        text[done] = '?';
    }
}

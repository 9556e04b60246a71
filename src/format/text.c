// Turns text as editors, shells and word processors save it into one plain form.
#include "format/text.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <string.h>

typedef enum encoding { UTF_8, UTF_16_LITTLE, UTF_16_BIG, WINDOWS_1252 } encoding;

typedef struct reader {
    const uint8_t *next, *end;
    encoding encoding;
} reader;

// Values beyond Unicode's, for what is not a character.
enum { CODE_MALFORMED = 0x110000, CODE_IGNORED };

enum { SAMPLE_BYTES = 1024, QUOTED_BYTES = 64 };

static encoding detect_encoding(const uint8_t *bytes, size_t size) {
    if (size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
        return bytes[0] == 0xFF ? UTF_16_LITTLE : UTF_16_BIG;
    }
    // Without a mark, UTF-16 shows in the zero byte of each ASCII character.
    size_t sample = MIN(size, SAMPLE_BYTES);
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < sample; i++) {
        zeros[i % 2] += bytes[i] == 0;
    }
    if (size % 2 == 0 && MAX(zeros[0], zeros[1]) > sample / 16) {
        return zeros[1] > zeros[0] ? UTF_16_LITTLE : UTF_16_BIG;
    }
    bool marked = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0;
    return marked || karst_utf8_prefix((const char *)bytes, size) == size ? UTF_8 : WINDOWS_1252;
}

static uint32_t read_utf8(reader *in) {
    uint32_t code = *in->next;
    if (code < 0x80) {
        in->next++;
        return code;
    }
    size_t length = 2 + (code >= 0xE0) + (code >= 0xF0);
    size_t available = MIN(length, (size_t)(in->end - in->next));
    if (karst_utf8_prefix((const char *)in->next, available) != length) {
        return CODE_MALFORMED;
    }
    code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        code = code << 6 | (in->next[i] & 0x3FU);
    }
    in->next += length;
    return code;
}

static uint32_t read_unit(reader *in) {
    if (in->end - in->next < 2) {
        return CODE_MALFORMED;
    }
    int high = in->encoding == UTF_16_LITTLE;
    uint32_t unit = (uint32_t)in->next[high] << 8 | in->next[1 - high];
    in->next += 2;
    return unit;
}

static uint32_t read_utf16(reader *in) {
    uint32_t first = read_unit(in);
    if (first < 0xD800 || first > 0xDFFF) {
        return first;
    }
    uint32_t second = read_unit(in);
    if (first > 0xDBFF || second < 0xDC00 || second > 0xDFFF) {
        return CODE_MALFORMED;
    }
    return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

static uint32_t read_windows_1252(reader *in) {
    // Where it differs from Unicode's first 256 characters. Its five holes become U+FFFD.
    static const uint16_t from_0x80[32] = {
        0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};
    uint8_t byte = *in->next++;
    return byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

static uint32_t read_code(reader *in) {
    switch (in->encoding) {
    case UTF_8:
        return read_utf8(in);
    case WINDOWS_1252:
        return read_windows_1252(in);
    default:
        return read_utf16(in);
    }
}

// The plain character that a typographic one stands for.
static uint32_t simplify(uint32_t code) {
    static const struct {
        uint32_t first, last, plain;
    } ranges[] = {
        {'\t', '\t', ' '},
        {'\v', '\f', ' '},
        {'\r', '\r', '\n'},
        {0x1A, 0x1A, CODE_IGNORED}, // The end-of-file mark of DOS.
        {0x85, 0x85, '\n'},
        {0xA0, 0xA0, ' '},              // No-break space.
        {0x2000, 0x200A, ' '},          // Spaces of set widths.
        {0x200B, 0x200B, CODE_IGNORED}, // Zero-width space.
        {0x200E, 0x200F, CODE_IGNORED}, // Direction marks.
        {0x2010, 0x2014, '-'},          // Hyphens and dashes.
        {0x2028, 0x2029, '\n'},
        {0x202F, 0x202F, ' '}, // Narrow no-break space.
        {0x2212, 0x2212, '-'}, // Minus sign.
        {0x3000, 0x3000, ' '},
        {0xFEFF, 0xFEFF, CODE_IGNORED}, // Byte order mark, also where files were joined.
    };
    if (code >= ' ' && code < 0x80) {
        return code;
    }
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (code >= ranges[i].first && code <= ranges[i].last) {
            return ranges[i].plain;
        }
    }
    return code;
}

static void append_utf8(karst_text *text, uint32_t code) {
    static const uint8_t first_byte[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text->items[text->count++] = (char)(first_byte[more] | code >> 6 * more);
    while (more-- > 0) {
        text->items[text->count++] = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
}

static karst_result check_code(uint32_t code, encoding read_as) {
    if (code == CODE_MALFORMED) {
        return FAIL(KARST_ERROR_FORMAT, "this is not valid %s; save the file as UTF-8",
                    read_as == UTF_8 ? "UTF-8" : "UTF-16");
    }
    if (code < ' ' && code != '\n') {
        return FAIL(KARST_ERROR_FORMAT,
                    "found control character %u, so this is not text in UTF-8 or UTF-16", code);
    }
    return KARST_OK;
}

karst_result karst_text_decode(karst_heap *heap, const char *name, const void *bytes, size_t size,
                               karst_text *text) {
    enum { ROOM = 5 }; // For one character and the NUL.
    reader in = {bytes, (const uint8_t *)bytes + size, detect_encoding(bytes, size)};
    TRY(ARRAY_RESERVE(heap, text, size + ROOM));
    uint32_t previous = 0;
    while (in.next < in.end) {
        uint32_t code = read_code(&in);
        uint32_t plain = previous == '\r' && code == '\n' ? CODE_IGNORED : simplify(code);
        previous = code;
        if (check_code(plain, in.encoding) != KARST_OK) {
            return karst_fail_on_line(KARST_ERROR_FORMAT, name, karst_text_line(text, text->count));
        }
        if (plain != CODE_IGNORED) {
            TRY(ARRAY_RESERVE(heap, text, text->count + ROOM));
            append_utf8(text, plain);
        }
    }
    text->items[text->count] = '\0';
    return KARST_OK;
}

karst_result karst_text_load(karst_heap *heap, const char *path, size_t limit, karst_text *text) {
    karst_bytes bytes = {0};
    karst_result result = karst_file_read(heap, path, limit, &bytes);
    if (result == KARST_OK) {
        const void *start = bytes.items ? (const void *)bytes.items : "";
        result = karst_text_decode(heap, input_name(path), start, bytes.count, text);
    }
    ARRAY_RELEASE(heap, &bytes);
    return result;
}

void karst_text_visit(karst_text *text, karst_line_visitor visit, void *user) {
    uint32_t number = 1;
    for (size_t start = 0; start < text->count; number++) {
        char *line = text->items + start;
        size_t length = strcspn(line, "\n");
        line[length] = '\0';
        start += length + 1;
        if (!visit(user, line, number)) {
            return;
        }
    }
}

karst_result karst_read_lines(const char *path, const karst_allocator *allocator,
                              karst_line_visitor visit, void *user) {
    REQUIRE(visit);
    void *heap = NULL;
    TRY(karst_heap_create_owner(allocator, sizeof(karst_heap), &heap));
    karst_text text = {0};
    karst_result result = karst_text_load(heap, path, KARST_MAX_TEXT_BYTES, &text);
    if (result == KARST_OK) {
        karst_text_visit(&text, visit, user);
    }
    ARRAY_RELEASE(heap, &text);
    karst_heap_destroy_owner(heap, sizeof(karst_heap));
    return result;
}

uint32_t karst_text_line(const karst_text *text, size_t offset) {
    uint32_t line = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text->items[i] == '\n';
    }
    return line;
}

karst_result karst_fail_on_line(karst_result result, const char *name, uint32_t line) {
    return FAIL(result, "%.250s:%u: %s", name, line, karst_last_error());
}

int karst_quoted_length(const char *word, size_t size) {
    return (int)karst_utf8_prefix(word, MIN(size, QUOTED_BYTES));
}

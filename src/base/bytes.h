// Numbers to bytes and back, for files and packets. Fixed-width fields are little-endian. A varint
// has 7 bits a byte, low bits first, with the top bit set on all but the last byte.
//
// Writers take a pointer with room behind it, and return the pointer after what they wrote. A
// reader that runs out, or meets a value that is out of range, gives zeros and stays failed.
#ifndef KARST_BASE_BYTES_H
#define KARST_BASE_BYTES_H

#include "base/error.h"
#include "base/heap.h"

#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Karst needs a little-endian processor"
#endif

enum { VARINT_MAX_BYTES = 10 };

typedef ARRAY(uint8_t) karst_bytes;

// Makes room for `extra` more bytes, and gives the place to write them.
static inline karst_result bytes_extend(karst_heap *heap, karst_bytes *bytes, size_t extra,
                                        uint8_t **out) {
    TRY(ARRAY_RESERVE(heap, bytes, bytes->count + MAX(extra, 1)));
    *out = bytes->items + bytes->count;
    return KARST_OK;
}

// Takes in what has been written up to `end`.
static inline void bytes_settle(karst_bytes *bytes, const uint8_t *end) {
    bytes->count = (size_t)(end - bytes->items);
}

static inline uint8_t *put_bytes(uint8_t *out, const void *bytes, size_t size) {
    if (size != 0) {
        memcpy(out, bytes, size);
    }
    return out + size;
}

static inline karst_result bytes_append(karst_heap *heap, karst_bytes *bytes, const void *more,
                                        size_t size) {
    uint8_t *out;
    TRY(bytes_extend(heap, bytes, size, &out));
    bytes_settle(bytes, put_bytes(out, more, size));
    return KARST_OK;
}

static inline uint8_t *put_varint(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        *out++ = (uint8_t)(value | 0x80);
    }
    *out++ = (uint8_t)value;
    return out;
}

// Writes 0, -1, 1, -2 and so on as the varints 0, 1, 2, 3.
static inline uint8_t *put_signed(uint8_t *out, int64_t value) {
    return put_varint(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static inline uint8_t *put_int3(uint8_t *out, karst_int3 triple) {
    return put_signed(put_signed(put_signed(out, triple.x), triple.y), triple.z);
}

// Writes a varint length and then the bytes.
static inline uint8_t *put_string(uint8_t *out, const void *bytes, size_t size) {
    return put_bytes(put_varint(out, size), bytes, size);
}

typedef struct karst_reader {
    const uint8_t *next;
    size_t left;
    bool failed;
} karst_reader;

static inline karst_reader reader_of(const void *bytes, size_t size) {
    return (karst_reader){bytes, size, false};
}

// Fails the reader unless a condition holds, and says whether it is still sound.
static inline bool reader_expect(karst_reader *reader, bool condition) {
    if (!condition) {
        reader->failed = true;
        reader->left = 0;
    }
    return !reader->failed;
}

// Whether all the bytes were read, and were sound.
static inline bool reader_is_done(const karst_reader *reader) {
    return !reader->failed && reader->left == 0;
}

// A reader over the next `size` bytes.
static inline karst_reader take_part(karst_reader *reader, uint64_t size) {
    if (!reader_expect(reader, size <= reader->left)) {
        return *reader;
    }
    karst_reader part = reader_of(reader->next, (size_t)size);
    if (size != 0) {
        reader->next += size;
        reader->left -= (size_t)size;
    }
    return part;
}

static inline void take_bytes(karst_reader *reader, void *bytes, size_t size) {
    karst_reader part = take_part(reader, size);
    if (part.failed) {
        memset(bytes, 0, size);
    } else {
        put_bytes(bytes, part.next, size);
    }
}

static inline uint8_t take_byte(karst_reader *reader) {
    uint8_t byte;
    take_bytes(reader, &byte, 1);
    return byte;
}

// Only the shortest form of a value is sound.
static inline uint64_t take_varint(karst_reader *reader) {
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 64; shift += 7) {
        uint64_t byte = take_byte(reader);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            bool sound = shift == 0 || (byte != 0 && (shift < 63 || byte == 1));
            return reader_expect(reader, sound) ? value : 0;
        }
    }
    reader_expect(reader, false);
    return 0;
}

// A varint that is at most `most`.
static inline uint32_t take_bounded(karst_reader *reader, uint32_t most) {
    uint64_t value = take_varint(reader);
    return reader_expect(reader, value <= most) ? (uint32_t)value : 0;
}

// A signed varint in [-most, most].
static inline int64_t take_signed(karst_reader *reader, int64_t most) {
    uint64_t folded = take_varint(reader);
    int64_t value = (int64_t)(folded >> 1 ^ (0 - (folded & 1)));
    return reader_expect(reader, value >= -most && value <= most) ? value : 0;
}

static inline karst_int3 take_int3(karst_reader *reader, int32_t most) {
    int32_t x = (int32_t)take_signed(reader, most), y = (int32_t)take_signed(reader, most);
    return (karst_int3){x, y, (int32_t)take_signed(reader, most)};
}

static inline karst_reader take_string(karst_reader *reader) {
    return take_part(reader, take_varint(reader));
}

// Reads a string into `capacity` bytes, ending it with a zero. It must not hold one.
static inline void take_text(karst_reader *reader, char *text, size_t capacity) {
    size_t size = take_bounded(reader, (uint32_t)capacity - 1);
    take_bytes(reader, text, size);
    text[size] = '\0';
    reader_expect(reader, strlen(text) == size);
}

#endif

// The integers, strings and dictionaries of a MagicaVoxel file.
#ifndef KARST_FORMAT_VOX_BYTES_H
#define KARST_FORMAT_VOX_BYTES_H

#include "base/bytes.h"

static inline int32_t vox_take_integer(karst_reader *reader) {
    int32_t value;
    take_bytes(reader, &value, sizeof value);
    return value;
}

// A count of things that each take at least `least_bytes` of what is left.
static inline uint32_t vox_take_count(karst_reader *reader, size_t least_bytes) {
    uint32_t count = (uint32_t)vox_take_integer(reader);
    return reader_expect(reader, count <= reader->left / least_bytes) ? count : 0;
}

static inline karst_reader vox_take_string(karst_reader *reader) {
    return take_part(reader, vox_take_count(reader, 1));
}

// Passes over a dictionary, and gives its pairs.
static inline karst_reader vox_take_dictionary(karst_reader *reader) {
    uint32_t count = vox_take_count(reader, 8);
    karst_reader pairs = *reader;
    for (uint32_t i = 0; i < 2 * count; i++) {
        vox_take_string(reader);
    }
    return reader->failed ? *reader : reader_of(pairs.next, pairs.left - reader->left);
}

static inline bool vox_text_is(karst_reader text, const char *word) {
    return text.left == strlen(word) && memcmp(text.next, word, text.left) == 0;
}

// A key's value, which is empty if the key is not there.
static inline karst_reader vox_look_up(karst_reader pairs, const char *key) {
    while (pairs.left != 0) {
        bool matches = vox_text_is(vox_take_string(&pairs), key);
        karst_reader value = vox_take_string(&pairs);
        if (matches) {
            return value;
        }
    }
    return reader_of("", 0);
}

static inline uint8_t *vox_put_integer(uint8_t *out, int64_t value) {
    int32_t narrow = (int32_t)value;
    return put_bytes(out, &narrow, sizeof narrow);
}

static inline uint8_t *vox_put_pair(uint8_t *out, const char *key, const char *value) {
    out = put_bytes(vox_put_integer(out, (int64_t)strlen(key)), key, strlen(key));
    return put_bytes(vox_put_integer(out, (int64_t)strlen(value)), value, strlen(value));
}

#endif

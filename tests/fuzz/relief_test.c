// Fuzzes the reader of PNG height maps. An input is a PNG's head, and then its rows before they are
// packed, so that no checksum keeps a change from the decoder.
#include "fuzz/fuzz.h"

#include <karst/format.h>

#include <stdio.h>
#include <zlib.h>

enum { HEAD_BYTES = 13, PALETTE_BYTES = 12 };

const size_t most_held_bytes = 32 << 20;

size_t write_seed(uint64_t *random, uint8_t *bytes) {
    enum { SIDE = 9, ROW = 1 + 2 * SIDE, SIZE = HEAD_BYTES + SIDE * ROW };
    memcpy(bytes, (const uint8_t[HEAD_BYTES]){0, 0, 0, SIDE, 0, 0, 0, SIDE, 16}, HEAD_BYTES);
    for (size_t i = 0; i < SIZE - HEAD_BYTES; i++) {
        bytes[HEAD_BYTES + i] = (uint8_t)random_between(random, 0, 4); // Each is a row's filter.
    }
    return SIZE;
}

static void put_number(FILE *file, uLong number) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        assert_int_not_equal(fputc((uint8_t)(number >> shift), file), EOF);
    }
}

static void put_chunk(FILE *file, const char *type, const uint8_t *bytes, size_t size) {
    put_number(file, size);
    assert_int_equal(fwrite(type, 1, 4, file) + fwrite(bytes, 1, size, file), 4 + size);
    put_number(file, crc32(crc32(0, (const uint8_t *)type, 4), bytes, (uInt)size));
}

karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator) {
    size_t head = size < HEAD_BYTES ? size : HEAD_BYTES;
    uint8_t packed[2 * MOST_INPUT_BYTES];
    uLongf packed_size = sizeof packed;
    assert_int_equal(compress2(packed, &packed_size, bytes + head, size - head, 1), Z_OK);
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_not_equal(fputs("\x89PNG\r\n\x1A\n", file), EOF);
    put_chunk(file, "IHDR", bytes, head);
    put_chunk(file, "PLTE", (const uint8_t[PALETTE_BYTES]){9, 9, 9, 7, 7, 7, 1}, PALETTE_BYTES);
    put_chunk(file, "IDAT", packed, packed_size);
    put_chunk(file, "IEND", packed, 0);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    karst_relief *relief;
    karst_result result = karst_relief_load(path, allocator, &relief);
    karst_relief_destroy(relief);
    assert_int_equal(fclose(file), 0);
    return result;
}

// Sealing and unsealing rows, with zstd and XXH3.
#include "save/rows.h"

#include "edit/entry.h"

#include <xxhash.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { CHECKSUM_BYTES = 8, SEAL_BYTES = CHECKSUM_BYTES + 1 };
enum { METHOD_PLAIN, METHOD_ZSTD };
enum { COMPRESSION_LEVEL = 1, SMALLEST_COMPRESSED = 64 };

_Static_assert(ENTRY_MAX_BYTES + VARINT_MAX_BYTES + SEAL_BYTES <= VALUE_MAX_BYTES, "entries fit");

enum { ROW_FIELDS_MAX_BYTES = 256 };

_Static_assert(KARST_MAX_PREFAB_BYTES <= ENTRY_MAX_BYTES, "assets and parameters fit in a row");

// The most that a row may hold, which is checked before room is made for it.
static size_t content_limit(karst_table table) {
    switch (table) {
    case TABLE_SUMMARIES:
        return BRICK_MAX_BYTES;
    case TABLE_CHUNKS:
    case TABLE_BASE:
        return CODED_CHUNK_MAX_BYTES + 2 * VARINT_MAX_BYTES;
    default:
        // An entry of the log, an asset, or the origin with its generator's parameters.
        return ENTRY_MAX_BYTES + ROW_FIELDS_MAX_BYTES;
    }
}

static uint64_t checksum_of(karst_table table, const karst_key *key, const uint8_t *bytes,
                            size_t size) {
    return XXH3_64bits_withSeed(bytes, size, XXH3_64bits_withSeed(key->bytes, key->size, table));
}

// Compresses into fewer bytes than the content has. The size is 0 if that does not work.
static karst_result compress(karst_row_writer *writer, karst_reader content, uint8_t *out,
                             size_t *size) {
    if (!writer->compressor) {
        writer->compressor = ZSTD_createCCtx();
    }
    if (!writer->compressor) {
        return FAIL_MEMORY();
    }
    *size = ZSTD_compressCCtx(writer->compressor, out, content.left - 1, content.next, content.left,
                              COMPRESSION_LEVEL);
    *size = ZSTD_isError(*size) ? 0 : *size;
    return KARST_OK;
}

karst_result karst_row_put(karst_row_writer *writer, karst_table table, const karst_key *key,
                           karst_reader content) {
    uint8_t *start;
    TRY(bytes_extend(writer->heap, &writer->sealed, SEAL_BYTES + content.left, &start));
    size_t size = 0;
    if (content.left >= SMALLEST_COMPRESSED) {
        TRY(compress(writer, content, start + SEAL_BYTES, &size));
    }
    start[CHECKSUM_BYTES] = size != 0 ? METHOD_ZSTD : METHOD_PLAIN;
    if (size == 0) {
        size = content.left;
        put_bytes(start + SEAL_BYTES, content.next, size);
    }
    uint64_t checksum = checksum_of(table, key, start + CHECKSUM_BYTES, 1 + size);
    put_bytes(start, &checksum, sizeof checksum);
    return writer->storage->put(writer->storage, table, key, reader_of(start, SEAL_BYTES + size));
}

void karst_row_writer_release(karst_row_writer *writer) {
    ZSTD_freeCCtx(writer->compressor);
    writer->compressor = NULL;
    ARRAY_RELEASE(writer->heap, &writer->sealed);
}

karst_result karst_row_unseal(karst_heap *heap, karst_table table, const karst_key *key,
                              karst_reader value, karst_bytes *content) {
    uint64_t checksum;
    take_bytes(&value, &checksum, sizeof checksum);
    if (value.left == 0 || checksum != checksum_of(table, key, value.next, value.left)) {
        return FAIL(KARST_ERROR_FORMAT, "its checksum does not match");
    }
    uint8_t method = take_byte(&value);
    uint64_t size =
        method == METHOD_ZSTD ? ZSTD_getFrameContentSize(value.next, value.left) : value.left;
    if (method > METHOD_ZSTD || size > content_limit(table)) {
        return FAIL(KARST_ERROR_FORMAT, "it is too large, or is packed in an unknown way");
    }
    content->count = 0;
    if (method == METHOD_PLAIN) {
        return bytes_append(heap, content, value.next, value.left);
    }
    uint8_t *out;
    TRY(bytes_extend(heap, content, (size_t)size, &out));
    size_t unpacked = ZSTD_decompress(out, (size_t)size, value.next, value.left);
    if (ZSTD_getErrorCode(unpacked) == ZSTD_error_memory_allocation) {
        return FAIL_MEMORY();
    }
    if (unpacked != size) {
        return FAIL(KARST_ERROR_FORMAT, "it does not decompress");
    }
    content->count = unpacked;
    return KARST_OK;
}

// A row is copied out before it is unsealed, so that other threads can get at the storage.
typedef struct row_copy {
    karst_heap *heap;
    karst_key *key;
    karst_bytes value;
} row_copy;

static karst_result copy_row(void *context, const karst_key *key, karst_reader value) {
    row_copy *copy = context;
    *copy->key = *key;
    return bytes_append(copy->heap, &copy->value, value.next, value.left);
}

karst_result karst_row_first(karst_heap *heap, karst_storage *storage, const karst_range *range,
                             karst_key *key, karst_bytes *content) {
    row_copy copy = {.heap = heap, .key = key};
    key->size = 0;
    karst_result result = storage->scan(storage, range, true, 1, copy_row, &copy);
    if (result == KARST_OK && key->size != 0) {
        result = karst_row_unseal(heap, range->table, key,
                                  reader_of(copy.value.items, copy.value.count), content);
    }
    ARRAY_RELEASE(heap, &copy.value);
    return result;
}

karst_result karst_row_get(karst_heap *heap, karst_storage *storage, karst_table table,
                           const karst_key *key, karst_bytes *content, bool *found) {
    karst_range range = range_of_key(table, key);
    karst_key met;
    karst_result result = karst_row_first(heap, storage, &range, &met, content);
    // A damaged index can lead a search astray.
    *found = met.size != 0 && karst_compare_keys(key, &met) == 0;
    return result;
}

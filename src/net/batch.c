// Batches into packets and back.
#include "net/batch.h"

#include <zstd.h>

// Memory that a large batch has grown past this is given back.
enum { KEPT_BYTES = 128 << 10 };

static void empty(karst_heap *heap, karst_bytes *bytes) {
    bytes->count = 0;
    if (bytes->capacity > KEPT_BYTES) {
        ARRAY_RELEASE(heap, bytes);
    }
}

void karst_packer_release(karst_packer *packer, karst_heap *heap) {
    ZSTD_freeCCtx(packer->context);
    ARRAY_RELEASE(heap, &packer->packed);
}

// False if it would be no shorter, or there is no memory to try.
static bool pack(karst_packer *packer, karst_heap *heap, const karst_bytes *batch) {
    packer->context = packer->context ? packer->context : ZSTD_createCCtx();
    if (!packer->context || ARRAY_RESERVE(heap, &packer->packed, batch->count) != KARST_OK) {
        return false;
    }
    size_t size = ZSTD_compressCCtx(packer->context, packer->packed.items, batch->count,
                                    batch->items, batch->count, 1);
    packer->packed.count = ZSTD_isError(size) ? 0 : size;
    return packer->packed.count != 0;
}

size_t karst_batch_send(karst_packer *packer, karst_heap *heap, const karst_transport *transport,
                        uint32_t peer, karst_bytes *batch, bool is_worth_packing) {
    bool is_packed = is_worth_packing && batch->count != 0 && pack(packer, heap, batch);
    const karst_bytes *source = is_packed ? &packer->packed : batch;
    uint8_t last = is_packed ? PACKET_PACKED : PACKET_LAST;
    size_t sent = 0;
    for (karst_reader rest = reader_of(source->items, source->count); rest.left != 0;) {
        size_t size = MIN(rest.left, sizeof packer->packet - 1);
        take_bytes(&rest, packer->packet + 1, size);
        packer->packet[0] = rest.left != 0 ? PACKET_MORE : last;
        transport->send(transport->user, peer, packer->packet, 1 + size, true);
        sent += 1 + size;
    }
    empty(heap, batch);
    empty(heap, &packer->packed);
    return sent;
}

void karst_unpacker_release(karst_unpacker *unpacker, karst_heap *heap) {
    ZSTD_freeDCtx(unpacker->context);
    ARRAY_RELEASE(heap, &unpacker->parts);
    ARRAY_RELEASE(heap, &unpacker->unpacked);
}

static karst_result unpack(karst_unpacker *unpacker, karst_heap *heap, karst_reader frame,
                           karst_reader *messages) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.next, frame.left);
    if (size > BATCH_MAX_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "a packed batch is malformed, or too long");
    }
    unpacker->context = unpacker->context ? unpacker->context : ZSTD_createDCtx();
    if (!unpacker->context) {
        return FAIL_MEMORY();
    }
    TRY(ARRAY_RESERVE(heap, &unpacker->unpacked, (size_t)size));
    if (ZSTD_decompressDCtx(unpacker->context, unpacker->unpacked.items, (size_t)size, frame.next,
                            frame.left) != size) {
        return FAIL(KARST_ERROR_FORMAT, "a packed batch is malformed");
    }
    *messages = reader_of(unpacker->unpacked.items, (size_t)size);
    return KARST_OK;
}

karst_result karst_batch_receive(karst_unpacker *unpacker, karst_heap *heap, uint8_t kind,
                                 karst_reader part, karst_reader *messages) {
    *messages = reader_of(NULL, 0);
    empty(heap, &unpacker->unpacked);
    if (!unpacker->is_partway) {
        empty(heap, &unpacker->parts);
    }
    if (kind > PACKET_MORE || unpacker->parts.count + part.left > BATCH_MAX_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "a packet is of an unknown kind, or its batch is too long");
    }
    if (unpacker->is_partway || kind == PACKET_MORE) {
        TRY(bytes_append(heap, &unpacker->parts, part.next, part.left));
        part = reader_of(unpacker->parts.items, unpacker->parts.count);
    }
    unpacker->is_partway = kind == PACKET_MORE;
    if (kind == PACKET_LAST) {
        *messages = part;
    }
    return kind == PACKET_PACKED ? unpack(unpacker, heap, part, messages) : KARST_OK;
}

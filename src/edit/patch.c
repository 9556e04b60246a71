// Patches: whole bricks of some chunks, as bytes.
#include "edit/patch.h"

#include "base/scratch.h"

enum {
    CHUNK_LIMIT = KARST_COORDINATE_LIMIT >> CHUNK_SHIFT,
    PIECE_HEAD_MAX_BYTES = 3 * 4 + 1 + sizeof(karst_mask) + sizeof(uint32_t),
};

uint8_t *karst_put_sparse_mask(uint8_t *out, const karst_mask *mask) {
    uint8_t *marks = out++;
    uint32_t used = 0;
    for (uint32_t z = 0; z < 8; z++) {
        uint64_t word = mask->words[z];
        memcpy(out, &word, sizeof word);
        out += word != 0 ? sizeof word : 0;
        used |= (uint32_t)(word != 0) << z;
    }
    *marks = (uint8_t)used;
    return out;
}

karst_mask karst_take_sparse_mask(karst_reader *reader) {
    karst_mask mask = {{0}};
    for (uint32_t used = take_byte(reader); used != 0; used &= used - 1) {
        uint64_t *word = &mask.words[lowest_bit(used)];
        take_bytes(reader, word, sizeof *word);
        reader_expect(reader, *word != 0);
    }
    return mask;
}

static uint8_t *put_piece(uint8_t *out, const karst_swap *swap, const karst_chunk *chunk,
                          const karst_id_map *map) {
    out = put_signed(out, swap->key.x);
    out = put_signed(out, swap->key.y);
    out = put_signed(out, swap->key.z);
    uint8_t *length = karst_put_sparse_mask(out, &swap->bricks);
    uint8_t *bricks = length + sizeof(uint32_t);
    out = bricks;
    for (uint32_t z = 0; z < 8; z++) {
        for (uint64_t rest = swap->bricks.words[z]; rest != 0; rest &= rest - 1) {
            out = put_brick(out, chunk_brick(chunk, 64 * z + lowest_bit(rest)), map);
        }
    }
    uint32_t size = (uint32_t)(out - bricks);
    put_bytes(length, &size, sizeof size);
    return out;
}

// The most that some bricks take. A few of a dense chunk must not need room for all of it.
static size_t coded_bricks_bound(const karst_chunk *chunk, const karst_mask *bricks) {
    if (coded_chunk_bound(chunk) <= SCRATCH_SMALL_BYTES) {
        return coded_chunk_bound(chunk);
    }
    size_t bytes = 0;
    FOR_EACH_BIT (index, bricks) {
        karst_brick brick = chunk_brick(chunk, index);
        bytes += brick.data ? brick_bytes(brick) : CODED_UNIFORM_MAX_BYTES;
    }
    return bytes;
}

karst_result karst_patch_append(karst_heap *heap, karst_bytes *bytes, const karst_swap *swaps,
                                size_t count, const karst_store *before, const karst_id_map *map) {
    uint8_t *out;
    TRY(bytes_extend(heap, bytes, VARINT_MAX_BYTES, &out));
    bytes_settle(bytes, put_varint(out, count));
    for (size_t i = 0; i < count; i++) {
        const karst_chunk *chunk = before ? store_find(before, swaps[i].key) : swaps[i].chunk;
        size_t most = PIECE_HEAD_MAX_BYTES + coded_bricks_bound(chunk, &swaps[i].bricks);
        TRY(bytes_extend(heap, bytes, most, &out));
        bytes_settle(bytes, put_piece(out, &swaps[i], chunk, map));
    }
    return KARST_OK;
}

static int32_t take_chunk_coordinate(karst_reader *reader) {
    int32_t coordinate = (int32_t)take_signed(reader, CHUNK_LIMIT);
    reader_expect(reader, coordinate < CHUNK_LIMIT);
    return coordinate;
}

bool karst_take_piece(karst_reader *pieces, karst_piece *piece) {
    if (pieces->left == 0) {
        return false;
    }
    piece->key.x = take_chunk_coordinate(pieces);
    piece->key.y = take_chunk_coordinate(pieces);
    piece->key.z = take_chunk_coordinate(pieces);
    piece->key.level = 0;
    piece->bricks = karst_take_sparse_mask(pieces);
    uint32_t size;
    take_bytes(pieces, &size, sizeof size);
    piece->coded = take_part(pieces, size);
    return !pieces->failed;
}

karst_reader karst_take_patch(karst_reader *reader) {
    uint64_t count = take_varint(reader);
    karst_reader pieces = *reader;
    karst_piece piece = {0};
    for (uint64_t i = 0; i < count && !reader->failed; i++) {
        karst_chunk_key previous = piece.key;
        reader_expect(reader, karst_take_piece(reader, &piece) &&
                                  (i == 0 || compare_chunk_keys(previous, piece.key) < 0));
    }
    return reader->failed ? *reader : reader_of(pieces.next, pieces.left - reader->left);
}

// Prefabs to bytes and back, as docs/format.md describes. The bytes that are read are untrusted.
#include "edit/prefab.h"

#include "edit/patch.h"
#include "voxel/codec.h"
#include "voxel/materials.h"

#include <stdlib.h>

enum { VERSION = 1, TRIPLE_MAX_BYTES = 3 * VARINT_MAX_BYTES };

static const karst_id_map SAME_IDS = {.count = KARST_MAX_MATERIALS};

static int compare_places(const void *first, const void *second) {
    const karst_int3 *a = first, *b = second;
    return compare_chunk_keys(chunk_key(*a, 0), chunk_key(*b, 0));
}

static karst_result put_head(const karst_prefab *prefab, karst_heap *heap, karst_bytes *bytes) {
    size_t entry_bytes = VARINT_MAX_BYTES + CODED_MATERIAL_MAX_BYTES;
    uint8_t *out;
    TRY(bytes_extend(heap, bytes, 4 * TRIPLE_MAX_BYTES + prefab->entries.count * entry_bytes,
                     &out));
    out = put_int3(put_varint(out, VERSION), prefab->origin);
    out = put_int3(put_int3(out, prefab->box.min), prefab->box.max);
    out = put_varint(out, prefab->entries.count);
    for (size_t i = 0; i < prefab->entries.count; i++) {
        const karst_material_desc *desc = &prefab->materials.items[i];
        out = put_varint(out, (uint64_t)prefab->entries.items[i] << 1 | is_hollow(desc));
        out = is_hollow(desc) ? out : karst_put_material(out, desc);
    }
    bytes_settle(bytes, out);
    return KARST_OK;
}

static karst_result put_chunk(const karst_prefab *prefab, karst_int3 at, karst_heap *heap,
                              karst_bytes *bytes) {
    const karst_chunk *chunk = prefab_chunk(prefab, at);
    uint32_t size;
    uint8_t *out;
    TRY(bytes_extend(heap, bytes, TRIPLE_MAX_BYTES + sizeof size + coded_chunk_bound(chunk), &out));
    uint8_t *start = put_int3(out, at) + sizeof size;
    out = karst_put_chunk(start, chunk, &SAME_IDS);
    size = (uint32_t)(out - start);
    put_bytes(start - sizeof size, &size, sizeof size);
    bytes_settle(bytes, out);
    return bytes->count <= KARST_MAX_PREFAB_BYTES ? KARST_OK : fail_too_large();
}

static karst_result encode(const karst_prefab *prefab, karst_heap *heap, karst_bytes *bytes) {
    TRY(put_head(prefab, heap, bytes));
    size_t count = prefab_chunk_count(prefab);
    karst_int3 *places = karst_allocate(heap, count * sizeof *places);
    if (!places) {
        return FAIL_MEMORY();
    }
    for (size_t i = 0; i < count; i++) {
        prefab_nth_chunk(prefab, i, &places[i]);
    }
    qsort(places, count, sizeof *places, compare_places);
    karst_result result = KARST_OK;
    for (size_t i = 0; i < count && result == KARST_OK; i++) {
        result = put_chunk(prefab, places[i], heap, bytes);
    }
    karst_release(heap, places, count * sizeof *places);
    return result;
}

karst_result karst_prefab_bytes(const karst_prefab *prefab, const void **bytes, size_t *size) {
    REQUIRE(prefab);
    REQUIRE(bytes);
    REQUIRE(size);
    karst_prefab *shared = (karst_prefab *)prefab;
    karst_mutex_lock(&shared->lock);
    karst_result result =
        shared->bytes.count == 0 ? encode(prefab, &shared->heap, &shared->bytes) : KARST_OK;
    if (result != KARST_OK) {
        ARRAY_RELEASE(&shared->heap, &shared->bytes);
    }
    *bytes = shared->bytes.items;
    *size = shared->bytes.count;
    karst_mutex_unlock(&shared->lock);
    return result;
}

static karst_result fail_malformed(void) {
    return FAIL(KARST_ERROR_FORMAT, "the prefab's bytes are malformed");
}

// Takes the palette's next entry, which must be the one that the voxels call for.
static karst_result take_entry(void *palette, karst_material entry, karst_material_desc *desc) {
    uint64_t tag = take_varint(palette);
    *desc = hollow_material();
    if (!(tag & 1)) {
        karst_take_material(palette, desc);
    }
    return reader_expect(palette, tag >> 1 == entry) ? KARST_OK : fail_malformed();
}

// Passes over the palette, and gives its entries.
static karst_reader take_palette(karst_reader *reader) {
    uint32_t count = take_bounded(reader, KARST_MAX_MATERIALS - 1);
    karst_reader palette = *reader;
    for (uint32_t i = 0; i < count && !reader->failed; i++) {
        karst_material_desc desc;
        if (!(take_varint(reader) & 1)) {
            karst_take_material(reader, &desc);
        }
    }
    palette.left -= reader->left;
    return palette;
}

static karst_result take_chunks(karst_reader *reader, karst_prefab *prefab, karst_writer *writer) {
    karst_box places = box_coarsen(prefab->box, CHUNK_SHIFT);
    karst_int3 last = int3_subtract(places.min, int3_splat(1));
    while (reader->left != 0) {
        karst_int3 at = take_int3(reader, KARST_COORDINATE_LIMIT >> CHUNK_SHIFT);
        uint32_t size;
        take_bytes(reader, &size, sizeof size);
        karst_reader bricks = take_part(reader, size);
        if (!reader_expect(reader, box_holds(places, at) && compare_places(&last, &at) < 0)) {
            return fail_malformed();
        }
        karst_chunk *chunk;
        TRY(karst_take_chunk(&bricks, &SAME_IDS, &prefab->heap, writer, &chunk));
        TRY(karst_prefab_keep_chunk(prefab, at, chunk));
        last = at;
    }
    return KARST_OK;
}

static karst_result take_prefab(karst_reader *reader, karst_prefab *prefab) {
    uint64_t version = take_varint(reader);
    if (version > VERSION) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the prefab is of a newer version than %d", VERSION);
    }
    karst_int3 origin = take_int3(reader, KARST_COORDINATE_LIMIT);
    prefab->box.min = take_int3(reader, KARST_COORDINATE_LIMIT);
    prefab->box.max = take_int3(reader, KARST_COORDINATE_LIMIT);
    karst_box box = prefab->box;
    karst_reader palette = take_palette(reader);
    if (!reader_expect(reader, version == VERSION) ||
        karst_prefab_move_origin(prefab, origin) != KARST_OK) {
        return fail_malformed();
    }
    karst_writer *writer;
    TRY(karst_writer_create(&prefab->heap, &writer));
    karst_result result = take_chunks(reader, prefab, writer);
    karst_writer_destroy(writer);
    TRY(result);
    TRY(karst_prefab_finish(prefab, take_entry, &palette));
    bool is_sound = reader_is_done(&palette) && memcmp(&box, &prefab->box, sizeof box) == 0;
    return is_sound ? KARST_OK : fail_malformed();
}

karst_result karst_prefab_decode(const void *bytes, size_t size, const karst_allocator *allocator,
                                 karst_prefab **prefab) {
    REQUIRE(prefab);
    *prefab = NULL;
    REQUIRE(bytes || size == 0);
    karst_reader reader = reader_of(bytes, size);
    karst_prefab *made;
    TRY(karst_prefab_begin(allocator, &made));
    return karst_prefab_hand_over(take_prefab(&reader, made), made, prefab);
}

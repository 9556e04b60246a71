// The assets of a world's ops. They are blobs, so they are saved, spilled and copied as those are.
#include "save/state.h"

#include <xxhash.h>

_Static_assert(sizeof(karst_asset_id) == MAP_KEY_SIZE, "an id is the key of a map");

static karst_asset_id id_of(karst_asset_kind kind, const void *bytes, size_t size) {
    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, XXH3_128bits_withSeed(bytes, size, kind));
    karst_asset_id id;
    memcpy(id.bytes, digest.digest, sizeof id.bytes);
    return id;
}

// One that the file has from an earlier session is written over, which also mends it.
karst_result karst_archive_put_asset(karst_archive *archive, karst_asset_kind kind,
                                     karst_reader bytes, karst_asset_id *id) {
    if (bytes.left == 0 || bytes.left > ENTRY_MAX_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "an asset must have from 1 byte to %d MiB, not %zu bytes",
                    ENTRY_MAX_BYTES >> 20, bytes.left);
    }
    *id = id_of(kind, bytes.next, bytes.left);
    if (karst_map_find(&archive->assets, id)) {
        return KARST_OK;
    }
    karst_key key = karst_key_of_asset(*id);
    TRY(karst_archive_set_blob(archive, &key, bytes.next, bytes.left));
    return karst_map_put(&archive->assets, id) ? KARST_OK : FAIL_MEMORY();
}

karst_result karst_archive_get_asset(karst_archive *archive, karst_asset_kind kind,
                                     karst_asset_id id, karst_bytes *bytes) {
    karst_key key = karst_key_of_asset(id);
    size_t size;
    bytes->count = 0;
    TRY(karst_archive_get_blob(archive, &key, NULL, 0, &size));
    TRY(ARRAY_RESERVE(archive->heap, bytes, size));
    TRY(karst_archive_get_blob(archive, &key, bytes->items, size, &bytes->count));
    karst_asset_id found = id_of(kind, bytes->items, MIN(size, bytes->count));
    if (bytes->count == size && memcmp(&found, &id, sizeof id) == 0) {
        return KARST_OK;
    }
    bytes->count = 0;
    return karst_note_damaged_row(
        archive, FAIL(KARST_ERROR_FORMAT, size == 0 ? "it is missing" : "it has other content"),
        TABLE_BLOBS, &key);
}

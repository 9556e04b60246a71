// The keys of rows.
#include "save/keys.h"

#include "voxel/chunk.h"

#include <stdlib.h>

enum { AXIS_BITS = 25, AXIS_OFFSET = 1 << (AXIS_BITS - 1) };
enum { NAMED_BLOB, VOXEL_BLOB, ASSET_BLOB, SIMULATION_BLOB };
enum { VOXEL_KEY_BYTES = 1 + CHUNK_KEY_BYTES + 3 };

_Static_assert(AXIS_OFFSET == KARST_COORDINATE_LIMIT >> CHUNK_SHIFT, "a key holds any chunk");
_Static_assert(1 + KARST_BLOB_NAME_MAX <= KEY_MAX_BYTES, "a key holds any blob's name");

bool karst_chunk_key_is_sound(karst_chunk_key key) {
    if (key.level < 0 || key.level > KARST_MAX_LEVEL) {
        return false;
    }
    int32_t limit = AXIS_OFFSET >> key.level;
    return box_holds((karst_box){int3_splat(-limit), int3_splat(limit)}, chunk_key_place(key));
}

// Bit n of x, y and z becomes bit 3n, 3n + 1 and 3n + 2 of a big-endian number.
static void interleave(karst_int3 chunk, uint8_t *bytes) {
    const int32_t axes[3] = {chunk.x + AXIS_OFFSET, chunk.y + AXIS_OFFSET, chunk.z + AXIS_OFFSET};
    for (uint32_t bit = 0; bit < 3 * AXIS_BITS; bit++) {
        bytes[CHUNK_KEY_BYTES - 1 - bit / 8] |=
            (uint8_t)((axes[bit % 3] >> bit / 3 & 1) << bit % 8);
    }
}

static bool separate(const uint8_t *bytes, karst_int3 *chunk) {
    int32_t axes[3] = {0};
    for (uint32_t bit = 0; bit < 3 * AXIS_BITS; bit++) {
        axes[bit % 3] |= (bytes[CHUNK_KEY_BYTES - 1 - bit / 8] >> bit % 8 & 1) << bit / 3;
    }
    *chunk = int3_subtract((karst_int3){axes[0], axes[1], axes[2]}, int3_splat(AXIS_OFFSET));
    return bytes[0] >> 3 * AXIS_BITS % 8 == 0;
}

karst_key karst_key_of_chunk(karst_chunk_key chunk) {
    karst_key key = {.size = CHUNK_KEY_BYTES};
    interleave(chunk_key_place(chunk), key.bytes);
    return key;
}

bool karst_chunk_of_key(const karst_key *key, karst_chunk_key *chunk) {
    karst_int3 place;
    bool is_sound = separate(key->bytes, &place) && key->size == CHUNK_KEY_BYTES;
    *chunk = chunk_key(place, 0);
    return is_sound;
}

karst_key karst_key_of_sequence(uint64_t sequence) {
    karst_key key = {.size = sizeof sequence};
    for (size_t i = 0; i < sizeof sequence; i++) {
        key.bytes[i] = (uint8_t)(sequence >> (56 - 8 * i));
    }
    return key;
}

bool karst_sequence_of_key(const karst_key *key, uint64_t *sequence) {
    *sequence = 0;
    for (size_t i = 0; i < sizeof *sequence; i++) {
        *sequence = *sequence << 8 | key->bytes[i];
    }
    return key->size == sizeof *sequence;
}

karst_key karst_key_of_name(const char *name) {
    karst_key key = {.size = (uint8_t)strlen(name)};
    put_bytes(key.bytes, name, key.size);
    return key;
}

karst_key karst_key_of_named_blob(const char *name) {
    karst_key key = {.size = (uint8_t)(1 + strlen(name)), .bytes = {NAMED_BLOB}};
    put_bytes(key.bytes + 1, name, key.size - 1U);
    return key;
}

karst_key karst_key_of_asset(karst_asset_id id) {
    karst_key key = {.size = 1 + sizeof id, .bytes = {ASSET_BLOB}};
    memcpy(key.bytes + 1, &id, sizeof id);
    return key;
}

karst_key karst_key_of_simulation(bool at_base) {
    return (karst_key){.size = 2, .bytes = {SIMULATION_BLOB, at_base}};
}

bool karst_key_is_of_simulation(const karst_key *key) {
    return key->size == 2 && key->bytes[0] == SIMULATION_BLOB;
}

bool karst_key_is_of_asset(const karst_key *key) {
    return key->size == 1 + sizeof(karst_asset_id) && key->bytes[0] == ASSET_BLOB;
}

karst_key karst_key_of_voxel_blob(karst_int3 voxel) {
    karst_key key = {.size = VOXEL_KEY_BYTES, .bytes = {VOXEL_BLOB}};
    interleave(int3_shift_down(voxel, CHUNK_SHIFT), key.bytes + 1);
    const int32_t axes[3] = {voxel.z, voxel.y, voxel.x};
    for (size_t i = 0; i < 3; i++) {
        key.bytes[1 + CHUNK_KEY_BYTES + i] = (uint8_t)(axes[i] & (KARST_CHUNK_SIZE - 1));
    }
    return key;
}

bool karst_voxel_of_key(const karst_key *key, karst_int3 *voxel) {
    const uint8_t *local = key->bytes + 1 + CHUNK_KEY_BYTES;
    karst_int3 chunk;
    bool is_sound = separate(key->bytes + 1, &chunk) && key->size == VOXEL_KEY_BYTES &&
                    key->bytes[0] == VOXEL_BLOB &&
                    (local[0] | local[1] | local[2]) < KARST_CHUNK_SIZE;
    *voxel =
        int3_add(int3_scale(chunk, KARST_CHUNK_SIZE), (karst_int3){local[2], local[1], local[0]});
    return is_sound;
}

karst_range karst_range_under(karst_table table, karst_chunk_key key) {
    karst_box voxels = chunk_key_voxels(key);
    karst_int3 last = int3_add(voxels.max, int3_splat(-1));
    if (table == TABLE_BLOBS) {
        return (karst_range){table, karst_key_of_voxel_blob(voxels.min),
                             karst_key_of_voxel_blob(last)};
    }
    return (karst_range){table,
                         karst_key_of_chunk(chunk_key(int3_shift_down(voxels.min, CHUNK_SHIFT), 0)),
                         karst_key_of_chunk(chunk_key(int3_shift_down(last, CHUNK_SHIFT), 0))};
}

karst_range karst_range_of_table(karst_table table) {
    karst_range range = {.table = table, .last.size = KEY_MAX_BYTES};
    memset(range.last.bytes, 0xFF, KEY_MAX_BYTES);
    return range;
}

int karst_compare_keys(const void *first, const void *second) {
    const karst_key *a = first;
    const karst_key *b = second;
    int order = memcmp(a->bytes, b->bytes, MIN(a->size, b->size));
    return order != 0 ? order : a->size - b->size;
}

typedef struct key_list {
    karst_heap *heap;
    karst_keys *keys;
} key_list;

static karst_result list_key(void *context, const karst_key *key, karst_reader value) {
    (void)value;
    const key_list *list = context;
    return ARRAY_APPEND(list->heap, list->keys, *key);
}

karst_result karst_keys_scan(karst_heap *heap, karst_storage *storage, const karst_range *range,
                             karst_keys *keys) {
    key_list list = {heap, keys};
    return storage->scan(storage, range, false, SIZE_MAX, list_key, &list);
}

void karst_keys_sort(karst_keys *keys) {
    if (keys->count == 0) {
        return;
    }
    qsort(keys->items, keys->count, sizeof *keys->items, karst_compare_keys);
    size_t kept = 1;
    for (size_t i = 1; i < keys->count; i++) {
        if (karst_compare_keys(&keys->items[kept - 1], &keys->items[i]) != 0) {
            keys->items[kept++] = keys->items[i];
        }
    }
    keys->count = kept;
}

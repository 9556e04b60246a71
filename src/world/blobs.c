// A game's own bytes in a world, by name or by voxel.
#include "world/world.h"

static karst_result key_of_name(const char *name, karst_key *key) {
    REQUIRE(name);
    if (name[0] == '\0' || strlen(name) > KARST_BLOB_NAME_MAX) {
        return FAIL(KARST_ERROR_ARGUMENT, "a blob's name must have 1 to %d bytes",
                    KARST_BLOB_NAME_MAX);
    }
    *key = karst_key_of_named_blob(name);
    return KARST_OK;
}

static karst_result key_of_voxel(karst_int3 voxel, karst_key *key) {
    if (!box_holds(box_everywhere(), voxel)) {
        return FAIL(KARST_ERROR_LIMIT, "voxel %d,%d,%d is past the coordinate limit of ±%d voxels",
                    voxel.x, voxel.y, voxel.z, KARST_COORDINATE_LIMIT);
    }
    *key = karst_key_of_voxel_blob(voxel);
    return KARST_OK;
}

static karst_result set_blob(karst_world *world, const karst_key *key, const void *bytes,
                             size_t size) {
    REQUIRE(world);
    if (size > KARST_MAX_BLOB_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "a blob of %zu bytes is past the limit of %d MiB", size,
                    KARST_MAX_BLOB_BYTES >> 20);
    }
    if (size != 0) {
        REQUIRE(bytes);
    }
    return catch_up(world, karst_archive_set_blob(world->archive, key, bytes, size));
}

static karst_result get_blob(karst_world *world, const karst_key *key, void *bytes, size_t capacity,
                             size_t *size) {
    REQUIRE(world);
    REQUIRE(size);
    if (capacity != 0) {
        REQUIRE(bytes);
    }
    return karst_archive_get_blob(world->archive, key, bytes, capacity, size);
}

karst_result karst_world_set_blob(karst_world *world, const char *name, const void *bytes,
                                  size_t size) {
    karst_key key;
    TRY(key_of_name(name, &key));
    return set_blob(world, &key, bytes, size);
}

karst_result karst_world_get_blob(karst_world *world, const char *name, void *bytes,
                                  size_t capacity, size_t *size) {
    karst_key key;
    TRY(key_of_name(name, &key));
    return get_blob(world, &key, bytes, capacity, size);
}

karst_result karst_world_set_voxel_blob(karst_world *world, karst_int3 voxel, const void *bytes,
                                        size_t size) {
    karst_key key;
    TRY(key_of_voxel(voxel, &key));
    return set_blob(world, &key, bytes, size);
}

karst_result karst_world_get_voxel_blob(karst_world *world, karst_int3 voxel, void *bytes,
                                        size_t capacity, size_t *size) {
    karst_key key;
    TRY(key_of_voxel(voxel, &key));
    return get_blob(world, &key, bytes, capacity, size);
}

karst_result karst_world_find_voxel_blobs(karst_world *world, karst_chunk_key chunk,
                                          karst_int3 *voxels, size_t capacity, size_t *count) {
    REQUIRE(world);
    REQUIRE(count);
    *count = 0;
    if (capacity != 0) {
        REQUIRE(voxels);
    }
    if (!karst_chunk_key_is_sound(chunk)) {
        return FAIL(KARST_ERROR_LIMIT, "chunk %d,%d,%d of level %d is past the limits", chunk.x,
                    chunk.y, chunk.z, chunk.level);
    }
    karst_range range = karst_range_under(TABLE_BLOBS, chunk);
    karst_keys keys = {0};
    karst_result result = karst_archive_find_blobs(world->archive, &range, &keys);
    for (size_t i = 0; result == KARST_OK && i < keys.count; i++) {
        karst_int3 voxel;
        if (karst_voxel_of_key(&keys.items[i], &voxel) && (*count)++ < capacity) {
            voxels[*count - 1] = voxel;
        }
    }
    ARRAY_RELEASE(&world->heap, &keys);
    return result;
}

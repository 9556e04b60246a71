// The list of damage that has been met in a world file.
#include "save/state.h"

#include "base/text.h"

#include <stdio.h>

static bool is_listed(const karst_archive *archive, const karst_damage *damage) {
    for (size_t i = 0; i < archive->damage.count; i++) {
        if (strcmp(archive->damage.items[i].message, damage->message) == 0) {
            return true;
        }
    }
    return false;
}

static karst_result note(karst_archive *archive, const karst_chunk_key *chunk) {
    karst_damage damage = {.size = sizeof damage, .is_chunk = chunk != NULL};
    if (chunk) {
        damage.chunk = *chunk;
    }
    (void)snprintf(damage.message, sizeof damage.message, "%.255s", karst_last_error());
    karst_make_printable(damage.message, strlen(damage.message));
    karst_result result = KARST_OK;
    karst_mutex_lock(&archive->lock);
    if (archive->damage.count < KARST_MAX_DAMAGE && !is_listed(archive, &damage)) {
        result = ARRAY_RESERVE(archive->heap, &archive->damage, archive->damage.count + 1);
        if (result == KARST_OK) {
            archive->damage.items[archive->damage.count++] = damage;
        }
    }
    karst_mutex_unlock(&archive->lock);
    return result == KARST_OK ? KARST_ERROR_FORMAT : result;
}

karst_result karst_note_damage(karst_archive *archive, karst_result result) {
    return result == KARST_ERROR_FORMAT ? note(archive, NULL) : result;
}

static void name_chunk(const char *prefix, karst_chunk_key key) {
    karst_box voxels = chunk_key_voxels(key);
    karst_set_error("%schunk %d,%d,%d (the region " BOX_FORMAT ") is damaged: %s", prefix, key.x,
                    key.y, key.z, BOX_ARGUMENTS(voxels), karst_last_error());
}

karst_result karst_note_damaged_chunk(karst_archive *archive, karst_result result,
                                      karst_chunk_key key) {
    if (result != KARST_ERROR_FORMAT) {
        return result;
    }
    name_chunk("", key);
    return note(archive, &key);
}

// A name from a file, with a question mark for each byte that is not plain to print.
static void name_blob(const karst_key *key) {
    char name[KEY_MAX_BYTES] = {0};
    for (size_t i = 1; i < key->size; i++) {
        name[i - 1] = (char)(key->bytes[i] >= ' ' && key->bytes[i] <= '~' ? key->bytes[i] : '?');
    }
    karst_set_error("the blob \"%s\" is damaged: %s", name, karst_last_error());
}

karst_result karst_note_damaged_row(karst_archive *archive, karst_result result, karst_table table,
                                    const karst_key *key) {
    if (result != KARST_ERROR_FORMAT) {
        return result;
    }
    karst_chunk_key chunk;
    karst_int3 voxel;
    if (table == TABLE_BLOBS && karst_voxel_of_key(key, &voxel)) {
        karst_set_error("the blob on voxel %d,%d,%d is damaged: %s", voxel.x, voxel.y, voxel.z,
                        karst_last_error());
    } else if (table == TABLE_BLOBS && karst_key_is_of_asset(key)) {
        karst_set_error("the asset %02x%02x%02x%02x, which the log needs, is damaged: %s",
                        key->bytes[1], key->bytes[2], key->bytes[3], key->bytes[4],
                        karst_last_error());
    } else if (table == TABLE_BLOBS && karst_key_is_of_simulation(key)) {
        karst_set_error("the state of the simulation is damaged: %s", karst_last_error());
    } else if (table == TABLE_BLOBS) {
        name_blob(key);
    } else if (karst_chunk_of_key(key, &chunk)) {
        name_chunk(table == TABLE_BASE ? "the replay's base for " : "the summary of ", chunk);
    }
    return note(archive, NULL);
}

size_t karst_archive_damage(karst_archive *archive, size_t index, karst_damage *damage) {
    karst_mutex_lock(&archive->lock);
    size_t count = archive->damage.count;
    if (damage && index < count) {
        *damage = archive->damage.items[index];
    }
    karst_mutex_unlock(&archive->lock);
    return count;
}

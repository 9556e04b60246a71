// The zones that clients follow, and the tap that keeps them current.
#include "net/zones.h"

#include "base/scratch.h"
#include "save/tap.h"
#include "voxel/content_hash.h"

// What may wait for a tick. It is four of the largest ops.
enum { MAX_TOUCHES = 1 << 17 };

_Static_assert(1 + VARINT_MAX_BYTES + CODED_MATERIAL_MAX_BYTES <= HEAD_MAX_BYTES &&
                   1 + OP_MAX_BYTES <= HEAD_MAX_BYTES,
               "a material or an op fits in the head of a message");

karst_result karst_world_peek(karst_world *world, karst_chunk_key key, karst_writer *writer,
                              karst_chunk **chunk) {
    *chunk = karst_store_retain(&world->store, key);
    return *chunk ? KARST_OK : karst_residency_make(&world->residency, key, writer, chunk);
}

static karst_result set_hash(karst_zones *zones, karst_zone *zone, karst_chunk_key key,
                             uint64_t hash) {
    if (!zone->hashes) {
        zone->hashes = karst_allocate(&zones->world->heap, ZONE_CHUNKS * sizeof *zone->hashes);
    }
    if (!zone->hashes) {
        return FAIL_MEMORY();
    }
    zone->hashes[index_in_zone(key)] = hash;
    zone->edited |= bit_in_zone(key);
    return KARST_OK;
}

static uint64_t hash_of(const karst_zones *zones, karst_chunk_key key, const karst_chunk *chunk) {
    return karst_chunk_hash(&zones->world->store.materials, chunk, chunk_key_place(key));
}

// The tap -----------------------------------------------------------------------------------------

static karst_result note_touch(karst_zones *zones, karst_zone *zone, const karst_swap *swap) {
    const karst_chunk *after = store_find(&zones->world->store, swap->key);
    TRY(set_hash(zones, zone, swap->key,
                 zone->edited & bit_in_zone(swap->key)
                     ? zone->hashes[index_in_zone(swap->key)] + after->drift - swap->chunk->drift
                     : hash_of(zones, swap->key, after)));
    return ARRAY_APPEND(&zones->world->heap, &zones->touches,
                        (karst_touch){swap->key, swap->bricks, karst_chunk_retain(after)});
}

static karst_result note_message(karst_zones *zones, const karst_entry *entry) {
    uint8_t *out;
    TRY(bytes_extend(&zones->world->heap, &zones->messages, HEAD_MAX_BYTES, &out));
    if (entry->kind == KARST_RECORD_MATERIAL) {
        *out++ = TELL_MATERIAL;
        out = karst_put_material(put_varint(out, entry->material), &entry->desc);
    } else if (entry->kind == KARST_RECORD_SHAPE && op_travels_as_shape(&entry->op)) {
        *out++ = TELL_SHAPE;
        out = karst_put_op(out, &entry->op);
    }
    bytes_settle(&zones->messages, out);
    return KARST_OK;
}

static karst_result note_op(karst_zones *zones, const karst_entry *entry, const karst_swap *swaps,
                            size_t count) {
    karst_bulletin bulletin = {.message_start = zones->messages.count};
    for (size_t i = 0; i < count; i++) {
        karst_chunk_key key = zone_over(swaps[i].key);
        karst_zone *zone = karst_map_find(&zones->by_key, &key);
        if (zone) {
            TRY(note_touch(zones, zone, &swaps[i]));
            bulletin.touch_count++;
        }
    }
    if (bulletin.touch_count == 0 && entry->kind != KARST_RECORD_MATERIAL) {
        return KARST_OK;
    }
    TRY(note_message(zones, entry));
    bulletin.message_size = zones->messages.count - bulletin.message_start;
    return ARRAY_APPEND(&zones->world->heap, &zones->bulletins, bulletin);
}

static void hear(void *context, const karst_entry *entry, const karst_swap *swaps, size_t count) {
    karst_zones *zones = context;
    if (!zones->has_gap && (zones->touches.count + zones->bulletins.count > MAX_TOUCHES ||
                            note_op(zones, entry, swaps, count) != KARST_OK)) {
        zones->has_gap = true;
        karst_zones_clear_news(zones);
    }
}

void karst_zones_clear_news(karst_zones *zones) {
    for (size_t i = 0; i < zones->touches.count; i++) {
        karst_chunk_release(zones->touches.items[i].chunk);
    }
    SCRATCH_CLEAR(&zones->world->heap, &zones->bulletins);
    SCRATCH_CLEAR(&zones->world->heap, &zones->touches);
    SCRATCH_CLEAR(&zones->world->heap, &zones->messages);
}

karst_result karst_zones_open(karst_zones *zones, karst_world *world) {
    *zones = (karst_zones){.world = world};
    karst_map_init(&zones->by_key, &world->heap, sizeof(karst_zone));
    TRY(karst_writer_create(&world->heap, &zones->writer));
    karst_mutex_lock(&world->store.turn);
    karst_tap *tap = karst_archive_tap(world->archive);
    bool is_free = !tap->hear;
    if (is_free) {
        *tap = (karst_tap){hear, zones};
    }
    karst_mutex_unlock(&world->store.turn);
    return is_free ? KARST_OK : FAIL(KARST_ERROR_BUSY, "the world has a server already");
}

void karst_zones_close(karst_zones *zones) {
    karst_world *world = zones->world;
    karst_mutex_lock(&world->store.turn);
    karst_tap *tap = karst_archive_tap(world->archive);
    if (tap->context == zones) {
        *tap = (karst_tap){0};
    }
    karst_mutex_unlock(&world->store.turn);
    karst_zones_clear_news(zones);
    karst_map_release(&zones->by_key);
    karst_writer_destroy(zones->writer);
    ARRAY_RELEASE(&world->heap, &zones->bulletins);
    ARRAY_RELEASE(&world->heap, &zones->touches);
    ARRAY_RELEASE(&world->heap, &zones->messages);
}

// Followers ---------------------------------------------------------------------------------------

// No client could make the chunks of an unstable generator, so they all count as edited. So does a
// damaged chunk, which is never sent: the ground that would be generated must not stand in for it.
static karst_result survey(karst_zones *zones, karst_chunk_key key, karst_zone *zone,
                           uint32_t *loads) {
    karst_world *world = zones->world;
    bool is_unstable = world->source.generator.flags & KARST_GENERATOR_UNSTABLE;
    if (!is_unstable && !karst_archive_has_any(world->archive, key)) {
        return KARST_OK;
    }
    karst_box chunks = store_chunks_in(&world->store, chunk_key_voxels(key));
    FOR_EACH_IN_BOX (at, chunks) {
        karst_chunk_key place = chunk_key(at, 0);
        if (is_unstable || karst_archive_has_any(world->archive, place)) {
            karst_chunk *chunk;
            karst_result result = karst_world_peek(world, place, zones->writer, &chunk);
            TRY(result == KARST_ERROR_FORMAT ? KARST_OK : result);
            uint64_t hash = result == KARST_OK ? hash_of(zones, place, chunk) : HASH_STEP;
            karst_chunk_release(result == KARST_OK ? chunk : NULL);
            TRY(set_hash(zones, zone, place, hash));
            ++*loads;
        }
    }
    return KARST_OK;
}

karst_result karst_zones_follow(karst_zones *zones, karst_chunk_key key, uint32_t *loads) {
    karst_zone *zone = karst_map_put(&zones->by_key, &key);
    if (!zone) {
        return FAIL_MEMORY();
    }
    karst_result result = zone->followers++ == 0 ? survey(zones, key, zone, loads) : KARST_OK;
    if (result != KARST_OK) {
        karst_zones_unfollow(zones, key);
    }
    return result;
}

void karst_zones_unfollow(karst_zones *zones, karst_chunk_key key) {
    karst_zone *zone = karst_map_find(&zones->by_key, &key);
    if (--zone->followers == 0) {
        karst_release(&zones->world->heap, zone->hashes, ZONE_CHUNKS * sizeof *zone->hashes);
        karst_map_remove(&zones->by_key, &key);
    }
}

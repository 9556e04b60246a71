// A hash map with linear probing over an index into densely kept entries.
#include "base/map.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/hash.h"

#include <string.h>

static size_t bucket_mask(const karst_map *map) {
    return 2 * map->capacity - 1;
}

static size_t home_bucket(const karst_map *map, const void *key) {
    uint64_t halves[2];
    memcpy(halves, key, sizeof halves);
    return (size_t)(hash_pair(halves[0], halves[1], 0) * HASH_STEP >> 32) & bucket_mask(map);
}

// The bucket that holds the key, or else the free one where it belongs.
static size_t probe(const karst_map *map, const void *key) {
    size_t bucket = home_bucket(map, key);
    while (map->buckets[bucket] != 0 &&
           memcmp(map_key_at(map, map->buckets[bucket] - 1), key, MAP_KEY_SIZE) != 0) {
        bucket = (bucket + 1) & bucket_mask(map);
    }
    return bucket;
}

static size_t block_size(const karst_map *map, size_t capacity) {
    return capacity * (map->entry_size + 2 * sizeof *map->buckets);
}

void karst_map_init(karst_map *map, karst_heap *heap, size_t value_size) {
    *map = (karst_map){.heap = heap, .entry_size = MAP_KEY_SIZE + align_up(value_size, 8)};
}

void karst_map_release(karst_map *map) {
    karst_release(map->heap, map->entries, block_size(map, map->capacity));
    *map = (karst_map){.heap = map->heap, .entry_size = map->entry_size};
}

karst_result karst_map_reserve(karst_map *map, size_t extra) {
    if (extra <= map->capacity - map->count) {
        return KARST_OK;
    }
    if (extra > INT32_MAX - map->count) {
        return FAIL_MEMORY();
    }
    karst_map grown = *map;
    grown.capacity = (size_t)1 << bits_for(MAX(map->count + extra, 8));
    grown.entries = karst_allocate(map->heap, block_size(map, grown.capacity));
    if (!grown.entries) {
        return FAIL_MEMORY();
    }
    grown.buckets = (uint32_t *)(grown.entries + grown.capacity * grown.entry_size);
    memset(grown.buckets, 0, 2 * grown.capacity * sizeof *grown.buckets);
    if (map->count != 0) {
        memcpy(grown.entries, map->entries, map->count * map->entry_size);
    }
    for (size_t i = 0; i < grown.count; i++) {
        grown.buckets[probe(&grown, map_key_at(&grown, i))] = (uint32_t)i + 1;
    }
    karst_map_release(map);
    *map = grown;
    return KARST_OK;
}

void *karst_map_find(const karst_map *map, const void *key) {
    uint32_t entry = map->count != 0 ? map->buckets[probe(map, key)] : 0;
    return entry != 0 ? map_value_at(map, entry - 1) : NULL;
}

void *karst_map_put(karst_map *map, const void *key) {
    uint32_t known = map->count != 0 ? map->buckets[probe(map, key)] : 0;
    if (known != 0) {
        return map_value_at(map, known - 1);
    }
    if (karst_map_reserve(map, 1) != KARST_OK) {
        return NULL;
    }
    uint8_t *entry = map->entries + map->count * map->entry_size;
    memcpy(entry, key, MAP_KEY_SIZE);
    map->buckets[probe(map, key)] = (uint32_t)++map->count;
    return memset(entry + MAP_KEY_SIZE, 0, map->entry_size - MAP_KEY_SIZE);
}

// Frees a bucket, and shifts back the entries that were probed past it.
static void close_gap(karst_map *map, size_t gap) {
    size_t mask = bucket_mask(map);
    for (size_t next = (gap + 1) & mask; map->buckets[next] != 0; next = (next + 1) & mask) {
        size_t home = home_bucket(map, map_key_at(map, map->buckets[next] - 1));
        if (((next - home) & mask) >= ((next - gap) & mask)) {
            map->buckets[gap] = map->buckets[next];
            gap = next;
        }
    }
    map->buckets[gap] = 0;
}

void karst_map_remove(karst_map *map, const void *key) {
    if (map->count == 0) {
        return;
    }
    size_t bucket = probe(map, key);
    uint32_t entry = map->buckets[bucket];
    if (entry == 0) {
        return;
    }
    close_gap(map, bucket);
    if (entry != map->count) {
        const void *last = map_key_at(map, map->count - 1);
        map->buckets[probe(map, last)] = entry;
        memcpy(map->entries + (entry - 1) * map->entry_size, last, map->entry_size);
    }
    map->count--;
}

void karst_map_clear(karst_map *map) {
    enum { WIPES_PER_REMOVAL = 32 }; // The entries' worth of buckets that take about as long.
    if (map->count > map->capacity / WIPES_PER_REMOVAL) {
        memset(map->buckets, 0, 2 * map->capacity * sizeof *map->buckets);
        map->count = 0;
    }
    while (map->count != 0) {
        karst_map_remove(map, map_key_at(map, map->count - 1));
    }
}

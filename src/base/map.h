// A hash map from 16-byte keys to values of one size. Entries lie densely in an array, so walking
// them costs only their number; their order depends on the calls made, never on the hashes.
#ifndef KARST_BASE_MAP_H
#define KARST_BASE_MAP_H

#include "base/heap.h"

enum { MAP_KEY_SIZE = 16 };

typedef struct karst_map {
    karst_heap *heap;
    uint8_t *entries;  // Each a key and then a value.
    uint32_t *buckets; // Twice `capacity` of them: an entry's index plus one, or 0.
    size_t entry_size;
    size_t count, capacity;
} karst_map;

// Values are aligned to 8 bytes. Nothing is allocated yet.
void karst_map_init(karst_map *map, karst_heap *heap, size_t value_size);

// Empties the map and frees its memory. It can be used again.
void karst_map_release(karst_map *map);

// Empties the map, and keeps its memory. It costs as much as there were entries.
void karst_map_clear(karst_map *map);

// Makes room for `extra` more entries, so that adding them cannot fail.
karst_result karst_map_reserve(karst_map *map, size_t extra);

// The value of a key, or NULL. Adding or removing an entry moves the values.
void *karst_map_find(const karst_map *map, const void *key);

// The value of a key, added as zeros if it was absent. NULL if memory ran out.
void *karst_map_put(karst_map *map, const void *key);

// Removes a key if it is there. The last entry takes its place in the array.
void karst_map_remove(karst_map *map, const void *key);

static inline const void *map_key_at(const karst_map *map, size_t index) {
    return map->entries + index * map->entry_size;
}

static inline void *map_value_at(const karst_map *map, size_t index) {
    return map->entries + index * map->entry_size + MAP_KEY_SIZE;
}

// The index of the entry that a value belongs to.
static inline size_t map_index_of(const karst_map *map, const void *value) {
    return (size_t)((const uint8_t *)value - map->entries) / map->entry_size;
}

#endif

// A prefab: sparse chunks of palette entries. They keep the alignment that they were made with, so
// a copy of a world moves no bit, and a prefab with another origin shares them.
#ifndef KARST_EDIT_PREFAB_H
#define KARST_EDIT_PREFAB_H

#include "base/bytes.h"
#include "base/map.h"
#include "base/thread.h"
#include "voxel/writer.h"

#include <karst/prefab.h>

#include <string.h>

struct karst_prefab {
    karst_heap heap;
    karst_atomic references;
    const karst_prefab *holder; // Itself, or the prefab whose chunks it shares.
    karst_map chunks;           // In the holder. None is all air.

    // In the chunks' coordinates. All that is solid lies within `box`.
    karst_int3 origin;
    karst_box box, solid_box;
    bool has_distances;

    ARRAY(karst_material) entries;
    ARRAY(karst_material_desc) materials; // One for each entry. The name may be "air".

    karst_mutex lock;  // Guards the making of the next.
    karst_bytes bytes; // Empty until they are asked for.
};

// Making one takes begin, its chunks, and finish. Release it whether or not they work.
karst_result karst_prefab_begin(const karst_allocator *allocator, karst_prefab **prefab);

// Finishes a writer on the prefab's heap, as the chunk at a place that has none yet.
karst_result karst_prefab_add_chunk(karst_prefab *prefab, karst_int3 at, karst_writer *writer);

// The same for a chunk that is made, whose reference it takes over even if it fails.
karst_result karst_prefab_keep_chunk(karst_prefab *prefab, karst_int3 at, karst_chunk *chunk);

// Gives an entry's checked description.
typedef karst_result (*karst_palette_source)(void *context, karst_material entry,
                                             karst_material_desc *desc);

// Finds the solid box and the entries. `box` grows to hold all that is solid.
karst_result karst_prefab_finish(karst_prefab *prefab, karst_palette_source describe,
                                 void *context);

// Fails if the voxels would then lie past the coordinate limits.
karst_result karst_prefab_move_origin(karst_prefab *prefab, karst_int3 offset);

// Gives the caller a prefab if `result` is KARST_OK, and else releases it. Returns `result`.
karst_result karst_prefab_hand_over(karst_result result, karst_prefab *made, karst_prefab **prefab);

static inline karst_material_desc hollow_material(void) {
    return (karst_material_desc){.size = sizeof(karst_material_desc), .name = "air"};
}

static inline bool is_hollow(const karst_material_desc *desc) {
    return strcmp(desc->name, "air") == 0;
}

static inline karst_result fail_too_large(void) {
    return FAIL(KARST_ERROR_LIMIT, "a prefab may take at most %d MiB",
                KARST_MAX_PREFAB_BYTES >> 20);
}

// NULL for air.
static inline const karst_chunk *prefab_chunk(const karst_prefab *prefab, karst_int3 at) {
    karst_chunk_key key = chunk_key(at, 0);
    const karst_chunk **found = karst_map_find(&prefab->holder->chunks, &key);
    return found ? *found : NULL;
}

// `at` is in bricks.
static inline karst_brick prefab_brick(const karst_prefab *prefab, karst_int3 at) {
    const karst_chunk *chunk = prefab_chunk(prefab, int3_shift_down(at, CHUNK_SHIFT - BRICK_SHIFT));
    return chunk ? chunk_brick(chunk, place_index(at)) : brick_uniform(KARST_AIR);
}

static inline size_t prefab_chunk_count(const karst_prefab *prefab) {
    return prefab->holder->chunks.count;
}

static inline const karst_chunk *prefab_nth_chunk(const karst_prefab *prefab, size_t index,
                                                  karst_int3 *at) {
    *at = map_place_at(&prefab->holder->chunks, index);
    return *(const karst_chunk **)map_value_at(&prefab->holder->chunks, index);
}

// The place of an entry in `entries`, or their count if no voxel holds it.
size_t karst_prefab_find_entry(const karst_prefab *prefab, karst_material entry);

// The first voxel of a chunk's brick.
static inline karst_int3 brick_corner(karst_int3 chunk, uint32_t index) {
    return int3_add(int3_scale(chunk, KARST_CHUNK_SIZE),
                    int3_scale(place_at(index), KARST_BRICK_SIZE));
}

#endif

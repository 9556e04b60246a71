// A prefab's life, what it can be asked, and its variants.
#include "edit/prefab.h"

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "voxel/materials.h"

#include <string.h>

karst_result karst_prefab_begin(const karst_allocator *allocator, karst_prefab **prefab) {
    void *owner = NULL;
    *prefab = NULL;
    TRY(karst_heap_create_owner(allocator, sizeof **prefab, &owner));
    karst_prefab *made = owner;
    counter_set(&made->references, 1);
    made->holder = made;
    karst_mutex_init(&made->lock);
    karst_map_init(&made->chunks, &made->heap, sizeof(karst_chunk *));
    *prefab = made;
    return KARST_OK;
}

karst_prefab *karst_prefab_retain(const karst_prefab *prefab) {
    karst_prefab *shared = (karst_prefab *)prefab;
    if (shared) {
        counter_add(&shared->references, 1);
    }
    return shared;
}

void karst_prefab_release(const karst_prefab *prefab) {
    karst_prefab *shared = (karst_prefab *)prefab;
    if (!shared || counter_add(&shared->references, -1) != 1) {
        return;
    }
    if (shared->holder != shared) {
        karst_prefab_release(shared->holder);
    }
    for (size_t i = 0; i < shared->chunks.count; i++) {
        karst_chunk_release(*(karst_chunk **)map_value_at(&shared->chunks, i));
    }
    karst_map_release(&shared->chunks);
    ARRAY_RELEASE(&shared->heap, &shared->entries);
    ARRAY_RELEASE(&shared->heap, &shared->materials);
    ARRAY_RELEASE(&shared->heap, &shared->bytes);
    karst_mutex_destroy(&shared->lock);
    karst_heap_destroy_owner(shared, sizeof *shared);
}

karst_result karst_prefab_keep_chunk(karst_prefab *prefab, karst_int3 at, karst_chunk *chunk) {
    bool is_air = chunk_is_uniform(chunk) && chunk->slots[0] == KARST_AIR;
    karst_chunk_key key = chunk_key(at, 0);
    karst_chunk **slot = is_air ? NULL : karst_map_put(&prefab->chunks, &key);
    if (!slot) {
        karst_chunk_release(chunk);
        return is_air ? KARST_OK : FAIL_MEMORY();
    }
    *slot = chunk;
    return counter_get(&prefab->heap.bytes) <= KARST_MAX_PREFAB_BYTES ? KARST_OK : fail_too_large();
}

karst_result karst_prefab_add_chunk(karst_prefab *prefab, karst_int3 at, karst_writer *writer) {
    karst_chunk *chunk;
    TRY(karst_writer_finish(writer, &chunk));
    return karst_prefab_keep_chunk(prefab, at, chunk);
}

static karst_result reserve_palette(karst_prefab *prefab, size_t count) {
    TRY(ARRAY_RESERVE(&prefab->heap, &prefab->entries, count));
    return ARRAY_RESERVE(&prefab->heap, &prefab->materials, count);
}

// Widens the solid box by a chunk, and sets a bit in `held` for each entry in it.
static void survey(karst_prefab *prefab, const karst_chunk *chunk, karst_int3 at, uint64_t *held) {
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        karst_brick brick = chunk_brick(chunk, index);
        prefab->has_distances |= brick_band(brick) != NULL;
        if (brick_is_air(brick)) {
            continue;
        }
        karst_int3 corner = brick_corner(at, index);
        if (!box_covers(prefab->solid_box, box_cube(corner, KARST_BRICK_SIZE))) {
            karst_mask solid = brick_solid(brick);
            prefab->solid_box = box_union(prefab->solid_box, box_move(mask_bounds(&solid), corner));
        }
        for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
            karst_material entry = brick_layer_material(brick, layer);
            held[entry / 64] |= (uint64_t)1 << entry % 64;
        }
    }
}

karst_result karst_prefab_finish(karst_prefab *prefab, karst_palette_source describe,
                                 void *context) {
    uint64_t held[KARST_MAX_MATERIALS / 64] = {0};
    for (size_t i = 0; i < prefab->chunks.count; i++) {
        karst_int3 at;
        const karst_chunk *chunk = prefab_nth_chunk(prefab, i, &at);
        survey(prefab, chunk, at, held);
    }
    prefab->box = box_union(prefab->box, prefab->solid_box);
    for (size_t word = 0; word < COUNT_OF(held); word++) {
        for (uint64_t left = held[word]; left != 0; left &= left - 1) {
            karst_material entry = (karst_material)(64 * word + lowest_bit(left));
            TRY(reserve_palette(prefab, prefab->entries.count + 1));
            prefab->entries.items[prefab->entries.count++] = entry;
            TRY(describe(context, entry, &prefab->materials.items[prefab->materials.count++]));
        }
    }
    return KARST_OK;
}

// Questions ---------------------------------------------------------------------------------------

static karst_box from_origin(const karst_prefab *prefab, karst_box box) {
    return box_is_empty(box) ? box_cube(int3_splat(0), 0) : box_from(box, prefab->origin);
}

karst_box karst_prefab_bounds(const karst_prefab *prefab) {
    return from_origin(prefab, prefab->box);
}

karst_box karst_prefab_solid_bounds(const karst_prefab *prefab) {
    return from_origin(prefab, prefab->solid_box);
}

karst_material karst_prefab_get(const karst_prefab *prefab, karst_int3 voxel) {
    if (!box_holds(karst_prefab_solid_bounds(prefab), voxel)) {
        return KARST_AIR;
    }
    voxel = int3_add(voxel, prefab->origin);
    return brick_get(prefab_brick(prefab, int3_shift_down(voxel, BRICK_SHIFT)), place_index(voxel));
}

const karst_material *karst_prefab_entries(const karst_prefab *prefab, size_t *count) {
    *count = prefab->entries.count;
    return prefab->entries.items;
}

size_t karst_prefab_find_entry(const karst_prefab *prefab, karst_material entry) {
    size_t low = 0;
    for (size_t high = prefab->entries.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (prefab->entries.items[middle] == entry) {
            return middle;
        }
        low = prefab->entries.items[middle] < entry ? middle + 1 : low;
        high = prefab->entries.items[middle] < entry ? high : middle;
    }
    return prefab->entries.count;
}

karst_result karst_prefab_material(const karst_prefab *prefab, karst_material entry,
                                   karst_material_desc *desc) {
    REQUIRE(prefab);
    karst_material_desc theirs;
    TRY(karst_options_read(&theirs, sizeof theirs, desc, "karst_material_desc"));
    size_t index = karst_prefab_find_entry(prefab, entry);
    if (index == prefab->entries.count) {
        return FAIL(KARST_ERROR_NOT_FOUND, "no voxel of the prefab holds the entry %u", entry);
    }
    karst_options_write(desc, desc->size, &prefab->materials.items[index], sizeof theirs);
    return KARST_OK;
}

// Variants ----------------------------------------------------------------------------------------

karst_result karst_prefab_hand_over(karst_result result, karst_prefab *made,
                                    karst_prefab **prefab) {
    *prefab = result == KARST_OK ? made : NULL;
    karst_prefab_release(result == KARST_OK ? NULL : made);
    return result;
}

static karst_result share(const karst_prefab *prefab, karst_prefab **variant) {
    TRY(karst_prefab_begin(&prefab->heap.allocator, variant));
    karst_prefab *made = *variant;
    made->holder = karst_prefab_retain(prefab->holder);
    made->origin = prefab->origin;
    made->box = prefab->box;
    made->solid_box = prefab->solid_box;
    made->has_distances = prefab->has_distances;
    TRY(reserve_palette(made, prefab->entries.count));
    for (size_t i = 0; i < prefab->entries.count; i++) {
        made->entries.items[made->entries.count++] = prefab->entries.items[i];
        made->materials.items[made->materials.count++] = prefab->materials.items[i];
    }
    return KARST_OK;
}

static bool is_within_reach(int64_t origin, int32_t low, int32_t high) {
    return origin >= -KARST_COORDINATE_LIMIT && origin <= KARST_COORDINATE_LIMIT &&
           low - origin >= -KARST_COORDINATE_LIMIT && high - origin <= KARST_COORDINATE_LIMIT;
}

karst_result karst_prefab_move_origin(karst_prefab *prefab, karst_int3 offset) {
    const karst_box *box = &prefab->box;
    if (!is_within_reach((int64_t)prefab->origin.x + offset.x, box->min.x, box->max.x) ||
        !is_within_reach((int64_t)prefab->origin.y + offset.y, box->min.y, box->max.y) ||
        !is_within_reach((int64_t)prefab->origin.z + offset.z, box->min.z, box->max.z)) {
        return FAIL(KARST_ERROR_LIMIT, "the origin %d,%d,%d is more than 2^30 voxels away",
                    offset.x, offset.y, offset.z);
    }
    prefab->origin = int3_add(prefab->origin, offset);
    return KARST_OK;
}

karst_result karst_prefab_with_origin(const karst_prefab *prefab, karst_int3 origin,
                                      karst_prefab **variant) {
    REQUIRE(prefab);
    REQUIRE(variant);
    karst_prefab *made;
    karst_result result = share(prefab, &made);
    result = result == KARST_OK ? karst_prefab_move_origin(made, origin) : result;
    return karst_prefab_hand_over(result, made, variant);
}

static karst_result map_entry(karst_prefab *prefab, karst_prefab_mapping mapping) {
    REQUIRE(mapping.material);
    size_t index = karst_prefab_find_entry(prefab, mapping.entry);
    if (index == prefab->entries.count) {
        return KARST_OK;
    }
    karst_material_desc *desc = &prefab->materials.items[index];
    karst_material_desc renamed = *desc;
    size_t length = MIN(strlen(mapping.material), sizeof renamed.name);
    memset(renamed.name, 0, sizeof renamed.name);
    memcpy(renamed.name, mapping.material, length);
    if (karst_same_name(mapping.material, "air")) {
        *desc = hollow_material();
        return KARST_OK;
    }
    return karst_material_read(&renamed, desc);
}

karst_result karst_prefab_with_materials(const karst_prefab *prefab,
                                         const karst_prefab_mapping *mappings, size_t count,
                                         karst_prefab **variant) {
    REQUIRE(prefab);
    REQUIRE(mappings || count == 0);
    REQUIRE(variant);
    karst_prefab *made;
    karst_result result = share(prefab, &made);
    for (size_t i = 0; i < count && result == KARST_OK; i++) {
        result = map_entry(made, mappings[i]);
    }
    return karst_prefab_hand_over(result, made, variant);
}

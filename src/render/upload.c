// Filling the staging ring: whole chunks, the bricks that edits changed, entries and materials.
#include "base/error.h"
#include "base/hash.h"
#include "render/mirror.h"
#include "render/passes.h"

#include <entries_comp.h>

#include <string.h>

enum {
    UNIT = BRICK_ALIGNMENT,
    SLOTS_BYTES = CHUNK_BRICKS * sizeof(uint32_t),
    CHANGE_BYTES = MAP_KEY_SIZE + ENTRY_BYTES,
    BATCH_CHANGES = 4096,
};

_Static_assert(ENTRY_BYTES == UNIT, "entries are counted in the pool's units");
_Static_assert(SLOTS_BYTES + CHUNK_BRICKS * BRICK_MAX_BYTES <= GPU_STAGING_BYTES,
               "any chunk fits in one batch");

static karst_result stage(karst_mirror *mirror, uint64_t offset, size_t size, void **bytes) {
    mirror->uploaded_bytes += size;
    return karst_gpu_upload(mirror->gpu, mirror->buffer, offset, size, bytes);
}

static karst_result send(karst_mirror *mirror, uint64_t offset, const void *bytes, size_t size) {
    void *staged = NULL;
    TRY(stage(mirror, offset, size, &staged));
    memcpy(staged, bytes, size);
    return KARST_OK;
}

static uint64_t block_offset(const karst_mirror *mirror, pool_block block) {
    return (uint64_t)pool_range_of(&mirror->pool, block)->offset * UNIT;
}

// Sends some of a chunk's bricks, which take `size` bytes, to an offset in the pool, and gives
// their slots.
static karst_result send_bricks(karst_mirror *mirror, const karst_chunk *chunk,
                                const karst_mask *bricks, uint64_t offset, size_t size,
                                uint32_t slots[CHUNK_BRICKS]) {
    void *staged = NULL;
    if (size > 0) {
        TRY(stage(mirror, offset, size, &staged));
    }
    size_t done = 0;
    FOR_EACH_BIT (index, bricks) {
        karst_brick brick = chunk_brick(chunk, index);
        slots[index] = brick.data ? POINTER | (uint32_t)((offset + done) / UNIT) : brick.uniform;
        if (brick.data && staged) {
            memcpy((uint8_t *)staged + done, brick.data, brick_bytes(brick));
            done += brick_bytes(brick);
            mirror->uploaded_bricks++;
        }
    }
    return KARST_OK;
}

// The page that holds all of a chunk's bricks and little else, if there is one. Copying it whole is
// quicker, and keeps equal bricks sharing their bytes.
static const karst_page *only_page(const karst_chunk *chunk) {
    const karst_page *page = chunk->pages[PAGE_BASE];
    return page && !chunk->pages[PAGE_PATCH] && page->capacity <= chunk->brick_bytes ? page : NULL;
}

// The slots and the page go as one copy.
static karst_result send_page(karst_mirror *mirror, const karst_chunk *chunk, uint64_t offset) {
    const karst_page *page = chunk->pages[PAGE_BASE];
    void *staged = NULL;
    TRY(stage(mirror, offset, SLOTS_BYTES + page->capacity, &staged));
    uint32_t *slots = staged;
    uint32_t first = POINTER | (uint32_t)((offset + SLOTS_BYTES) / UNIT);
    uint32_t mixed = 0;
    for (size_t i = 0; i < CHUNK_BRICKS; i++) {
        uint32_t slot = chunk->slots[i];
        slots[i] = slot & SLOT_MIXED ? first + (slot & SLOT_OFFSET_MASK) / UNIT : slot;
        mixed += (slot & SLOT_MIXED) != 0;
    }
    mirror->uploaded_bricks += mixed;
    memcpy(slots + CHUNK_BRICKS, page->bytes, page->capacity);
    return KARST_OK;
}

static karst_result send_each_brick(karst_mirror *mirror, const karst_chunk *chunk,
                                    uint64_t offset) {
    uint32_t slots[CHUNK_BRICKS];
    karst_mask all = mask_all(true);
    TRY(send_bricks(mirror, chunk, &all, offset + SLOTS_BYTES, chunk->brick_bytes, slots));
    return send(mirror, offset, slots, sizeof slots);
}

size_t karst_mirror_chunk_bytes(const karst_chunk *chunk) {
    const karst_page *page = only_page(chunk);
    return SLOTS_BYTES + (page ? page->capacity : chunk->brick_bytes);
}

karst_result karst_mirror_upload(karst_mirror *mirror, karst_chunk_key key, bool *fitted) {
    mirror_node *node = mirror_find(mirror, key);
    const karst_chunk *chunk = node->chunk;
    karst_mirror_free_blocks(mirror, node);
    TRY(karst_pool_take(&mirror->pool, (uint32_t)(karst_mirror_chunk_bytes(chunk) / UNIT),
                        &node->base));
    *fitted = node->base != 0;
    if (!*fitted) {
        return KARST_OK;
    }
    uint64_t offset = block_offset(mirror, node->base);
    TRY(only_page(chunk) ? send_page(mirror, chunk, offset)
                         : send_each_brick(mirror, chunk, offset));
    return karst_mirror_show(mirror, key);
}

// Finds room in a node's patch block. The block is as large as the base, so by the time that it
// is full, uploading the chunk whole costs no more than the edits did.
static karst_result find_patch_room(karst_mirror *mirror, mirror_node *node, uint32_t units,
                                    bool *found) {
    uint32_t capacity = pool_range_of(&mirror->pool, node->base)->size;
    *found = node->base && node->patch_used + units <= capacity;
    if (*found && !node->patch && units > 0) {
        TRY(karst_pool_take(&mirror->pool, capacity, &node->patch));
        *found = node->patch != 0;
    }
    return KARST_OK;
}

static karst_result upload_edit(karst_mirror *mirror, karst_chunk_key key,
                                const karst_mask *bricks) {
    mirror_node *node = mirror_find(mirror, key);
    size_t size = 0;
    FOR_EACH_BIT (index, bricks) {
        size += brick_bytes(chunk_brick(node->chunk, index));
    }
    bool fits = false;
    if (!mask_is_full(bricks)) {
        TRY(find_patch_room(mirror, node, (uint32_t)(size / UNIT), &fits));
    }
    if (!fits) {
        TRY(karst_mirror_upload(mirror, key, &fits));
        return fits ? KARST_OK : karst_mirror_evict(mirror, key);
    }
    uint64_t offset = block_offset(mirror, node->patch) + (uint64_t)node->patch_used * UNIT;
    uint32_t slots[CHUNK_BRICKS];
    TRY(send_bricks(mirror, node->chunk, bricks, offset, size, slots));
    node->patch_used += (uint32_t)(size / UNIT);
    FOR_EACH_BIT (index, bricks) {
        TRY(send(mirror, block_offset(mirror, node->base) + index * sizeof *slots, &slots[index],
                 sizeof *slots));
    }
    return karst_mirror_show(mirror, key);
}

karst_result karst_mirror_upload_edits(karst_mirror *mirror) {
    while (mirror->edits.count > 0) {
        size_t last = mirror->edits.count - 1;
        karst_chunk_key key = *(const karst_chunk_key *)map_key_at(&mirror->edits, last);
        TRY(upload_edit(mirror, key, map_value_at(&mirror->edits, last)));
        karst_map_remove(&mirror->edits, &key);
    }
    return KARST_OK;
}

// A program scatters them, since a driver is slow to record a copy for each.
karst_result karst_mirror_upload_entries(karst_mirror *mirror) {
    karst_gpu *gpu = mirror->gpu;
    TRY(karst_gpu_provide(gpu, &mirror->changes, (uint64_t)BATCH_CHANGES * CHANGE_BYTES,
                          "the mirror's entries"));
    for (size_t first = 0; first < mirror->entries.count; first += BATCH_CHANGES) {
        entry_arguments batch = {
            .pool = karst_gpu_address(mirror->buffer),
            .changes = mirror->changes.address,
            .count = (uint32_t)MIN(mirror->entries.count - first, BATCH_CHANGES),
            .drawn_entries = drawn_entries(&mirror->contours, &mirror->pool),
        };
        TRY(karst_gpu_write(gpu, mirror->changes.buffer, 0, map_key_at(&mirror->entries, first),
                            (size_t)batch.count * CHANGE_BYTES));
        karst_gpu_barrier(gpu);
        TRY(karst_gpu_run(gpu, &(gpu_dispatch){SHADER(entries), ARGUMENTS(batch),
                                               .groups = {groups(batch.count, ENTRY_GROUP)}}));
        mirror->uploaded_bytes += (uint64_t)batch.count * CHANGE_BYTES;
    }
    karst_map_release(&mirror->entries);
    return KARST_OK;
}

// Contours follow the ground, so they start again when a material changes sides.
static karst_result note_media(karst_mirror *mirror, const karst_materials *table) {
    uint64_t hash = 0, hash_of_known = 0;
    mirror->translucent = mirror->liquid = 0;
    for (uint32_t id = 1; id < table->count; id++) {
        uint32_t kind = medium_finish(&material_entry(table, (karst_material)id)->desc);
        if (kind != 0) {
            mirror->translucent |= kind & FINISH_TRANSLUCENT ? material_bit((karst_material)id) : 0;
            mirror->liquid |= kind & FINISH_LIQUID ? material_bit((karst_material)id) : 0;
            hash = hash_pair(hash, id, kind);
            hash_of_known = id < mirror->material_count ? hash : hash_of_known;
        }
    }
    bool has_changed = hash_of_known != mirror->media_hash;
    mirror->media_hash = hash;
    mirror->material_count = table->count;
    return has_changed ? karst_contours_switch(mirror, false) : KARST_OK;
}

static material_constants describe_material(const karst_material_desc *desc) {
    material_constants material = {
        .emission = desc->emission,
        .finish = (uint32_t)(desc->roughness * UINT16_MAX) | medium_finish(desc),
    };
    memcpy(&material.colour, desc->colour, sizeof desc->colour);
    memcpy(material.tiles, desc->tiles, sizeof desc->tiles);
    return material;
}

static void note_glowing(karst_mirror *mirror, const karst_materials *table) {
    mirror->glowing = 0;
    for (uint32_t id = 1; id < table->count; id++) {
        bool glows = material_entry(table, (karst_material)id)->desc.emission > 0;
        mirror->glowing |= glows ? material_bit((karst_material)id) : 0;
    }
    karst_news_of_everything(&mirror->news);
}

karst_result karst_mirror_upload_materials(karst_mirror *mirror) {
    const karst_materials *table = &mirror->store->materials;
    if (mirror->materials_revision == table->revision) {
        return KARST_OK;
    }
    size_t size = table->count * sizeof(material_constants);
    void *staged = NULL;
    TRY(karst_gpu_upload(mirror->gpu, mirror->materials, 0, size, &staged));
    material_constants *materials = staged;
    for (uint32_t id = 0; id < table->count; id++) {
        materials[id] = describe_material(&material_entry(table, (karst_material)id)->desc);
    }
    mirror->uploaded_bytes += size;
    mirror->materials_revision = table->revision;
    note_glowing(mirror, table);
    return note_media(mirror, table);
}

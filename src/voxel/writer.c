// Making chunks. Bricks gather in scratch memory; finishing either adds them to the patch page that
// the new chunk shares with its base, or packs the whole chunk onto a page of its own.
#include "voxel/writer.h"

#include "base/error.h"

#include <string.h>

// A patch page has room for this many edits like the one that starts it.
enum { EDITS_PER_PATCH = 4 };

struct karst_writer {
    karst_heap *heap;
    const karst_chunk *base;
    karst_mask written;
    uint32_t slots[CHUNK_BRICKS]; // Of the written bricks, with offsets into `bytes`.
    ARRAY(uint8_t) bytes;
    karst_material highest_material;
    karst_result failure;
    const char *reason;
    karst_layer layers[BRICK_VOXELS];
};

karst_result karst_writer_create(karst_heap *heap, karst_writer **writer) {
    *writer = karst_allocate_zeroed(heap, sizeof **writer);
    if (!*writer) {
        return FAIL_MEMORY();
    }
    (*writer)->heap = heap;
    return KARST_OK;
}

void karst_writer_destroy(karst_writer *writer) {
    if (writer) {
        ARRAY_RELEASE(writer->heap, &writer->bytes);
        karst_release(writer->heap, writer, sizeof *writer);
    }
}

void karst_writer_begin(karst_writer *writer, const karst_chunk *base) {
    writer->base = base;
    writer->written = mask_all(false);
    writer->bytes.count = 0;
    writer->highest_material = KARST_AIR;
    writer->failure = KARST_OK;
}

static bool refuse(karst_writer *writer, karst_result failure, const char *reason) {
    if (writer->failure == KARST_OK) {
        writer->failure = failure;
        writer->reason = reason;
    }
    return false;
}

// Whether brick `index` can be written, with room for it at the end of the scratch bytes.
static bool prepare(karst_writer *writer, uint32_t index) {
    if (index >= CHUNK_BRICKS) {
        return refuse(writer, KARST_ERROR_ARGUMENT, "a brick's index must be below 512");
    }
    if (writer->bytes.count > SLOT_OFFSET_MASK - BRICK_MAX_BYTES ||
        ARRAY_RESERVE(writer->heap, &writer->bytes, writer->bytes.count + BRICK_MAX_BYTES) !=
            KARST_OK) {
        return refuse(writer, KARST_ERROR_MEMORY, "out of memory");
    }
    return true;
}

// Records a brick whose bytes, if it has any, lie at the end of the scratch bytes.
static void record(karst_writer *writer, uint32_t index, karst_brick brick) {
    writer->slots[index] = brick.data ? SLOT_MIXED | (uint32_t)writer->bytes.count : brick.uniform;
    writer->bytes.count += brick_bytes(brick);
    mask_set(&writer->written, index);
}

static karst_brick base_brick(const karst_writer *writer, uint32_t index) {
    return writer->base ? chunk_brick(writer->base, index) : brick_uniform(KARST_AIR);
}

static karst_brick written_brick(const karst_writer *writer, uint32_t index) {
    uint32_t slot = writer->slots[index];
    if (!(slot & SLOT_MIXED)) {
        return brick_uniform((karst_material)slot);
    }
    return (karst_brick){(const void *)(writer->bytes.items + (slot & SLOT_OFFSET_MASK)),
                         KARST_AIR};
}

static karst_brick current_brick(const karst_writer *writer, uint32_t index) {
    return mask_get(&writer->written, index) ? written_brick(writer, index)
                                             : base_brick(writer, index);
}

void karst_write_brick(karst_writer *writer, uint32_t index, karst_brick brick) {
    if (prepare(writer, index)) {
        if (brick.data) {
            memcpy(writer->bytes.items + writer->bytes.count, brick.data, brick_bytes(brick));
        }
        record(writer, index, brick);
    }
}

karst_brick karst_write_encoded(karst_writer *writer, uint32_t index, const karst_layer *layers,
                                size_t count, const void *const *channels) {
    if (!prepare(writer, index)) {
        return brick_uniform(KARST_AIR);
    }
    karst_brick brick =
        karst_brick_encode(layers, count, channels, writer->bytes.items + writer->bytes.count);
    record(writer, index, brick);
    return brick;
}

void karst_write_uniform(karst_writer *writer, uint32_t brick, karst_material material) {
    writer->highest_material = MAX(writer->highest_material, material);
    karst_write_brick(writer, brick, brick_uniform(material));
}

static void write_own_layers(karst_writer *writer, uint32_t brick, size_t count) {
    if (count != 0) {
        writer->highest_material =
            MAX(writer->highest_material, writer->layers[count - 1].material);
    }
    karst_write_encoded(writer, brick, writer->layers, count, NULL);
}

void karst_write_layers(karst_writer *writer, uint32_t brick, const karst_layer *layers,
                        size_t count) {
    karst_mask taken = {{0}};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const karst_mask *voxels = &layers[i].voxels;
        karst_mask overlap = mask_and(&taken, voxels);
        if (!mask_is_empty(&overlap)) {
            refuse(writer, KARST_ERROR_ARGUMENT, "the layers of a brick overlap");
            return;
        }
        taken = mask_or(&taken, voxels);
        if (layers[i].material != KARST_AIR && !mask_is_empty(voxels)) {
            karst_layer *layer = karst_layer_for(writer->layers, &kept, layers[i].material);
            layer->voxels = mask_or(&layer->voxels, voxels);
        }
    }
    write_own_layers(writer, brick, kept);
}

void karst_write_voxels(karst_writer *writer, uint32_t brick, const karst_material *voxels) {
    write_own_layers(writer, brick, karst_brick_split(voxels, writer->layers));
}

void karst_write_channel(karst_writer *writer, uint32_t brick, karst_channel channel,
                         const void *values) {
    if ((uint32_t)channel >= CHANNEL_COUNT) {
        refuse(writer, KARST_ERROR_ARGUMENT, "there is no such channel");
        return;
    }
    // Preparing first keeps the scratch bytes from moving under the view of the old brick.
    if (!prepare(writer, brick)) {
        return;
    }
    karst_brick old = current_brick(writer, brick);
    const void *channels[CHANNEL_COUNT];
    for (karst_channel tag = 0; tag < (karst_channel)CHANNEL_COUNT; tag++) {
        channels[tag] = tag == channel ? values : karst_brick_channel(old, tag);
    }
    karst_write_encoded(writer, brick, writer->layers, brick_layers(old, writer->layers), channels);
}

karst_material karst_writer_highest_material(const karst_writer *writer) {
    return writer->highest_material;
}

// Finishing ---------------------------------------------------------------------------------------

// Fills in a chunk's slots and occupancy. Until they are placed, the written bricks' slots still
// point into the scratch bytes. Returns the bytes that those bricks take.
static size_t merge_slots(const karst_writer *writer, karst_chunk *chunk) {
    const karst_chunk *base = writer->base;
    if (base && !chunk_is_uniform(base)) {
        memcpy(chunk->slots, base->slots, sizeof writer->slots);
    } else {
        uint32_t slot = base ? base->slots[0] : KARST_AIR;
        for (size_t i = 0; i < CHUNK_BRICKS; i++) {
            chunk->slots[i] = slot;
        }
    }
    chunk->occupied = base ? mask_without(&base->occupied, &writer->written) : mask_all(false);
    size_t kept = base ? base->brick_bytes : 0;
    size_t fresh = 0;
    FOR_EACH_BIT (index, &writer->written) {
        karst_brick brick = written_brick(writer, index);
        kept -= brick_bytes(base_brick(writer, index));
        fresh += brick_bytes(brick);
        chunk->slots[index] = writer->slots[index];
        chunk->occupied.words[index >> 6] |= (uint64_t)!brick_is_air(brick) << (index & 63);
    }
    chunk->brick_bytes = (uint32_t)(kept + fresh);
    return fresh;
}

// Copies some of the bricks to one of the chunk's pages, from `offset` on.
static void place_bricks(const karst_writer *writer, karst_chunk *chunk, const karst_mask *bricks,
                         uint32_t page, size_t offset) {
    FOR_EACH_BIT (index, bricks) {
        if (chunk->slots[index] & SLOT_MIXED) {
            karst_brick brick = current_brick(writer, index);
            size_t size = brick_bytes(brick);
            uint8_t *to = chunk->pages[page]->bytes + offset;
            // Most bricks are just this long, and a copy of constant size is inlined.
            enum { SMALLEST_BRICK = 80 };
            memcpy(to, brick.data, SMALLEST_BRICK);
            if (size > SMALLEST_BRICK) {
                memcpy(to + SMALLEST_BRICK, (const uint8_t *)brick.data + SMALLEST_BRICK,
                       size - SMALLEST_BRICK);
            }
            chunk->slots[index] = SLOT_MIXED | page << SLOT_PAGE_SHIFT | (uint32_t)offset;
            offset += size;
        }
    }
}

static karst_page *share_page(karst_page *page) {
    if (page) {
        counter_add(&page->references, 1);
    }
    return page;
}

static bool pack(const karst_writer *writer, karst_chunk *chunk, size_t fresh) {
    chunk->pages[PAGE_BASE] = karst_page_allocate(writer->heap, chunk->brick_bytes);
    if (chunk->pages[PAGE_BASE]) {
        karst_mask bricks = fresh == chunk->brick_bytes ? writer->written : mask_all(true);
        place_bricks(writer, chunk, &bricks, PAGE_BASE, 0);
    }
    return chunk->pages[PAGE_BASE] != NULL;
}

// Gives a chunk that has mixed bricks its pages. False if memory ran out.
static bool give_pages(const karst_writer *writer, karst_chunk *chunk, size_t fresh) {
    const karst_chunk *base = writer->base;
    // Sharing is not worth it once most of the base page would be dead weight.
    if (fresh == chunk->brick_bytes ||
        chunk->brick_bytes - fresh < base->pages[PAGE_BASE]->capacity / 4) {
        return pack(writer, chunk, fresh);
    }
    karst_page *patch = base->pages[PAGE_PATCH];
    size_t offset = patch ? (size_t)counter_add(&patch->used, (int64_t)fresh) : 0;
    if (patch && offset + fresh > patch->capacity) {
        return pack(writer, chunk, fresh);
    }
    if (patch || fresh == 0) {
        share_page(patch);
    } else {
        patch = karst_page_allocate(writer->heap,
                                    MAX(fresh, MIN(EDITS_PER_PATCH * fresh, chunk->brick_bytes)));
        if (!patch) {
            return false;
        }
        patch->used = (karst_atomic){(int64_t)fresh};
    }
    chunk->pages[PAGE_BASE] = share_page(base->pages[PAGE_BASE]);
    chunk->pages[PAGE_PATCH] = patch;
    place_bricks(writer, chunk, &writer->written, PAGE_PATCH, offset);
    return true;
}

static bool slots_are_alike(const karst_chunk *chunk) {
    return memcmp(chunk->slots, chunk->slots + 1, (CHUNK_BRICKS - 1) * sizeof *chunk->slots) == 0;
}

static karst_chunk *make_chunk(const karst_writer *writer) {
    karst_chunk *chunk = karst_chunk_allocate(writer->heap, false);
    if (!chunk) {
        return NULL;
    }
    size_t fresh = merge_slots(writer, chunk);
    if (chunk->brick_bytes == 0 && slots_are_alike(chunk)) {
        karst_material material = (karst_material)chunk->slots[0];
        karst_chunk_release(chunk);
        return karst_chunk_uniform(writer->heap, material);
    }
    if (chunk->brick_bytes != 0 && !give_pages(writer, chunk, fresh)) {
        karst_chunk_release(chunk);
        return NULL;
    }
    return chunk;
}

karst_result karst_writer_finish(karst_writer *writer, karst_chunk **chunk) {
    *chunk = NULL;
    if (writer->failure != KARST_OK) {
        return FAIL(writer->failure, "%s", writer->reason);
    }
    *chunk = make_chunk(writer);
    if (!*chunk) {
        return FAIL_MEMORY();
    }
    if (writer->base) {
        (*chunk)->drift = writer->base->drift;
        (*chunk)->edited = writer->base->edited;
    }
    return KARST_OK;
}

// Making chunks. Bricks gather in scratch memory, where equal ones mostly come to share their
// bytes. Finishing copies them to the patch page that the new chunk shares with its base, or else
// packs the whole chunk onto a page of its own.
#include "voxel/writer.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/scratch.h"

#include <string.h>

enum {
    EDITS_PER_PATCH = 4, // A patch page has room for this many edits like the one that starts it.
    SMALL_PATCH = 4096,  // Past this many bytes, it is never larger than the chunk.
    RECENT_BITS = 4,
    PLAIN_BYTES = BRICK_PALETTE_OFFSET + 2 * sizeof(karst_material), // With one of padding.
};

struct karst_writer {
    karst_heap *heap;
    const karst_chunk *base;
    karst_result failure;
    const char *reason;
    karst_material highest_material;
    bool keeps_distances;
    karst_signs signs;

    // The chunk as it now stands.
    karst_mask occupied;
    uint64_t materials;
    size_t brick_bytes;
    size_t base_bytes; // The part of those that is still on the base's pages.

    karst_mask written;
    bool has_garbage; // A brick with bytes was written over.
    size_t count;
    uint16_t order[CHUNK_BRICKS];      // The written bricks.
    uint32_t slots[CHUNK_BRICKS];      // Theirs, with offsets into `bytes`.
    uint32_t recent[1 << RECENT_BITS]; // Slots of bricks that may come again, by a hash; or 0.
    ARRAY(uint8_t) bytes;
    karst_scratch_use use;

    karst_layer layers[BRICK_VOXELS];
    int8_t distances[BRICK_VOXELS];
    uint16_t channels[CHANNEL_COUNT][BRICK_VOXELS];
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

void karst_writer_ease(karst_writer *writer) {
    karst_writer_begin(writer, NULL);
}

void karst_writer_begin(karst_writer *writer, const karst_chunk *base) {
    scratch_note(&writer->use, writer->bytes.count);
    if (scratch_is_due(&writer->use)) {
        ARRAY_RELEASE(writer->heap, &writer->bytes);
    }
    writer->base = base;
    writer->failure = KARST_OK;
    writer->highest_material = KARST_AIR;
    karst_writer_treat_distances(writer, true, SIGNS_EXACT);
    writer->occupied = base ? base->occupied : mask_all(false);
    writer->materials = base ? base->materials : 0;
    writer->brick_bytes = writer->base_bytes = base ? base->brick_bytes : 0;
    writer->written = mask_all(false);
    writer->has_garbage = false;
    writer->count = 0;
    writer->bytes.count = 0;
    memset(writer->recent, 0, sizeof writer->recent);
}

void karst_writer_treat_distances(karst_writer *writer, bool are_kept, karst_signs signs) {
    writer->keeps_distances = are_kept;
    writer->signs = signs;
}

static void refuse(karst_writer *writer, karst_result failure, const char *reason) {
    if (writer->failure == KARST_OK) {
        writer->failure = failure;
        writer->reason = reason;
    }
}

static ALWAYS_INLINE void *reserve(karst_writer *writer, size_t size) {
    size_t end = writer->bytes.count + size;
    if (end > SLOT_OFFSET_MASK || ARRAY_RESERVE(writer->heap, &writer->bytes, end) != KARST_OK) {
        refuse(writer, KARST_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    return writer->bytes.items + writer->bytes.count;
}

static ALWAYS_INLINE void *room_for(karst_writer *writer, uint32_t index) {
    if (index >= CHUNK_BRICKS) {
        refuse(writer, KARST_ERROR_ARGUMENT, "a brick's index must be below 512");
        return NULL;
    }
    return reserve(writer, BRICK_MAX_BYTES);
}

void *karst_writer_room(karst_writer *writer, uint32_t index) {
    return room_for(writer, index);
}

static karst_brick scratch_brick(const karst_writer *writer, uint32_t slot) {
    if (!(slot & SLOT_MIXED)) {
        return brick_uniform((karst_material)slot);
    }
    return (karst_brick){(const void *)(writer->bytes.items + (slot & SLOT_OFFSET_MASK)),
                         KARST_AIR};
}

static ALWAYS_INLINE karst_brick current_brick(const karst_writer *writer, uint32_t index) {
    if (mask_get(&writer->written, index)) {
        return scratch_brick(writer, writer->slots[index]);
    }
    return writer->base ? chunk_brick(writer->base, index) : brick_uniform(KARST_AIR);
}

// The slot for a brick that lies at the end of the scratch bytes. It keeps them only if no recent
// brick is the same, as those of a flat wall or a sheet of water are.
static ALWAYS_INLINE uint32_t settle(karst_writer *writer, karst_brick brick, size_t size) {
    uint64_t hash = (brick.data->cells + brick.data->palette_size) * HASH_STEP;
    uint32_t *recent = &writer->recent[hash >> (64 - RECENT_BITS)];
    const karst_brick_data *twin =
        (const void *)(writer->bytes.items + (*recent & SLOT_OFFSET_MASK));
    // Bricks of different sizes differ in their heads, and the scratch bytes run on past the twin.
    if (twin->cells != brick.data->cells || *recent == 0 || memcmp(twin, brick.data, size) != 0) {
        *recent = SLOT_MIXED | (uint32_t)writer->bytes.count;
        writer->bytes.count += size;
    }
    return *recent;
}

static ALWAYS_INLINE void record(karst_writer *writer, uint32_t index, karst_brick brick) {
    size_t old_size = brick_bytes(current_brick(writer, index));
    size_t size = brick_bytes(brick);
    if (mask_get(&writer->written, index)) {
        writer->has_garbage |= old_size != 0;
    } else {
        mask_set(&writer->written, index);
        writer->order[writer->count++] = (uint16_t)index;
        writer->base_bytes -= old_size;
    }
    writer->brick_bytes += size - old_size;
    writer->slots[index] = brick.data ? settle(writer, brick, size) : brick.uniform;
    mask_clear(&writer->occupied, index);
    writer->occupied.words[index >> 6] |= (uint64_t)!brick_is_air(brick) << (index & 63);
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        writer->materials |= material_bit(brick_layer_material(brick, layer));
    }
}

void karst_write_in_room(karst_writer *writer, uint32_t index, karst_brick brick) {
    record(writer, index, brick);
}

static ALWAYS_INLINE uint32_t settle_plain(karst_writer *writer, const karst_plain_brick *brick) {
    karst_brick_data *data = (void *)(writer->bytes.items + writer->bytes.count);
    data->cells = brick->cells;
    data->solid = brick->solid;
    data->channels = 0;
    data->palette_size = 1;
    data->palette[0] = brick->material;
    data->palette[1] = 0;
    return settle(writer, (karst_brick){data, KARST_AIR}, PLAIN_BYTES);
}

void karst_write_plain(karst_writer *writer, const karst_plain_brick *bricks, size_t count) {
    if (!reserve(writer, (count + 1) * PLAIN_BYTES)) {
        return;
    }
    const uint32_t *old_slots = writer->base->slots, slot_mask = writer->base->slot_mask;
    uint16_t *order = &writer->order[writer->count];
    size_t were_mixed = 0, are_mixed = 0;
    uint64_t materials = 0;
    for (size_t i = 0; i < count; i++) {
        const karst_plain_brick *brick = &bricks[i];
        uint32_t index = order[i] = brick->index, slot = brick->material;
        mask_set(&writer->written, index);
        if (brick->voxels == 0) {
            mask_clear(&writer->occupied, index);
            slot = KARST_AIR;
        } else {
            mask_set(&writer->occupied, index);
            materials |= material_bit(brick->material);
            slot = brick->voxels == BRICK_VOXELS ? slot : settle_plain(writer, brick);
        }
        writer->slots[index] = slot;
        were_mixed += old_slots[index & slot_mask] / SLOT_MIXED;
        are_mixed += slot / SLOT_MIXED;
    }
    writer->count += count;
    writer->materials |= materials;
    writer->base_bytes -= were_mixed * PLAIN_BYTES;
    writer->brick_bytes += (are_mixed - were_mixed) * PLAIN_BYTES;
}

void karst_write_brick(karst_writer *writer, uint32_t index, karst_brick brick) {
    void *room = room_for(writer, index);
    if (room) {
        brick.data = brick.data ? memcpy(room, brick.data, brick_bytes(brick)) : NULL;
        record(writer, index, brick);
    }
}

karst_brick karst_write_encoded(karst_writer *writer, uint32_t index, const karst_layer *layers,
                                size_t count, const void *const *channels) {
    void *room = room_for(writer, index);
    if (!room) {
        return brick_uniform(KARST_AIR);
    }
    karst_brick brick = karst_brick_encode(layers, count, channels, room);
    record(writer, index, brick);
    return brick;
}

void karst_write_uniform(karst_writer *writer, uint32_t brick, karst_material material) {
    writer->highest_material = MAX(writer->highest_material, material);
    karst_write_brick(writer, brick, brick_uniform(material));
}

// A copy of a caller's distances that suits the first `count` of the writer's layers, or NULL.
static const int8_t *settled(karst_writer *writer, const int8_t *distances, size_t count) {
    if (!distances || !writer->keeps_distances) {
        return NULL;
    }
    karst_mask solid = {{0}};
    for (size_t layer = 0; layer < count; layer++) {
        solid = mask_or(&solid, &writer->layers[layer].voxels);
    }
    memcpy(writer->distances, distances, sizeof writer->distances);
    karst_distances_settle(writer->distances, &solid, writer->signs);
    return writer->distances;
}

static void write_own_layers(karst_writer *writer, uint32_t brick, size_t count,
                             const int8_t *distances) {
    if (count != 0) {
        writer->highest_material =
            MAX(writer->highest_material, writer->layers[count - 1].material);
    }
    const void *channels[CHANNEL_COUNT] = {settled(writer, distances, count)};
    karst_write_encoded(writer, brick, writer->layers, count, distances ? channels : NULL);
}

void karst_write_layers(karst_writer *writer, uint32_t brick, const karst_layer *layers,
                        size_t count) {
    karst_write_smooth_layers(writer, brick, layers, count, NULL);
}

void karst_write_smooth_layers(karst_writer *writer, uint32_t brick, const karst_layer *layers,
                               size_t count, const int8_t *distances) {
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
    write_own_layers(writer, brick, kept, distances);
}

void karst_write_voxels(karst_writer *writer, uint32_t brick, const karst_material *voxels) {
    write_own_layers(writer, brick, karst_brick_split(voxels, writer->layers), NULL);
}

void karst_write_channel(karst_writer *writer, uint32_t brick, karst_channel channel,
                         const void *values) {
    if ((uint32_t)channel >= CHANNEL_COUNT) {
        refuse(writer, KARST_ERROR_ARGUMENT, "there is no such channel");
        return;
    }
    if (!room_for(writer, brick)) {
        return;
    }
    karst_brick old = current_brick(writer, brick);
    size_t count = brick_layers(old, writer->layers);
    const void *channels[CHANNEL_COUNT];
    karst_brick_read_channels(old, writer->channels, channels);
    channels[channel] = channel == KARST_CHANNEL_DISTANCE ? settled(writer, values, count) : values;
    karst_write_encoded(writer, brick, writer->layers, count, channels);
}

void karst_write_clipped(karst_writer *writer, uint32_t index, karst_brick brick,
                         const karst_mask *inside) {
    if (mask_is_full(inside)) {
        karst_write_brick(writer, index, brick);
        return;
    }
    size_t count = 0;
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        karst_mask voxels = brick_layer_voxels(brick, layer);
        writer->layers[count] =
            (karst_layer){mask_and(&voxels, inside), brick_layer_material(brick, layer)};
        count += !mask_is_empty(&writer->layers[count].voxels);
    }
    int8_t distances[BRICK_VOXELS];
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS && brick_band(brick); voxel++) {
        distances[voxel] =
            (int8_t)(mask_get(inside, voxel) ? brick_distance(brick, voxel) : KARST_DISTANCE_LIMIT);
    }
    write_own_layers(writer, index, count, brick_band(brick) ? distances : NULL);
}

karst_heap *karst_writer_heap(const karst_writer *writer) {
    return writer->heap;
}

karst_brick karst_writer_brick(const karst_writer *writer, uint32_t index) {
    return current_brick(writer, index);
}

karst_material karst_writer_highest_material(const karst_writer *writer) {
    return writer->highest_material;
}

// Finishing ---------------------------------------------------------------------------------------

// Brings the base's bricks into the scratch bytes too. From the returned offset on, those are then
// the whole chunk's, and nothing else.
static size_t gather_all(karst_writer *writer) {
    size_t start = 0;
    if (writer->has_garbage) {
        start = writer->bytes.count;
        memset(writer->recent, 0, sizeof writer->recent);
        for (size_t i = 0; i < writer->count && room_for(writer, 0); i++) {
            karst_write_brick(writer, writer->order[i], current_brick(writer, writer->order[i]));
        }
    }
    for (uint32_t z = 0; writer->base_bytes != 0 && z < 8; z++) {
        uint8_t is_mixed[64];
        for (uint32_t i = 0; i < 64; i++) {
            is_mixed[i] = (uint8_t)(writer->base->slots[(size_t)64 * z + i] / SLOT_MIXED);
        }
        for (uint64_t rest = slice_of_flags(is_mixed) & ~writer->written.words[z]; rest != 0;
             rest &= rest - 1) {
            uint32_t index = 64 * z + lowest_bit(rest);
            karst_write_brick(writer, index, chunk_brick(writer->base, index));
        }
    }
    return start;
}

// Copies the scratch bytes from `start` on to `offset` in one of the chunk's pages, and fills in
// the chunk's slots.
static void place(const karst_writer *writer, size_t start, karst_chunk *chunk, uint32_t page,
                  size_t offset) {
    if (writer->bytes.count != start) {
        memcpy(chunk->pages[page]->bytes + offset, writer->bytes.items + start,
               writer->bytes.count - start);
    }
    const karst_chunk *base = writer->base;
    if (base && !chunk_is_uniform(base)) {
        memcpy(chunk->slots, base->slots, sizeof writer->slots);
    } else {
        uint32_t slot = base ? base->slots[0] : KARST_AIR;
        UNROLLED
        for (size_t i = 0; i < CHUNK_BRICKS; i++) {
            chunk->slots[i] = slot;
        }
    }
    uint32_t move = (page << SLOT_PAGE_SHIFT) + (uint32_t)offset - (uint32_t)start;
    for (size_t i = 0; i < writer->count; i++) {
        uint32_t slot = writer->slots[writer->order[i]];
        chunk->slots[writer->order[i]] = slot + (slot >> 31) * move;
    }
}

static bool pack(karst_writer *writer, karst_chunk *chunk) {
    size_t start = gather_all(writer);
    size_t size = writer->bytes.count - start;
    chunk->pages[PAGE_BASE] = size != 0 ? karst_page_allocate(writer->heap, size) : NULL;
    if (writer->failure != KARST_OK || (size != 0 && !chunk->pages[PAGE_BASE])) {
        return false;
    }
    place(writer, start, chunk, PAGE_BASE, 0);
    return true;
}

static karst_page *share_page(karst_page *page) {
    if (page) {
        counter_add(&page->references, 1);
    }
    return page;
}

// Gives a chunk its pages and slots. False if memory ran out.
static bool lay_out(karst_writer *writer, karst_chunk *chunk) {
    const karst_chunk *base = writer->base;
    // Sharing is not worth it once most of the base page would be dead weight.
    if (!base || writer->base_bytes == 0 ||
        writer->base_bytes < base->pages[PAGE_BASE]->capacity / 4) {
        return pack(writer, chunk);
    }
    size_t size = writer->bytes.count;
    karst_page *patch = base->pages[PAGE_PATCH];
    size_t offset = patch ? (size_t)counter_add(&patch->used, (int64_t)size) : 0;
    if (patch && offset + size > patch->capacity) {
        return pack(writer, chunk);
    }
    if (patch || size == 0) {
        share_page(patch);
    } else {
        size_t room = MIN(EDITS_PER_PATCH * size, MAX(writer->brick_bytes, SMALL_PATCH));
        patch = karst_page_allocate(writer->heap, MAX(size, room));
        if (!patch) {
            return false;
        }
        patch->used = (karst_atomic){(int64_t)size};
    }
    chunk->pages[PAGE_BASE] = share_page(base->pages[PAGE_BASE]);
    chunk->pages[PAGE_PATCH] = patch;
    place(writer, 0, chunk, PAGE_PATCH, offset);
    return true;
}

static bool is_uniform(const karst_writer *writer) {
    karst_material first = current_brick(writer, 0).uniform;
    uint32_t index = 0;
    while (writer->brick_bytes == 0 && index < CHUNK_BRICKS &&
           current_brick(writer, index).uniform == first) {
        index++;
    }
    return index == CHUNK_BRICKS;
}

static karst_chunk *make_chunk(karst_writer *writer) {
    if (is_uniform(writer)) {
        return karst_chunk_uniform(writer->heap, current_brick(writer, 0).uniform);
    }
    karst_chunk *chunk = karst_chunk_allocate(writer->heap, false);
    if (!chunk || !lay_out(writer, chunk)) {
        karst_chunk_release(chunk);
        return NULL;
    }
    chunk->occupied = writer->occupied;
    chunk->materials = writer->materials;
    chunk->brick_bytes = (uint32_t)writer->brick_bytes;
    return chunk;
}

karst_result karst_writer_check(const karst_writer *writer) {
    return writer->failure == KARST_OK ? KARST_OK : FAIL(writer->failure, "%s", writer->reason);
}

karst_result karst_writer_finish(karst_writer *writer, karst_chunk **chunk) {
    *chunk = NULL;
    TRY(karst_writer_check(writer));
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

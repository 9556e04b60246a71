// Chunks: 8³ bricks that never change once they are shared. An edit makes a new chunk, which shares
// its unchanged bricks with the old one, so a reference to a chunk is a snapshot that any thread
// may read without a lock.
#ifndef KARST_VOXEL_CHUNK_H
#define KARST_VOXEL_CHUNK_H

#include "base/map.h"
#include "voxel/brick.h"

// Brick bytes that several versions of a chunk share. Bytes are added, and never changed.
typedef struct karst_page {
    karst_atomic references;
    karst_atomic used;
    size_t capacity;
    _Alignas(BRICK_ALIGNMENT) uint8_t bytes[];
} karst_page;

// Up to here, a coarse chunk is reduced whole from full detail, and keeps its very distances.
enum { LAST_REDUCED_LEVEL = 2 };

// A chunk is made with its bricks packed on the base page. Edits add bricks to the patch page, and
// the edit that finds it full packs a new base.
enum { PAGE_BASE, PAGE_PATCH, PAGE_COUNT };

// A slot is a uniform brick's material, or SLOT_MIXED with a page and a byte offset in it.
#define SLOT_MIXED 0x80000000U
#define SLOT_PAGE_SHIFT 30
#define SLOT_OFFSET_MASK 0x3FFFFFFFU

typedef struct karst_chunk {
    karst_atomic references;
    karst_heap *heap;
    uint64_t version;    // Given by the store.
    uint64_t drift;      // The chunk's hash minus that of the generated chunk.
    karst_mask occupied; // The bricks that are not all air.
    uint64_t materials;  // The material_bit() of each that it holds, or held before an edit.
    karst_page *pages[PAGE_COUNT];
    uint32_t brick_bytes; // The sum over the slots, though equal bricks may share their bytes.
    uint16_t slot_mask;   // 511, or 0 for a uniform chunk, which has one slot.
    bool edited;          // It cannot be had from the generator again.
    uint32_t slots[];
} karst_chunk;

static inline uint64_t material_bit(karst_material material) {
    return (uint64_t)1 << material % 64;
}

static inline karst_brick chunk_brick(const karst_chunk *chunk, uint32_t index) {
    uint32_t slot = chunk->slots[index & chunk->slot_mask];
    if (!(slot & SLOT_MIXED)) {
        return brick_uniform((karst_material)slot);
    }
    const karst_page *page = chunk->pages[slot >> SLOT_PAGE_SHIFT & 1];
    return (karst_brick){(const karst_brick_data *)(page->bytes + (slot & SLOT_OFFSET_MASK)), 0};
}

static inline bool chunk_is_uniform(const karst_chunk *chunk) {
    return chunk->slot_mask == 0;
}

// The material of a voxel, from the low six bits of each coordinate.
static inline karst_material chunk_get(const karst_chunk *chunk, karst_int3 voxel) {
    karst_brick brick = chunk_brick(chunk, place_index(int3_shift_down(voxel, BRICK_SHIFT)));
    return brick_get(brick, place_index(voxel));
}

typedef ARRAY(karst_int3) karst_places;
typedef ARRAY(karst_chunk_key) karst_chunk_keys;

static inline karst_chunk_key chunk_key(karst_int3 at, int32_t level) {
    return (karst_chunk_key){at.x, at.y, at.z, level};
}

static inline karst_int3 chunk_key_place(karst_chunk_key key) {
    return (karst_int3){key.x, key.y, key.z};
}

// For a map whose keys are chunk_key()s of chunks, bricks or blocks.
static inline karst_int3 map_place_at(const karst_map *map, size_t index) {
    return chunk_key_place(*(const karst_chunk_key *)map_key_at(map, index));
}

// The chunk's cells, in cells of its own level.
static inline karst_box chunk_key_cells(karst_chunk_key key) {
    return box_cube(int3_scale(chunk_key_place(key), KARST_CHUNK_SIZE), KARST_CHUNK_SIZE);
}

// The chunk's voxels.
static inline karst_box chunk_key_voxels(karst_chunk_key key) {
    return box_scale(chunk_key_cells(key), 1 << key.level);
}

// Each of these gives the caller one reference, or NULL if memory ran out.
karst_chunk *karst_chunk_uniform(karst_heap *heap, karst_material material);
karst_chunk *karst_chunk_retain(const karst_chunk *chunk);

// Gives up a reference. NULL is allowed.
void karst_chunk_release(const karst_chunk *chunk);

// The memory that the chunk keeps alive.
size_t karst_chunk_bytes(const karst_chunk *chunk);

// For the writer: a chunk with unset slots and no pages, and an empty page.
karst_chunk *karst_chunk_allocate(karst_heap *heap, bool uniform);
karst_page *karst_page_allocate(karst_heap *heap, size_t capacity);

#endif

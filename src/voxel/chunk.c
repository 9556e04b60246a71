// The lifetime of chunks and of their pages.
#include "voxel/chunk.h"

static size_t head_bytes(bool uniform) {
    return sizeof(karst_chunk) + (uniform ? 1 : CHUNK_BRICKS) * sizeof(uint32_t);
}

static size_t page_bytes(size_t capacity) {
    return sizeof(karst_page) + capacity;
}

karst_page *karst_page_allocate(karst_heap *heap, size_t capacity) {
    karst_page *page = karst_allocate(heap, page_bytes(capacity));
    if (page) {
        *page = (karst_page){.references = {1}, .capacity = capacity};
    }
    return page;
}

karst_chunk *karst_chunk_allocate(karst_heap *heap, bool uniform) {
    karst_chunk *chunk = karst_allocate(heap, head_bytes(uniform));
    if (chunk) {
        *chunk = (karst_chunk){
            .references = {1}, .heap = heap, .slot_mask = uniform ? 0 : CHUNK_BRICKS - 1};
    }
    return chunk;
}

karst_chunk *karst_chunk_uniform(karst_heap *heap, karst_material material) {
    karst_chunk *chunk = karst_chunk_allocate(heap, true);
    if (chunk) {
        chunk->occupied = mask_all(material != KARST_AIR);
        chunk->materials = material == KARST_AIR ? 0 : material_bit(material);
        chunk->slots[0] = material;
    }
    return chunk;
}

karst_chunk *karst_chunk_retain(const karst_chunk *chunk) {
    karst_chunk *shared = (karst_chunk *)chunk;
    counter_add(&shared->references, 1);
    return shared;
}

void karst_chunk_release(const karst_chunk *chunk) {
    karst_chunk *shared = (karst_chunk *)chunk;
    if (!shared || counter_add(&shared->references, -1) != 1) {
        return;
    }
    for (int i = 0; i < PAGE_COUNT; i++) {
        karst_page *page = shared->pages[i];
        if (page && counter_add(&page->references, -1) == 1) {
            karst_release(shared->heap, page, page_bytes(page->capacity));
        }
    }
    karst_release(shared->heap, shared, head_bytes(chunk_is_uniform(shared)));
}

size_t karst_chunk_bytes(const karst_chunk *chunk) {
    size_t bytes = head_bytes(chunk_is_uniform(chunk));
    for (int i = 0; i < PAGE_COUNT; i++) {
        bytes += chunk->pages[i] ? page_bytes(chunk->pages[i]->capacity) : 0;
    }
    return bytes;
}

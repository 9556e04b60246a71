// Gathering scattered voxels into bricks.
#include "edit/canvas.h"

#include "base/error.h"

enum { SLAB_BYTES = 32 << 10 };

void karst_canvas_init(karst_canvas *canvas, karst_heap *heap, size_t limit) {
    *canvas = (karst_canvas){.heap = heap, .limit = limit, .slabs.slab_size = SLAB_BYTES};
    karst_map_init(&canvas->sheets, heap, sizeof(karst_canvas_chunk *));
}

void karst_canvas_release(karst_canvas *canvas) {
    karst_slabs_clear(canvas->heap, &canvas->slabs, 0);
    karst_map_release(&canvas->sheets);
}

static karst_result cut_zeroed(karst_canvas *canvas, size_t size, void **block) {
    karst_slabs *slabs = &canvas->slabs;
    if (slabs->left < size && slabs->used >= canvas->limit / SLAB_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "its voxels are spread over more than %zu MiB",
                    canvas->limit >> 20);
    }
    TRY(slabs_cut(canvas->heap, slabs, size, block));
    memset(*block, 0, size);
    return KARST_OK;
}

karst_result karst_canvas_sheet(karst_canvas *canvas, karst_int3 chunk,
                                karst_canvas_chunk **sheet) {
    karst_chunk_key key = chunk_key(chunk, 0);
    karst_canvas_chunk **found = karst_map_find(&canvas->sheets, &key);
    if (!found) {
        void *block;
        TRY(karst_map_reserve(&canvas->sheets, 1));
        TRY(cut_zeroed(canvas, sizeof **sheet, &block));
        found = karst_map_put(&canvas->sheets, &key);
        *found = block;
    }
    *sheet = *found;
    return KARST_OK;
}

karst_result karst_canvas_brick(karst_canvas *canvas, karst_canvas_chunk *sheet, uint32_t index) {
    void *block = sheet->bricks[index];
    if (!block) {
        TRY(cut_zeroed(canvas, BRICK_VOXELS * sizeof(karst_material), &block));
    }
    sheet->bricks[index] = block;
    return KARST_OK;
}

karst_result karst_canvas_put(karst_canvas *canvas, karst_int3 at, karst_material entry) {
    karst_canvas_chunk *sheet;
    uint32_t index = place_index(int3_shift_down(at, BRICK_SHIFT));
    TRY(karst_canvas_sheet(canvas, int3_shift_down(at, CHUNK_SHIFT), &sheet));
    TRY(karst_canvas_brick(canvas, sheet, index));
    sheet->bricks[index][place_index(at)] = entry;
    return KARST_OK;
}

karst_result karst_canvas_print(const karst_canvas *canvas, karst_prefab *prefab) {
    karst_writer *writer;
    karst_result result = karst_writer_create(&prefab->heap, &writer);
    for (size_t i = 0; i < canvas->sheets.count && result == KARST_OK; i++) {
        const karst_chunk_key *key = map_key_at(&canvas->sheets, i);
        const karst_canvas_chunk *sheet = *(karst_canvas_chunk **)map_value_at(&canvas->sheets, i);
        karst_writer_begin(writer, NULL);
        for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
            if (sheet->bricks[index]) {
                karst_write_voxels(writer, index, sheet->bricks[index]);
            }
        }
        result = karst_prefab_add_chunk(prefab, chunk_key_place(*key), writer);
    }
    karst_writer_destroy(writer);
    return result;
}

karst_result karst_describe_from_prefab(void *context, karst_material entry,
                                        karst_material_desc *desc) {
    const karst_prefab *original = context;
    *desc = original->materials.items[karst_prefab_find_entry(original, entry)];
    return KARST_OK;
}

karst_result karst_canvas_copy(const karst_canvas *canvas, const karst_prefab *original,
                               karst_prefab **prefab) {
    karst_prefab *made;
    TRY(karst_prefab_begin(&original->heap.allocator, &made));
    karst_result result = karst_canvas_print(canvas, made);
    if (result == KARST_OK) {
        result = karst_prefab_finish(made, karst_describe_from_prefab, (void *)original);
    }
    return karst_prefab_hand_over(result, made, prefab);
}

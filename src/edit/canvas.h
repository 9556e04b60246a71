// A canvas takes single voxels in any order, anywhere, and then becomes a prefab's chunks.
#ifndef KARST_EDIT_CANVAS_H
#define KARST_EDIT_CANVAS_H

#include "base/slabs.h"
#include "edit/prefab.h"

// A chunk of the canvas: for each brick, its 512 voxels or NULL.
typedef struct karst_canvas_chunk {
    karst_material *bricks[CHUNK_BRICKS];
} karst_canvas_chunk;

typedef struct karst_canvas {
    karst_heap *heap;
    size_t limit;
    karst_map sheets;
    karst_slabs slabs; // Sheets and bricks are cut from these.
} karst_canvas;

// Drawing fails with KARST_ERROR_LIMIT once it has taken `limit` bytes.
void karst_canvas_init(karst_canvas *canvas, karst_heap *heap, size_t limit);
void karst_canvas_release(karst_canvas *canvas);

// These two make what is not there yet, as air. Neither ever moves.
karst_result karst_canvas_sheet(karst_canvas *canvas, karst_int3 chunk, karst_canvas_chunk **sheet);
karst_result karst_canvas_brick(karst_canvas *canvas, karst_canvas_chunk *sheet, uint32_t index);

// Sets one voxel.
karst_result karst_canvas_put(karst_canvas *canvas, karst_int3 at, karst_material entry);

// A karst_palette_source whose context is another prefab.
karst_result karst_describe_from_prefab(void *context, karst_material entry,
                                        karst_material_desc *desc);

// Makes a prefab of a canvas that holds the entries of `original`, with its palette and allocator.
karst_result karst_canvas_copy(const karst_canvas *canvas, const karst_prefab *original,
                               karst_prefab **prefab);

// Adds the canvas's chunks to a prefab that has been begun.
karst_result karst_canvas_print(const karst_canvas *canvas, karst_prefab *prefab);

#endif

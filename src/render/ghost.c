// A stamp as the brush preview shows it. A cell shows if any voxel in it is solid, so that thin
// parts of a large prefab are not lost.
#include "render/ghost.h"

#include "base/error.h"
#include "edit/orientation.h"
#include "edit/prefab.h"

enum { MOST_CELLS = 64 }; // Along a side.

typedef struct sketch {
    const karst_prefab *prefab;
    karst_orientation turn;
    karst_int3 low; // Of the turned prefab's bounds.
    uint32_t shift;
    karst_box grid;
    uint32_t *cells;
} sketch;

static void mark(const sketch *work, karst_int3 voxel, uint32_t colour) {
    karst_box place = box_from(box_cube(voxel, 1), work->prefab->origin);
    place = box_from(karst_orient_box(work->turn, place), work->low);
    work->cells[box_index(work->grid, int3_shift_down(place.min, (int)work->shift))] = colour;
}

static void mark_layer(const sketch *work, karst_int3 corner, karst_mask voxels,
                       karst_material entry) {
    const karst_material_desc *desc =
        &work->prefab->materials.items[karst_prefab_find_entry(work->prefab, entry)];
    if (is_hollow(desc)) {
        return;
    }
    uint32_t colour = 0xFF000000U | (uint32_t)desc->colour[2] << 16 |
                      (uint32_t)desc->colour[1] << 8 | desc->colour[0];
    // Where cells are as large as bricks, one voxel stands for them all.
    FOR_EACH_BIT (place, &voxels) {
        mark(work, int3_add(corner, place_at(place)), colour);
        if (work->shift >= BRICK_SHIFT) {
            return;
        }
    }
}

static void mark_all(const sketch *work) {
    for (size_t i = 0; i < prefab_chunk_count(work->prefab); i++) {
        karst_int3 at;
        const karst_chunk *chunk = prefab_nth_chunk(work->prefab, i, &at);
        for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
            karst_brick brick = chunk_brick(chunk, index);
            for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
                mark_layer(work, brick_corner(at, index), brick_layer_voxels(brick, layer),
                           brick_layer_material(brick, layer));
            }
        }
    }
}

static karst_result upload(karst_ghost *ghost, karst_gpu *gpu, karst_heap *heap, sketch work) {
    size_t bytes = (size_t)box_volume(work.grid) * sizeof *work.cells;
    TRY(karst_gpu_provide(gpu, &ghost->cells, bytes, "the stamp's preview"));
    work.cells = karst_allocate(heap, bytes);
    if (!work.cells) {
        return FAIL_MEMORY();
    }
    memset(work.cells, 0, bytes);
    mark_all(&work);
    karst_result result = karst_gpu_write(gpu, ghost->cells.buffer, 0, work.cells, bytes);
    karst_gpu_barrier(gpu);
    karst_release(heap, work.cells, bytes);
    return result;
}

karst_result karst_ghost_follow(karst_ghost *ghost, karst_gpu *gpu, karst_heap *heap,
                                const karst_op *stamp) {
    karst_placement placement = stamp->placement;
    placement.at = int3_splat(0);
    if (ghost->prefab == stamp->prefab && ghost->placement.rotation == placement.rotation &&
        ghost->placement.keeps_air == placement.keeps_air) {
        return KARST_OK;
    }
    karst_ghost_release(ghost);
    karst_box box;
    TRY(karst_placement_bounds(stamp->prefab, placement, &box));
    karst_int3 size = int3_subtract(box.max, box.min);
    sketch work = {stamp->prefab, karst_orientation_of(placement.rotation), .low = box.min};
    while (MAX(size.x, MAX(size.y, size.z)) > MOST_CELLS << work.shift) {
        work.shift++;
    }
    work.grid = box_coarsen((karst_box){.max = size}, (int)work.shift);
    TRY(upload(ghost, gpu, heap, work));
    *ghost = (karst_ghost){karst_prefab_retain(stamp->prefab), placement, work.shift, ghost->cells};
    return KARST_OK;
}

void karst_ghost_release(karst_ghost *ghost) {
    karst_prefab_release(ghost->prefab);
    ghost->prefab = NULL;
}

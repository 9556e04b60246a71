// Staging whole ops: the walk over the chunks and bricks that they touch.
#include "edit/stage.h"

#include "base/error.h"
#include "edit/mould.h"
#include "edit/op.h"

#include <string.h>

// Whether an op has nothing to do in a brick, whatever its shape.
static bool is_idle(const karst_editor *editor, const karst_op *op, karst_brick brick) {
    if (brick.data) {
        return false;
    }
    if (brick.uniform == KARST_AIR) {
        return op->material == KARST_AIR || op->mode == KARST_PAINT;
    }
    bool may_displace = material_is_liquid(&editor->store->materials, brick.uniform);
    return brick.uniform == op->material || (op->mode == KARST_FILL && !may_displace);
}

// The voxels of a cut that the op's mode applies to, with its material.
static ALWAYS_INLINE karst_layer wanted_layer(const karst_editor *editor, const karst_op *op,
                                              const karst_cut *cut, karst_brick old) {
    karst_layer layer = {cut->voxels, op->material};
    if (op->mode == KARST_FILL || op->mode == KARST_PAINT) {
        karst_mask solid = brick_solid(old);
        if (stage_displaces(editor, op)) {
            karst_mask wet = karst_brick_wet_voxels(&editor->store->materials, old);
            solid = mask_without(&solid, &wet);
        }
        layer.voxels = op->mode == KARST_FILL ? mask_without(&layer.voxels, &solid)
                                              : mask_and(&layer.voxels, &solid);
    }
    return layer;
}

// The reference for a shape's part in one brick of the open chunk.
static void stage_cut(karst_editor *editor, const karst_op *op, const karst_cut *cut) {
    karst_brick old = chunk_brick(editor->before, cut->brick);
    if (!is_idle(editor, op, old)) {
        karst_layer layer = wanted_layer(editor, op, cut, old);
        karst_editor_write(editor, cut->brick, &layer, 1);
    }
}

static void stage_smooth_cut(karst_editor *editor, const karst_op *op, const karst_cut *cut,
                             const int8_t *skin) {
    karst_brick old = chunk_brick(editor->before, cut->brick);
    int8_t distances[BRICK_VOXELS];
    editor_read_ground(editor, cut->brick, distances);
    if (!material_is_liquid(&editor->store->materials, op->material)) {
        merge_skin(op, skin, distances);
    } else if (op->mode == KARST_REPLACE) {
        merge_skin(&(karst_op){.mode = KARST_CARVE}, skin, distances);
        editor->held_back = true; // The ground recedes, even if no voxel turns to liquid.
    }
    karst_layer layer = wanted_layer(editor, op, cut, old);
    karst_editor_reshape(editor, cut->brick, &layer, 1, distances);
}

void karst_stage_cuts(karst_editor *editor, const karst_op *op, size_t count) {
#ifdef KARST_X86_64
    if (editor->simd >= SIMD_AVX2 && op->mode != KARST_PAINT) {
        count = karst_stage_plain_cuts_avx2(editor, op, count);
    }
#endif
    for (size_t i = 0; i < count; i++) {
        stage_cut(editor, op, &editor->cuts[i]);
    }
}

// A small op spends much of its time waiting for chunks that are not in the cache. Asking for them
// all first lets those waits overlap.
static void prefetch_chunks(const karst_store *store, karst_box chunks) {
    enum { MOST_CHUNKS = 8, CACHE_LINE = 64 };
    const karst_chunk *found[MOST_CHUNKS];
    size_t count = 0;
    if (box_volume(chunks) > MOST_CHUNKS) {
        return;
    }
    FOR_EACH_IN_BOX (at, chunks) {
        found[count] = store_find(store, chunk_key(at, 0));
        PREFETCH(found[count]);
        count += found[count] != NULL;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t slot = 0; slot <= found[i]->slot_mask; slot += CACHE_LINE / sizeof(uint32_t)) {
            PREFETCH(&found[i]->slots[slot]);
        }
        PREFETCH(found[i]->pages[PAGE_BASE]);
        PREFETCH(found[i]->pages[PAGE_PATCH]);
    }
}

static void stage_measured_brick(karst_editor *editor, const karst_op *op, karst_ruler *ruler,
                                 karst_int3 at) {
    karst_cut cut;
    cut.brick = place_index(at);
    int8_t skin[BRICK_VOXELS];
    if (is_idle(editor, op, chunk_brick(editor->before, cut.brick)) ||
        !karst_ruler_measure(ruler, int3_scale(at, KARST_BRICK_SIZE), &cut.voxels, skin)) {
        return;
    }
    if (ruler->reach == 0) {
        stage_cut(editor, op, &cut);
        return;
    }
#ifdef KARST_X86_64
    if (editor->simd >= SIMD_AVX2 && karst_stage_smooth_cut_avx2(editor, op, &cut, skin)) {
        return;
    }
#endif
    stage_smooth_cut(editor, op, &cut, skin);
}

static karst_result stage_measured_chunks(karst_editor *editor, const karst_op *op,
                                          karst_ruler *ruler) {
    karst_box chunks = store_chunks_in(editor->store, ruler->outer.bounds);
    prefetch_chunks(editor->store, chunks);
    FOR_EACH_IN_BOX (chunk, chunks) {
        if (!stencil_touches_chunk(&ruler->outer, chunk)) {
            continue;
        }
        TRY(karst_editor_open(editor, chunk));
        if ((chunk_is_uniform(editor->before) &&
             is_idle(editor, op, chunk_brick(editor->before, 0))) ||
            !karst_ruler_enter(ruler, chunk)) {
            continue;
        }
        karst_box bricks = bricks_in(chunk, ruler->outer.bounds);
        FOR_EACH_IN_BOX (at, bricks) {
            stage_measured_brick(editor, op, ruler, at);
        }
        TRY(karst_editor_close(editor));
    }
    return KARST_OK;
}

// Stages a field, or an op that needs the distances from its shape.
static karst_result stage_measured(karst_editor *editor, const karst_op *op, int32_t halo) {
    karst_ruler ruler;
    TRY(karst_ruler_open(&ruler, editor->store->heap, op, halo, editor->simd));
    karst_result result = op_is_mould(op) ? karst_stage_mould(editor, op, &ruler)
                                          : stage_measured_chunks(editor, op, &ruler);
    karst_ruler_close(&ruler);
    return result;
}

karst_result karst_stage_shape(karst_editor *editor, const karst_op *op) {
    if (op->shape == KARST_SHAPE_BLAST) {
        return karst_stage_blast(editor, op);
    }
    karst_stencil stencil;
    karst_stencil_init(&stencil, op, editor->simd);
    TRY(karst_materials_check(&editor->store->materials, op->material));
    TRY(karst_op_check_meets(editor->store, stencil.bounds));
    editor->displaces = stage_displaces(editor, op);
    int32_t halo = karst_op_halo(op, editor->store->is_smooth);
    if (halo != 0 || op->field) {
        return box_is_empty(stencil.bounds) ? KARST_OK : stage_measured(editor, op, halo);
    }
    karst_box chunks = store_chunks_in(editor->store, stencil.bounds);
    prefetch_chunks(editor->store, chunks);
    FOR_EACH_IN_BOX (chunk, chunks) {
        if (!stencil_touches_chunk(&stencil, chunk)) {
            continue;
        }
        TRY(karst_editor_open(editor, chunk));
        if (chunk_is_uniform(editor->before) &&
            is_idle(editor, op, chunk_brick(editor->before, 0))) {
            continue;
        }
        karst_stage_cuts(
            editor, op,
            karst_stencil_cut_bricks(&stencil, bricks_in(chunk, stencil.bounds), editor->cuts));
        TRY(karst_editor_close(editor));
    }
    return KARST_OK;
}

size_t karst_want_voxels(karst_editor *editor, karst_box box, const karst_material *voxels,
                         karst_int3 at) {
    karst_int3 corner = int3_scale(at, KARST_BRICK_SIZE);
    karst_box rows = box_intersection(box, box_cube(corner, KARST_BRICK_SIZE));
    karst_layer *layers = editor->wanted;
    layers[0] = (karst_layer){mask_of_box(box_from(rows, corner)), KARST_AIR};

    karst_material dense[BRICK_VOXELS] = {0};
    size_t row_bytes = (size_t)(rows.max.x - rows.min.x) * sizeof *voxels;
    rows.max.x = rows.min.x + 1;
    FOR_EACH_IN_BOX (start, rows) {
        memcpy(&dense[place_index(start)], &voxels[box_index(box, start)], row_bytes);
    }
    size_t count = 1 + karst_brick_split(dense, layers + 1);
    for (size_t i = 1; i < count; i++) {
        layers[0].voxels = mask_without(&layers[0].voxels, &layers[i].voxels);
    }
    return count;
}

karst_result karst_stage_voxels(karst_editor *editor, karst_box box, const karst_material *voxels) {
    TRY(karst_op_check_meets(editor->store, box));
    karst_box chunks = store_chunks_in(editor->store, box);
    FOR_EACH_IN_BOX (chunk, chunks) {
        TRY(karst_editor_open(editor, chunk));
        karst_box bricks = bricks_in(chunk, box);
        FOR_EACH_IN_BOX (at, bricks) {
            size_t count = karst_want_voxels(editor, box, voxels, at);
            TRY(karst_materials_check(&editor->store->materials,
                                      editor->wanted[count - 1].material));
            karst_editor_write(editor, place_index(at), editor->wanted, count);
        }
        TRY(karst_editor_close(editor));
    }
    return KARST_OK;
}

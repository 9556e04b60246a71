// Removing what is in a box, and leaving a share of it as rubble.
#include "edit/stage.h"
#include "sim/sim.h"

static bool stays(const karst_store *store, karst_material material) {
    return material == KARST_AIR || material_entry(&store->materials, material)->desc.flags &
                                        (KARST_MATERIAL_LIQUID | KARST_MATERIAL_INDESTRUCTIBLE);
}

// What each material is owed is carried from column to column, so it is rounded only once.
static void demolish_column(const karst_store *store, karst_box box, karst_int3 at, uint32_t share,
                            uint8_t *owed, karst_material *voxels) {
    karst_int3 pile = at;
    const karst_chunk *chunk = NULL;
    for (; at.y < box.max.y; at.y++) {
        if (!chunk || (at.y & (KARST_CHUNK_SIZE - 1)) == 0) {
            chunk = store_find(store, chunk_key(int3_shift_down(at, CHUNK_SHIFT), 0));
        }
        karst_material material = chunk_get(chunk, at);
        voxels[box_index(box, at)] = KARST_AIR;
        if (stays(store, material)) {
            voxels[box_index(box, at)] = material;
            pile.y = material == KARST_AIR ? pile.y : at.y + 1;
            continue;
        }
        uint32_t sum = owed[material] + share;
        owed[material] = (uint8_t)(sum % KARST_FIXED_ONE);
        if (sum >= KARST_FIXED_ONE) {
            voxels[box_index(box, pile)] = material;
            pile.y++;
        }
    }
}

// In a smooth world
// ---------------------------------------------------------------------------------

static karst_result find_rubble(karst_editor *editor, karst_box box, const karst_material *voxels,
                                karst_masks *rubble) {
    karst_box bricks = box_coarsen(box, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        for (size_t i = karst_want_voxels(editor, box, voxels, at); i-- > 0;) {
            const karst_layer *layer = &editor->wanted[i];
            TRY(stays(editor->store, layer->material)
                    ? KARST_OK
                    : karst_masks_add(rubble, at, &layer->voxels));
        }
    }
    return KARST_OK;
}

// Air that was there before keeps its distance from what stays, unless the rubble is nearer.
static void stage_rounded(karst_editor *editor, karst_box box, const karst_material *voxels,
                          const karst_masks *rubble, karst_int3 at) {
    karst_brick old = chunk_brick(editor->before, place_index(at));
    int8_t distances[BRICK_VOXELS], rounded[BRICK_VOXELS];
    editor_read_ground(editor, place_index(at), distances);
    karst_masks_round_off(rubble, at, rounded);
    size_t count = karst_want_voxels(editor, box, voxels, at);
    karst_mask was_solid = brick_solid(old), open = masks_get(rubble, at);
    open = mask_or(&open, &editor->wanted[0].voxels);
    FOR_EACH_BIT (voxel, &open) {
        if (mask_get(&was_solid, voxel) || rounded[voxel] < distances[voxel]) {
            distances[voxel] = rounded[voxel];
        }
    }
    karst_editor_reshape(editor, place_index(at), editor->wanted, count, distances);
}

static karst_result stage_smooth(karst_editor *editor, karst_box box, const karst_material *voxels,
                                 karst_masks *rubble) {
    TRY(find_rubble(editor, box, voxels, rubble));
    karst_box chunks = store_chunks_in(editor->store, box);
    FOR_EACH_IN_BOX (chunk, chunks) {
        TRY(karst_editor_open(editor, chunk));
        karst_box bricks = bricks_in(chunk, box);
        FOR_EACH_IN_BOX (at, bricks) {
            stage_rounded(editor, box, voxels, rubble, at);
        }
        TRY(karst_editor_close(editor));
    }
    return KARST_OK;
}

// The op ------------------------------------------------------------------------------------------

karst_result karst_stage_demolition(karst_editor *editor, karst_box box, uint32_t share) {
    const karst_store *store = editor->store;
    TRY(karst_op_check_meets(store, box));
    box = box_intersection(box, store->bounds);
    karst_box chunks = store_chunks_in(store, box);
    FOR_EACH_IN_BOX (at, chunks) {
        TRY(store_find(store, chunk_key(at, 0)) ? KARST_OK
                                                : karst_fail_not_loaded(chunk_key(at, 0)));
    }
    if (box_is_empty(box)) {
        return KARST_OK;
    }
    size_t count = (size_t)box_volume(box);
    size_t bytes = count * sizeof(karst_material) + store->materials.count;
    karst_material *voxels = karst_allocate(store->heap, bytes);
    if (!voxels) {
        return FAIL_MEMORY();
    }
    uint8_t *owed = memset(voxels + count, KARST_FIXED_ONE / 2, store->materials.count);
    karst_box floor = {box.min, {box.max.x, box.min.y + 1, box.max.z}};
    FOR_EACH_IN_BOX (at, floor) {
        demolish_column(store, box, at, share, owed, voxels);
    }
    karst_masks rubble;
    masks_init(&rubble, store->heap);
    karst_result result = store->is_smooth ? stage_smooth(editor, box, voxels, &rubble)
                                           : karst_stage_voxels(editor, box, voxels);
    karst_map_release(&rubble);
    karst_release(store->heap, voxels, bytes);
    return result;
}

// Removing what is in a box, and leaving a share of it as rubble.
#include "edit/stage.h"
#include "sim/sim.h"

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
        uint32_t flags = material_entry(&store->materials, material)->desc.flags;
        bool stays = material == KARST_AIR ||
                     flags & (KARST_MATERIAL_LIQUID | KARST_MATERIAL_INDESTRUCTIBLE);
        voxels[box_index(box, at)] = stays ? material : KARST_AIR;
        if (stays) {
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
    karst_result result = karst_stage_voxels(editor, box, voxels);
    karst_release(store->heap, voxels, bytes);
    return result;
}

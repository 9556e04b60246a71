// The bricks that a blast's front comes near, and how slow each of their voxels is to cross.
#include "base/error.h"
#include "edit/blast_front.h"
#include "voxel/liquid.h"

static uint16_t slowness_of(const karst_editor *editor, karst_material material) {
    const karst_material_desc *desc = &material_entry(&editor->store->materials, material)->desc;
    if (material == KARST_AIR || desc->flags & KARST_MATERIAL_LIQUID) {
        return AIR_SLOWNESS;
    }
    return material_resists(editor, material, editor->power)
               ? SHUT
               : (uint16_t)(MIN(desc->hardness, SHUT - AIR_SLOWNESS) + AIR_SLOWNESS);
}

static void fill_brick(uint16_t *values, uint16_t value) {
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        values[voxel] = value;
    }
}

static void paint_layer(const karst_mask *voxels, uint16_t slowness, uint16_t *restrict values) {
    static const uint16_t bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                      256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    for (size_t run = 0; run < BRICK_VOXELS / 16; run++, values += 16) {
        const uint16_t held = (uint16_t)(voxels->words[run / 4] >> run % 4 * 16);
        for (size_t i = 0; i < 16; i++) {
            values[i] |= (uint16_t)(-((held & bits[i]) == bits[i]) & slowness);
        }
    }
}

static karst_result find_slowness(karst_front *work, karst_blast_brick *brick) {
    const karst_brick stored = brick->stored;
    karst_blast *blast = work->blast;
    uint32_t *shared = &work->shared[stored.uniform % COUNT_OF(work->shared)];
    const uint16_t uniform = slowness_of(work->editor, stored.uniform);
    if (!stored.data && *shared != 0 && blast->slowness.items[*shared - 1] == uniform) {
        brick->slowness = *shared - 1;
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(work->heap, &blast->slowness, blast->slowness.count + BRICK_VOXELS));
    brick->slowness = (uint32_t)blast->slowness.count;
    blast->slowness.count += BRICK_VOXELS;
    uint16_t *values = blast->slowness.items + brick->slowness;
    fill_brick(values, stored.data ? 0 : uniform);
    if (!stored.data) {
        *shared = brick->slowness + 1;
        return KARST_OK;
    }
    const karst_mask all = mask_all(true), air = mask_without(&all, &stored.data->solid);
    paint_layer(&air, AIR_SLOWNESS, values);
    for (uint32_t layer = 0; layer < brick_layer_count(stored); layer++) {
        const karst_mask voxels = brick_layer_voxels(stored, layer);
        paint_layer(&voxels, slowness_of(work->editor, brick_layer_material(stored, layer)),
                    values);
    }
    return KARST_OK;
}

// Outside the world there is air.
karst_result karst_front_enter(karst_front *work, karst_int3 at, karst_blast_brick **brick) {
    karst_blast *blast = work->blast;
    *brick = blast_brick(blast, at);
    if (*brick) {
        return KARST_OK;
    }
    const karst_store *store = work->editor->store;
    karst_brick stored = brick_uniform(KARST_AIR);
    if (box_holds(store->bounds, int3_scale(at, KARST_BRICK_SIZE))) {
        karst_chunk_key key = chunk_key(int3_shift_down(at, BRICK_SHIFT), 0);
        const karst_chunk *chunk = store_find(store, key);
        if (!chunk) {
            return karst_fail_not_loaded(key);
        }
        stored = chunk_brick(chunk, place_index(at));
    }
    TRY(ARRAY_RESERVE(work->heap, &blast->near, blast->near.count + 1));
    *brick = &blast->near.items[blast->near.count++];
    blast->slots.items[box_index(blast->bricks, at)] = (uint32_t)blast->near.count;
    blast->touched = box_union(blast->touched, box_cube(at, 1));
    (*brick)->stored = stored;
    const karst_mask solid = brick_solid(stored),
                     wet = karst_brick_wet_voxels(&store->materials, stored);
    (*brick)->ground = mask_without(&solid, &wet);
    fill_brick((*brick)->arrival, NEVER);
    return find_slowness(work, *brick);
}

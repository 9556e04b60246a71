// The store as collision sees it.
#include "physics/solids.h"

const karst_chunk *karst_solids_chunk(karst_solids *solids, karst_int3 at) {
    static const karst_chunk outside;
    uint32_t entry = (uint32_t)((at.x & 1) | (at.y & 1) << 1 | (at.z & 1) << 2);
    if (!(solids->known >> entry & 1) || !int3_equal(solids->places[entry], at)) {
        bool inside = box_holds(solids->store->bounds, int3_scale(at, KARST_CHUNK_SIZE));
        solids->chunks[entry] = inside ? store_find(solids->store, chunk_key(at, 0)) : &outside;
        solids->places[entry] = at;
        solids->known |= 1U << entry;
    }
    return solids->chunks[entry];
}

karst_mask karst_solids_filter(const karst_solids *solids, karst_brick brick) {
    karst_mask solid = brick_solid(brick);
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (!solids_collides(solids, brick_layer_material(brick, layer))) {
            karst_mask passable = brick_layer_voxels(brick, layer);
            solid = mask_without(&solid, &passable);
        }
    }
    return solid;
}

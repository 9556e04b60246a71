// The store as collision sees it.
#include "physics/solids.h"

static const union {
    struct {
        uint64_t cells;
        karst_mask solid;
        uint16_t channels, palette_size;
        karst_material palette[1];
    } fields;
    karst_brick_data data;
} full = {{.solid = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                      UINT64_MAX, UINT64_MAX}},
           .palette_size = 1}};

const karst_brick_data *const karst_full_brick = &full.data;

const karst_chunk *karst_solids_look_up(const karst_store *store, int32_t x, int32_t y, int32_t z) {
    static const karst_chunk outside;
    karst_int3 at = {x, y, z};
    bool inside = box_holds(store->bounds, int3_scale(at, KARST_CHUNK_SIZE));
    return inside ? store_find(store, chunk_key(at, 0)) : &outside;
}

const karst_mask *karst_solids_filter(const karst_solids *solids, const karst_chunk *chunk,
                                      uint32_t index, karst_mask *scratch) {
    karst_brick brick = chunk_brick(chunk, index);
    *scratch = brick_solid(brick);
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        karst_material material = brick_layer_material(brick, layer);
        if (!(material_entry(&solids->store->materials, material)->desc.flags &
              KARST_MATERIAL_COLLIDES)) {
            karst_mask passable = brick_layer_voxels(brick, layer);
            *scratch = mask_without(scratch, &passable);
        }
    }
    return scratch;
}

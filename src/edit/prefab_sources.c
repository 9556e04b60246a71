// Making prefabs from plain arrays and from snapshots of a world.
#include "edit/prefab_sources.h"

#include "base/error.h"
#include "base/options.h"
#include "edit/op.h"

// Writes the part of a brick that lies in the prefab's box. `inside` is in the brick's own voxels.
typedef void (*brick_source)(const void *context, karst_int3 corner, karst_box inside,
                             karst_writer *writer, uint32_t index);

static karst_result fill_box(karst_prefab *prefab, brick_source write, const void *context) {
    karst_writer *writer;
    karst_result result = karst_writer_create(&prefab->heap, &writer);
    karst_box chunks = box_coarsen(prefab->box, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, chunks) {
        if (result != KARST_OK) {
            break;
        }
        karst_writer_begin(writer, NULL);
        karst_box bricks = box_coarsen(
            box_intersection(prefab->box, chunk_key_cells(chunk_key(at, 0))), BRICK_SHIFT);
        FOR_EACH_IN_BOX (brick, bricks) {
            karst_int3 corner = int3_scale(brick, KARST_BRICK_SIZE);
            karst_box inside = box_intersection(prefab->box, box_cube(corner, KARST_BRICK_SIZE));
            write(context, corner, box_from(inside, corner), writer, place_index(brick));
        }
        result = karst_prefab_add_chunk(prefab, at, writer);
    }
    karst_writer_destroy(writer);
    return result;
}

// Arrays ------------------------------------------------------------------------------------------

void karst_prefab_init(karst_prefab_desc *desc, size_t size) {
    const karst_prefab_desc defaults = {0};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static void write_from_array(const void *context, karst_int3 corner, karst_box inside,
                             karst_writer *writer, uint32_t index) {
    const karst_prefab_desc *desc = context;
    karst_material voxels[BRICK_VOXELS] = {KARST_AIR};
    int8_t distances[BRICK_VOXELS];
    memset(distances, KARST_DISTANCE_LIMIT, sizeof distances);
    size_t length = (size_t)(inside.max.x - inside.min.x);
    inside.max.x = inside.min.x + 1;
    FOR_EACH_IN_BOX (row, inside) {
        size_t first = box_index(desc->box, int3_add(corner, row));
        memcpy(&voxels[place_index(row)], &desc->voxels[first], length * sizeof *voxels);
        if (desc->distances) {
            memcpy(&distances[place_index(row)], &desc->distances[first], length);
        }
    }
    karst_write_voxels(writer, index, voxels);
    if (desc->distances) {
        karst_write_channel(writer, index, KARST_CHANNEL_DISTANCE, distances);
    }
}

static karst_result describe_from_array(void *context, karst_material entry,
                                        karst_material_desc *material) {
    const karst_prefab_desc *desc = context;
    if (entry > desc->palette_count) {
        return FAIL(KARST_ERROR_ARGUMENT, "a voxel holds the entry %u, and the palette has %zu",
                    entry, desc->palette_count);
    }
    return karst_material_read(karst_options_at(desc->palette, entry - 1U), material);
}

karst_result karst_prefab_create(const karst_prefab_desc *desc, karst_prefab **prefab) {
    REQUIRE(prefab);
    *prefab = NULL;
    karst_prefab_desc whole = karst_prefab_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_prefab_desc"));
    TRY(karst_op_check_box(whole.box));
    REQUIRE(whole.voxels || box_is_empty(whole.box));
    REQUIRE(whole.palette || whole.palette_count == 0);
    karst_prefab *made;
    TRY(karst_prefab_begin(whole.allocator, &made));
    made->box = whole.box;
    karst_result result = fill_box(made, write_from_array, &whole);
    result = result == KARST_OK ? karst_prefab_finish(made, describe_from_array, &whole) : result;
    return karst_prefab_hand_over(result, made, prefab);
}

// Worlds ------------------------------------------------------------------------------------------

static void write_from_region(const void *context, karst_int3 corner, karst_box inside,
                              karst_writer *writer, uint32_t index) {
    karst_mask kept = mask_of_box(inside);
    karst_write_clipped(writer, index, region_brick(context, int3_shift_down(corner, BRICK_SHIFT)),
                        &kept);
}

static karst_result describe_from_store(void *context, karst_material entry,
                                        karst_material_desc *material) {
    karst_store *store = context;
    karst_read_lock(&store->view);
    *material = material_entry(&store->materials, entry)->desc;
    karst_read_unlock(&store->view);
    return KARST_OK;
}

karst_result karst_prefab_from_region(const karst_region *region, karst_store *store,
                                      karst_int3 origin, karst_prefab **prefab) {
    karst_prefab *made;
    TRY(karst_prefab_begin(&store->heap->allocator, &made));
    made->box = region->box;
    karst_result result = karst_prefab_move_origin(made, origin);
    result = result == KARST_OK ? fill_box(made, write_from_region, region) : result;
    result = result == KARST_OK ? karst_prefab_finish(made, describe_from_store, store) : result;
    return karst_prefab_hand_over(result, made, prefab);
}

static void write_removed(const karst_store *store, const karst_swap *swap, karst_writer *writer) {
    const karst_chunk *before = store_find(store, swap->key);
    FOR_EACH_BIT (index, &swap->bricks) {
        karst_brick old = chunk_brick(before, index);
        karst_mask left = brick_solid(chunk_brick(swap->chunk, index));
        karst_layer layers[BRICK_VOXELS];
        size_t count = brick_layers(old, layers);
        for (karst_layer *layer = layers; layer < layers + count; layer++) {
            uint32_t flags = material_entry(&store->materials, layer->material)->desc.flags;
            layer->voxels = flags & KARST_MATERIAL_COLLIDES ? mask_without(&layer->voxels, &left)
                                                            : mask_all(false);
        }
        karst_write_layers(writer, index, layers, count);
    }
}

karst_result karst_prefab_from_swaps(karst_store *store, const karst_swap *swaps, size_t count,
                                     karst_prefab **prefab) {
    karst_prefab *made;
    TRY(karst_prefab_begin(&store->heap->allocator, &made));
    karst_writer *writer;
    karst_result result = karst_writer_create(&made->heap, &writer);
    for (size_t i = 0; i < count && result == KARST_OK; i++) {
        karst_writer_begin(writer, NULL);
        write_removed(store, &swaps[i], writer);
        result = karst_prefab_add_chunk(made, chunk_key_place(swaps[i].key), writer);
    }
    karst_writer_destroy(writer);
    result = result == KARST_OK ? karst_prefab_finish(made, describe_from_store, store) : result;
    return karst_prefab_hand_over(result, made, prefab);
}

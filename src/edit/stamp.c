// Stamps. A brick of the world lies over up to eight of the prefab's. Their masks are slid together
// in the prefab's own axes, and then each material's is turned once.
#include "edit/stamp.h"

#include "base/error.h"

static bool stays_in_range(int32_t at, int32_t low, int32_t high) {
    return (int64_t)at + low >= -KARST_COORDINATE_LIMIT &&
           (int64_t)at + high <= KARST_COORDINATE_LIMIT;
}

karst_result karst_placement_bounds(const karst_prefab *prefab, karst_placement placement,
                                    karst_box *bounds) {
    REQUIRE(prefab);
    REQUIRE(bounds);
    if (placement.rotation >= KARST_ROTATIONS) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no rotation %u: they run from 0 to %d",
                    placement.rotation, KARST_ROTATIONS - 1);
    }
    // A smooth surface reaches into the air around the solid voxels.
    bool is_whole = placement.keeps_air || prefab->has_distances;
    karst_box box = karst_orient_box(karst_orientation_of(placement.rotation),
                                     is_whole ? karst_prefab_bounds(prefab)
                                              : karst_prefab_solid_bounds(prefab));
    karst_int3 at = placement.at;
    if (!stays_in_range(at.x, box.min.x, box.max.x) ||
        !stays_in_range(at.y, box.min.y, box.max.y) ||
        !stays_in_range(at.z, box.min.z, box.max.z)) {
        return FAIL(KARST_ERROR_LIMIT, "at %d,%d,%d the prefab reaches past the limit of ±%d", at.x,
                    at.y, at.z, KARST_COORDINATE_LIMIT);
    }
    *bounds = box_move(box, at);
    return KARST_OK;
}

karst_result karst_stamp_init(karst_stamp *stamp, const karst_prefab *prefab,
                              karst_placement placement, const karst_material *ids) {
    *stamp = (karst_stamp){.prefab = prefab, .ids = ids, .placement = placement};
    TRY(karst_placement_bounds(prefab, placement, &stamp->box));
    stamp->turn = karst_orientation_of(placement.rotation);
    stamp->turn_back = karst_orientation_inverse(stamp->turn);
    return KARST_OK;
}

// Where a box that touches the stamp's lies in the prefab's chunks.
static karst_box source_of(const karst_stamp *stamp, karst_box box) {
    return box_move(karst_orient_box(stamp->turn_back, box_from(box, stamp->placement.at)),
                    stamp->prefab->origin);
}

static karst_material id_of(const karst_stamp *stamp, karst_material entry) {
    return stamp->ids[karst_prefab_find_entry(stamp->prefab, entry)];
}

static karst_box brick_voxels(karst_int3 at) {
    return box_cube(int3_scale(at, KARST_BRICK_SIZE), KARST_BRICK_SIZE);
}

static bool has_chunk_among(const karst_prefab *prefab, karst_box chunks) {
    for (size_t i = 0; i < prefab_chunk_count(prefab); i++) {
        karst_int3 at;
        prefab_nth_chunk(prefab, i, &at);
        if (box_holds(chunks, at)) {
            return true;
        }
    }
    return false;
}

bool karst_stamp_touches(const karst_stamp *stamp, karst_box box) {
    box = box_intersection(box, stamp->box);
    if (box_is_empty(box) || stamp->placement.keeps_air) {
        return !box_is_empty(box);
    }
    karst_box chunks = box_coarsen(source_of(stamp, box), CHUNK_SHIFT);
    if (box_volume(chunks) > prefab_chunk_count(stamp->prefab)) {
        return has_chunk_among(stamp->prefab, chunks);
    }
    FOR_EACH_IN_BOX (at, chunks) {
        if (prefab_chunk(stamp->prefab, at)) {
            return true;
        }
    }
    return false;
}

// Moves the places by less than 8 along each axis. Those that leave are lost.
static karst_mask slide(const karst_mask *mask, karst_int3 by) {
    uint64_t stay = mask_of_box(box_cube((karst_int3){-by.x, -by.y, 0}, 8)).words[0];
    int32_t distance = by.x + 8 * by.y;
    karst_mask moved = {{0}};
    for (int32_t z = MAX(by.z, 0); z < MIN(8 + by.z, 8); z++) {
        uint64_t word = mask->words[z - by.z] & stay;
        moved.words[z] = distance < 0 ? word >> -distance : word << distance;
    }
    return moved;
}

static void add_layer(karst_layer *layers, size_t *count, karst_material material,
                      const karst_mask *voxels) {
    if (!mask_is_empty(voxels)) {
        karst_layer *layer = karst_layer_for(layers, count, material);
        layer->voxels = mask_or(&layer->voxels, voxels);
    }
}

size_t karst_stamp_layers(const karst_stamp *stamp, karst_int3 at, karst_layer *layers) {
    karst_box window = source_of(stamp, brick_voxels(at));
    karst_box bricks = box_coarsen(window, BRICK_SHIFT);
    karst_mask air = mask_of_box(box_from(stamp->prefab->box, window.min));
    size_t count = 0;
    FOR_EACH_IN_BOX (source, bricks) {
        karst_brick brick = prefab_brick(stamp->prefab, source);
        karst_int3 by = int3_subtract(brick_voxels(source).min, window.min);
        for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
            karst_mask voxels = brick_layer_voxels(brick, layer);
            voxels = slide(&voxels, by);
            air = mask_without(&air, &voxels);
            add_layer(layers, &count, id_of(stamp, brick_layer_material(brick, layer)), &voxels);
        }
    }
    if (stamp->placement.keeps_air) {
        add_layer(layers, &count, KARST_AIR, &air);
    }
    for (size_t i = 0; i < count && stamp->placement.rotation != 0; i++) {
        layers[i].voxels = karst_orient_mask(stamp->turn, layers[i].voxels);
    }
    return count;
}

bool karst_stamp_voxel(const karst_stamp *stamp, karst_int3 voxel, karst_material *material) {
    if (!box_holds(stamp->box, voxel)) {
        return false;
    }
    karst_int3 source = source_of(stamp, box_cube(voxel, 1)).min;
    karst_material entry = brick_get(
        prefab_brick(stamp->prefab, int3_shift_down(source, BRICK_SHIFT)), place_index(source));
    *material = entry == KARST_AIR ? KARST_AIR : id_of(stamp, entry);
    return entry != KARST_AIR || stamp->placement.keeps_air;
}

// The prefab's distances for the voxels of a brick, and the limit outside its box.
static void read_distances(const karst_stamp *stamp, karst_int3 at, int8_t *distances) {
    karst_box window = source_of(stamp, brick_voxels(at));
    karst_box bricks = box_coarsen(window, BRICK_SHIFT);
    // How the index in the world's brick moves with a step along each of the prefab's axes.
    karst_int3 strides = karst_orient_point(stamp->turn_back, (karst_int3){1, 8, 64});
    karst_int3 falling = int3_min(strides, int3_splat(0));
    int32_t first = -7 * (falling.x + falling.y + falling.z);
    memset(distances, KARST_DISTANCE_LIMIT, BRICK_VOXELS);
    FOR_EACH_IN_BOX (source, bricks) {
        karst_brick brick = prefab_brick(stamp->prefab, source);
        karst_box part =
            box_intersection(box_intersection(window, stamp->prefab->box), brick_voxels(source));
        if (brick.data || brick.uniform != KARST_AIR) {
            FOR_EACH_IN_BOX (voxel, part) {
                karst_int3 steps = int3_subtract(voxel, window.min);
                distances[first + steps.x * strides.x + steps.y * strides.y + steps.z * strides.z] =
                    brick_distance(brick, place_index(voxel));
            }
        }
    }
}

void karst_stamp_blend(const karst_stamp *stamp, karst_int3 at, const karst_layer *layers,
                       size_t count, int8_t *distances) {
    int8_t own[BRICK_VOXELS];
    read_distances(stamp, at, own);
    karst_mask air =
        count != 0 && layers[0].material == KARST_AIR ? layers[0].voxels : mask_all(false);
    karst_mask inside = mask_of_box(box_from(stamp->box, brick_voxels(at).min));
    FOR_EACH_BIT (voxel, &inside) {
        if (mask_get(&air, voxel)) {
            // What is solid in the prefab, and is air here, is a hollow.
            distances[voxel] = (int8_t)MAX(own[voxel], -own[voxel]);
        } else if (stamp->placement.keeps_air || own[voxel] < distances[voxel]) {
            distances[voxel] = own[voxel];
        }
    }
}

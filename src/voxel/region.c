// Snapshots of a box of the store, and the queries that run on them without a lock.
#include "voxel/region.h"

#include "base/error.h"
#include "voxel/content_hash.h"
#include "voxel/liquid.h"

#include <string.h>

static size_t held_bytes(const karst_region *region) {
    return (size_t)box_volume(region->extent) * sizeof(void *);
}

static void release_first(karst_region *region, size_t count) {
    for (size_t i = 0; i < count; i++) {
        karst_chunk_release(region->held[i]);
    }
    if (region->held != region->few) {
        karst_release(region->store->heap, region->held, held_bytes(region));
    }
}

karst_result karst_region_take(karst_region *region, karst_store *store, karst_box box) {
    region->store = store;
    region->box = box;
    region->extent = store_chunks_in(store, box);
    region->held = held_bytes(region) <= sizeof region->few
                       ? region->few
                       : karst_allocate(store->heap, held_bytes(region));
    if (!region->held) {
        return FAIL_MEMORY();
    }
    size_t count = 0;
    karst_read_lock(&store->view);
    FOR_EACH_IN_BOX (at, region->extent) {
        const karst_chunk *chunk = store_find(store, chunk_key(at, 0));
        if (!chunk) {
            karst_read_unlock(&store->view);
            release_first(region, count);
            return karst_fail_not_loaded(chunk_key(at, 0));
        }
        region->held[count++] = karst_chunk_retain(chunk);
    }
    karst_read_unlock(&store->view);
    return KARST_OK;
}

void karst_region_release(karst_region *region) {
    release_first(region, (size_t)box_volume(region->extent));
}

// The part of the box that lies in one cube of a grid, in voxels.
static karst_box part_in(const karst_region *region, karst_int3 at, int32_t edge) {
    return box_intersection(region->box, box_cube(int3_scale(at, edge), edge));
}

// The voxels of a brick that are in the box.
static karst_mask brick_part(const karst_region *region, karst_int3 at) {
    karst_box part = part_in(region, at, KARST_BRICK_SIZE);
    return mask_of_box(box_from(part, int3_scale(at, KARST_BRICK_SIZE)));
}

void karst_region_read(const karst_region *region, karst_material *voxels) {
    karst_box bricks = box_coarsen(region->box, BRICK_SHIFT);
    karst_material dense[BRICK_VOXELS] = {0};
    karst_brick in_dense = brick_uniform(KARST_AIR);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_brick brick = region_brick(region, at);
        if (brick.data != in_dense.data || brick.uniform != in_dense.uniform) {
            karst_brick_read(brick, dense);
            in_dense = brick;
        }
        karst_box rows = part_in(region, at, KARST_BRICK_SIZE);
        size_t row_bytes = (size_t)(rows.max.x - rows.min.x) * sizeof *voxels;
        rows.max.x = rows.min.x + 1;
        FOR_EACH_IN_BOX (start, rows) {
            memcpy(&voxels[box_index(region->box, start)], &dense[place_index(start)], row_bytes);
        }
    }
}

// Reads a channel of one byte a voxel.
static ALWAYS_INLINE void read_bytes(const karst_region *region, karst_box part,
                                     karst_channel channel, bool of_ground, int8_t *values) {
    karst_box bricks = box_coarsen(part, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        int8_t dense[BRICK_VOXELS];
        if (of_ground) {
            karst_brick_read_ground(&region->store->materials, region_brick(region, at), dense);
        } else {
            karst_brick_read_channel(region_brick(region, at), channel, dense);
        }
        karst_box rows =
            box_intersection(part, box_cube(int3_scale(at, KARST_BRICK_SIZE), KARST_BRICK_SIZE));
        size_t row_bytes = (size_t)(rows.max.x - rows.min.x);
        rows.max.x = rows.min.x + 1;
        FOR_EACH_IN_BOX (start, rows) {
            memcpy(&values[box_index(part, start)], &dense[place_index(start)], row_bytes);
        }
    }
}

void karst_region_read_distances(const karst_region *region, karst_box part, int8_t *distances) {
    read_bytes(region, part, KARST_CHANNEL_DISTANCE, false, distances);
}

void karst_region_read_ground(const karst_region *region, karst_box part, int8_t *distances) {
    read_bytes(region, part, KARST_CHANNEL_DISTANCE, true, distances);
}

void karst_region_read_levels(const karst_region *region, uint8_t *levels) {
    read_bytes(region, region->box, KARST_CHANNEL_LIQUID, false, (int8_t *)levels);
}

void karst_region_read_coarse(const karst_region *region, uint16_t *solid_counts) {
    karst_box bricks = box_coarsen(region->box, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_mask solid = brick_solid(region_brick(region, at));
        *solid_counts++ = (uint16_t)mask_count(&solid);
    }
}

typedef struct tally {
    uint64_t *counts;
    size_t capacity;
    bool by_level; // A voxel counts as its fill level.
    uint64_t solid;
} tally;

static void add_to_tally(tally *sum, karst_material material, uint64_t voxels) {
    if (material != KARST_AIR) {
        sum->solid += voxels;
        if (material < sum->capacity) {
            sum->counts[material] += voxels;
        }
    }
}

static void count_chunk(const karst_region *region, const karst_chunk *chunk, karst_box part,
                        tally *sum) {
    if (chunk_is_uniform(chunk)) {
        add_to_tally(sum, chunk_brick(chunk, 0).uniform,
                     box_volume(part) * (sum->by_level ? KARST_LIQUID_FULL : 1));
        return;
    }
    karst_box bricks = box_coarsen(part, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_brick brick = chunk_brick(chunk, place_index(at));
        for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
            karst_mask inside = brick_part(region, at);
            karst_mask voxels = brick_layer_voxels(brick, layer);
            voxels = mask_and(&voxels, &inside);
            add_to_tally(sum, brick_layer_material(brick, layer),
                         sum->by_level ? karst_brick_sum_levels(brick, &voxels)
                                       : mask_count(&voxels));
        }
    }
}

// Gives the sum over all materials but air.
static uint64_t count_chunks(const karst_region *region, uint64_t *counts, size_t capacity,
                             bool by_level) {
    memset(counts, 0, capacity * sizeof *counts);
    tally sum = {counts, capacity, by_level, 0};
    FOR_EACH_IN_BOX (at, region->extent) {
        count_chunk(region, region->held[box_index(region->extent, at)],
                    part_in(region, at, KARST_CHUNK_SIZE), &sum);
    }
    return sum.solid;
}

void karst_region_count(const karst_region *region, uint64_t *counts, size_t capacity) {
    if (capacity != 0) {
        uint64_t solid = count_chunks(region, counts, capacity, false);
        counts[KARST_AIR] = box_volume(region->box) - solid;
    }
}

void karst_region_sum_levels(const karst_region *region, uint64_t *sums, size_t capacity) {
    (void)count_chunks(region, sums, capacity, true);
}

static uint64_t hash_chunk(const karst_region *region, const karst_chunk *chunk, karst_int3 place) {
    const karst_materials *materials = &region->store->materials;
    if (chunk_is_uniform(chunk) && brick_is_air(chunk_brick(chunk, 0))) {
        return 0;
    }
    if (box_covers(region->box, chunk_key_cells(chunk_key(place, 0)))) {
        return karst_chunk_hash(materials, chunk, place);
    }
    uint64_t hash = 0;
    karst_box bricks = box_coarsen(part_in(region, place, KARST_CHUNK_SIZE), BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_mask inside = brick_part(region, at);
        hash += karst_brick_hash(materials, chunk_brick(chunk, place_index(at)), at, &inside);
    }
    return hash;
}

uint64_t karst_region_hash(const karst_region *region) {
    uint64_t hash = 0;
    FOR_EACH_IN_BOX (at, region->extent) {
        hash += hash_chunk(region, region->held[box_index(region->extent, at)], at);
    }
    return hash;
}

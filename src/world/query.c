// Reading a world.
#include "world/world.h"

#include "base/error.h"
#include "voxel/cast.h"

karst_result karst_world_take_region(karst_world *world, karst_box box, karst_region *region) {
    TRY(karst_world_check_region(world, box));
    return karst_region_take(region, &world->store, box);
}

karst_result karst_world_get(karst_world *world, karst_int3 voxel, karst_material *material) {
    REQUIRE(world);
    REQUIRE(material);
    karst_store *store = &world->store;
    *material = KARST_AIR;
    if (!box_holds(box_everywhere(), voxel)) {
        return FAIL(KARST_ERROR_LIMIT, "the voxel is past the coordinate limit of ±%d",
                    KARST_COORDINATE_LIMIT);
    }
    if (!box_holds(store->bounds, voxel)) {
        return KARST_OK;
    }
    karst_chunk_key key = chunk_key(int3_shift_down(voxel, CHUNK_SHIFT), 0);
    karst_read_lock(&store->view);
    const karst_chunk *chunk = store_find(store, key);
    if (chunk) {
        *material = chunk_get(chunk, voxel);
    }
    karst_read_unlock(&store->view);
    return chunk ? KARST_OK : karst_fail_not_loaded(key);
}

karst_result karst_world_read(karst_world *world, karst_box box, karst_material *voxels) {
    REQUIRE(world);
    REQUIRE(voxels);
    karst_region region;
    TRY(karst_world_take_region(world, box, &region));
    karst_region_read(&region, voxels);
    karst_region_release(&region);
    return KARST_OK;
}

karst_result karst_world_read_distances(karst_world *world, karst_box box, int8_t *distances) {
    REQUIRE(world);
    REQUIRE(distances);
    karst_region region;
    TRY(karst_world_take_region(world, box, &region));
    karst_region_read_distances(&region, box, distances);
    karst_region_release(&region);
    return KARST_OK;
}

karst_result karst_world_count(karst_world *world, karst_box box, uint64_t *counts,
                               size_t capacity) {
    REQUIRE(world);
    REQUIRE(counts);
    karst_region region;
    TRY(karst_world_take_region(world, box, &region));
    karst_region_count(&region, counts, capacity);
    karst_region_release(&region);
    return KARST_OK;
}

karst_result karst_world_read_coarse(karst_world *world, karst_box bricks, uint16_t *solid_counts) {
    REQUIRE(world);
    REQUIRE(solid_counts);
    karst_box limits = box_coarsen(box_everywhere(), BRICK_SHIFT);
    if (!box_covers(limits, bricks) || !box_covers(limits, (karst_box){bricks.max, bricks.min})) {
        return FAIL(KARST_ERROR_LIMIT, "the bricks " BOX_FORMAT " are past the coordinate limit",
                    BOX_ARGUMENTS(bricks));
    }
    karst_region region;
    TRY(karst_world_take_region(world, box_scale(bricks, KARST_BRICK_SIZE), &region));
    karst_region_read_coarse(&region, solid_counts);
    karst_region_release(&region);
    return KARST_OK;
}

static karst_result cast(karst_world *world, const karst_ray *ray, bool passes_liquids,
                         karst_hit *hit) {
    REQUIRE(world);
    REQUIRE(ray);
    REQUIRE(hit);
    TRY(karst_ray_check(ray));
    karst_read_lock(&world->store.view);
    *hit = karst_store_cast(&world->store, ray, passes_liquids);
    karst_read_unlock(&world->store.view);
    return KARST_OK;
}

karst_result karst_world_cast(karst_world *world, const karst_ray *ray, karst_hit *hit) {
    return cast(world, ray, false, hit);
}

karst_result karst_world_aim(karst_world *world, const karst_ray *ray, karst_hit *hit) {
    return cast(world, ray, true, hit);
}

karst_result karst_world_hash_region(karst_world *world, karst_box box, uint64_t *hash) {
    REQUIRE(world);
    REQUIRE(hash);
    karst_region region;
    TRY(karst_world_take_region(world, box, &region));
    *hash = karst_region_hash(&region);
    karst_region_release(&region);
    return KARST_OK;
}

uint64_t karst_world_hash(karst_world *world) {
    karst_read_lock(&world->store.view);
    uint64_t hash = world->store.hash;
    karst_read_unlock(&world->store.view);
    return hash;
}

static karst_result widen_extent(void *extent, karst_chunk_key key, karst_brick summary) {
    karst_mask bricks = brick_solid(summary);
    if (!mask_is_empty(&bricks)) {
        karst_box solid = box_scale(mask_bounds(&bricks), KARST_BRICK_SIZE);
        *(karst_box *)extent =
            box_union(*(karst_box *)extent, box_move(solid, chunk_key_cells(key).min));
    }
    return KARST_OK;
}

karst_result karst_world_extent(karst_world *world, karst_box *extent) {
    REQUIRE(world);
    REQUIRE(extent);
    const karst_source *source = &world->source;
    if (karst_world_bounds(world, extent)) {
        return KARST_OK;
    }
    if (!source->generator.find_extent || !source->generator.find_extent(source->state, extent)) {
        return FAIL(KARST_ERROR_LIMIT, "the world is endless");
    }
    *extent = box_is_empty(*extent) ? box_cube(int3_splat(0), 0)
                                    : box_intersection(*extent, box_everywhere());
    return karst_archive_visit(world->archive, NULL, widen_extent, extent);
}

// Copying a part of a world, and finding the part that there is to copy.
#include "world/world.h"

#include "edit/prefab_sources.h"

karst_result karst_world_copy(karst_world *world, karst_box box, karst_int3 origin,
                              karst_prefab **prefab) {
    REQUIRE(prefab);
    *prefab = NULL;
    REQUIRE(world);
    karst_region region;
    TRY(karst_world_check_region(world, box));
    TRY(karst_region_take(&region, &world->store, box));
    karst_result result = karst_prefab_from_region(&region, &world->store, origin, prefab);
    karst_region_release(&region);
    return result;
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

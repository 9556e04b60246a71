// Asking a world about its liquids.
#include "world/world.h"

#include "base/error.h"
#include "base/options.h"
#include "base/point.h"
#include "physics/sounding.h"
#include "voxel/cast.h"
#include "voxel/region.h"

karst_result karst_world_measure_liquids(karst_world *world, karst_box box, uint64_t *volumes,
                                         size_t capacity) {
    REQUIRE(world);
    REQUIRE(volumes);
    karst_region region;
    TRY(karst_world_take_region(world, box, &region));
    karst_region_sum_levels(&region, volumes, capacity);
    karst_region_release(&region);
    karst_read_lock(&world->store.view);
    const karst_materials *materials = &world->store.materials;
    for (size_t id = 0; id < MIN(capacity, materials->count); id++) {
        volumes[id] = material_is_liquid(materials, (karst_material)id) ? volumes[id] : 0;
    }
    karst_read_unlock(&world->store.view);
    return KARST_OK;
}

karst_result karst_world_read_fills(karst_world *world, karst_box box, uint8_t *fills) {
    REQUIRE(world);
    REQUIRE(fills);
    karst_region region;
    TRY(karst_world_take_region(world, box, &region));
    karst_region_read_levels(&region, fills);
    karst_region_release(&region);
    return KARST_OK;
}

// Hold the view lock.
static karst_result check_loaded(const karst_store *store, karst_point low, karst_point high) {
    karst_box chunks = store_chunks_in(
        store, (karst_box){karst_voxel_of(low), int3_add(karst_voxel_of(high), int3_splat(1))});
    FOR_EACH_IN_BOX (at, chunks) {
        if (!store_find(store, chunk_key(at, 0))) {
            return karst_fail_not_loaded(chunk_key(at, 0));
        }
    }
    return KARST_OK;
}

karst_result karst_world_sample_liquid(karst_world *world, karst_point point,
                                       karst_liquid_sample *sample) {
    REQUIRE(world);
    REQUIRE(sample);
    karst_liquid_sample found = {.size = sizeof found};
    TRY(karst_options_read(&found, sizeof found, sample, "karst_liquid_sample"));
    TRY(karst_point_check(point, "the point"));
    karst_read_lock(&world->store.view);
    karst_result result = check_loaded(&world->store, point, point);
    found = karst_sound(&world->store, point);
    karst_read_unlock(&world->store.view);
    karst_options_write(sample, sample->size, &found, sizeof found);
    return result;
}

karst_result karst_world_buoyancy(karst_world *world, karst_point low, karst_point high,
                                  karst_buoyancy *buoyancy) {
    REQUIRE(world);
    REQUIRE(buoyancy);
    karst_buoyancy found = {.size = sizeof found};
    TRY(karst_options_read(&found, sizeof found, buoyancy, "karst_buoyancy"));
    TRY(karst_point_check(low, "the low corner"));
    TRY(karst_point_check(high, "the high corner"));
    karst_point size = point_between(low, high);
    if (MIN(size.x, MIN(size.y, size.z)) <= 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the high corner must be past the low one on every axis");
    }
    if (MAX(size.x, MAX(size.y, size.z)) > voxel_start(KARST_MAX_FLOAT_SIZE)) {
        return FAIL(KARST_ERROR_LIMIT, "a floating box may span at most %d voxels along an axis",
                    KARST_MAX_FLOAT_SIZE);
    }
    karst_read_lock(&world->store.view);
    karst_result result =
        check_loaded(&world->store, low, (karst_point){high.x - 1, high.y - 1, high.z - 1});
    if (result == KARST_OK) {
        found = karst_find_buoyancy(&world->store, low, high, world->voxel_size);
        karst_options_write(buoyancy, buoyancy->size, &found, sizeof found);
    }
    karst_read_unlock(&world->store.view);
    return result;
}

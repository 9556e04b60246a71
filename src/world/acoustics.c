// A world's acoustics.
#include "world/world.h"

#include "acoustics/acoustics.h"
#include "voxel/cast.h"

karst_result karst_acoustics_create(karst_world *world, karst_acoustics **acoustics) {
    REQUIRE(acoustics);
    *acoustics = NULL;
    REQUIRE(world);
    karst_acoustics *made = karst_allocate_zeroed(&world->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->world = world;
    made->store = &world->store;
    made->voxel_size = world->voxel_size;
    karst_fan_init(&made->fan);
    karst_way_init(&made->way, &world->heap);
    karst_result result = karst_air_create(world, NULL, &made->air);
    if (result != KARST_OK) {
        karst_acoustics_destroy(made);
        return result;
    }
    *acoustics = made;
    return KARST_OK;
}

void karst_acoustics_destroy(karst_acoustics *acoustics) {
    if (acoustics) {
        karst_heap *heap = acoustics->store->heap;
        karst_air_destroy(acoustics->air);
        karst_way_release(&acoustics->way);
        ARRAY_RELEASE(heap, &acoustics->places);
        karst_release(heap, acoustics, sizeof *acoustics);
    }
}

static karst_result load_chunk(karst_world *world, karst_int3 chunk) {
    return karst_world_load(world, chunk_key_voxels(chunk_key(chunk, 0)), NULL);
}

karst_result karst_acoustics_load(karst_acoustics *acoustics, karst_point listener) {
    REQUIRE(acoustics);
    TRY(karst_point_check(listener, "the listener"));
    TRY(load_chunk(acoustics->world, int3_shift_down(karst_voxel_of(listener), CHUNK_SHIFT)));
    for (bool has_loaded = true; has_loaded && cast_to_earshot(acoustics, listener);) {
        has_loaded = false;
        for (const karst_border *end = acoustics->fan.ends; end < acoustics->fan.ends + FAN_RAYS;
             end++) {
            if (end->outcome == KARST_RAY_UNLOADED) {
                TRY(load_chunk(acoustics->world, end->chunk));
                has_loaded = true;
            }
        }
    }
    return KARST_OK;
}

// A world's mesh caches.
#include "world/world.h"

#include "surface/cache.h"

karst_result karst_surface_create(karst_world *world, const karst_surface_desc *desc,
                                  karst_surface **surface) {
    REQUIRE(surface);
    *surface = NULL;
    REQUIRE(world);
    TRY(karst_cache_create(&world->store, world->streamer, world->jobs, desc, surface));
    karst_mutex_lock(&world->consumers_lock);
    list_append(&world->surfaces, &(*surface)->link);
    karst_mutex_unlock(&world->consumers_lock);
    return KARST_OK;
}

static karst_world *world_of(const karst_surface *surface) {
    return OWNER_OF(surface->store, karst_world, store);
}

void karst_surface_destroy(karst_surface *surface) {
    if (surface) {
        karst_world *world = world_of(surface);
        karst_mutex_lock(&world->consumers_lock);
        list_remove(&world->surfaces, &surface->link);
        karst_mutex_unlock(&world->consumers_lock);
        karst_cache_destroy(surface);
    }
}

karst_result karst_surface_set_regions(karst_surface *surface, const karst_box *boxes,
                                       size_t count) {
    REQUIRE(surface);
    if (count > KARST_MAX_SURFACE_REGIONS) {
        return FAIL(KARST_ERROR_LIMIT, "%zu regions are past the limit of %d", count,
                    KARST_MAX_SURFACE_REGIONS);
    }
    uint64_t chunks = 0;
    for (size_t i = 0; i < count; i++) {
        REQUIRE(boxes);
        TRY(karst_world_check_region(world_of(surface), boxes[i]));
        chunks += box_volume(store_chunks_in(surface->store, boxes[i]));
    }
    if (chunks > KARST_MAX_REGION_CHUNKS) {
        return FAIL(KARST_ERROR_LIMIT, "the regions together are past the limit of %d chunks",
                    KARST_MAX_REGION_CHUNKS);
    }
    return karst_cache_set_regions(surface, boxes, count);
}

bool karst_world_is_meshed(karst_world *world, karst_box box) {
    bool is_meshed = true;
    karst_mutex_lock(&world->consumers_lock);
    for (karst_link *link = world->surfaces.first; link && is_meshed; link = link->next) {
        is_meshed = karst_cache_is_ready(OWNER_OF(link, karst_surface, link), box);
    }
    karst_mutex_unlock(&world->consumers_lock);
    return is_meshed;
}

// Looking into a streamed world.
#ifndef KARST_TESTS_STREAM_STREAMING_H
#define KARST_TESTS_STREAM_STREAMING_H

#include "support/worlds.h"
#include "voxel/mip.h"
#include "world/world.h"

static inline karst_point centre_of(karst_int3 voxel) {
    return karst_voxel_centre(voxel.x, voxel.y, voxel.z);
}

static inline karst_viewer_desc viewer_desc(karst_int3 at, uint32_t detail, uint32_t mips,
                                            uint32_t far) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = centre_of(at);
    desc.detail_radius = detail;
    desc.mip_radius = mips;
    desc.far_radius = far;
    return desc;
}

static inline karst_viewer *add_viewer(karst_world *world, karst_viewer_desc desc) {
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &desc, &viewer));
    return viewer;
}

static inline void settle_at(karst_world *world, karst_viewer *viewer, karst_int3 at) {
    assert_ok(karst_viewer_move(viewer, centre_of(at), NULL));
    assert_ok(karst_world_load_wanted(world, NULL));
}

static inline karst_stream_stats stats_of(karst_world *world) {
    karst_stream_stats stats = {.size = sizeof stats};
    assert_ok(karst_world_get_stream_stats(world, &stats));
    return stats;
}

static inline const karst_chunk *chunk_over(karst_world *world, karst_int3 voxel, int32_t level) {
    return store_find(&world->store, chunk_key(int3_shift_down(voxel, CHUNK_SHIFT + level), level));
}

// The finest level that holds a voxel, or -1.
static inline int32_t finest_level(karst_world *world, karst_int3 voxel) {
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        if (chunk_over(world, voxel, level)) {
            return level;
        }
    }
    return -1;
}

// What a ray would see at a voxel, which some level must hold.
static inline karst_material seen_at(karst_world *world, karst_int3 voxel) {
    int32_t level = finest_level(world, voxel);
    assert_true(level >= 0);
    return chunk_get(chunk_over(world, voxel, MAX(level, 0)),
                     int3_shift_down(voxel, MAX(level, 0)));
}

#endif

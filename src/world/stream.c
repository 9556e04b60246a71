// A world's streaming.
#include "world/sim.h"

#include "base/options.h"

enum { LEAST_BUDGET = 1 << 20, ARCHIVE_SHARE = 8 };

karst_result karst_viewer_create(karst_world *world, const karst_viewer_desc *desc,
                                 karst_viewer **viewer) {
    REQUIRE(world);
    REQUIRE(viewer);
    *viewer = NULL;
    return karst_streamer_add_viewer(world->streamer, desc, viewer);
}

// Counts a frame for the world's scratch memory, so that it goes back even if no other job comes.
static void ease(karst_world *world) {
    karst_maker_ease(&world->streamer->wants.maker);
    if (karst_mutex_try_lock(&world->store.turn)) {
        karst_editor_ease(world->editor);
        karst_archive_ease(world->archive);
        karst_simulation_ease(world);
        karst_mutex_unlock(&world->store.turn);
    }
}

karst_result karst_world_update(karst_world *world, uint32_t microseconds) {
    REQUIRE(world);
    karst_archive_catch_up(world->archive);
    ease(world);
    return karst_streamer_update(world->streamer, microseconds);
}

karst_result karst_world_load_wanted(karst_world *world, const karst_progress *progress) {
    REQUIRE(world);
    return catch_up(world, karst_streamer_load_wanted(world->streamer, progress));
}

bool karst_world_is_ready(karst_world *world, karst_box box) {
    return karst_streamer_is_ready(world->streamer, box) && karst_world_is_meshed(world, box) &&
           karst_world_has_colliders(world, box);
}

karst_result karst_world_set_budget(karst_world *world, size_t bytes) {
    REQUIRE(world);
    if (bytes < LEAST_BUDGET) {
        return FAIL(KARST_ERROR_ARGUMENT, "a memory budget is in bytes, and must be at least %d",
                    LEAST_BUDGET);
    }
    karst_streamer_set_budget(world->streamer, bytes);
    karst_archive_set_budget(world->archive, bytes / ARCHIVE_SHARE);
    return KARST_OK;
}

karst_result karst_world_get_stream_stats(karst_world *world, karst_stream_stats *stats) {
    REQUIRE(world);
    karst_stream_stats ours;
    TRY(karst_options_read(&ours, sizeof ours, stats, "karst_stream_stats"));
    ours = karst_streamer_stats(world->streamer);
    karst_options_write(stats, stats->size, &ours, sizeof ours);
    return KARST_OK;
}

// A world's file: saving it, and checking it for damage.
#include "world/world.h"

#include "base/options.h"

karst_result karst_world_flush(karst_world *world) {
    REQUIRE(world);
    return karst_archive_save(world->archive, SAVE_FLUSH);
}

karst_result karst_world_last_saved(karst_world *world, uint64_t *sequence) {
    REQUIRE(world);
    REQUIRE(sequence);
    return karst_archive_durable(world->archive, sequence);
}

karst_result karst_world_compact(karst_world *world) {
    REQUIRE(world);
    TRY(karst_simulation_keep_edits(world));
    return karst_archive_save(world->archive, SAVE_COMPACT);
}

karst_result karst_world_save_as(karst_world *world, const char *path, karst_open_mode mode) {
    REQUIRE(world);
    REQUIRE(path);
    if (mode != KARST_OPEN_NEW && mode != KARST_OPEN_REPLACE) {
        return FAIL(KARST_ERROR_ARGUMENT, "a copy needs KARST_OPEN_NEW or KARST_OPEN_REPLACE");
    }
    TRY(karst_simulation_keep_edits(world));
    return karst_archive_copy(world->archive, path, mode);
}

// Damage ------------------------------------------------------------------------------------------

karst_result karst_world_check(karst_world *world, const karst_progress *progress) {
    REQUIRE(world);
    return karst_archive_check(world->archive, progress);
}

size_t karst_world_damage_count(karst_world *world) {
    return karst_archive_damage(world->archive, 0, NULL);
}

karst_result karst_world_get_damage(karst_world *world, size_t index, karst_damage *damage) {
    REQUIRE(world);
    karst_damage whole;
    TRY(karst_options_read(&whole, sizeof whole, damage, "karst_damage"));
    size_t count = karst_archive_damage(world->archive, index, &whole);
    if (index >= count) {
        return FAIL(KARST_ERROR_ARGUMENT, "the list of damage has only %zu entries", count);
    }
    karst_options_write(damage, damage->size, &whole, sizeof whole);
    return KARST_OK;
}

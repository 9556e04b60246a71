// Replay: a second world, laid over the base of the first one's log, that follows its ops.
#include "world/world.h"

#include <inttypes.h>

struct karst_replay {
    karst_world *first, *second;
    uint64_t sequence; // Of the last op that has been applied.
    karst_state end;
    karst_id_map map;
    karst_log_reader reader;
};

static karst_result create_second(karst_replay *replay, const karst_material_list *materials) {
    karst_world *first = replay->first;
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &first->source.generator;
    desc.seed = first->source.seed;
    desc.parameters = first->source.parameters.items;
    desc.parameter_bytes = first->source.parameters.count;
    desc.voxel_size = first->voxel_size;
    desc.smooth = first->store.is_smooth;
    desc.materials = materials->items + 1;
    desc.material_count = materials->count - 1;
    desc.workers = karst_jobs_workers(first->jobs);
    desc.tasks = first->tasks.submit ? &first->tasks : NULL;
    desc.allocator = &first->heap.allocator;
    desc.history_bytes = first->history_bytes;
    return karst_world_create(&desc, &replay->second);
}

static karst_result start(karst_replay *replay, karst_material_list *materials) {
    karst_archive *archive = replay->first->archive;
    uint64_t remembered;
    uint64_t base = karst_archive_state(archive, &remembered).base;
    if (remembered != base) {
        return FAIL(KARST_ERROR_NOT_FOUND,
                    "the world has forgotten ops up to %" PRIu64
                    ": give it a file to write, or more `history_bytes`",
                    remembered);
    }
    TRY(karst_archive_base(archive, &replay->end, materials));
    TRY(create_second(replay, materials));
    karst_archive_branch(replay->second->archive, &replay->second->store, archive, &replay->end);
    TRY(karst_archive_inherit_simulation(replay->second->archive, archive));
    replay->sequence = replay->end.base;
    replay->map = karst_archive_ids(archive);
    replay->map.count = (uint32_t)materials->count;
    return KARST_OK;
}

karst_result karst_replay_create(karst_world *world, karst_replay **replay) {
    REQUIRE(replay);
    *replay = NULL;
    REQUIRE(world);
    karst_replay *made = karst_allocate_zeroed(&world->heap, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    made->first = world;
    karst_material_list materials = {0};
    karst_result result = start(made, &materials);
    ARRAY_RELEASE(&world->heap, &materials);
    if (result != KARST_OK) {
        karst_replay_destroy(made);
        return result;
    }
    *replay = made;
    return KARST_OK;
}

void karst_replay_destroy(karst_replay *replay) {
    if (replay) {
        karst_heap *heap = &replay->first->heap;
        karst_world_destroy(replay->second);
        karst_log_reader_release(replay->first, &replay->reader);
        karst_release(heap, replay, sizeof *replay);
    }
}

karst_world *karst_replay_world(karst_replay *replay) {
    return replay->second;
}

uint64_t karst_replay_remaining(const karst_replay *replay) {
    return replay->end.sequence - replay->sequence;
}

karst_result karst_replay_step(karst_replay *replay, uint64_t count,
                               const karst_progress *progress) {
    REQUIRE(replay);
    uint64_t remembered;
    if (karst_archive_state(replay->second->archive, &remembered).sequence != replay->sequence) {
        return FAIL(KARST_ERROR_ARGUMENT, "the replay's world has been edited");
    }
    count = MIN(count, karst_replay_remaining(replay));
    for (uint64_t done = 1; done <= count; done++) {
        karst_entry entry;
        size_t bytes;
        TRY(karst_world_read_entry(replay->first, replay->sequence + 1, &replay->map,
                                   &replay->reader, &entry, &bytes));
        karst_result result = karst_world_follow(replay->second, &entry, &replay->map);
        if (result != KARST_OK) {
            return FAIL(result, "op %" PRIu64 " does not replay: %s", entry.sequence,
                        karst_last_error());
        }
        replay->sequence++;
        if (progress && progress->report) {
            progress->report(progress->user, done, count);
        }
    }
    return KARST_OK;
}

bool karst_replay_matches(const karst_replay *replay) {
    return karst_replay_remaining(replay) == 0 &&
           karst_world_hash(replay->second) == replay->end.hash;
}

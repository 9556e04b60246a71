// The archive as streaming sees it: edited chunks and their summaries, wherever they are kept.
#include "save/files.h"

#include "save/state.h"
#include "world/world.h"

enum { SPOTS = 90 };

// Chunks in clusters across zero and at the ends of the world, each with one brick of ore.
static karst_int3 spot(size_t index) {
    const int32_t limit = KARST_COORDINATE_LIMIT / KARST_CHUNK_SIZE;
    const int32_t centres[] = {0, 500, -4096, limit - 50, 50 - limit};
    uint64_t random = index;
    karst_int3 offset = random_voxel(&random, around_zero(9));
    offset.x = (int32_t)index - SPOTS / 2;
    return int3_add(int3_splat(centres[index % COUNT_OF(centres)]), offset);
}

static void mark_spot(karst_world *world, size_t index, karst_material material) {
    karst_box brick = box_cube(int3_scale(spot(index), KARST_CHUNK_SIZE), KARST_BRICK_SIZE);
    karst_op op = op_on_box(brick, KARST_REPLACE, material);
    op.load_first = true;
    must_apply(world, op);
    assert_ok(karst_world_unload(world, brick));
}

static karst_result tick_off(void *visits, karst_chunk_key key, karst_brick summary) {
    size_t index = 0;
    while (index < SPOTS && !int3_equal(spot(index), chunk_key_place(key))) {
        index++;
    }
    assert_true(index < SPOTS);
    assert_int_equal(brick_get(summary, 0), KARST_ORE);
    assert_int_equal(brick_get(summary, 1), KARST_ROCK);
    ((int *)visits)[index]++;
    return KARST_OK;
}

// Every spot must be found under each key above it, once, and nothing else.
static void assert_pyramid(karst_archive *archive) {
    uint64_t random = 1;
    size_t empty = 0;
    for (size_t round = 0; round < 600; round++) {
        int32_t level = (int32_t)(round % (KARST_MAX_LEVEL + 1));
        karst_int3 near = random_voxel(&random, box_cube(int3_splat(0), 1 + (int32_t)(round % 2)));
        karst_chunk_key key =
            chunk_key(int3_add(int3_shift_down(spot(round % SPOTS), level), near), level);
        int visits[SPOTS] = {0};
        assert_ok(karst_archive_visit(archive, &key, tick_off, visits));
        bool any = false;
        for (size_t i = 0; i < SPOTS; i++) {
            bool is_under = int3_equal(int3_shift_down(spot(i), level), chunk_key_place(key));
            assert_int_equal(visits[i], is_under);
            any |= is_under;
        }
        assert_int_equal(karst_archive_has_any(archive, key), any);
        empty += !any;
    }
    assert_in_range(empty, 100, 400);
}

static size_t bytes_if_alone(const karst_chunk *chunk) {
    return chunk && counter_get(&chunk->references) == 1 ? karst_chunk_bytes(chunk) : 0;
}

// Of the log, the blobs and the chunks that only the archive keeps alive.
static size_t archive_bytes(karst_archive *archive) {
    karst_mutex_lock(&archive->lock);
    size_t bytes = archive->blob_bytes + archive->tapes[TAPE_RECORDS].bytes +
                   archive->tapes[TAPE_IMAGES].bytes;
    for (size_t i = 0; i < archive->pending.chunks.count; i++) {
        const karst_unsaved *entry = map_value_at(&archive->pending.chunks, i);
        bytes += bytes_if_alone(entry->chunk) + bytes_if_alone(entry->made);
    }
    karst_mutex_unlock(&archive->lock);
    return bytes;
}

// Leaves a third of the spots stored, a third in memory, and a third in both.
static void mark_all(karst_world *world) {
    for (size_t i = 0; i < SPOTS; i++) {
        if (i % 3 != 0) {
            mark_spot(world, i, i % 3 == 1 ? KARST_ORE : KARST_WATER);
        }
    }
    assert_ok(karst_archive_save(world->archive, SAVE_SPILL));
    for (size_t i = 0; i < SPOTS; i++) {
        if (i % 3 != 1) {
            mark_spot(world, i, KARST_ORE);
        }
    }
}

TEST(summaries_are_found_under_their_keys_in_memory_in_files_and_in_a_base) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(1));
    mark_all(world);
    assert_pyramid(world->archive);
    karst_world_destroy(world);

    folder place = folder_create();
    karst_world_desc desc = quiet_cave();
    desc.generator = &karst_solid_generator;
    world = must_open(place.world, KARST_OPEN_NEW, &desc);
    mark_all(world);
    assert_pyramid(world->archive);
    assert_ok(karst_world_compact(world));
    assert_pyramid(world->archive);
    karst_world_destroy(world);

    world = must_open(place.world, KARST_OPEN_READ_ONLY, &desc);
    assert_pyramid(world->archive);
    mark_spot(world, 0, KARST_WATER);
    assert_ok(karst_archive_save(world->archive, SAVE_SPILL));
    karst_replay *replay;
    assert_ok(karst_replay_create(world, &replay));
    assert_pyramid(karst_replay_world(replay)->archive);
    karst_replay_destroy(replay);
    karst_world_destroy(world);
    folder_destroy(&place);
}

static karst_box pit(int32_t index) {
    return box_cube((karst_int3){index % 40 * 64 + 3, 3, index / 40 * 64 + 3}, 20 + index % 30);
}

TEST(edits_past_the_budget_spill_to_a_temporary_file_and_come_back) {
    enum { PITS = 1200, BUDGET = 256 << 10 };
    karst_world_desc desc = quiet_cave();
    desc.generator = &karst_solid_generator;
    desc.history_bytes = 0;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    karst_archive_set_budget(world->archive, BUDGET);
    size_t idle = karst_world_used_bytes(world);
    size_t most_held = 0;
    uint64_t hashes[PITS];
    for (int32_t i = 0; i < PITS; i++) {
        assert_ok(karst_world_load(world, pit(i), NULL));
        must_apply(world, op_on_box(pit(i), KARST_CARVE, KARST_AIR));
        hashes[i] = hash_of(world, box_cube(pit(i).min, 61));
        assert_ok(karst_world_unload(world, pit(i)));
        most_held = MAX(most_held, archive_bytes(world->archive));
        assert_true(karst_world_used_bytes(world) < idle + 3 * BUDGET);
    }
    assert_in_range(most_held, BUDGET / 2, 2 * BUDGET);
    for (int32_t i = 0; i < PITS; i++) {
        assert_ok(karst_world_load(world, pit(i), NULL));
        assert_int_equal(hash_of(world, box_cube(pit(i).min, 61)), hashes[i]);
    }
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_are_found_under_their_keys_in_memory_in_files_and_in_a_base),
        cmocka_unit_test(edits_past_the_budget_spill_to_a_temporary_file_and_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

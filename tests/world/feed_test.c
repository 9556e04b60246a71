// The change feed.
#include "support/worlds.h"
#include "voxel/chunk.h"
#include "voxel/feed.h"

TEST(an_edit_gives_each_consumer_its_chunks_and_bricks) {
    karst_world *world = make_world(&karst_solid_generator, (karst_box){{-64, 0, 0}, {64, 64, 64}});
    karst_feed *feeds[2];
    assert_ok(karst_feed_create(world, &feeds[0]));
    assert_ok(karst_feed_create(world, &feeds[1]));
    must_apply(world, op_on_box((karst_box){{-1, 8, 16}, {9, 9, 17}}, KARST_CARVE, KARST_AIR));
    for (size_t i = 0; i < 2; i++) {
        karst_change changes[8];
        assert_int_equal(karst_feed_poll(feeds[i], changes, 8, sizeof *changes), 4);
        assert_int_equal(changes[1].cause, KARST_CAUSE_LOAD);
        assert_int_equal(changes[2].cause, KARST_CAUSE_EDIT);
        assert_int_equal(changes[2].chunk.x, -1);
        assert_int_equal(changes[3].sequence, 1);
        assert_true(changes[3].version > changes[2].version &&
                    changes[2].version > changes[1].version);
        assert_memory_equal(&changes[2].bricks, &(karst_mask){.words[2] = 0x8000},
                            sizeof(karst_mask));
        assert_memory_equal(&changes[3].bricks, &(karst_mask){.words[2] = 0x0300},
                            sizeof(karst_mask));
        karst_feed_destroy(feeds[i]);
    }
    karst_world_destroy(world);
}

// A consumer that keeps the hash of each brick of a box, and looks only where the feed says.
typedef struct follower {
    karst_feed *feed;
    bool loaded[8];
    uint64_t hashes[8][CHUNK_BRICKS];
} follower;

static karst_box brick_box(karst_int3 chunk, uint32_t brick) {
    return box_cube(int3_add(int3_scale(chunk, 64), int3_scale(place_at(brick), 8)), 8);
}

static size_t catch_up(follower *f, karst_world *world) {
    size_t entries = 0;
    for (karst_change change; karst_feed_poll(f->feed, &change, 1, sizeof change) != 0; entries++) {
        karst_int3 chunk = chunk_key_place(change.chunk);
        size_t index = box_index(around_zero(1), chunk);
        f->loaded[index] = change.cause == KARST_CAUSE_LOAD ||
                           (change.cause == KARST_CAUSE_EDIT && f->loaded[index]);
        FOR_EACH_BIT (brick, &change.bricks) {
            (void)karst_world_hash_region(world, brick_box(chunk, brick), &f->hashes[index][brick]);
        }
    }
    return entries;
}

TEST(a_consumer_that_lags_gets_a_bounded_set_that_misses_nothing) {
    static follower f;
    karst_world *world = make_world(&karst_cave_generator, around_zero(0));
    assert_ok(karst_feed_create(world, &f.feed));
    uint64_t random = 1;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4 * FEED_CAPACITY; i++) {
            karst_op op = op_on_box(box_cube(random_voxel(&random, around_zero(60)), 2),
                                    KARST_REPLACE, (karst_material)(1 + i % 3));
            op.load_first = true;
            must_apply(world, op);
            if (i % 3000 == 2500) {
                assert_ok(
                    karst_world_unload(world, box_cube(random_voxel(&random, around_zero(60)), 1)));
            }
        }
        assert_in_range(catch_up(&f, world), FEED_CAPACITY + 1, FEED_CAPACITY + 8);
        karst_box chunks = around_zero(1);
        FOR_EACH_IN_BOX (chunk, chunks) {
            assert_true(f.loaded[box_index(chunks, chunk)]);
            for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
                assert_int_equal(f.hashes[box_index(chunks, chunk)][brick],
                                 hash_of(world, brick_box(chunk, brick)));
            }
        }
    }
    karst_feed_destroy(f.feed);
    karst_world_destroy(world);
}

TEST(chunks_that_came_and_went_unseen_leave_nothing_behind) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_feed *feed;
    assert_ok(karst_feed_create(world, &feed));
    size_t bytes = 0;
    for (int32_t i = 0; i < 4 * FEED_CAPACITY; i++) {
        karst_box box = box_cube((karst_int3){64 * i, 0, 0}, 1);
        assert_ok(karst_world_load(world, box, NULL));
        assert_ok(karst_world_unload(world, box));
        bytes = i == FEED_CAPACITY ? karst_world_used_bytes(world) : bytes;
    }
    assert_in_range(karst_world_used_bytes(world), 0, bytes + 100000);
    karst_change change;
    assert_int_equal(karst_feed_poll(feed, &change, 1, sizeof change), 1);
    assert_false(change.merged);
    karst_feed_destroy(feed);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_gives_each_consumer_its_chunks_and_bricks),
        cmocka_unit_test(a_consumer_that_lags_gets_a_bounded_set_that_misses_nothing),
        cmocka_unit_test(chunks_that_came_and_went_unseen_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

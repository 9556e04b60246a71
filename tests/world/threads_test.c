// Editing, querying and loading from several threads at once.
#include "base/atomic.h"
#include "base/thread.h"
#include "support/worlds.h"

enum { EDITS = 400, SIDE = 24 };

typedef struct shared {
    karst_world *world;
    karst_atomic painters; // Those that are still at work.
    karst_atomic faults;
    karst_atomic last_sequence;
} shared;

static void expect(shared *all, bool condition) {
    counter_add(&all->faults, !condition);
}

// Turns a cube that spans eight chunks from one material to another, over and over.
static void paint(void *context) {
    shared *all = context;
    karst_report *report = make_report();
    for (int i = 0; i < EDITS; i++) {
        karst_op op = op_on_box(around_zero(SIDE / 2), KARST_PAINT, (karst_material)(1 + i % 3));
        op.load_first = true;
        expect(all, karst_world_apply(all->world, &op, report) == KARST_OK);
        expect(all, karst_report_added(report, op.material) % ((uint64_t)SIDE * SIDE * SIDE) == 0);
        counter_add(&all->last_sequence, karst_report_sequence(report) == 2 * (uint64_t)EDITS);
    }
    karst_report_destroy(report);
    counter_add(&all->painters, -1);
}

static void watch(void *context) {
    shared *all = context;
    karst_feed *feed;
    expect(all, karst_feed_create(all->world, &feed) == KARST_OK);
    do {
        uint64_t counts[KARST_CRYSTAL + 1];
        karst_result result =
            karst_world_count(all->world, around_zero(SIDE / 2), counts, COUNT_OF(counts));
        expect(all, result == KARST_ERROR_NOT_LOADED ||
                        (counts[1] != 0) + (counts[2] != 0) + (counts[3] != 0) == 1);
        karst_ray ray = {.direction = {1, 2, 3}, .reach = KARST_VOXELS(5)};
        karst_hit hit;
        expect(all, karst_world_cast(all->world, &ray, &hit) == KARST_OK &&
                        hit.outcome != KARST_RAY_MISSED);
        karst_change changes[16];
        karst_feed_poll(feed, changes, COUNT_OF(changes), sizeof *changes);
    } while (counter_get(&all->painters) != 0);
    karst_feed_destroy(feed);
}

static void load_and_unload(void *context) {
    shared *all = context;
    do {
        expect(all, karst_world_load(all->world, around_zero(100), NULL) == KARST_OK);
        expect(all, karst_world_unload(all->world, around_zero(100)) == KARST_OK);
    } while (counter_get(&all->painters) != 0);
}

TEST(no_reader_sees_half_an_op_and_no_edit_is_lost) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    desc.workers = 2;
    shared all = {.painters = {2}};
    assert_ok(karst_world_create(&desc, &all.world));
    void (*const jobs[])(void *) = {watch, load_and_unload, paint, paint};
    karst_thread threads[COUNT_OF(jobs)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        assert_ok(karst_thread_start(&threads[i], jobs[i], &all));
    }
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        karst_thread_join(&threads[i]);
    }
    assert_int_equal(counter_get(&all.faults), 0);
    assert_int_equal(counter_get(&all.last_sequence), 1);
    assert_int_equal(karst_world_hash(all.world), 0); // Each painter ends with rock.
    karst_world_destroy(all.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_reader_sees_half_an_op_and_no_edit_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

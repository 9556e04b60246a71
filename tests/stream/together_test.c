// Viewers, workers, a digger and the saver, all at work on one world.
#include "save/files.h"
#include "stream/coarse.h"
#include "stream/streaming.h"

static const karst_box MINE = {{-700, -40, -40}, {700, 40, 40}};

// Rock, with one brick that depends on how many chunks were made before.
static karst_result fill_unstable(const karst_generate_request *request, karst_writer *writer) {
    int64_t earlier = counter_add(request->state, 1);
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        karst_layer layer = {mask_all(true), KARST_ROCK};
        if (request->level == 0 && brick == (uint32_t)(earlier % CHUNK_BRICKS)) {
            layer.material = KARST_ORE;
        }
        karst_write_layers(writer, brick, &layer, 1);
    }
    return KARST_OK;
}

typedef struct digger {
    karst_world *world;
    karst_atomic is_done;
    karst_result result;
} digger;

static void dig(void *context) {
    digger *work = context;
    uint64_t random = 1;
    for (int i = 0; i < 400 && work->result == KARST_OK; i++) {
        karst_op op = karst_carve_sphere(random_point(&random, MINE), KARST_VOXELS(14));
        op.load_first = true;
        work->result = i % 7 == 6 ? karst_world_undo(work->world, NULL)
                                  : karst_world_apply(work->world, &op, NULL);
    }
    counter_set(&work->is_done, 1);
}

static void roam_beside_a_digger(karst_world *world) {
    karst_viewer *viewers[] = {add_viewer(world, viewer_desc(int3_splat(0), 1, 3, 30)),
                               add_viewer(world, viewer_desc(int3_splat(0), 1, 0, 0))};
    assert_ok(karst_world_load_wanted(world, NULL));
    digger work = {.world = world};
    karst_thread thread;
    assert_ok(karst_thread_start(&thread, dig, &work));
    uint64_t random = 2;
    while (counter_get(&work.is_done) == 0) {
        assert_ok(karst_viewer_move(viewers[0], random_point(&random, around_zero(40)), NULL));
        assert_ok(karst_viewer_move(viewers[1], random_point(&random, MINE), NULL));
        assert_ok(karst_world_update(world, 100));
    }
    karst_thread_join(&thread);
    assert_int_equal(work.result, KARST_OK);
    assert_ok(karst_world_load_wanted(world, NULL));
}

// Each resident chunk from level `first` on must be what making it afresh gives.
static void assert_current(karst_world *world, int32_t first) {
    karst_writer *writer;
    assert_ok(karst_writer_create(&world->heap, &writer));
    size_t edited = 0;
    for (size_t i = 0; i < world->store.chunks.count; i++) {
        karst_chunk_key key = *(const karst_chunk_key *)map_key_at(&world->store.chunks, i);
        if (key.level < first) {
            continue;
        }
        karst_chunk *fresh;
        assert_ok(karst_coarse_make(&world->residency, key, writer, &fresh));
        for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
            assert_true(karst_brick_equal(chunk_brick(fresh, brick),
                                          chunk_brick(store_find(&world->store, key), brick)));
        }
        karst_chunk_release(fresh);
        edited += karst_archive_has_any(world->archive, key);
    }
    assert_true(edited >= 8);
    karst_writer_destroy(writer);
}

static void play(const karst_generator *generator, int32_t first_current_level) {
    folder place = folder_create();
    karst_world_desc desc = quiet_cave();
    desc.generator = generator;
    desc.workers = 2;
    desc.save_delay_ms = 1;
    karst_world *world = must_open(place.world, KARST_OPEN_NEW, &desc);
    roam_beside_a_digger(world);
    assert_current(world, first_current_level);
    assert_ok(karst_world_load(world, MINE, NULL));
    uint64_t hash = hash_of(world, MINE);
    karst_world_destroy(world);

    world = must_open(place.world, KARST_OPEN_EXISTING, &desc);
    assert_ok(karst_world_load(world, MINE, NULL));
    assert_int_equal(hash_of(world, MINE), hash);
    assert_sound(world);
    karst_world_destroy(world);
    folder_destroy(&place);
}

TEST(no_coarse_chunk_stays_stale_and_the_file_holds_every_dig) {
    play(&karst_solid_generator, 1);
}

// Its untouched ground differs each time, so only the far shells can be compared.
TEST(the_same_holds_with_an_unstable_generator) {
    karst_atomic made = {0};
    karst_generator generator = karst_solid_generator;
    generator.name = "unstable";
    generator.flags = KARST_GENERATOR_UNSTABLE;
    generator.user = &made;
    generator.is_uniform = NULL;
    generator.fill = fill_unstable;
    play(&generator, FIRST_FAR_LEVEL + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_coarse_chunk_stays_stale_and_the_file_holds_every_dig),
        cmocka_unit_test(the_same_holds_with_an_unstable_generator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

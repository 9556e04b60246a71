// What one large job has grown goes back, and steady work keeps what it needs.
#include "save/state.h"
#include "sim/tanks.h"
#include "support/allocator.h"
#include "surface/screen.h"
#include "world/sim.h"

enum { LULL = SCRATCH_PATIENCE + 1, LARGE = 4 * SCRATCH_SMALL_BYTES };

static void idle(karst_world *world, uint32_t frames) {
    for (uint32_t i = 0; i < frames; i++) {
        assert_ok(karst_world_update(world, 0));
    }
}

// Writers -----------------------------------------------------------------------------------------

// Bricks that do not repeat, of 16 materials.
static void write_noise(karst_writer *writer, uint32_t bricks) {
    uint64_t random = 1;
    karst_writer_begin(writer, NULL);
    for (uint32_t brick = 0; brick < bricks; brick++) {
        karst_material voxels[BRICK_VOXELS];
        for (size_t i = 0; i < BRICK_VOXELS; i++) {
            voxels[i] = (karst_material)(random_next(&random) % 16);
        }
        karst_write_voxels(writer, brick, voxels);
    }
}

TEST(a_writer_keeps_its_room_only_while_dense_chunks_come) {
    test_allocator memory = {0};
    karst_allocator hooks = test_allocator_hooks(&memory);
    karst_heap heap;
    karst_heap_init(&heap, &hooks);
    karst_writer *writer;
    assert_ok(karst_writer_create(&heap, &writer));
    const int64_t fresh = counter_get(&heap.bytes);
    write_noise(writer, CHUNK_BRICKS);
    test_allocator_fail_at(&memory, 1);
    for (uint32_t i = 0; i < 2 * LULL; i++) {
        write_noise(writer, i % 64 == 0 ? CHUNK_BRICKS : 1);
    }
    assert_false(test_allocator_disarm(&memory));
    assert_true(counter_get(&heap.bytes) > fresh + LARGE);
    for (uint32_t i = 0; i < LULL; i++) {
        write_noise(writer, 1);
    }
    assert_true(counter_get(&heap.bytes) < fresh + SCRATCH_SMALL_BYTES);
    karst_writer_destroy(writer);
}

TEST(the_writers_of_a_world_at_rest_give_back_their_room) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_maker *maker = &world->streamer->wants.maker;
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    for (; maker->writer_count < 2; maker->writer_count++) {
        assert_ok(karst_writer_create(&heap, &maker->writers[maker->writer_count]));
        write_noise(maker->writers[maker->writer_count], CHUNK_BRICKS);
    }
    const int64_t grown = counter_get(&heap.bytes);
    write_noise(world->editor->writer, CHUNK_BRICKS);
    const size_t used = karst_world_used_bytes(world);
    idle(world, LULL);
    assert_true(counter_get(&heap.bytes) + 2 * (int64_t)LARGE < grown);
    assert_true(karst_world_used_bytes(world) + LARGE < used);
    karst_world_destroy(world);
}

// Ops ---------------------------------------------------------------------------------------------

static void toggle_voxel(karst_world *world, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        put(world, box_of(9, 9, 9, 1, 1, 1), i % 2 ? KARST_ORE : KARST_CRYSTAL);
    }
}

TEST(the_log_needs_little_room_for_small_ops_in_a_dense_chunk) {
    const karst_box chunk = box_of(0, 0, 0, 64, 64, 64);
    karst_world *world = make_world(&karst_empty_generator, chunk);
    karst_material *voxels = read_voxels(world, chunk);
    uint64_t random = 1;
    for (size_t i = 0; i < box_volume(chunk); i++) {
        voxels[i] = (karst_material[]){KARST_AIR, KARST_ROCK, KARST_ORE}[random_next(&random) % 3];
    }
    assert_ok(karst_world_write(world, chunk, voxels, NULL));
    assert_true(world->archive->record.capacity > SCRATCH_SMALL_BYTES);
    idle(world, LULL);
    assert_int_equal(world->archive->record.capacity, 0);

    put(world, chunk, KARST_AIR);
    assert_ok(karst_world_write(world, chunk, voxels, NULL));
    free(voxels);
    toggle_voxel(world, 2 * LULL);
    assert_true(world->archive->record.capacity < SCRATCH_SMALL_BYTES);
    assert_true(world->archive->image.capacity < SCRATCH_SMALL_BYTES);
    karst_world_destroy(world);
}

TEST(small_ops_give_back_the_lists_of_large_ones) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    const karst_editor *editor = world->editor;
    put(world, box_of(0, -640, 0, 2048, 64, 2048), KARST_AIR);
    assert_true(editor->swaps.capacity >= 1024);
    toggle_voxel(world, 1);
    assert_true(editor->swaps.capacity < 64);

    karst_op blast = karst_explode(karst_voxel_centre(0, 0, 0), KARST_ENERGY(100000));
    blast.load_first = true;
    must_apply(world, blast);
    const size_t grown = editor->spare_report->blast.near.capacity;
    blast = karst_explode(karst_voxel_centre(-60, -60, -60), KARST_ENERGY(10));
    blast.load_first = true;
    must_apply(world, blast);
    must_apply(world, blast);
    assert_true(editor->spare_report->blast.near.capacity < grown / 4);
    karst_world_destroy(world);
}

// The simulation ----------------------------------------------------------------------------------

TEST(a_flood_keeps_its_scratch_memory_while_it_runs_and_no_longer) {
    karst_world *world = make_rock(liquids_only(), false);
    const karst_towers *towers = &world->simulation->sim.flow.towers;
    put(world, box_of(-48, 0, -48, 96, 32, 96), KARST_AIR);
    put(world, box_of(-48, 0, -48, 48, 28, 96), KARST_WATER);
    for (uint32_t i = 0; i < 8; i++) {
        tick(world, 1);
        idle(world, SCRATCH_PATIENCE / 2);
        assert_true(towers->levels.capacity > LARGE);
    }
    put(world, box_of(-48, 0, -48, 96, 32, 96), KARST_ROCK);
    come_to_rest(world);
    const size_t grown = karst_world_used_bytes(world);
    idle(world, LULL);
    assert_int_equal(towers->levels.capacity, 0);
    assert_true(karst_world_used_bytes(world) + LARGE < grown);
    karst_world_destroy(world);
}

TEST(giving_memory_back_in_mid_fall_changes_no_byte_of_the_state) {
    karst_world *steady = make_yard(karst_sim_defaults());
    karst_world *paused = make_yard(karst_sim_defaults());
    build_course(steady);
    build_course(paused);
    for (uint32_t i = 0; i < 24; i++) {
        tick(steady, 1);
        tick(paused, 1);
        assert_true(paused->simulation->sim.survey.pieces.capacity != 0);
        idle(paused, LULL);
        assert_true(i != 0 || paused->simulation->sim.survey.pieces.capacity == 0);
        karst_reader wanted = karst_archive_simulation(steady->archive);
        karst_reader got = karst_archive_simulation(paused->archive);
        assert_int_equal(got.left, wanted.left);
        assert_memory_equal(got.next, wanted.next, wanted.left);
    }
    assert_true(steady->simulation->sim.state.fall_count != 0);
    assert_int_equal(karst_world_hash(paused), karst_world_hash(steady));
    karst_world_destroy(steady);
    karst_world_destroy(paused);
}

// The order is stored, and decides what a tick does first.
TEST(liquid_that_waits_in_inactive_space_keeps_its_order) {
    const karst_box active = box_of(0, 0, 0, 64, 64, 64);
    karst_sim_desc desc = liquids_only();
    desc.active = &active;
    desc.active_count = 1;
    karst_world *world = make_rock(desc, false);
    const int32_t chunks[] = {7, 3, 0, 9, 5, 8}, waiting[] = {7, 3, 9, 5, 8};
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        put(world, box_of(64 * chunks[i] + 30, 30, 30, 1, 1, 1), KARST_WATER);
    }
    tick(world, 1);
    const karst_masks *stirred = &world->simulation->sim.state.stirred[SLEEPER_LIQUID];
    assert_int_equal(stirred->count, COUNT_OF(waiting));
    for (size_t i = 0; i < COUNT_OF(waiting); i++) {
        assert_int_equal(map_place_at(stirred, i).x, waiting[i]);
    }
    karst_world_destroy(world);
}

// Meshes ------------------------------------------------------------------------------------------

TEST(a_mesh_cache_at_rest_gives_back_its_room_for_triangles) {
    karst_world *world = make_island(int3_splat(64), true, 0, NULL);
    karst_surface_desc desc = surface_desc(KARST_MESHER_MARCHING_CUBES);
    screen view = screen_of_region(world, desc, around_zero(64));
    const size_t grown = karst_world_used_bytes(world);
    for (uint32_t i = 0; i < LULL; i++) {
        screen_frame(&view, AMPLE_MICROSECONDS);
    }
    assert_true(karst_world_used_bytes(world) + LARGE < grown);

    must_apply(world, karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(40)));
    screen_settle(&view);
    screen fresh = screen_of_region(world, desc, around_zero(64));
    assert_int_equal(view.sums.content, fresh.sums.content);
    screen_close(&fresh);
    screen_close(&view);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_writer_keeps_its_room_only_while_dense_chunks_come),
        cmocka_unit_test(the_writers_of_a_world_at_rest_give_back_their_room),
        cmocka_unit_test(the_log_needs_little_room_for_small_ops_in_a_dense_chunk),
        cmocka_unit_test(small_ops_give_back_the_lists_of_large_ones),
        cmocka_unit_test(a_flood_keeps_its_scratch_memory_while_it_runs_and_no_longer),
        cmocka_unit_test(giving_memory_back_in_mid_fall_changes_no_byte_of_the_state),
        cmocka_unit_test(liquid_that_waits_in_inactive_space_keeps_its_order),
        cmocka_unit_test(a_mesh_cache_at_rest_gives_back_its_room_for_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Coarse levels: at every point a ray sees the finest chunk that is mirrored there.
#include "render/pictures.h"
#include "voxel/writer.h"
#include "world/world.h"

static void commit(karst_world *world, karst_chunk_key key, karst_chunk *chunk) {
    karst_swap swap = {.key = key, .chunk = chunk, .bricks = mask_all(true)};
    karst_mutex_lock(&world->store.turn);
    assert_ok(karst_store_commit(&world->store, &swap, 1, false));
    karst_mutex_unlock(&world->store.turn);
    karst_swaps_release(&swap, 1);
}

// Mostly air, with some full bricks and some that hold a few cells.
static karst_chunk *random_chunk(karst_world *world, uint64_t *random) {
    karst_writer *writer;
    assert_ok(karst_writer_create(&world->heap, &writer));
    karst_writer_begin(writer, NULL);
    for (int count = random_between(random, -10, 40); count > 0; count--) {
        uint32_t brick = (uint32_t)(random_next(random) % CHUNK_BRICKS);
        karst_layer layer = {.material = (karst_material)random_between(random, 1, KARST_BEDROCK)};
        layer.voxels = mask_all(count % 8 == 0);
        for (int cells = 0; cells < 30; cells++) {
            mask_set(&layer.voxels, (uint32_t)(random_next(random) % BRICK_VOXELS));
        }
        karst_write_layers(writer, brick, &layer, 1);
    }
    karst_chunk *chunk;
    assert_ok(karst_writer_finish(writer, &chunk));
    karst_writer_destroy(writer);
    return chunk;
}

// Loads, replaces or unloads each chunk around the origin, in levels 0 to 3.
static void shuffle_levels(karst_world *world, uint64_t *random) {
    for (int32_t level = 0; level <= 3; level++) {
        karst_box chunks = around_zero(level < 2 ? 2 : 1);
        FOR_EACH_IN_BOX (at, chunks) {
            uint64_t choice = random_next(random) % 4;
            if (choice > 0) {
                commit(world, chunk_key(at, level),
                       choice > 1 ? random_chunk(world, random) : NULL);
            }
        }
    }
}

// False where no level is loaded.
static bool finest_at(const karst_world *world, karst_int3 voxel, karst_material *material) {
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        karst_int3 cell = int3_shift_down(voxel, level);
        const karst_chunk *chunk =
            store_find(&world->store, chunk_key(int3_shift_down(cell, CHUNK_SHIFT), level));
        if (chunk) {
            *material = chunk_get(chunk, cell);
            return true;
        }
    }
    return false;
}

// One voxel a step, to the distance of the first that is solid, or to -1 in unloaded space.
static double walk_plainly(const karst_world *world, karst_point eye, direction way,
                           karst_material *material) {
    double origin[3] = {(double)eye.x / 256, (double)eye.y / 256, (double)eye.z / 256};
    double speed[3] = {way.x, way.y, way.z};
    int32_t at[3] = {(int32_t)(eye.x >> 8), (int32_t)(eye.y >> 8), (int32_t)(eye.z >> 8)};
    double time = 0;
    while (finest_at(world, (karst_int3){at[0], at[1], at[2]}, material)) {
        if (*material != KARST_AIR) {
            return time;
        }
        int next = 0;
        time = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            double crossing = fabs((at[axis] + (speed[axis] > 0) - origin[axis]) / speed[axis]);
            next = crossing < time ? axis : next;
            time = fmin(time, crossing);
        }
        at[next] += speed[next] > 0 ? 1 : -1;
    }
    return -1;
}

static size_t count_wrong(karst_renderer *renderer, karst_world *world, karst_frame_desc frame) {
    picture taken = take_picture(renderer, frame);
    size_t wrong = 0;
    for (size_t i = 0; i < taken.pixels; i += 13) {
        karst_material expected = KARST_AIR;
        karst_material there = KARST_AIR;
        karst_hit hit = taken.hits[i];
        double depth = walk_plainly(world, frame.camera.eye, pixel_ray(&frame, i), &expected);
        wrong += depth < 0 ? hit.outcome != KARST_RAY_UNLOADED
                           : fabs(taken.depth[i] - depth) > 0.01 || hit.material != expected ||
                                 !finest_at(world, hit.voxel, &there) || there != expected;
    }
    free_picture(taken);
    return wrong;
}

TEST(rays_see_the_finest_level_as_levels_come_and_go) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(0));
    karst_renderer *renderer = make_renderer(world);
    uint64_t random = 1;
    for (int round = 0; round < 20; round++) {
        shuffle_levels(world, &random);
        karst_frame_desc frame = random_frame(&random, around_zero(150));
        assert_skips_change_nothing(renderer, frame);
        // Away from the ties, which the plain walk breaks in its own way.
        frame.camera.eye =
            (karst_point){frame.camera.eye.x | 1, frame.camera.eye.y | 3, frame.camera.eye.z | 5};
        frame.camera.yaw += 0.37F;
        frame.camera.pitch *= 0.973F;
        assert_int_equal(count_wrong(renderer, world, frame), 0);
    }
    destroy_both(renderer, world);
}

TEST(every_level_is_drawn_at_its_own_scale) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = frame_from(karst_voxel_centre(1, 1, 1), 90, 0);
    // Each level's first chunk is air, and its second starts as rock.
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        karst_chunk_key second = {1, 0, 0, level};
        commit(world, second, karst_chunk_uniform(&world->heap, KARST_ORE));
        karst_hit expected = {KARST_RAY_HIT,
                              {64 << level, level == 0, level == 0},
                              KARST_FACE_NEGATIVE_X,
                              KARST_ORE,
                              0};
        karst_hit hit = look_ahead(renderer, frame);
        assert_true(is_same_hit(hit, expected));
        assert_int_equal(hit.distance, KARST_VOXELS((64 << level) - 1.5));
        commit(world, second, karst_chunk_uniform(&world->heap, KARST_AIR));
    }
    assert_int_equal(look_ahead(renderer, frame).outcome, KARST_RAY_UNLOADED);
    destroy_both(renderer, world);
}

TEST(a_fine_chunk_hollows_out_a_cell_that_is_larger_than_itself) {
    karst_world *world = make_world(&karst_empty_generator, box_cube(int3_splat(128), 64));
    commit(world, (karst_chunk_key){0, 0, 0, 10}, karst_chunk_uniform(&world->heap, KARST_ROCK));
    karst_renderer *renderer = make_renderer(world);
    uint64_t random = 2;
    for (int i = 0; i < 4; i++) {
        karst_frame_desc frame = frame_from(karst_voxel_centre(140, 150, 170),
                                            (float)random_between(&random, 0, 359), 21);
        assert_int_equal(count_wrong(renderer, world, frame), 0);
    }
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_see_the_finest_level_as_levels_come_and_go),
        cmocka_unit_test(every_level_is_drawn_at_its_own_scale),
        cmocka_unit_test(a_fine_chunk_hollows_out_a_cell_that_is_larger_than_itself),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}

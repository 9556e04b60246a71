// The distances that the built-in generators give a smooth world.
#include "generate/cave_model.h"
#include "generate/fixture.h"
#include "voxel/content_hash.h"

#include <math.h>

static const karst_generator *const generators[] = {&karst_level_generator, &karst_cave_generator,
                                                    &karst_terrain_generator,
                                                    &karst_heightmap_generator};

// Chunks with the level's corner and its room, and with the terrain's ground, trees, caves and sea.
static const karst_int3 sites[] = {{0, 0, 0},   {0, -1, 0},  {-1, -1, -1}, {9, 3, 9},  {10, 4, 10},
                                   {3, -3, -2}, {-6, 1, 11}, {40, -4, 7},  {40, -5, 7}};

static void open_smooth(fixture *f, const karst_generator *generator) {
    fixture_open(f, generator, 1);
    f->source.is_smooth = true;
}

static int8_t distance_at(const karst_chunk *chunk, karst_int3 cell) {
    return brick_distance(chunk_brick(chunk, place_index(int3_shift_down(cell, BRICK_SHIFT))),
                          place_index(cell));
}

// The margin is straight along each axis within a lattice cell, so a difference is its slope.
static double model_slope(karst_int3 at, karst_int3 step) {
    return model_margin(1, int3_add(at, step)) - model_margin(1, at);
}

static int8_t model_distance(karst_int3 at) {
    double x = model_slope(at, (karst_int3){1, 0, 0});
    double y = model_slope(at, (karst_int3){0, 1, 0});
    double z = model_slope(at, (karst_int3){0, 0, 1});
    double margin = model_margin(1, at);
    double distance = fmin(fmax(round(-32 * margin / sqrt(x * x + y * y + z * z)), -64), 64);
    bool is_air = margin < 0;
    karst_int3 way = int3_subtract(at, (karst_int3){640, 256, 640});
    double from_room = hypot(hypot(way.x, way.y), way.z);
    distance = fmax(distance, fmin(round(32 * (15 - from_room)), 64));
    return (int8_t)(is_air || from_room <= 15 ? fmax(distance, 1) : distance);
}

TEST(a_caves_distance_is_its_margin_over_the_length_of_the_gradient) {
    const karst_int3 places[] = {{-1, -1, -1}, {9, 3, 9}, {LAST_CHUNK - 1, 0, -LAST_CHUNK}};
    fixture f;
    open_smooth(&f, &karst_cave_generator);
    size_t in_band = 0;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        karst_chunk_key key = chunk_key(places[i], 0);
        karst_chunk *chunk = fixture_make(&f, key);
        FOR_EACH_IN_BOX (at, chunk_key_cells(key)) {
            assert_int_equal(distance_at(chunk, at), model_distance(at));
            in_band += abs(distance_at(chunk, at)) < KARST_DISTANCE_LIMIT;
        }
        karst_chunk_release(chunk);
    }
    assert_true(in_band > 20000);
    fixture_close(&f);
}

TEST(a_smooth_world_has_the_blocky_ones_voxels_and_signs_to_match) {
    for (size_t g = 0; g < COUNT_OF(generators); g++) {
        fixture f;
        fixture_open(&f, generators[g], 1);
        for (size_t i = 0; i < COUNT_OF(sites); i++) {
            karst_chunk_key key = chunk_key(sites[i], 0);
            f.source.is_smooth = true;
            karst_chunk *smooth = fixture_make(&f, key);
            FOR_EACH_IN_BOX (at, chunk_key_cells(key)) {
                assert_true((distance_at(smooth, at) > 0) == (chunk_get(smooth, at) == KARST_AIR));
            }
            f.source.is_smooth = false;
            assert_int_equal(hash_and_release(0, smooth),
                             hash_and_release(0, fixture_make(&f, key)));
        }
        fixture_close(&f);
    }
}

// Across the surface, two neighbours in a true distance field differ by one cell at most.
TEST(neighbours_across_the_surface_are_about_a_cell_apart) {
    for (size_t g = 1; g < COUNT_OF(generators); g++) {
        fixture f;
        open_smooth(&f, generators[g]);
        size_t crossings = 0;
        size_t jumps = 0;
        for (size_t i = 0; i < COUNT_OF(sites); i++) {
            karst_chunk *chunk = fixture_make(&f, chunk_key(sites[i], 0));
            FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), KARST_CHUNK_SIZE - 1)) {
                int here = (int)distance_at(chunk, at);
                int above = (int)distance_at(chunk, (karst_int3){at.x, at.y + 1, at.z});
                bool crosses = (here > 0) != (above > 0);
                crossings += crosses;
                jumps += crosses && abs(here - above) > 3 * KARST_DISTANCE_ONE / 2;
            }
            karst_chunk_release(chunk);
        }
        assert_true(crossings > 2000);
        assert_true(jumps <= crossings / 200);
        fixture_close(&f);
    }
}

TEST(far_caves_have_the_signs_of_their_cells_lowest_voxels) {
    fixture f;
    open_smooth(&f, &karst_cave_generator);
    for (int32_t level = 3; level <= 4; level++) {
        karst_chunk_key key = {-1, 0, -2, level};
        karst_chunk *chunk = fixture_make(&f, key);
        FOR_EACH_IN_BOX (at, chunk_key_cells(key)) {
            assert_true((distance_at(chunk, at) > 0) ==
                        (model_margin(1, int3_scale(at, 1 << level)) < 0));
        }
        karst_chunk_release(chunk);
    }
    fixture_close(&f);
}

TEST(a_chunk_that_is_proved_uniform_has_no_distances) {
    uint64_t random = 5;
    for (size_t g = 1; g < COUNT_OF(generators); g++) {
        fixture f;
        open_smooth(&f, generators[g]);
        size_t proofs = 0;
        for (int i = 0; i < 150; i++) {
            karst_int3 place = random_place(&random, -50, 50);
            place.y /= 8;
            proofs += fixture_check_proof(&f, chunk_key(place, i % 8 < 6 ? 0 : i % 7));
        }
        assert_true(proofs > 0);
        fixture_close(&f);
    }
}

TEST(distances_are_pinned) {
    const uint64_t pinned[] = {0xBC9F4FDB154E663BU, 0xB5E89B5EA5B68D67U, 0x001817F192586B50U,
                               0x955D091003A1F5ABU};
    for (size_t g = 0; g < COUNT_OF(generators); g++) {
        fixture f;
        open_smooth(&f, generators[g]);
        uint64_t hash = 0;
        for (size_t i = 0; i < 2 * COUNT_OF(sites); i++) {
            karst_chunk *chunk = fixture_make(&f, chunk_key(sites[i / 2], i % 2 ? 3 : 0));
            hash += karst_chunk_hash(&f.materials, chunk, sites[i / 2]);
            karst_chunk_release(chunk);
        }
        assert_int_equal(hash, pinned[g]);
        fixture_close(&f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caves_distance_is_its_margin_over_the_length_of_the_gradient),
        cmocka_unit_test(a_smooth_world_has_the_blocky_ones_voxels_and_signs_to_match),
        cmocka_unit_test(neighbours_across_the_surface_are_about_a_cell_apart),
        cmocka_unit_test(far_caves_have_the_signs_of_their_cells_lowest_voxels),
        cmocka_unit_test(a_chunk_that_is_proved_uniform_has_no_distances),
        cmocka_unit_test(distances_are_pinned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

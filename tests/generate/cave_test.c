// The `level` and `cave` worlds, against their definition computed voxel by voxel.
#include "generate/cave_model.h"
#include "generate/fixture.h"

static bool in_room(karst_int3 at) {
    karst_int3 d = int3_subtract(at, (karst_int3){640, 256, 640});
    return box_holds(box_cube(int3_splat(-15), 31), d) && d.x * d.x + d.y * d.y + d.z * d.z <= 225;
}

static karst_material model_cave(uint32_t seed, karst_int3 at) {
    if (in_room(at) || model_margin(seed, at) < 0) {
        return KARST_AIR;
    }
    int32_t vein = model_noise(seed + 2, 4, at) >> 12;
    return vein >= 240 ? KARST_CRYSTAL : vein >= 224 ? KARST_ORE : KARST_ROCK;
}

static const karst_box inside_bedrock = {{2, 2, 2}, {1278, 510, 1278}};

TEST(the_level_has_its_published_counts) {
    fixture f;
    fixture_open(&f, &karst_level_generator, 1);
    uint64_t counts[KARST_WATER + 1] = {0};
    uint64_t mixed = 0;
    FOR_EACH_IN_BOX (at, box_coarsen(f.source.bounds, CHUNK_SHIFT)) {
        karst_chunk *chunk = fixture_make(&f, chunk_key(at, 0));
        FOR_EACH_BIT (index, &chunk->occupied) {
            karst_brick brick = chunk_brick(chunk, index);
            mixed += brick.data != NULL;
            for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
                karst_mask voxels = brick_layer_voxels(brick, layer);
                counts[brick_layer_material(brick, layer)] += mask_count(&voxels);
            }
        }
        karst_chunk_release(chunk);
    }
    assert_int_equal(box_volume(f.source.bounds), 1280 * 512 * 1280);
    assert_int_equal(counts[KARST_ROCK], 396697154);
    assert_int_equal(counts[KARST_ORE], 1714901);
    assert_int_equal(counts[KARST_CRYSTAL], 175399);
    assert_int_equal(counts[KARST_BEDROCK], 11747392);
    assert_int_equal(counts[KARST_WATER], 0);
    assert_int_equal(mixed, 442010);
    fixture_close(&f);
}

TEST(the_cave_matches_its_definition_across_zero_and_at_the_limits) {
    const karst_int3 places[] = {
        {-1, -1, -1}, {0, -1, 0},        {10, 4, 10},
        {9, 3, 9},    {-70001, 313, -5}, {LAST_CHUNK, -LAST_CHUNK - 1, LAST_CHUNK},
    };
    const uint32_t seeds[] = {1, 0, 2, 5, 0x80000000U, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        fixture f;
        fixture_open(&f, &karst_cave_generator, seeds[i]);
        karst_chunk_key key = chunk_key(places[i], 0);
        karst_chunk *chunk = fixture_make(&f, key);
        uint32_t wrong = 0;
        FOR_EACH_IN_BOX (at, chunk_key_cells(key)) {
            wrong += chunk_get(chunk, at) != model_cave(seeds[i], at);
        }
        assert_int_equal(wrong, 0);
        karst_chunk_release(chunk);
        fixture_close(&f);
    }
}

TEST(the_level_is_the_cave_inside_its_bedrock) {
    fixture level;
    fixture cave;
    fixture_open(&level, &karst_level_generator, 1);
    fixture_open(&cave, &karst_cave_generator, 1);
    karst_box core = {{1, 1, 1}, {19, 7, 19}};
    assert_int_equal(fixture_hash(&level, core, 0), fixture_hash(&cave, core, 0));

    const karst_int3 rim[] = {{0, 0, 0}, {19, 7, 19}, {7, 0, 3}, {19, 4, 11}, {5, 2, 0}};
    for (size_t i = 0; i < COUNT_OF(rim); i++) {
        karst_chunk *bounded = fixture_make(&level, chunk_key(rim[i], 0));
        karst_chunk *endless = fixture_make(&cave, chunk_key(rim[i], 0));
        uint32_t wrong = 0;
        FOR_EACH_IN_BOX (at, chunk_key_cells(chunk_key(rim[i], 0))) {
            wrong += chunk_get(bounded, at) !=
                     (box_holds(inside_bedrock, at) ? chunk_get(endless, at) : KARST_BEDROCK);
        }
        assert_int_equal(wrong, 0);
        karst_chunk_release(bounded);
        karst_chunk_release(endless);
    }
    fixture_close(&level);
    fixture_close(&cave);
}

// The margin is trilinear in a cell of these levels, so it is highest at a corner.
static int32_t highest_margin(uint32_t seed, karst_int3 cell, int32_t level) {
    int32_t highest = INT32_MIN;
    FOR_EACH_IN_BOX (corner, box_cube(cell, 2)) {
        int32_t margin = model_margin(seed, int3_scale(corner, 1 << level));
        highest = MAX(highest, margin);
    }
    return highest;
}

TEST(coarse_cells_never_open_a_wall_and_barely_thicken_one) {
    fixture f;
    fixture_open(&f, &karst_cave_generator, 3);
    uint64_t random = 1;
    for (int32_t round = 0; round < 12; round++) {
        int32_t level = 1 + round % 4;
        karst_int3 limit = int3_splat(LAST_CHUNK >> level);
        karst_chunk_key key = chunk_key(round < 4 ? limit : random_place(&random, -9, -1), level);
        karst_chunk *chunk = fixture_make(&f, key);
        for (int sample = 0; sample < 8000; sample++) {
            karst_int3 cell = int3_add(chunk_key_cells(key).min, random_place(&random, 0, 63));
            int32_t margin = highest_margin(3, cell, level);
            // The full range of the margin is 2^29.
            assert_true(chunk_get(chunk, cell) == KARST_AIR ? margin < 0 : margin > -(1 << 20));
        }
        karst_chunk_release(chunk);
    }
    fixture_close(&f);
}

TEST(the_coarse_level_is_bedrock_from_outside_and_ends_at_its_bounds) {
    fixture f;
    fixture_open(&f, &karst_level_generator, 1);
    for (int32_t level = 1; level <= KARST_MAX_LEVEL; level++) {
        karst_int3 last = int3_shift_down((karst_int3){1279, 511, 1279}, level);
        karst_chunk_key key = chunk_key(int3_shift_down(last, CHUNK_SHIFT), level);
        karst_chunk *chunk = fixture_make(&f, key);
        uint32_t wrong = 0;
        FOR_EACH_IN_BOX (at, chunk_key_cells(key)) {
            karst_box voxels = box_scale(box_cube(at, 1), 1 << level);
            if (!box_covers(inside_bedrock, voxels)) {
                bool outside = !box_holds(f.source.bounds, voxels.min);
                wrong += chunk_get(chunk, at) != (outside ? KARST_AIR : KARST_BEDROCK);
            }
        }
        assert_int_equal(wrong, 0);
        karst_chunk_release(chunk);
    }
    fixture_close(&f);
}

TEST(proofs_hold_for_chunks_and_for_small_boxes) {
    fixture f;
    fixture_open(&f, &karst_cave_generator, 1);
    uint64_t random = 2;
    uint32_t proven = 0;
    for (int32_t round = 0; round < 3000; round++) {
        proven += fixture_check_proof(&f, chunk_key(random_place(&random, -999, 999), round % 2));
    }
    assert_in_range(proven, 5, 1000);
    assert_true(fixture_check_proof(&f, (karst_chunk_key){-1, 0, 0, 5}));

    uint32_t boxes[2] = {0};
    for (int32_t round = 0; round < 300; round++) {
        karst_box box = box_cube(random_place(&random, -5000, 5000), 1 + round % 9);
        karst_material material = KARST_AIR;
        if (karst_source_is_uniform(&f.source, box, 0, &material)) {
            boxes[material != KARST_AIR]++;
            FOR_EACH_IN_BOX (at, box) {
                assert_int_equal(model_cave(1, at), material);
            }
        }
    }
    assert_true(boxes[0] > 20 && boxes[1] > 10);
    fixture_close(&f);
}

TEST(the_cave_keeps_its_pinned_hashes) {
    const uint64_t pinned[] = {0xF23C2EA4961B8E43U, 0x7BB9B61E6DBEBEF7U, 0xBD82D023FBEEDBA3U,
                               0x19CD75DD97B4409EU, 0xF301C7AC062755C9U, 0xBEB3939CC8BC53CEU};
    fixture f;
    fixture_open(&f, &karst_cave_generator, 1);
    for (int32_t level = 0; level < (int32_t)COUNT_OF(pinned); level++) {
        assert_int_equal(fixture_hash(&f, box_cube(int3_splat(-2), 3), level), pinned[level]);
    }
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_level_has_its_published_counts),
        cmocka_unit_test(the_cave_matches_its_definition_across_zero_and_at_the_limits),
        cmocka_unit_test(the_level_is_the_cave_inside_its_bedrock),
        cmocka_unit_test(coarse_cells_never_open_a_wall_and_barely_thicken_one),
        cmocka_unit_test(the_coarse_level_is_bedrock_from_outside_and_ends_at_its_bounds),
        cmocka_unit_test(proofs_hold_for_chunks_and_for_small_boxes),
        cmocka_unit_test(the_cave_keeps_its_pinned_hashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

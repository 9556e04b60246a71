// The `heightmap` world, against the public noise that defines it.
#include "generate/fixture.h"

#include <karst/noise.h>

#include <math.h>

static karst_result bind_map(fixture *f, float frequency, uint32_t height) {
    uint8_t bytes[KARST_HEIGHTMAP_PARAMETER_BYTES];
    karst_heightmap_parameters(frequency, height, bytes);
    return fixture_bind(f, &karst_heightmap_generator, 7, bytes, sizeof bytes);
}

// `depth` is 1 for a column's highest cell.
static karst_material model_material(int32_t depth, int32_t level) {
    if (depth <= 2) {
        return depth < 1 ? KARST_AIR : KARST_GRASS;
    }
    return depth <= 14 >> level ? KARST_SOIL : KARST_ROCK;
}

static void check_column_of_chunks(fixture *f, const karst_noise *noise, int32_t height,
                                   karst_int3 place, int32_t level) {
    int32_t cell = 1 << level;
    int32_t tops[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE];
    FOR_EACH_IN_BOX (at, ((karst_box){.max = {KARST_CHUNK_SIZE, 1, KARST_CHUNK_SIZE}})) {
        karst_int3 voxel = int3_scale(int3_add(int3_scale(place, KARST_CHUNK_SIZE), at), cell);
        float sample = karst_noise_at(noise, int3_add(voxel, int3_splat(cell / 2)), 0, 0, 0);
        double top = floorf(sample * (float)height + (float)height) - (float)height;
        tops[at.z][at.x] = (int32_t)ceil(top / cell);
    }
    for (place.y = -3; place.y < 3; place.y++) {
        karst_chunk *chunk = fixture_make(f, chunk_key(place, level));
        uint32_t wrong = 0;
        FOR_EACH_IN_BOX (at, chunk_key_cells(chunk_key(place, level))) {
            wrong +=
                chunk_get(chunk, at) != model_material(tops[at.z & 63][at.x & 63] - at.y, level);
        }
        assert_int_equal(wrong, 0);
        karst_chunk_release(chunk);
    }
}

TEST(the_ground_follows_the_noise_at_every_level_and_at_the_limits) {
    karst_noise_desc desc = karst_noise_defaults();
    desc.dimensions = 2;
    desc.seed = 7;
    desc.octaves = 4;
    desc.frequency = 0.004F;
    karst_noise *noise = NULL;
    assert_ok(karst_noise_create(&desc, NULL, &noise));
    fixture f;
    fixture_start(&f);
    assert_ok(bind_map(&f, desc.frequency, 150));
    check_column_of_chunks(&f, noise, 150, (karst_int3){-1, 0, 0}, 0);
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level = 3 * level + 1) {
        int32_t last = LAST_CHUNK >> level;
        check_column_of_chunks(&f, noise, 150, (karst_int3){last, 0, -last - 1}, level);
    }
    karst_noise_destroy(noise);
    fixture_close(&f);
}

TEST(all_but_the_chunks_near_the_surface_are_proven_uniform) {
    fixture f;
    fixture_start(&f);
    assert_ok(bind_map(&f, 0.0001F, 2000));
    int32_t unproven = 0;
    for (int32_t y = -40; y < 40; y++) {
        unproven += !fixture_check_proof(&f, (karst_chunk_key){-5, y, 9, 0});
    }
    assert_in_range(unproven, 1, 5);
    fixture_close(&f);
}

TEST(parameters_have_one_encoding_and_are_checked) {
    uint8_t bytes[KARST_HEIGHTMAP_PARAMETER_BYTES];
    karst_heightmap_parameters(0.75F, 0x030201, bytes);
    assert_memory_equal(bytes, "\0\0\x40\x3F\1\2\3\0", sizeof bytes);

    fixture f;
    fixture_start(&f);
    assert_fails(fixture_bind(&f, &karst_heightmap_generator, 0, bytes, 7), KARST_ERROR_ARGUMENT,
                 "8 bytes");
    assert_fails(bind_map(&f, NAN, 1), KARST_ERROR_LIMIT, "frequency");
    assert_fails(bind_map(&f, 0, 1), KARST_ERROR_LIMIT, "frequency");
    assert_fails(bind_map(&f, 0.1F, UINT32_MAX), KARST_ERROR_LIMIT, "height");
    fixture_close(&f);
}

TEST(the_default_height_map_keeps_its_pinned_hashes) {
    const uint64_t pinned[] = {0x82A851D3C72869AAU, 0x3750B093740706E1U, 0x15B97A65D985991EU};
    const karst_box chunks = {{-1, -2, -1}, {1, 2, 1}};
    fixture f;
    fixture_open(&f, &karst_heightmap_generator, 7);
    for (int32_t round = 0; round < 3; round++) {
        assert_int_equal(fixture_hash(&f, chunks, round * round), pinned[round]);
        assert_ok(bind_map(&f, 1.0F / 1024, 128));
    }
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ground_follows_the_noise_at_every_level_and_at_the_limits),
        cmocka_unit_test(all_but_the_chunks_near_the_surface_are_proven_uniform),
        cmocka_unit_test(parameters_have_one_encoding_and_are_checked),
        cmocka_unit_test(the_default_height_map_keeps_its_pinned_hashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

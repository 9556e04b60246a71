// Worlds made from fields.
#include "field/programs.h"
#include "generate/fixture.h"

#include <karst/format.h>

#include <math.h>

static void open_field(fixture *f, karst_field *field, bool is_smooth) {
    fixture_start(f);
    size_t size;
    const uint8_t *bytes = karst_field_bytes(field, &size);
    assert_ok(fixture_bind(f, &karst_field_generator, 0, bytes, size));
    f->source.is_smooth = is_smooth;
}

static karst_field *parse(const char *text) {
    karst_field *field;
    assert_ok(karst_field_parse(text, strlen(text), "f", NULL, &field));
    return field;
}

static karst_brick brick_at(const karst_chunk *chunk, karst_int3 at, uint32_t *voxel) {
    *voxel = (uint32_t)(at.x % 8 + at.y % 8 * 8 + at.z % 8 * 64);
    return chunk_brick(chunk, (uint32_t)(at.x / 8 + at.y / 8 * 8 + at.z / 8 * 64));
}

TEST(each_cell_holds_the_material_at_its_sample) {
    for (uint64_t number = 0; number < 12; number++) {
        fixture f;
        bool is_smooth = number % 2;
        int32_t level = (int32_t)number % 3;
        karst_field *field = random_field(random_shape, number, 3);
        open_field(&f, field, is_smooth);
        karst_int3 place = {-(int32_t)(number / 2 % 2), -1, 0};
        karst_chunk *chunk = fixture_make(&f, chunk_key(place, level));
        float offset = 0.5F + (float)(is_smooth ? 0 : (1 << level) / 2);
        uint64_t seed = number;
        for (int i = 0; i < 3000; i++) {
            karst_int3 at = random_place(&seed, 0, i % 2 ? 63 : 15);
            at = (karst_int3){place.x ? 63 - at.x : at.x, 63 - at.y, at.z};
            float value;
            uint16_t own;
            assert_ok(karst_field_sample(
                field, int3_scale(int3_add(int3_scale(place, 64), at), 1 << level),
                (float[]){offset, offset, offset}, 1, &value, NULL, &own));
            karst_material expected = KARST_AIR;
            assert_true(value > 0 ||
                        karst_materials_find(&f.materials, karst_field_material_name(field, own),
                                             &expected));
            uint32_t voxel;
            karst_brick brick = brick_at(chunk, at, &voxel);
            assert_int_equal(brick_get(brick, voxel), expected);
        }
        karst_chunk_release(chunk);
        karst_field_release(field);
        fixture_close(&f);
    }
}

// The centre is outside the chunk on two sides, so the margins count.
TEST(distances_are_true_whatever_the_field_s_slope) {
    const char *const balls[] = {"move(sphere(20), -3, 30, 66)",
                                 "move(sphere(20), -3, 30, 66) / 100",
                                 "move(x*x + y*y + z*z - 400, -3, 30, 66)"};
    for (size_t i = 0; i < COUNT_OF(balls); i++) {
        fixture f;
        karst_field *field = parse(balls[i]);
        open_field(&f, field, true);
        karst_chunk *chunk = fixture_make(&f, (karst_chunk_key){0});
        FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), 64)) {
            double distance = hypot(hypot(at.x + 3.5, at.y - 29.5), at.z - 65.5) - 20;
            double expected = fmin(fmax(distance, -2), 2) * KARST_DISTANCE_ONE;
            uint32_t voxel;
            karst_brick brick = brick_at(chunk, at, &voxel);
            assert_true(fabs(brick_distance(brick, voxel) - expected) <=
                        (i < 2 ? 1 : 1 + fabs(expected) / 18));
        }
        karst_chunk_release(chunk);
        karst_field_release(field);
        fixture_close(&f);
    }
}

TEST(proofs_agree_with_chunks_and_chunks_are_pinned) {
    karst_field *field = parse("land = height(40 * noise2(90, 3)) + 6 * noise(20, 2, 1)\n"
                               "paint(land, -4 - land, moss)");
    const uint64_t pinned[] = {0xC09CC01893E291BCU, 0x1E6DAA7A1650FBC1U};
    for (int is_smooth = 0; is_smooth < 2; is_smooth++) {
        fixture f;
        open_field(&f, field, is_smooth);
        int proofs = 0;
        uint64_t hash = 0;
        for (int32_t y = -4; y < 4; y++) {
            karst_chunk_key key = chunk_key((karst_int3){y % 2 ? LAST_CHUNK : -1, y, 0}, 0);
            proofs += fixture_check_proof(&f, key);
            karst_chunk *chunk = fixture_make(&f, key);
            for (uint32_t i = 0; i < CHUNK_BRICKS * BRICK_VOXELS; i += 7) {
                hash = hash_pair(
                    hash,
                    (uint8_t)brick_distance(chunk_brick(chunk, i / BRICK_VOXELS), i % BRICK_VOXELS),
                    0);
            }
            hash = hash_and_release(hash, chunk);
        }
        assert_int_equal(proofs, 6);
        assert_int_equal(hash, pinned[is_smooth]);
        fixture_close(&f);
    }
    karst_field_release(field);
}

TEST(bad_parameters_and_failed_allocations_are_survived) {
    fixture f;
    karst_field *field = parse("sphere(9)");
    open_field(&f, field, true);
    karst_chunk *chunk = NULL;
    for (int64_t turn = 2; !chunk; turn++) { // The first only loses a proof.
        test_allocator_fail_at(&f.allocator, turn);
        karst_result result = karst_source_make(&f.source, (karst_chunk_key){0}, f.writer, &chunk);
        assert_int_equal(result,
                         test_allocator_disarm(&f.allocator) ? KARST_ERROR_MEMORY : KARST_OK);
    }
    karst_chunk_release(chunk);
    assert_fails(fixture_bind(&f, &karst_field_generator, 0, NULL, 0), KARST_ERROR_ARGUMENT,
                 "a field's bytes");
    assert_fails(fixture_bind(&f, &karst_field_generator, 0, "\1\7", 2), KARST_ERROR_FORMAT,
                 "damaged");
    karst_field_release(field);
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_holds_the_material_at_its_sample),
        cmocka_unit_test(distances_are_true_whatever_the_field_s_slope),
        cmocka_unit_test(proofs_agree_with_chunks_and_chunks_are_pinned),
        cmocka_unit_test(bad_parameters_and_failed_allocations_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

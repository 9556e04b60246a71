// The smooth meshers on a caller's arrays: layouts, buffers, instruction sets and bad input.
#include "mesh/smooth_fixture.h"

#include "mesh/block.h"

static const karst_int3 zero = {0, 0, 0};

// The same random values as a packed array and as one that runs backwards along z, y and then x,
// with a gap after each value.
typedef struct layouts {
    karst_sample_array packed, scattered;
    char *memory[2];
} layouts;

static void random_value(uint64_t *random, karst_sample_type type, char *value) {
    static const float floats[] = {0.0F, -0.0F, 1e-45F, 3.4e38F, -3.4e38F};
    uint64_t draw = random_next(random);
    uint64_t bits = draw % 2 ? draw >> 32 << draw / 2 % 12 : 0;
    memcpy(value, &bits, sample_width(type));
    if (type == KARST_SAMPLE_FLOAT) {
        size_t pick = random_next(random) % 40;
        float distance = pick < COUNT_OF(floats) ? floats[pick] : (float)random_real(random, -1, 1);
        memcpy(value, &distance, sizeof distance);
    }
}

static layouts random_layouts(uint64_t *random, karst_int3 size, karst_sample_type type) {
    ptrdiff_t width = (ptrdiff_t)sample_width(type);
    ptrdiff_t step = width + 1;
    ptrdiff_t count = (ptrdiff_t)size.x * size.y * size.z;
    char *packed = allocate(count, width);
    char *scattered = allocate(count, step);
    layouts both = {
        {packed, type, {0, 0, 0}},
        {scattered + (count - 1) * step, type, {-step * size.z * size.y, -step * size.z, -step}},
        {packed, scattered}};
    for (int32_t i = 0; i < count; i++) {
        random_value(random, type, packed + i * width);
        const char *twin =
            sample_address(&both.scattered, i % size.x, i / size.x % size.y, i / size.x / size.y);
        memcpy(scattered + (twin - scattered), packed + i * width, width);
    }
    return both;
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3U;
    }
    return hash;
}

static uint64_t check_layouts(const karst_samples *packed, const karst_samples *scattered,
                              uint64_t hash) {
    FOR_EACH_MESHER (mesher) {
        karst_mesh a = mesh_block(packed, mesher);
        karst_mesh b = mesh_block(scattered, mesher);
        assert_same_mesh(&a, &b);
        for (const float *n = a.normals; n < a.normals + 3 * a.vertex_count; n += 3) {
            assert_true(fabsf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2] - 1) < 1e-5F);
        }
        assert_int_equal(mesh_faults(&a).collapsed, 0);
        hash = hash_bytes(hash, a.positions, 3 * a.vertex_count * sizeof(float));
        hash = hash_bytes(hash, a.normals, 3 * a.vertex_count * sizeof(float));
        hash = hash_bytes(hash, a.materials, a.vertex_count * sizeof(karst_material));
        hash = hash_bytes(hash, a.indices, a.index_count * sizeof(uint32_t));
        free_mesh(&a);
        free_mesh(&b);
    }
    return hash;
}

TEST(every_layout_and_instruction_set_gives_the_pinned_bits) {
    static const int32_t widths[] = {2, 8, 31, 32, 33, 63, 64, 65, 70, 97};
    uint64_t random = 3;
    uint64_t hash = 0;
    for (int round = 0; round < 60; round++) {
        karst_samples packed = karst_samples_defaults();
        packed.padding = widths[round / 6] > 8 ? random_between(&random, 0, 4) : 0;
        packed.level = random_between(&random, 0, KARST_MAX_LEVEL);
        packed.dimensions.x = widths[round / 6];
        packed.dimensions.y = 2 * packed.padding + random_between(&random, 2, 7);
        packed.dimensions.z = 2 * packed.padding + random_between(&random, 2, 7);
        karst_samples scattered = packed;
        layouts materials = random_layouts(&random, packed.dimensions,
                                           round % 2 ? KARST_SAMPLE_UINT8 : KARST_SAMPLE_UINT16);
        layouts distances = random_layouts(&random, packed.dimensions,
                                           round % 3 == 1 ? KARST_SAMPLE_INT8 : KARST_SAMPLE_FLOAT);
        packed.materials = materials.packed;
        scattered.materials = materials.scattered;
        if (round % 3 != 0) {
            packed.distances = distances.packed;
            scattered.distances = distances.scattered;
        }
        hash = check_layouts(&packed, &scattered, hash);
        for (int i = 0; i < 2; i++) {
            free(materials.memory[i]);
            free(distances.memory[i]);
        }
    }
    assert_int_equal(hash, 0x09C4FD0F682847CFU);
}

static double waves(const void *context, const double point[3]) {
    (void)context;
    return sin(point[0]) + sin(point[1]) + sin(point[2]);
}

TEST(clockwise_and_narrow_indices_are_the_same_triangles) {
    karst_samples samples = describe_cube(12, 0, zero, 0);
    float *distances = sample_field(&samples, (field){waves, NULL});
    FOR_EACH_MESHER (mesher) {
        karst_mesh plain = mesh_block(&samples, mesher);
        karst_mesh other = mesh_block(&samples, mesher);
        for (int kind = 1; kind < 4; kind++) {
            other.winding = kind % 2 ? KARST_CLOCKWISE : KARST_COUNTER_CLOCKWISE;
            other.index_type = kind / 2 ? KARST_INDEX_UINT16 : KARST_INDEX_UINT32;
            assert_ok(karst_mesh_smooth(&samples, mesher, &other));
            for (size_t i = 0; i < plain.index_count; i++) {
                size_t twin = kind % 2 ? i - i % 3 + (3 - i % 3) % 3 : i;
                uint32_t index =
                    kind / 2 ? ((uint16_t *)other.indices)[i] : ((uint32_t *)other.indices)[i];
                assert_int_equal(index, ((uint32_t *)plain.indices)[twin]);
            }
        }
        free_mesh(&plain);
        free_mesh(&other);
    }
    free(distances);
}

TEST(a_small_buffer_or_index_type_reports_the_size_needed) {
    karst_samples samples = describe_cube(60, 0, zero, 0);
    float *distances = sample_field(&samples, (field){waves, NULL});
    FOR_EACH_MESHER (mesher) {
        karst_mesh whole = mesh_block(&samples, mesher);
        for (size_t lacking = 0; lacking < 2; lacking++) {
            karst_mesh small = allocate_mesh((karst_mesh_sizes){
                whole.vertex_count - lacking, whole.index_count - !lacking, whole.scratch_size});
            assert_fails(karst_mesh_smooth(&samples, mesher, &small), KARST_ERROR_LIMIT,
                         "needs room for");
            assert_int_equal(small.vertex_count, whole.vertex_count);
            assert_int_equal(small.index_count, whole.index_count);
            free_mesh(&small);
        }
        whole.index_type = KARST_INDEX_UINT16;
        assert_fails(karst_mesh_smooth(&samples, mesher, &whole), KARST_ERROR_LIMIT,
                     "overflow 16-bit indices");
        whole.scratch_size--;
        assert_fails(karst_mesh_smooth(&samples, mesher, &whole), KARST_ERROR_ARGUMENT,
                     "bytes of scratch");
        free_mesh(&whole);
    }
    free(distances);
}

TEST(an_empty_or_full_block_needs_no_buffers) {
    karst_samples samples = describe_cube(64, 3, zero, 0);
    uint8_t *voxels = allocate(sample_count(&samples), 1);
    samples.materials = (karst_sample_array){.data = voxels, .type = KARST_SAMPLE_UINT8};
    for (int material = 0; material < 2; material++) {
        memset(voxels, material, sample_count(&samples));
        FOR_EACH_MESHER (mesher) {
            karst_mesh mesh = mesh_block(&samples, mesher);
            assert_int_equal(mesh.vertex_count + mesh.index_count, 0);
            free_mesh(&mesh);
        }
    }
    free(voxels);
}

TEST(a_distance_that_is_not_finite_is_named_wherever_it_is) {
    karst_samples samples = describe_cube(2, 3, zero, 0);
    samples.dimensions.x = 37;
    float *distances = sample_field(&samples, (field){waves, NULL});
    const float faulty[] = {NAN, -NAN, INFINITY, -INFINITY};
    FOR_EACH_MESHER (mesher) {
        karst_mesh mesh = mesh_block(&samples, mesher);
        for (size_t i = 0; i < sample_count(&samples); i++) {
            float good = distances[i];
            distances[i] = faulty[i % 4];
            assert_fails(karst_mesh_smooth(&samples, mesher, &mesh), KARST_ERROR_ARGUMENT,
                         i % 4 < 2 ? "not a number" : "infinite");
            assert_int_equal(mesh.vertex_count + mesh.index_count, 0);
            distances[i] = good;
        }
        assert_non_null(strstr(karst_last_error(), "(33, 4, 4)"));
        free_mesh(&mesh);
    }
    free(distances);
}

static void assert_refused(karst_samples samples, karst_result result, const char *words) {
    karst_mesh mesh = karst_mesh_defaults();
    assert_fails(karst_mesh_smooth(&samples, KARST_MESHER_MARCHING_CUBES, &mesh), result, words);
}

TEST(malformed_blocks_and_meshes_are_refused) {
    const float distances[8] = {0};
    karst_samples good = describe_cube(2, 0, zero, 0);
    assert_refused(good, KARST_ERROR_ARGUMENT, "neither materials nor distances");
    good.distances.data = distances;
    karst_samples bad[8] = {good, good, good, good, good, good, good, good};
    bad[0].dimensions.y = 1;
    assert_refused(bad[0], KARST_ERROR_ARGUMENT, "too small to mesh: it has 1 sample along y");
    bad[1].padding = INT32_MAX;
    assert_refused(bad[1], KARST_ERROR_ARGUMENT, "too small to mesh");
    bad[2].padding = -1;
    assert_refused(bad[2], KARST_ERROR_ARGUMENT, "cannot be negative");
    bad[3].dimensions.z = KARST_MAX_SAMPLES + 1;
    assert_refused(bad[3], KARST_ERROR_LIMIT, "the limit is 4096");
    bad[4].level = KARST_MAX_LEVEL + 1;
    assert_refused(bad[4], KARST_ERROR_ARGUMENT, "level is 13");
    bad[5].distances.type = KARST_SAMPLE_UINT8;
    assert_refused(bad[5], KARST_ERROR_ARGUMENT, "distances must be");
    bad[6].materials = good.distances;
    assert_refused(bad[6], KARST_ERROR_ARGUMENT, "materials must be");
    bad[7].origin.x = INT32_MIN;
    assert_refused(bad[7], KARST_ERROR_LIMIT, "past 2^30");

    karst_mesh mesh = karst_mesh_defaults();
    assert_fails(karst_mesh_smooth(&good, KARST_MESHER_GREEDY, &mesh), KARST_ERROR_ARGUMENT,
                 "no smooth mesher 0");
    assert_fails(karst_mesh_smooth(NULL, KARST_MESHER_MARCHING_CUBES, &mesh), KARST_ERROR_ARGUMENT,
                 "karst_samples is NULL");
    assert_fails(karst_mesh_smooth(&good, KARST_MESHER_MARCHING_CUBES, NULL), KARST_ERROR_ARGUMENT,
                 "karst_mesh is NULL");
    mesh.vertex_capacity = 1;
    assert_fails(karst_mesh_smooth(&good, KARST_MESHER_MARCHING_CUBES, &mesh), KARST_ERROR_ARGUMENT,
                 "no `positions`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_and_instruction_set_gives_the_pinned_bits),
        cmocka_unit_test(clockwise_and_narrow_indices_are_the_same_triangles),
        cmocka_unit_test(a_small_buffer_or_index_type_reports_the_size_needed),
        cmocka_unit_test(an_empty_or_full_block_needs_no_buffers),
        cmocka_unit_test(a_distance_that_is_not_finite_is_named_wherever_it_is),
        cmocka_unit_test(malformed_blocks_and_meshes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

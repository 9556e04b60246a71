// Marching Cubes: its table, its counts, and that it is always closed and manifold.
#include "mesh/cube.h"
#include "mesh/smooth_fields.h"
#include "mesh/smooth_fixture.h"

static const karst_int3 zero = {0, 0, 0};

static void assert_closed_manifold(const karst_samples *samples) {
    karst_mesh mesh = mesh_block(samples, KARST_MESHER_MARCHING_CUBES);
    faults found = mesh_faults(&mesh);
    assert_int_equal(found.open + found.crowded + found.pinched + found.collapsed, 0);
    assert_true(mesh.index_count == 0 || found.volume > 0);
    free_mesh(&mesh);
}

TEST(the_table_is_what_the_faces_of_a_cube_give) {
    for (uint32_t solid = 0; solid < CELL_CASES; solid++) {
        assert_int_equal(karst_cell_triangles[solid], derive_cell_triangles(solid));
    }
}

// Two cells side by side along each axis, with air all round: every case against every neighbour.
TEST(every_pair_of_cases_is_closed_and_manifold) {
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t solid = 0; solid < 1 << 12; solid++) {
            uint8_t voxels[5][5][5] = {0};
            for (int bit = 0; bit < 12; bit++) {
                int at[3];
                at[axis] = 1 + bit / 4;
                at[(axis + 1) % 3] = 1 + bit % 2;
                at[(axis + 2) % 3] = 1 + bit / 2 % 2;
                voxels[at[2]][at[1]][at[0]] = solid >> bit & 1;
            }
            karst_samples samples = describe_cube(5, 0, zero, 0);
            samples.materials = (karst_sample_array){.data = voxels, .type = KARST_SAMPLE_UINT8};
            assert_closed_manifold(&samples);
        }
    }
}

// Fills the inside of a cube of 14 with random picks, and its skin with air.
static void check_random_fields(const float *values, int32_t count) {
    uint64_t random = 1;
    for (int round = 0; round < 20; round++) {
        float distances[14 * 14 * 14];
        for (int i = 0; i < 14 * 14 * 14; i++) {
            bool is_skin = i % 14 % 13 == 0 || i / 14 % 14 % 13 == 0 || i / 196 % 13 == 0;
            float inside = values ? values[random_between(&random, 0, count - 1)]
                                  : (float)random_real(&random, -1, 1);
            distances[i] = is_skin ? 1 : inside;
        }
        karst_samples samples = describe_cube(14, 0, zero, 0);
        samples.distances.data = distances;
        assert_closed_manifold(&samples);
    }
}

TEST(random_fields_are_closed_and_manifold) {
    check_random_fields(NULL, 0);
}

TEST(exact_zeros_and_extreme_values_collapse_nothing) {
    const float zeros[] = {0.0F, -0.0F, 1, 1, -1};
    const float extremes[] = {0, 1e-45F, -1e-45F, 1e-20F, 3.4e38F, -3.4e38F};
    check_random_fields(zeros, COUNT_OF(zeros));
    check_random_fields(extremes, COUNT_OF(extremes));
}

TEST(the_reference_scenes_have_the_known_counts) {
    for (size_t i = 0; i < COUNT_OF(smooth_scenes); i++) {
        karst_samples samples = describe_cube(smooth_scenes[i].side, 0, zero, 0);
        float *distances = allocate(sample_count(&samples), sizeof *distances);
        sample_scene(&smooth_scenes[i], distances);
        samples.distances.data = distances;
        karst_mesh mesh = mesh_block(&samples, KARST_MESHER_MARCHING_CUBES);
        assert_int_equal(mesh.vertex_count, smooth_scenes[i].vertices);
        assert_int_equal(mesh.index_count / 3, smooth_scenes[i].triangles);
        free_mesh(&mesh);
        free(distances);
    }
}

TEST(the_counter_finds_planted_faults) {
    // Two solid voxels, each of which becomes an octahedron.
    const uint8_t voxels[5][5][5] = {[1][1][1] = 1, [3][3][3] = 1};
    karst_samples samples = describe_cube(5, 0, zero, 0);
    samples.materials = (karst_sample_array){.data = voxels, .type = KARST_SAMPLE_UINT8};
    karst_mesh mesh = mesh_block(&samples, KARST_MESHER_MARCHING_CUBES);
    assert_true(fabs(mesh_faults(&mesh).volume - 2.0 / 6) < 1e-9);

    soup all = {0};
    soup_add(&all, &mesh, zero, 0);
    soup_add(&all, &mesh, (karst_int3){1, 0, 0}, 0);
    assert_int_equal(count_faults(&all).pinched, 2);
    soup_add(&all, &mesh, zero, 0);
    soup_add(&all, &mesh, zero, 0);
    assert_int_equal(count_faults(&all).crowded, mesh.index_count / 2);

    uint32_t *indices = mesh.indices;
    indices[0] = indices[1];
    assert_int_equal(mesh_faults(&mesh).collapsed, 1);
    assert_int_equal(mesh_faults(&mesh).open, 3);
    free_mesh(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_is_what_the_faces_of_a_cube_give),
        cmocka_unit_test(every_pair_of_cases_is_closed_and_manifold),
        cmocka_unit_test(random_fields_are_closed_and_manifold),
        cmocka_unit_test(exact_zeros_and_extreme_values_collapse_nothing),
        cmocka_unit_test(the_reference_scenes_have_the_known_counts),
        cmocka_unit_test(the_counter_finds_planted_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

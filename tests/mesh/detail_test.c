// The detail measure, against geometry and against the real mesh.
#include "mesh/smooth_fixture.h"
#include "mesh/spires.h"

enum { SIDE = 36, BALLS = 40 };

static karst_detail measure_field(field shape) {
    karst_samples samples = describe_cube(SIDE, 1, (karst_int3){0, 0, 0}, 0);
    float *distances = sample_field(&samples, shape);
    karst_detail detail;
    assert_ok(karst_measure_detail(&samples, 0, &detail));
    free(distances);
    return detail;
}

// Through the middle of the block. The normal's length scales the distances.
static double plane(const void *context, const double point[3]) {
    const double *normal = context;
    return normal[0] * (point[0] - 18.2) + normal[1] * (point[1] - 17.9) +
           normal[2] * (point[2] - 18.1);
}

TEST(a_plane_loses_nothing_at_any_slant_or_scale) {
    uint64_t random = 1;
    for (int i = 0; i < 30; i++) {
        double normal[3] = {random_real(&random, -1, 1), random_real(&random, -1, 1),
                            random_real(&random, -1, 1)};
        karst_detail detail = measure_field((field){plane, normal});
        assert_true(detail.promised > SIDE * SIDE);
        assert_int_equal(detail.unreached, 0);
    }
}

// A needle that stands on a floor, midway between four columns of samples.
static double needle(const void *context, const double point[3]) {
    (void)context;
    return fmin(point[1] - 2, hypot(point[0] - 13, point[2] - 13) - 0.1);
}

TEST(a_needle_between_the_samples_is_lost_and_shows_locally) {
    karst_detail detail = measure_field((field){needle, NULL});
    // Four samples in each layer that is over a cell from the floor, and two layers on the floor.
    assert_int_equal(detail.unreached, 4 * (SIDE - 3));
    assert_int_equal(detail.promised, detail.unreached + 2 * SIDE * SIDE);
    assert_true(detail.loss < 0.05F);
    assert_float_equal(detail.local_loss, 4 * 9 / 128.0F, 1e-6F);
}

static double balls(const void *context, const double point[3]) {
    const double(*all)[4] = (const double(*)[4])context;
    double least = INFINITY;
    for (int i = 0; i < BALLS; i++) {
        double x = point[0] - all[i][0], y = point[1] - all[i][1], z = point[2] - all[i][2];
        least = fmin(least, sqrt(x * x + y * y + z * z) - all[i][3]);
    }
    return least;
}

// Tries a lattice of points on each triangle near the sphere.
static bool mesh_enters(const karst_mesh *mesh, const float centre[3], float radius) {
    enum { STEPS = 12 };
    const uint32_t *indices = mesh->indices;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        const float *a = mesh->positions + 3 * (size_t)indices[i];
        const float *b = mesh->positions + 3 * (size_t)indices[i + 1];
        const float *c = mesh->positions + 3 * (size_t)indices[i + 2];
        bool is_near = fabsf(a[2] - centre[2]) < 2 && fabsf(a[1] - centre[1]) < 2 &&
                       fabsf(a[0] - centre[0]) < 2;
        for (int step = 0; is_near && step < (STEPS + 1) * (STEPS + 1); step++) {
            int row = step / (STEPS + 1);
            float u = (float)(step % (STEPS + 1)) / STEPS, v = (1 - u) * (float)row / STEPS;
            float squared = 0;
            for (int k = 0; k < 3; k++) {
                float gap = a[k] + u * (b[k] - a[k]) + v * (c[k] - a[k]) - centre[k];
                squared += gap * gap;
            }
            if (squared <= radius * radius) {
                return true;
            }
        }
    }
    return false;
}

static float loss_of_real_mesh(const karst_samples *samples) {
    karst_mesh mesh = mesh_block(samples, KARST_MESHER_MARCHING_CUBES);
    karst_box all = box_cube(int3_splat(-1), SIDE + 2);
    int promised = 0, unreached = 0;
    FOR_EACH_IN_BOX (at, all) {
        float radius = fabsf(((const float *)samples->distances.data)[box_index(all, at)]);
        float centre[3] = {(float)at.x + 0.5F, (float)at.y + 0.5F, (float)at.z + 0.5F};
        promised += radius < 0.875F;
        unreached += radius < 0.875F && !mesh_enters(&mesh, centre, radius + 0.125F);
    }
    free_mesh(&mesh);
    return (float)unreached / (float)promised;
}

TEST(the_loss_is_near_that_of_the_real_mesh) {
    static const double radii[] = {0.3, 0.7, 1, 1.4, 2, 2.6};
    uint64_t random = 2;
    for (size_t i = 0; i < COUNT_OF(radii); i++) {
        double all[BALLS][4];
        for (int k = 0; k < 4 * BALLS; k++) {
            all[k / 4][k % 4] = k % 4 == 3 ? radii[i] : random_real(&random, 5, SIDE - 5);
        }
        karst_samples samples = describe_cube(SIDE, 1, (karst_int3){0, 0, 0}, 0);
        float *distances = sample_field(&samples, (field){balls, all});
        karst_detail detail;
        assert_ok(karst_measure_detail(&samples, 0, &detail));
        float real = loss_of_real_mesh(&samples);
        print_message("radius %.1f: %.3f, the mesh %.3f\n", radii[i], detail.loss, real);
        assert_float_equal(detail.loss, real, 0.08F);
        free(distances);
    }
}

// The same slanted plane at each level, in the world's unit for that level.
TEST(a_worlds_bytes_lose_nothing_of_a_plane_and_promise_nothing_where_they_are_cut_off) {
    enum { COUNT = SIDE * SIDE * SIDE };
    static const double steps_in_cell[] = {32, 64, 128, 32};
    int8_t *bytes = allocate(COUNT, 1);
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = (karst_int3){SIDE, SIDE, SIDE};
    samples.padding = 1;
    samples.distances = (karst_sample_array){bytes, KARST_SAMPLE_INT8, {0, 0, 0}};
    for (samples.level = 0; samples.level <= 3; samples.level++) {
        double steps = steps_in_cell[samples.level];
        uint64_t near = 0;
        for (int i = 0; i < COUNT; i++) {
            int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
            bytes[i] = (int8_t)lround(fmin(fmax(steps * (0.8 * x + 0.6 * y - 22.3), -64), 64));
            bool is_inner = MIN(x, MIN(y, z)) > 0 && MAX(x, MAX(y, z)) < SIDE - 1;
            near += is_inner && abs(bytes[i]) < fmin(0.875 * steps, 64);
        }
        karst_detail got;
        assert_ok(karst_measure_detail(&samples, 0, &got));
        assert_in_range(got.promised, near / 2, near);
        assert_true(got.local_loss < KARST_DETAIL_BAR);
    }
    free(bytes);
}

TEST(bytes_floats_and_any_strides_agree) {
    enum { COUNT = SPIRE_SIDE * SPIRE_SIDE * SPIRE_SIDE };
    float *distances = allocate(COUNT, sizeof(float));
    int8_t *bytes = allocate(COUNT, 2);
    karst_samples samples = sample_spires((karst_int3){1, 0, 0}, 2, distances);
    for (size_t i = 0; i < COUNT; i++) {
        bytes[i] = (int8_t)lroundf(fminf(fmaxf(8 * distances[i], -128), 127));
        bytes[2 * COUNT - 1 - i] = bytes[i];
        distances[i] = (float)bytes[i] / 8;
    }
    karst_detail expected, got;
    assert_ok(karst_measure_detail(&samples, 0, &expected));
    assert_true(expected.unreached > 100);
    samples.distances = (karst_sample_array){bytes, KARST_SAMPLE_INT8, {0, 0, 0}};
    samples.level = 3; // Where a world's bytes are in 1/32 of a cell.
    assert_ok(karst_measure_detail(&samples, 0, &got));
    assert_memory_equal(&got, &expected, sizeof got);
    samples.distances = (karst_sample_array){
        bytes + 2 * COUNT - 1, KARST_SAMPLE_INT8, {-1, -SPIRE_SIDE, -SPIRE_SIDE * SPIRE_SIDE}};
    assert_ok(karst_measure_detail(&samples, 32, &got));
    assert_memory_equal(&got, &expected, sizeof got);
    free(distances);
    free(bytes);
}

TEST(bad_blocks_are_refused) {
    karst_samples samples = describe_cube(SIDE, 1, (karst_int3){0, 0, 0}, 0);
    float *distances = sample_field(&samples, (field){needle, NULL});
    karst_detail detail;
    assert_fails(karst_measure_detail(&samples, -1, &detail), KARST_ERROR_ARGUMENT, "the cell");
    float *far = distances + box_index(box_cube(int3_splat(-1), SIDE + 2), int3_splat(34));
    *far = NAN;
    assert_fails(karst_measure_detail(&samples, 0, &detail), KARST_ERROR_ARGUMENT, "(34, 34, 34)");
    *far = -INFINITY;
    assert_fails(karst_measure_detail(&samples, 0, &detail), KARST_ERROR_ARGUMENT, "infinite");
    samples.materials.data = distances;
    samples.distances.data = NULL;
    assert_fails(karst_measure_detail(&samples, 0, &detail), KARST_ERROR_ARGUMENT, "distances");
    free(distances);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plane_loses_nothing_at_any_slant_or_scale),
        cmocka_unit_test(a_needle_between_the_samples_is_lost_and_shows_locally),
        cmocka_unit_test(the_loss_is_near_that_of_the_real_mesh),
        cmocka_unit_test(
            a_worlds_bytes_lose_nothing_of_a_plane_and_promise_nothing_where_they_are_cut_off),
        cmocka_unit_test(bytes_floats_and_any_strides_agree),
        cmocka_unit_test(bad_blocks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

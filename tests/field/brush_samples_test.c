// A brush tape's samples: against plain formulas, and the same however they are reached.
#include <karst/field_mesh.h> // Before the fixture, whose type `field` its parameters would shadow.

#include "base/hash.h"
#include "field/tape_fixture.h"
#include "mesh/smooth_fixture.h"

static block expected, got;

static double norm(double x, double y, double z) {
    return sqrt(x * x + y * y + z * z);
}

static double plain_distance(const karst_brush *brush, const double point[3]) {
    double p[3], q[3], along = 0, square = 0;
    for (int k = 0; k < 3; k++) {
        p[k] = point[k] - brush->position[k];
        q[k] = brush->shape == KARST_BRUSH_BOX ? fabs(p[k]) - brush->half_sizes[k]
                                               : brush->end[k] - brush->position[k];
        along += p[k] * q[k];
        square += q[k] * q[k];
    }
    if (brush->shape == KARST_BRUSH_BOX) {
        return norm(fmax(q[0], 0), fmax(q[1], 0), fmax(q[2], 0)) +
               fmin(fmax(q[0], fmax(q[1], q[2])), 0);
    }
    double t = brush->shape == KARST_BRUSH_CAPSULE ? fmin(fmax(along / square, 0), 1) : 0;
    return norm(p[0] - t * q[0], p[1] - t * q[1], p[2] - t * q[2]) - brush->radius;
}

static double plain_value(const karst_brush *brushes, const double point[3]) {
    double value = point[1] - 16;
    for (const karst_brush *brush = brushes; brush < brushes + MOST_BRUSHES; brush++) {
        if (brush->mode != KARST_BRUSH_SPRAY) {
            double side = brush->mode == KARST_BRUSH_ADD ? 1 : -1;
            double a = side * value, b = plain_distance(brush, point), k = brush->blend;
            value = side * (k > 0 && a < k && b < k ? k - norm(k - a, k - b, 0) : fmin(a, b));
        }
    }
    return value;
}

TEST(values_and_gradients_follow_the_formulas) {
    enum { POINTS = 1500 };
    static float offsets[POINTS][3], values[POINTS], gradients[POINTS][3];
    for (uint64_t seed = 0; seed < 6; seed++) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape = random_tape(seed, NULL, brushes);
        uint64_t random = seed;
        for (int i = 0; i < 3 * POINTS; i++) {
            offsets[i / 3][i % 3] = (float)random_real(&random, 0, SIDE);
        }
        assert_ok(karst_brush_tape_sample(tape, BAND, int3_splat(0), offsets[0], POINTS, values,
                                          gradients[0], NULL));
        for (int i = 0; i < 3 * POINTS; i++) {
            double point[3] = {offsets[i / 3][0], offsets[i / 3][1], offsets[i / 3][2]};
            double value = fmin(fmax(plain_value(brushes, point), -BAND), BAND);
            point[i % 3] += 1e-8;
            double slope = (fmin(fmax(plain_value(brushes, point), -BAND), BAND) - value) / 1e-8;
            assert_true(fabs(values[i / 3] - value) < 2e-5);
            assert_true(fabs(gradients[i / 3][i % 3] - slope) < 1e-3);
        }
        karst_brush_tape_destroy(tape);
    }
}

static karst_mesh mesh_cells(karst_field_cells cells, karst_mesher mesher) {
    karst_samples samples = describe_cube(SIDE - 2, 1, int3_splat(0), 0);
    karst_mesh_sizes sizes;
    assert_ok(karst_smooth_sizes(&samples, mesher, &sizes));
    karst_mesh mesh = allocate_mesh(sizes);
    assert_ok(karst_field_block(&cells, &samples, got.values, got.materials));
    assert_ok(karst_mesh_field(&cells, &samples, mesher, &mesh));
    return mesh;
}

TEST(normals_at_a_tunnels_rim_are_exact_at_every_resolution) {
    karst_brush bore = karst_sphere_brush(KARST_BRUSH_SUBTRACT, 0, -50, 0, 5);
    bore.shape = KARST_BRUSH_CAPSULE;
    bore.end[1] = 50;
    karst_brush_tape *tape = make_tape(&bore, 1);
    for (int halvings = 0; halvings < 8; halvings++) {
        karst_field_cells cells = karst_brush_tape_cells(tape, 1.9 / (1 << halvings));
        for (int axis = 0; axis < 3; axis++) {
            cells.corner[axis] = (const double[]){3, 16, 4}[axis] - 15.2 * cells.cell;
        }
        karst_mesh mesh = mesh_cells(cells, KARST_MESHER_MARCHING_CUBES);
        size_t on_wall = 0;
        for (size_t i = 0; i < 3 * mesh.vertex_count; i += 3) {
            double x = cells.corner[0] + cells.cell * mesh.positions[i];
            double y = cells.corner[1] + cells.cell * mesh.positions[i + 1];
            double z = cells.corner[2] + cells.cell * mesh.positions[i + 2];
            const float *normal = mesh.normals + i;
            bool is_wall = y < 16 - 0.01 * cells.cell;
            double cosine = is_wall ? -(x * normal[0] + z * normal[2]) / hypot(x, z) : normal[1];
            // Within rounding of the crease itself, either side's normal is right.
            bool is_crease = !is_wall && hypot(x, z) < 5 + 0.002 * cells.cell;
            assert_true(is_crease || cosine > cos(0.1 * 3.14159265 / 180));
            on_wall += is_wall;
        }
        assert_true(on_wall > 50 && mesh.vertex_count > on_wall + 50);
        free_mesh(&mesh);
    }
    karst_brush_tape_destroy(tape);
}

TEST(every_mesher_gives_the_same_exact_mesh_pruned_or_not) {
    FOR_EACH_MESHER (mesher) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape =
            random_tape(300 + mesher - KARST_MESHER_MARCHING_CUBES, NULL, brushes);
        karst_field_cells cells = karst_brush_tape_cells(tape, 0.9);
        karst_mesh pruned = mesh_cells(cells, mesher);
        cells.is_exhaustive = true;
        karst_mesh whole = mesh_cells(cells, mesher);
        assert_true(pruned.vertex_count > 500);
        assert_same_mesh(&pruned, &whole);
        free_mesh(&pruned);
        free_mesh(&whole);
        karst_brush_tape_destroy(tape);
    }
}

static karst_mesh mesh_of(const block *from) {
    karst_samples samples = describe_cube(SIDE, 0, int3_splat(0), 0);
    samples.distances.data = from->values;
    samples.materials.data = from->materials;
    return mesh_block(&samples, KARST_MESHER_MARCHING_CUBES);
}

static karst_field_grid grid_of_seed(uint64_t seed) {
    karst_field_grid grid = cube_of_samples(int3_splat(0), SIDE);
    grid.band = (const float[]){0.25F, 1, BAND, 1e30F}[seed % 4];
    grid.step = seed % 5 == 0 ? 0.5 : 1;
    return grid;
}

TEST(the_samples_of_brushes_are_pinned) {
    karst_field *stamps[3] = {make_ring(1), make_ring(0.05), make_ring(9)};
    uint64_t hash = 0;
    for (uint64_t seed = 0; seed < 36; seed++) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape = random_tape(seed, stamps[seed % 3], brushes);
        fill_grid(tape, grid_of_seed(seed), &got);
        hash = hash_bytes(hash, got.values, sizeof got.values);
        hash = hash_bytes(hash, got.materials, sizeof got.materials);
        karst_brush_tape_destroy(tape);
    }
    assert_int_equal(hash, 0x89954AA547D003A2);
    for (int i = 0; i < 3; i++) {
        karst_field_release(stamps[i]);
    }
}

TEST(pruning_changes_no_bit_of_the_samples_or_the_mesh) {
    karst_field *stamps[3] = {make_ring(1), make_ring(0.05), make_ring(9)};
    uint64_t pruned_work = 0, whole_work = 0;
    for (uint64_t seed = 0; seed < 36; seed++) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape = random_tape(seed, stamps[seed % 3], brushes);
        karst_field_grid grid = grid_of_seed(seed);
        pruned_work += fill_grid(tape, grid, &got);
        grid.is_exhaustive = true;
        whole_work += fill_grid(tape, grid, &expected);
        assert_true(same_block(&got, &expected));
        karst_mesh meshes[2] = {mesh_of(&got), mesh_of(&expected)};
        assert_same_mesh(&meshes[0], &meshes[1]);
        free_mesh(&meshes[0]);
        free_mesh(&meshes[1]);

        grid.is_exhaustive = false; // Without materials, more is pruned.
        assert_ok(karst_brush_tape_fill(tape, &grid, got.values, NULL));
        assert_true(same_block(&got, &expected));
        karst_brush_tape_destroy(tape);
    }
    assert_int_equal(whole_work, 36 * MOST_BRUSHES * SAMPLES);
    assert_true(pruned_work < whole_work / 4);
    for (int i = 0; i < 3; i++) {
        karst_field_release(stamps[i]);
    }
}

TEST(points_agree_with_the_grid) {
    static float offsets[SAMPLES][3];
    FOR_EACH_IN_BOX (at, ALL_SAMPLES) {
        float *offset = offsets[box_index(ALL_SAMPLES, at)];
        memcpy(offset, (float[3]){(float)at.x - 0.5F, (float)at.y - 0.5F, (float)at.z - 0.5F}, 12);
    }
    karst_field *stamp = make_ring(1);
    for (uint64_t seed = 50; seed < 54; seed++) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape = random_tape(seed, stamp, brushes);
        fill_block(tape, &expected);
        assert_ok(karst_brush_tape_sample(tape, BAND, int3_splat(1), offsets[0], SAMPLES,
                                          got.values, NULL, got.materials));
        assert_true(same_block(&got, &expected));
        karst_brush_tape_destroy(tape);
    }
    karst_field_release(stamp);
}

TEST(the_same_brushes_far_away_give_the_same_samples) {
    const int32_t places[] = {0, -(1 << 30) + 100, (1 << 30) - 100};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        karst_brush_tape *tape;
        assert_ok(karst_brush_tape_create(NULL, NULL, &tape));
        uint64_t random = 7;
        for (int n = 0; n < MOST_BRUSHES; n++) {
            karst_brush brush = random_brush(&random, NULL);
            for (int axis = 0; axis < 3; axis++) {
                brush.position[axis] += places[i];
                brush.end[axis] += places[i];
            }
            assert_ok(karst_brush_tape_push(tape, &brush));
        }
        fill_grid(tape, cube_of_samples(int3_splat(places[i]), SIDE), i == 0 ? &expected : &got);
        assert_true(i == 0 || same_block(&got, &expected));
        karst_brush_tape_destroy(tape);
    }
}

TEST(a_long_tunnel_costs_no_more_at_its_end) {
    karst_field *rock;
    karst_brush_tape *tape;
    assert_ok(make_ground(1e6, &rock));
    assert_ok(karst_brush_tape_create(rock, NULL, &tape));
    tunneller digger = {.random = 3};
    uint64_t early = 0;
    for (int count = 1; count <= 600; count++) {
        karst_brush dig = next_dig(&digger);
        assert_ok(karst_brush_tape_push(tape, &dig));
        early = count == 10 ? fill_grid(tape, around_digger(&digger), &got) : early;
    }
    karst_field_grid grid = around_digger(&digger);
    assert_true(fill_grid(tape, grid, &got) < 3 * early / 2);
    grid.is_exhaustive = true;
    fill_grid(tape, grid, &expected);
    assert_true(same_block(&got, &expected));
    karst_brush_tape_destroy(tape);
    karst_field_release(rock);
}

TEST(far_buried_and_hidden_brushes_do_not_survive) {
    const karst_brush brushes[] = {
        karst_sphere_brush(KARST_BRUSH_ADD, 8, 20, 8, 2),       // Carved away below.
        karst_sphere_brush(KARST_BRUSH_ADD, 500, 16, 0, 9),     // Far.
        karst_sphere_brush(KARST_BRUSH_SUBTRACT, 8, 20, 8, 16), // It shows.
        karst_sphere_brush(KARST_BRUSH_SUBTRACT, 8, 20, 8, 3),  // Within that hole.
        karst_sphere_brush(KARST_BRUSH_SPRAY, 28, 16, 28, 3),   // It shows.
        karst_sphere_brush(KARST_BRUSH_SPRAY, 28, 28, 28, 3),   // In the air.
    };
    karst_brush_tape *tape = make_tape(brushes, COUNT_OF(brushes));
    uint32_t survivors[6];
    size_t count;
    karst_field_region region = {{0, 0, 0}, {32, 32, 32}};
    assert_ok(karst_brush_tape_survivors(tape, &region, 1, survivors, 6, &count));
    assert_int_equal(count, 2);
    assert_true(survivors[0] == 2 && survivors[1] == 4);
    karst_brush_tape_destroy(tape);
}

TEST(the_survivors_alone_give_the_same_samples) {
    size_t total = 0;
    for (uint64_t seed = 100; seed < 130; seed++) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape = random_tape(seed, NULL, brushes);
        karst_field_grid grid = cube_of_samples(int3_splat(16), SIDE);
        grid.step = 0.5;
        grid.band = 1;
        karst_field_region region = {{8.5, 8.5, 8.5}, {24.5, 24.5, 24.5}};
        uint32_t survivors[MOST_BRUSHES];
        size_t count;
        assert_ok(karst_brush_tape_survivors(tape, &region, 1, survivors, MOST_BRUSHES, &count));
        for (size_t i = 0; i < count; i++) {
            brushes[i] = brushes[survivors[i]];
        }
        karst_brush_tape *fewer = make_tape(brushes, count);
        fill_grid(tape, grid, &expected);
        fill_grid(fewer, grid, &got);
        assert_true(same_block(&got, &expected));
        total += count;
        karst_brush_tape_destroy(tape);
        karst_brush_tape_destroy(fewer);
    }
    assert_true(total < 30 * MOST_BRUSHES / 2);
}

TEST(as_a_field_it_differs_only_by_rounding) {
    karst_field *stamp = make_ring(1);
    const karst_field_region region = {{0, 0, 0}, {SIDE, SIDE, SIDE}};
    for (uint64_t seed = 200; seed < 208; seed++) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape = random_tape(seed, stamp, brushes);
        karst_field *plain;
        assert_ok(karst_brush_tape_to_field(tape, seed % 2 ? &region : NULL, BAND, &plain));
        karst_field_grid grid = cube_of_samples(int3_splat(0), SIDE);
        assert_ok(karst_field_fill(plain, &grid, got.values, got.materials));
        fill_block(tape, &expected);
        size_t other_materials = 0;
        for (size_t i = 0; i < SAMPLES; i++) {
            assert_true(fabsf(got.values[i] - expected.values[i]) < 2e-5F);
            other_materials += got.materials[i] != expected.materials[i];
        }
        assert_true(other_materials <= 2);
        karst_field_release(plain);
        karst_brush_tape_destroy(tape);
    }
    karst_field_release(stamp);
}

TEST(a_field_holds_hundreds_of_brushes_and_refuses_thousands) {
    karst_brush_tape *tape = make_tape(NULL, 0);
    uint64_t random = 5;
    karst_field *plain;
    for (int count = 1; count <= 2000; count++) {
        karst_brush brush = random_brush(&random, NULL);
        assert_ok(karst_brush_tape_push(tape, &brush));
        if (count == 500) {
            assert_ok(karst_brush_tape_to_field(tape, NULL, 0, &plain));
            karst_field_release(plain);
        }
    }
    assert_fails(karst_brush_tape_to_field(tape, NULL, 0, &plain), KARST_ERROR_LIMIT,
                 "2000 brushes");
    karst_brush_tape_destroy(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_gradients_follow_the_formulas),
        cmocka_unit_test(normals_at_a_tunnels_rim_are_exact_at_every_resolution),
        cmocka_unit_test(every_mesher_gives_the_same_exact_mesh_pruned_or_not),
        cmocka_unit_test(the_samples_of_brushes_are_pinned),
        cmocka_unit_test(pruning_changes_no_bit_of_the_samples_or_the_mesh),
        cmocka_unit_test(points_agree_with_the_grid),
        cmocka_unit_test(the_same_brushes_far_away_give_the_same_samples),
        cmocka_unit_test(a_long_tunnel_costs_no_more_at_its_end),
        cmocka_unit_test(far_buried_and_hidden_brushes_do_not_survive),
        cmocka_unit_test(the_survivors_alone_give_the_same_samples),
        cmocka_unit_test(as_a_field_it_differs_only_by_rounding),
        cmocka_unit_test(a_field_holds_hundreds_of_brushes_and_refuses_thousands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

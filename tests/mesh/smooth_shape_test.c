// The shapes that the smooth meshers give: accuracy, sharp edges, thin walls, and tiling.
#include "mesh/smooth_fields.h"
#include "mesh/smooth_fixture.h"

static const karst_int3 zero = {0, 0, 0};

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// A ball of radius 10 around the point in `context`.
static double ball(const void *context, const double point[3]) {
    const double *centre = context;
    const double offset[3] = {point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
    return sqrt(dot(offset, offset)) - 10;
}

static void check_ball(const karst_samples *samples, const double centre[3]) {
    FOR_EACH_MESHER (mesher) {
        karst_mesh mesh = mesh_block(samples, mesher);
        for (size_t i = 0; i < 3 * mesh.vertex_count; i += 3) {
            const double point[3] = {mesh.positions[i], mesh.positions[i + 1],
                                     mesh.positions[i + 2]};
            const double normal[3] = {mesh.normals[i], mesh.normals[i + 1], mesh.normals[i + 2]};
            assert_true(fabs(ball(centre, point)) <
                        (mesher == KARST_MESHER_SURFACE_NETS ? 0.06 : 0.05));
            assert_true(fabs(dot(normal, normal) - 1) < 1e-5);
            assert_true((dot(normal, point) - dot(normal, centre)) / (ball(centre, point) + 10) >
                        0.995);
        }
        faults found = mesh_faults(&mesh);
        assert_int_equal(found.open + found.crowded + found.pinched + found.collapsed, 0);
        assert_true(fabs(found.volume / (4 * PI * 1000 / 3) - 1) < 0.015);
        free_mesh(&mesh);
    }
}

TEST(a_ball_has_its_radius_normals_and_volume_from_floats_and_from_bytes) {
    const double centre[3] = {12.3, 11.8, 12.1};
    karst_samples samples = describe_cube(24, 0, zero, 0);
    float *distances = sample_field(&samples, (field){ball, centre});
    check_ball(&samples, centre);
    int8_t bytes[24 * 24 * 24];
    for (size_t i = 0; i < COUNT_OF(bytes); i++) {
        bytes[i] = (int8_t)lroundf(fminf(fmaxf(32 * distances[i], -64), 64));
    }
    samples.distances = (karst_sample_array){.data = bytes, .type = KARST_SAMPLE_INT8};
    check_ball(&samples, centre);
    free(distances);
}

// Two half spaces at a right angle, whose edge runs through `point`.
typedef struct corner {
    double point[3], normals[2][3];
    bool is_concave;
} corner;

static double corner_side(const corner *shape, int side, const double point[3]) {
    return dot(shape->normals[side], point) - dot(shape->normals[side], shape->point);
}

static double corner_distance(const void *context, const double point[3]) {
    const corner *shape = context;
    return (shape->is_concave ? fmin : fmax)(corner_side(shape, 0, point),
                                             corner_side(shape, 1, point));
}

// How near the vertices come to the edge, on average over four stretches of it.
static double gap_to_edge(const corner *shape, karst_mesher mesher) {
    karst_mesh mesh =
        mesh_field(describe_cube(12, 3, zero, 0), (field){corner_distance, shape}, mesher);
    double gaps[4] = {9, 9, 9, 9};
    for (size_t i = 0; i < 3 * mesh.vertex_count; i += 3) {
        const double point[3] = {mesh.positions[i], mesh.positions[i + 1], mesh.positions[i + 2]};
        int stretch = (int)floor(point[2] - 4.5);
        if (stretch >= 0 && stretch < 4) {
            double gap = hypot(corner_side(shape, 0, point), corner_side(shape, 1, point));
            gaps[stretch] = fmin(gaps[stretch], gap);
        }
    }
    free_mesh(&mesh);
    return (gaps[0] + gaps[1] + gaps[2] + gaps[3]) / 4;
}

static void sweep_corners(bool is_concave, bool is_turned) {
    uint64_t random = 2;
    double nets = 0;
    double contouring = 0;
    for (int round = 0; round < 200; round++) {
        double turn = is_turned ? random_real(&random, 0, 2 * PI) : round * PI / 2;
        double tilt = is_turned ? random_real(&random, -0.6, 0.6) : 0;
        corner shape = {{random_real(&random, 6, 7), random_real(&random, 6, 7), 6.5},
                        {{cos(turn), sin(turn) * cos(tilt), sin(turn) * sin(tilt)},
                         {-sin(turn), cos(turn) * cos(tilt), cos(turn) * sin(tilt)}},
                        is_concave};
        nets += gap_to_edge(&shape, KARST_MESHER_SURFACE_NETS) / 200;
        contouring += gap_to_edge(&shape, KARST_MESHER_DUAL_CONTOURING) / 200;
    }
    print_message("%s, %s: Surface Nets %.3f, Dual Contouring %.3f voxels from the edge\n",
                  is_concave ? "concave" : "convex", is_turned ? "turned" : "aligned", nets,
                  contouring);
    assert_true(3 * contouring < nets);
}

TEST(dual_contouring_comes_three_times_closer_to_sharp_edges) {
    for (int kind = 0; kind < 4; kind++) {
        sweep_corners(kind < 2, kind % 2);
    }
}

TEST(walls_of_one_voxel_survive_and_keep_their_material) {
    for (int slant = 0; slant < 2; slant++) {
        uint16_t voxels[16][16][16] = {0};
        for (int z = 1; z < 15; z++) {
            for (int y = 1; y < 15; y++) {
                voxels[z][y][slant ? y : 8] = 700;
            }
        }
        karst_samples samples = describe_cube(16, 0, zero, 0);
        samples.materials.data = voxels;
        FOR_EACH_MESHER (mesher) {
            karst_mesh mesh = mesh_block(&samples, mesher);
            faults found = mesh_faults(&mesh);
            assert_int_equal(found.open + found.collapsed, 0);
            assert_true(found.volume > 196 * (slant ? 0.4 : 0.85));
            for (size_t i = 0; i < mesh.vertex_count; i++) {
                assert_int_equal(mesh.materials[i], 700);
            }
            free_mesh(&mesh);
        }
    }
}

TEST(vertices_take_the_material_of_the_nearest_solid_sample) {
    // A floor of 5 and a roof of 9, over 3, with 1 in the air between.
    const float distances[5] = {-1.3F, -0.3F, 0.7F, -0.3F, -1.3F};
    const uint8_t materials[5] = {3, 5, 1, 9, 3};
    karst_samples samples = describe_cube(5, 0, zero, 0);
    samples.distances = (karst_sample_array){distances, KARST_SAMPLE_FLOAT, {0, 4, 0}};
    samples.materials = (karst_sample_array){materials, KARST_SAMPLE_UINT8, {0, 1, 0}};
    FOR_EACH_MESHER (mesher) {
        karst_mesh mesh = mesh_block(&samples, mesher);
        assert_int_equal(mesh.vertex_count, mesher == KARST_MESHER_MARCHING_CUBES ? 50 : 32);
        for (size_t i = 0; i < mesh.vertex_count; i++) {
            bool is_floor = mesh.positions[3 * i + 1] < 2.5F;
            assert_int_equal(mesh.materials[i], is_floor ? 5 : 9);
            assert_true(fabs(mesh.positions[3 * i + 1] - (is_floor ? 1.8 : 3.2)) < 1e-3);
            assert_true(mesh.normals[3 * i + 1] * (is_floor ? 1.0 : -1.0) > 0.9999);
        }
        free_mesh(&mesh);
    }
}

// White noise inside the 16 voxels a side from the point in `context`, and air outside.
static double noise_in_box(const void *context, const double point[3]) {
    const karst_int3 *low = context;
    const double offset[3] = {point[0] - low->x, point[1] - low->y, point[2] - low->z};
    if (fmin(offset[0], fmin(offset[1], offset[2])) < 1 ||
        fmax(offset[0], fmax(offset[1], offset[2])) > 16) {
        return 1;
    }
    uint64_t seed = (uint64_t)(offset[0] + 32 * offset[1] + 1024 * offset[2]);
    return random_real(&seed, -1, 1);
}

// Each vertex of the part, moved by `offset`, is one of the whole's, with the same normal.
static void assert_vertices_among(const karst_mesh *part, karst_int3 offset,
                                  const karst_mesh *whole) {
    for (size_t i = 0; i < 3 * part->vertex_count; i += 3) {
        size_t k = 0;
        while (whole->positions[k] != part->positions[i] + (double)offset.x ||
               whole->positions[k + 1] != part->positions[i + 1] + (double)offset.y ||
               whole->positions[k + 2] != part->positions[i + 2] + (double)offset.z) {
            k += 3;
            assert_true(k < 3 * whole->vertex_count);
        }
        assert_memory_equal(part->normals + i, whole->normals + k, 3 * sizeof(float));
    }
}

static void check_tiles(karst_int3 low, karst_mesher mesher, int32_t padding) {
    field shape = {noise_in_box, &low};
    karst_mesh whole = mesh_field(describe_cube(16, 5, low, 0), shape, mesher);
    soup all = {0};
    for (int tile = 0; tile < 8; tile++) {
        karst_int3 offset = {tile % 2 * 8, tile / 2 % 2 * 8, tile / 4 * 8};
        karst_int3 origin = {low.x + offset.x, low.y + offset.y, low.z + offset.z};
        karst_mesh part = mesh_field(describe_cube(8, padding, origin, 0), shape, mesher);
        assert_vertices_among(&part, offset, &whole);
        soup_add(&all, &part, origin, 0);
        free_mesh(&part);
    }
    assert_int_equal(all.count, whole.index_count / 3);
    faults found = count_faults(&all);
    assert_int_equal(found.open + found.collapsed, 0);
    free_mesh(&whole);
}

TEST(tiles_are_closed_together_and_share_every_bit_of_their_vertices) {
    const karst_int3 places[] = {{-8, -8, -8}, {(1 << 30) - 16, -(1 << 30), 5}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        check_tiles(places[i], KARST_MESHER_MARCHING_CUBES, 2);
        check_tiles(places[i], KARST_MESHER_SURFACE_NETS, 1);
        check_tiles(places[i], KARST_MESHER_DUAL_CONTOURING, KARST_SMOOTH_PADDING);
    }
}

TEST(a_tile_has_no_vertex_that_its_triangles_leave_unused) {
    FOR_EACH_MESHER (mesher) {
        karst_samples samples = describe_cube(8, 3, (karst_int3){4, 4, 4}, 0);
        karst_mesh mesh = mesh_field(samples, (field){noise_in_box, &zero}, mesher);
        char *is_used = allocate(mesh.vertex_count, 1);
        for (size_t i = 0; i < mesh.index_count; i++) {
            is_used[((uint32_t *)mesh.indices)[i]] = 1;
        }
        assert_null(memchr(is_used, 0, mesh.vertex_count));
        free(is_used);
        free_mesh(&mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_has_its_radius_normals_and_volume_from_floats_and_from_bytes),
        cmocka_unit_test(dual_contouring_comes_three_times_closer_to_sharp_edges),
        cmocka_unit_test(walls_of_one_voxel_survive_and_keep_their_material),
        cmocka_unit_test(vertices_take_the_material_of_the_nearest_solid_sample),
        cmocka_unit_test(tiles_are_closed_together_and_share_every_bit_of_their_vertices),
        cmocka_unit_test(a_tile_has_no_vertex_that_its_triangles_leave_unused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

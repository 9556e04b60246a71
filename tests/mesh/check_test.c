// Welding and validation, on shapes that are laid out by hand: no mesher has a say here.
#include "mesh/smooth_fixture.h"
#include "support/allocator.h"

enum { ROOM = 2048 };

// Triangles that share no vertices.
typedef struct shape {
    karst_mesh mesh;
    float positions[ROOM][3];
    uint32_t indices[ROOM];
} shape;

static shape *shape_create(void) {
    shape *made = allocate(1, sizeof *made);
    made->mesh = karst_mesh_defaults();
    made->mesh.positions = made->positions[0];
    made->mesh.indices = made->indices;
    return made;
}

static void add_corner(shape *to, float x, float y, float z) {
    memcpy(to->positions[to->mesh.vertex_count], (float[3]){x, y, z}, sizeof(float[3]));
    to->indices[to->mesh.index_count++] = (uint32_t)to->mesh.vertex_count++;
}

static void add_cube(shape *to, float x, float y, float z) {
    static const char corners[] = "046620137751015540267732023310457764"; // Bits: x, y, z.
    for (const char *corner = corners; *corner != '\0'; corner++) {
        add_corner(to, x + (float)(*corner & 1), y + (float)(*corner >> 1 & 1),
                   z + (float)(*corner >> 2 & 1));
    }
}

static karst_mesh_report validate(const shape *given) {
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(karst_mesh_validate(&given->mesh, NULL, &report));
    return report;
}

TEST(a_cube_is_sound_and_free_of_seams_once_it_is_welded) {
    shape *cube = shape_create();
    add_cube(cube, -1e6F, 0, 5);
    karst_mesh_report report = validate(cube);
    assert_true(report.vertices == 8 && report.edges == 18 && report.triangles == 12);
    assert_true(report.euler_number == 2 && report.parts == 1 && report.split_vertices == 28);
    assert_true(report.volume == 1 && report.area == 6);
    assert_true(report.low[0] == -1e6F && report.high[2] == 6);
    assert_true(report.closed && report.manifold && report.consistently_wound);
    assert_true(report.usable_as_surface && report.fit_for_inside_tests && !report.free_of_seams);
    assert_ok(karst_mesh_weld(&cube->mesh, 0, NULL));
    assert_int_equal(cube->mesh.vertex_count, 8);
    assert_true(validate(cube).free_of_seams && validate(cube).volume == 1);
    cube->mesh.winding = KARST_CLOCKWISE;
    assert_true(validate(cube).volume == -1 && !validate(cube).fit_for_inside_tests);
    free(cube);
}

TEST(a_hole_a_turned_triangle_and_a_sliver_are_each_found) {
    shape *cube = shape_create();
    add_cube(cube, 0, 0, 0);
    cube->mesh.index_count -= 3;
    karst_mesh_report report = validate(cube);
    assert_true(report.boundary_edges == 3 && report.euler_number == 1 && report.crack_ends == 0);
    assert_true(!report.closed && report.manifold && report.usable_as_surface);
    assert_false(report.fit_for_inside_tests);

    cube->mesh.index_count += 3;
    memcpy(cube->indices, (uint32_t[]){1, 0}, sizeof(uint32_t[2]));
    report = validate(cube);
    assert_true(report.closed && report.miswound_edges == 3);
    assert_false(report.usable_as_surface || report.fit_for_inside_tests);

    memcpy(cube->indices, (uint32_t[]){0, 1}, sizeof(uint32_t[2]));
    for (int i = 0; i < 6; i++) { // Three on a line, and then three at a point.
        add_corner(cube, 5, (float)MIN(i, 3), 0);
    }
    report = validate(cube);
    assert_true(report.degenerate_triangles == 2 && !report.usable_as_surface);
    free(cube);
}

TEST(cubes_that_touch_are_closed_but_not_manifold) {
    const struct {
        float x, y, z;
        size_t crowded, pinched, parts;
    } cases[] = {{1, 1, 0, 1, 0, 1}, {1, 1, 1, 0, 1, 1}, {2, 0, 0, 0, 0, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shape *pair = shape_create();
        add_cube(pair, 0, 0, 0);
        add_cube(pair, cases[i].x, cases[i].y, cases[i].z);
        karst_mesh_report report = validate(pair);
        assert_int_equal(report.crowded_edges, cases[i].crowded);
        assert_int_equal(report.pinched_vertices, cases[i].pinched);
        assert_int_equal(report.parts, cases[i].parts);
        assert_true(report.manifold == (report.parts == 2));
        assert_true(report.fit_for_inside_tests && report.volume == 2);
        free(pair);
    }
}

TEST(a_t_junction_is_a_seam_and_a_rim_is_not) {
    const float corners[][2] = {{0, 0},  {2, 0}, {1, 1}, {1, 0}, {0, 0},
                                {1, -1}, {2, 0}, {1, 0}, {1, -1}};
    shape *sheet = shape_create();
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        add_corner(sheet, corners[i][0], corners[i][1], 0);
    }
    assert_ok(karst_mesh_weld(&sheet->mesh, 0, NULL));
    karst_mesh_report report = validate(sheet);
    assert_true(report.crack_ends == 2 && report.usable_as_surface && !report.free_of_seams);
    sheet->mesh.indices = sheet->indices + 3;
    sheet->mesh.index_count -= 3;
    assert_true(validate(sheet).free_of_seams && !validate(sheet).closed);
    free(sheet);
}

TEST(a_ring_has_one_handle) {
    shape *ring = shape_create();
    for (int i = 0; i < 8 * 8 * 6; i++) {
        int around = (i / 6 % 8 + "011100"[i % 6] - '0') % 8;
        int through = (i / 48 + "001110"[i % 6] - '0') % 8;
        double radius = 3 + cos(through * 0.785);
        add_corner(ring, (float)(radius * cos(around * 0.785)),
                   (float)(radius * sin(around * 0.785)), (float)sin(through * 0.785));
    }
    karst_mesh_report report = validate(ring);
    assert_true(report.euler_number == 0 && report.manifold && report.fit_for_inside_tests);
    free(ring);
}

TEST(edges_are_counted_as_a_table_of_all_pairs_counts_them) {
    enum { POINTS = 7 };
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        shape *tangle = shape_create();
        int runs[POINTS][POINTS] = {{0}};
        for (int count = random_between(&seed, 0, round); count > 0; count--) {
            int at[3];
            for (int k = 0; k < 3; k++) {
                at[k] = random_between(&seed, 0, POINTS - 1);
                add_corner(tangle, (float)at[k], (float)(at[k] * at[k]), k == 0 ? -0.0F : 0);
            }
            for (int k = 0; k < 3; k++) {
                runs[at[k]][at[(k + 1) % 3]] += at[0] != at[1] && at[1] != at[2] && at[2] != at[0];
            }
        }
        karst_mesh_report expected = {0};
        for (int pair = 0; pair < POINTS * POINTS; pair++) {
            int out = pair / POINTS < pair % POINTS ? runs[pair / POINTS][pair % POINTS] : 0;
            int back = pair / POINTS < pair % POINTS ? runs[pair % POINTS][pair / POINTS] : 0;
            expected.edges += out + back > 0;
            expected.boundary_edges += (out + back) % 2;
            expected.miswound_edges += abs(out - back) > 1;
            expected.crowded_edges += out + back > 2;
        }
        karst_mesh_report report = validate(tangle);
        assert_int_equal(report.edges, expected.edges);
        assert_int_equal(report.boundary_edges, expected.boundary_edges);
        assert_int_equal(report.miswound_edges, expected.miswound_edges);
        assert_int_equal(report.crowded_edges, expected.crowded_edges);
        free(tangle);
    }
}

TEST(a_tolerance_closes_a_shaken_cube_and_attributes_keep_vertices_apart) {
    uint64_t seed = 2;
    for (int round = 0; round < 50; round++) {
        shape *cube = shape_create();
        add_cube(cube, -0.5F, 0, (float)random_real(&seed, -9, 9));
        karst_material materials[36];
        for (size_t i = 0; i < 36 * (size_t)3; i++) {
            cube->mesh.positions[i] += (float)random_real(&seed, -0.005, 0.005);
            materials[i / 3] = i / 3 < 6 ? 7 : 8; // One face has its own.
        }
        assert_false(validate(cube).closed);
        cube->mesh.materials = materials;
        assert_ok(karst_mesh_weld(&cube->mesh, 0.011F, NULL));
        assert_true(cube->mesh.vertex_count == 12 && materials[3] == 7 && materials[4] == 8);
        cube->mesh.materials = NULL;
        assert_ok(karst_mesh_weld(&cube->mesh, 0.022F, NULL));
        assert_true(cube->mesh.vertex_count == 8 && validate(cube).closed);
        assert_ok(karst_mesh_weld(&cube->mesh, 2, NULL));
        assert_true(cube->mesh.vertex_count == 1 && cube->mesh.index_count == 0);
        free(cube);
    }
}

TEST(bad_meshes_and_a_lack_of_memory_are_refused) {
    shape *cube = shape_create();
    add_cube(cube, 0, 0, 0);
    karst_mesh_report report = {.size = sizeof report};
    test_allocator memory = {0};
    karst_allocator hooks = test_allocator_hooks(&memory);
    for (int64_t turn = 1, failed = 1; failed; turn++) {
        karst_mesh_tree *tree = NULL;
        test_allocator_fail_at(&memory, turn);
        bool worked = karst_mesh_validate(&cube->mesh, &hooks, &report) == KARST_OK &&
                      karst_mesh_tree_create(&cube->mesh, &hooks, &tree) == KARST_OK &&
                      karst_mesh_weld(&cube->mesh, 0, &hooks) == KARST_OK;
        karst_mesh_tree_destroy(tree);
        failed = test_allocator_disarm(&memory);
        assert_true(worked == !failed && cube->mesh.vertex_count == (failed ? 36 : 8));
        assert_int_equal(counter_get(&memory.bytes), 0);
    }
    assert_fails(karst_mesh_weld(&cube->mesh, NAN, NULL), KARST_ERROR_ARGUMENT, "tolerance");
    cube->indices[4] = 8;
    assert_fails(karst_mesh_weld(&cube->mesh, 0, NULL), KARST_ERROR_ARGUMENT, "uses vertex 8");
    cube->positions[2][1] = INFINITY;
    assert_fails(karst_mesh_validate(&cube->mesh, NULL, &report), KARST_ERROR_ARGUMENT, "finite");
    cube->mesh.index_count--;
    assert_fails(karst_mesh_validate(&cube->mesh, NULL, &report), KARST_ERROR_ARGUMENT, "three");
    free(cube);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_is_sound_and_free_of_seams_once_it_is_welded),
        cmocka_unit_test(a_hole_a_turned_triangle_and_a_sliver_are_each_found),
        cmocka_unit_test(cubes_that_touch_are_closed_but_not_manifold),
        cmocka_unit_test(a_t_junction_is_a_seam_and_a_rim_is_not),
        cmocka_unit_test(a_ring_has_one_handle),
        cmocka_unit_test(edges_are_counted_as_a_table_of_all_pairs_counts_them),
        cmocka_unit_test(a_tolerance_closes_a_shaken_cube_and_attributes_keep_vertices_apart),
        cmocka_unit_test(bad_meshes_and_a_lack_of_memory_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

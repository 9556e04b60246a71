// Ray casts against a mesh.
#include "mesh/smooth_fixture.h"

static double ball(const void *context, const double point[3]) {
    (void)context;
    return hypot(hypot(point[0] - 12, point[1] - 12), point[2] - 12) - 9.3;
}

static karst_mesh mesh_ball(void) {
    return mesh_field(describe_cube(24, 0, (karst_int3){0, 0, 0}, 0), (field){ball, NULL},
                      KARST_MESHER_MARCHING_CUBES);
}

static const float *corner_of(const karst_mesh *mesh, size_t index) {
    return mesh->positions + (size_t)3 * ((const uint32_t *)mesh->indices)[index];
}

static double determinant(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// By Cramer's rule, on every triangle.
static double slow_distance(const karst_mesh *mesh, const karst_mesh_ray *ray) {
    const double *d = ray->direction;
    double nearest = INFINITY;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        double ab[3], ac[3], from[3];
        for (int axis = 0; axis < 3; axis++) {
            double a = corner_of(mesh, i)[axis];
            ab[axis] = corner_of(mesh, i + 1)[axis] - a;
            ac[axis] = corner_of(mesh, i + 2)[axis] - a;
            from[axis] = ray->origin[axis] - a;
        }
        double whole = determinant(ab, ac, d);
        double u = determinant(from, ac, d) / whole;
        double v = determinant(ab, from, d) / whole;
        double distance = -determinant(ab, ac, from) / whole * hypot(hypot(d[0], d[1]), d[2]);
        if (u >= 0 && v >= 0 && u + v <= 1 && distance >= 0 && distance <= ray->reach) {
            nearest = fmin(nearest, distance);
        }
    }
    return nearest;
}

TEST(the_nearest_hit_is_that_of_a_search_through_all_triangles) {
    karst_mesh mesh = mesh_ball();
    karst_mesh_tree *tree;
    assert_ok(karst_mesh_tree_create(&mesh, NULL, &tree));
    uint64_t seed = 1;
    int hits = 0;
    for (int round = 0; round < 1000; round++) {
        karst_mesh_ray ray = {.reach = round % 2 ? INFINITY : 6};
        for (int axis = 0; axis < 3; axis++) {
            ray.origin[axis] = random_real(&seed, 0, 24);
            ray.direction[axis] = round % 7 == axis ? 0 : random_real(&seed, -5, 5);
        }
        karst_mesh_hit hit;
        assert_ok(karst_mesh_tree_cast(tree, &ray, &hit));
        double expected = slow_distance(&mesh, &ray);
        assert_true(hit.found ? fabs(hit.distance - expected) < 1e-9 : isinf(expected));
        if (hit.found && fabs(ball(NULL, ray.origin)) > 0.1) {
            assert_true(hit.from_behind == (ball(NULL, ray.origin) < 0));
            double length = hypot(hypot(ray.direction[0], ray.direction[1]), ray.direction[2]);
            double x = 0;
            for (size_t k = 0; k < 3; k++) {
                x += hit.weights[k] * corner_of(&mesh, (size_t)3 * hit.triangle + k)[0];
            }
            assert_true(fabs(ray.origin[0] + ray.direction[0] / length * hit.distance - x) < 1e-9);
            assert_true(fabs(hit.normal[0] - (x - 12) / 9.3) < 0.2);
            hits++;
        }
    }
    assert_true(hits > 200);
    karst_mesh_tree_destroy(tree);
    free_mesh(&mesh);
}

// Aims from inside at each vertex and at a point on each edge, and counts the rays that get out.
static size_t count_escapes(const karst_mesh *targets, const karst_mesh *mesh) {
    karst_mesh_tree *tree;
    assert_ok(karst_mesh_tree_create(mesh, NULL, &tree));
    uint64_t seed = 2;
    size_t escapes = 0;
    for (size_t i = 0; i < 2 * targets->index_count; i++) {
        const float *from = corner_of(targets, i / 2);
        const float *to = corner_of(targets, i / 6 * 3 + (i / 2 + 1) % 3);
        double along = i % 2 ? random_real(&seed, 0, 1) : 0;
        karst_mesh_ray ray = {.reach = INFINITY};
        for (int axis = 0; axis < 3; axis++) {
            ray.origin[axis] = i % 5 == 0 ? 12.5 : random_real(&seed, 9, 15);
            ray.direction[axis] = from[axis] + along * (to[axis] - from[axis]) - ray.origin[axis];
        }
        karst_mesh_hit hit;
        assert_ok(karst_mesh_tree_cast(tree, &ray, &hit));
        escapes += !hit.found;
    }
    karst_mesh_tree_destroy(tree);
    return escapes;
}

TEST(no_ray_slips_through_an_edge_or_a_vertex) {
    karst_mesh mesh = mesh_ball();
    assert_int_equal(count_escapes(&mesh, &mesh), 0);
    karst_mesh holed = mesh;
    holed.index_count -= 30;
    assert_true(count_escapes(&mesh, &holed) > 0);
    free_mesh(&mesh);
}

TEST(stacked_and_far_flung_triangles_make_a_tree_that_can_be_walked) {
    enum { COUNT = 3000 };
    karst_mesh mesh = allocate_mesh((karst_mesh_sizes){3 * (size_t)COUNT, 3 * (size_t)COUNT, 0});
    mesh.vertex_count = mesh.index_count = 3 * (size_t)COUNT;
    for (size_t i = 0; i < mesh.index_count; i++) {
        ((uint32_t *)mesh.indices)[i] = (uint32_t)i;
        mesh.positions[3 * i] = ldexpf(1, (int)(i / 3 % 250) - 125);
        mesh.positions[3 * i + 1] = i % 3 == 1;
        mesh.positions[3 * i + 2] = i % 3 == 2;
    }
    karst_mesh_tree *tree;
    assert_ok(karst_mesh_tree_create(&mesh, NULL, &tree));
    karst_mesh_ray ray = {{3, 0, 0}, {1e-300, 0, 0}, INFINITY};
    karst_mesh_hit hit;
    assert_ok(karst_mesh_tree_cast(tree, &ray, &hit));
    assert_true(hit.found && hit.distance == 1 && hit.from_behind);
    ray.direction[0] = 0;
    assert_fails(karst_mesh_tree_cast(tree, &ray, &hit), KARST_ERROR_ARGUMENT, "direction");
    karst_mesh_tree_destroy(tree);

    mesh.index_count = 0;
    ray.direction[0] = 1;
    assert_ok(karst_mesh_tree_create(&mesh, NULL, &tree));
    assert_ok(karst_mesh_tree_cast(tree, &ray, &hit));
    assert_false(hit.found);
    karst_mesh_tree_destroy(tree);
    free_mesh(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_hit_is_that_of_a_search_through_all_triangles),
        cmocka_unit_test(no_ray_slips_through_an_edge_or_a_vertex),
        cmocka_unit_test(stacked_and_far_flung_triangles_make_a_tree_that_can_be_walked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

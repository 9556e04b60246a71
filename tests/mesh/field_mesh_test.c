// Meshing fields directly: pruning, normals and sharp edges.
#include "field/programs.h"
#include "support/test.h"

#include "base/box.h"
#include "base/hash.h"

#include <karst/field_mesh.h>

#include <math.h>

enum { MOST_SIDE = 70, MOST_VERTICES = 1 << 17, PADDING = KARST_SMOOTH_PADDING };

static float distances[MOST_SIDE * MOST_SIDE * MOST_SIDE];
static karst_material materials[COUNT_OF(distances)];

static struct {
    float positions[MOST_VERTICES][3], normals[MOST_VERTICES][3];
    karst_material materials[MOST_VERTICES];
    uint32_t indices[7 * MOST_VERTICES];
    char scratch[1 << 20];
} made;

static karst_mesh empty_mesh(void) {
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_capacity = MOST_VERTICES;
    mesh.positions = made.positions[0];
    mesh.normals = made.normals[0];
    mesh.materials = made.materials;
    mesh.index_capacity = COUNT_OF(made.indices);
    mesh.indices = made.indices;
    mesh.scratch_size = sizeof made.scratch;
    mesh.scratch = made.scratch;
    return mesh;
}

static karst_samples sample(const karst_field_cells *cells, karst_int3 origin, int32_t side) {
    karst_samples samples = karst_samples_defaults();
    samples.origin = origin;
    samples.padding = PADDING;
    samples.dimensions = int3_splat(side + 2 * PADDING);
    assert_ok(karst_field_block(cells, &samples, distances, materials));
    return samples;
}

static karst_mesh mesh_cube(const karst_field_cells *cells, karst_int3 origin, int32_t side,
                            karst_mesher mesher) {
    karst_samples samples = sample(cells, origin, side);
    karst_mesh mesh = empty_mesh();
    assert_ok(karst_mesh_field(cells, &samples, mesher, &mesh));
    return mesh;
}

static uint64_t hash_mesh(const karst_mesh *mesh) {
    uint64_t hash = hash_bytes(0, mesh->positions, mesh->vertex_count * sizeof made.positions[0]);
    hash = hash_bytes(hash, mesh->normals, mesh->vertex_count * sizeof made.normals[0]);
    hash = hash_bytes(hash, mesh->materials, mesh->vertex_count * sizeof made.materials[0]);
    return hash_bytes(hash, mesh->indices, mesh->index_count * sizeof made.indices[0]);
}

// Of the meshes of many random fields.
static uint64_t hash_meshes(bool is_exhaustive) {
    size_t vertices = 0;
    uint64_t all = 0;
    for (uint64_t number = 0; number < 90; number++) {
        karst_field *field = random_field(number % 5 ? random_shape : random_formula, number, 4);
        karst_field_cells cells = karst_field_cells_of(field, number % 2 ? 1.25 : 0.5);
        cells.is_exhaustive = is_exhaustive;
        uint64_t hash = 0;
        if (field) {
            karst_mesh mesh =
                mesh_cube(&cells, int3_splat(-13), 26, KARST_MESHER_MARCHING_CUBES + number % 3);
            hash = hash_mesh(&mesh);
            vertices += mesh.vertex_count;
        }
        all = hash_pair(all, hash, 0);
        karst_field_release(field);
    }
    assert_true(vertices > 25000);
    return all;
}

static const uint64_t hash_of_meshes = 0xC44805C5878E1A9EU;

TEST(meshes_of_fields_are_pinned) {
    assert_int_equal(hash_meshes(false), hash_of_meshes);
}

TEST(pruned_and_exhaustive_meshes_hash_the_same) {
    assert_int_equal(hash_meshes(true), hash_of_meshes);
}

// A ball of radius 1, with a tunnel of radius 0.4 bored along y.
static karst_field *bored_ball(void) {
    karst_field_builder *builder;
    assert_ok(karst_field_builder_create(NULL, &builder));
    karst_term tunnel = karst_field_call(builder, "cylinder", NULL, 0, (double[]){0.4}, 1);
    karst_field *field;
    assert_ok(karst_field_compile(
        builder, karst_field_subtract(builder, karst_field_sphere(builder, 1), tunnel, 0), &field));
    karst_field_builder_destroy(builder);
    return field;
}

typedef struct rim_errors {
    double degrees; // The worst normal within a cell of the rim.
    double height;  // Of the vertex farthest from the surface, in cells.
    size_t on_rim;  // Vertices within a tenth of a cell of it.
    size_t count;
} rim_errors;

static rim_errors measure_rim(const karst_mesh *mesh, karst_int3 origin, double cell) {
    rim_errors errors = {0};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double x = (origin.x + (double)made.positions[i][0]) * cell;
        double y = (origin.y + (double)made.positions[i][1]) * cell;
        double z = (origin.z + (double)made.positions[i][2]) * cell;
        double across = hypot(x, z);
        double radius = hypot(across, y);
        errors.height = fmax(errors.height, fabs(fmax(radius - 1, 0.4 - across)) / cell);
        double gap = hypot(across - 0.4, fabs(y) - sqrt(0.84)) / cell;
        if (gap < 1) {
            const float *n = made.normals[i];
            double cosine = radius - 1 >= 0.4 - across ? (n[0] * x + n[1] * y + n[2] * z) / radius
                                                       : -(n[0] * x + n[2] * z) / across;
            cosine /= hypot(hypot((double)n[0], n[1]), n[2]);
            errors.degrees = fmax(errors.degrees, acos(fmin(cosine, 1)) * 57.29578);
            errors.on_rim += gap < 0.1;
            errors.count++;
        }
    }
    assert_true(errors.count > 10);
    return errors;
}

TEST(the_rim_of_a_tunnel_has_true_normals_at_every_resolution) {
    karst_field *field = bored_ball();
    for (int32_t steps = 5; steps < 1000000; steps *= 3) {
        karst_field_cells cells = karst_field_cells_of(field, 1.0 / steps);
        karst_int3 origin = {(int32_t)(0.32 * steps) - 12, (int32_t)(sqrt(0.84) * steps) - 12,
                             (int32_t)(0.24 * steps) - 12};
        for (karst_mesher mesher = KARST_MESHER_MARCHING_CUBES;
             mesher <= KARST_MESHER_DUAL_CONTOURING; mesher++) {
            karst_mesh mesh = mesh_cube(&cells, origin, 24, mesher);
            rim_errors errors = measure_rim(&mesh, origin, cells.cell);
            assert_true(errors.degrees < 0.1);
            assert_true(mesher != KARST_MESHER_MARCHING_CUBES || errors.height < 0.002);
            assert_true(mesher != KARST_MESHER_DUAL_CONTOURING || errors.on_rim >= 10);
        }
        // The same measure finds the normals that come from differences far off.
        cells.is_exhaustive = true;
        karst_samples samples = sample(&cells, origin, 24);
        karst_mesh mesh = empty_mesh();
        assert_ok(karst_mesh_smooth(&samples, KARST_MESHER_MARCHING_CUBES, &mesh));
        assert_true(measure_rim(&mesh, origin, cells.cell).degrees > 20);
    }
    karst_field_release(field);
}

// The sum of a hash of each triangle's corners, in the field's cells.
static uint64_t hash_triangles(const karst_mesh *mesh, karst_int3 origin) {
    uint64_t sum = 0;
    for (size_t i = 0; i < mesh->index_count; i++) {
        const float *at = made.positions[made.indices[i]];
        const float place[] = {at[0] + (float)origin.x, at[1] + (float)origin.y,
                               at[2] + (float)origin.z};
        uint8_t bytes[2 * sizeof place];
        memcpy(bytes, place, sizeof place);
        memcpy(bytes + sizeof place, made.normals[made.indices[i]], sizeof place);
        sum += hash_bytes(0, bytes, sizeof bytes);
    }
    return sum;
}

TEST(blocks_add_up_to_the_mesh_of_the_whole) {
    karst_field *field = bored_ball();
    karst_field_cells cells = karst_field_cells_of(field, 0.07);
    for (karst_mesher mesher = KARST_MESHER_MARCHING_CUBES; mesher <= KARST_MESHER_DUAL_CONTOURING;
         mesher++) {
        karst_mesh whole = mesh_cube(&cells, int3_splat(-18), 36, mesher);
        uint64_t rest = hash_triangles(&whole, int3_splat(-18));
        assert_true(rest != 0);
        FOR_EACH_IN_BOX (at, box_cube(int3_splat(-2), 4)) {
            karst_mesh part = mesh_cube(&cells, int3_scale(at, 9), 9, mesher);
            rest -= hash_triangles(&part, int3_scale(at, 9));
        }
        assert_int_equal(rest, 0);
    }
    assert_null(sample(&cells, int3_splat(99), 8).materials.data);
    karst_field_release(field);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshes_of_fields_are_pinned),
        cmocka_unit_test(pruned_and_exhaustive_meshes_hash_the_same),
        cmocka_unit_test(the_rim_of_a_tunnel_has_true_normals_at_every_resolution),
        cmocka_unit_test(blocks_add_up_to_the_mesh_of_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The manual's code for meshers, the mesh cache and brush tapes.
#include "docs/harness.h"

static double volume_of(const karst_mesh *mesh) {
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(karst_mesh_validate(mesh, NULL, &report));
    assert_true(report.closed);
    return report.volume;
}

// 65³ distances from a ball in their middle. They last until the next call.
static const float *ball_distances(double radius) {
    static float distances[65 * 65 * 65];
    float *next = distances;
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(-32), 65)) {
        *next++ = (float)(sqrt(at.x * at.x + at.y * at.y + at.z * at.z) - radius);
    }
    return distances;
}

// 4³ cells of material 1.
static karst_samples make_cube(void) {
    static karst_material materials[4 * 4 * 4];
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        materials[i] = 1;
    }
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_splat(4);
    samples.materials.data = materials;
    return samples;
}

TEST(distances_mesh_as_their_ball) {
    const float *distances = ball_distances(20);
#include "meshing/smooth.inc"
    assert_float_equal(volume_of(&mesh), 33510, 100);
    free(mesh.positions);
    free(mesh.indices);
    free(mesh.scratch);
}

TEST(a_cube_is_six_quads) {
    karst_samples samples = make_cube();
#include "meshing/quads.inc"
    assert_int_equal(quads.count, 6);
    free(quads.quads);
    free(quads.scratch);
}

TEST(a_liquid_stands_at_its_fill_level) {
    karst_samples samples = make_cube();
    uint8_t fills[4 * 4 * 4];
    memset(fills, KARST_LIQUID_FULL / 5, sizeof fills);
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.opacities = (const uint8_t[]){0, KARST_TRANSLUCENT | KARST_AS_LIQUID};
    desc.material_count = 2;
    static float positions[1024][3];
    static uint32_t indices[2048];
    karst_mesh mesh = karst_mesh_defaults();
    mesh.positions = positions[0];
    mesh.vertex_capacity = COUNT_OF(positions);
    mesh.indices = indices;
    mesh.index_capacity = COUNT_OF(indices);
#include "meshing/liquids.inc"
    float top = 0;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        top = fmaxf(top, positions[i][1]);
    }
    assert_float_equal(top, 3.2, 0.01);
    free(mesh.scratch);
}

TEST(the_shaders_rule_is_the_headers) {
    typedef int vec3;
    const vec3 position = 0, secondary_position = 1;
    for (uint32_t borders = 0; borders < 1 << 14; borders++) {
        for (uint32_t finer_faces = 0; finer_faces < 1 << 6; finer_faces++) {
#include "mesh-levels/secondary.inc"
            assert_int_equal(drawn, karst_uses_secondary((uint16_t)borders, finer_faces));
        }
    }
}

static bool is_too_coarse(const float *distances) {
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_splat(65);
    samples.distances.data = distances;
#include "mesh-levels/detail.inc"
    return needs_finer_level;
}

TEST(specks_need_a_finer_level_and_a_ball_does_not) {
    static float specks[65 * 65 * 65];
    float *next = specks;
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), 65)) { // Balls that fit between the samples.
        double x = at.x % 4 - 1.5, y = at.y % 4 - 1.5, z = at.z % 4 - 1.5;
        *next++ = (float)(sqrt(x * x + y * y + z * z) - 0.4);
    }
    assert_true(is_too_coarse(specks));
    assert_false(is_too_coarse(ball_distances(20)));
}

TEST(a_statue_is_read_with_its_colours) {
    FILE *statue = fopen("statue.ply", "w");
    assert_non_null(statue);
    (void)fputs("ply\nformat ascii 1.0\nelement vertex 3\n"
                "property float x\nproperty float y\nproperty float z\n"
                "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
                "0 0 0 1 2 3\n1 0 0 4 5 6\n0 1 0 7 8 9\n3 2 0 1\n",
                statue);
    assert_int_equal(fclose(statue), 0);
#include "mesh-files/read.inc"
    assert_int_equal(mesh->index_count, 3);
    assert_memory_equal(colours, "\7\10\11\377\1\2\3\377\4\5\6\377", 12);
    karst_mesh_file_destroy(file);
}

TEST(a_block_of_ten_voxels_is_exported_as_a_cubic_metre) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box(around_zero(5), KARST_FILL, KARST_ROCK));
#include "mesh-files/export.inc"
    karst_mesh_file *file;
    assert_ok(karst_mesh_file_load("castle.glb", NULL, &file));
    assert_float_equal(volume_of(karst_mesh_file_mesh(file)), 1, 1e-4);
    karst_mesh_file_destroy(file);
    karst_world_destroy(world);
}

// A stand-in for the game's renderer, in which a mesh's handle is its number of indices.
static uintptr_t drawn_indices;

static uintptr_t upload(const karst_surface_mesh *mesh) {
    return mesh->triangles->index_count;
}

static void start_drawing(uintptr_t handle) {
    drawn_indices += handle;
}

static void set_mask(uintptr_t handle, uint32_t finer_faces) {
    fail_msg("mesh %d got the mask %u, though there is one level", (int)handle, finer_faces);
}

static void discard(uintptr_t handle) {
    drawn_indices -= handle;
}

static void settle(karst_world *world, karst_surface *surface) {
    karst_surface_stats stats = {.size = sizeof stats};
    for (int frame = 0; frame < 100000 && !stats.is_settled; frame++) {
#include "mesh-cache/frame.inc"
        assert_ok(karst_surface_get_stats(surface, &stats));
    }
}

TEST(the_mesh_cache_shows_a_room_until_it_is_filled) {
    karst_world *world = make_room(8);
    karst_viewer_desc near = short_sighted();
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &near, &viewer));
#include "mesh-cache/create.inc"
    settle(world, surface);
    assert_true(drawn_indices > 0);
    assert_ok(karst_world_undo(world, NULL));
    settle(world, surface);
    assert_int_equal(drawn_indices, 0);
    karst_surface_destroy(surface);
    karst_world_destroy(world);
}

static karst_field_region remeshed;

static void remesh(karst_field_region region) {
    remeshed = region;
}

TEST(a_brush_dirties_its_box_and_is_undone) {
    karst_field *base = make_field("y - 16");
    float band = KARST_SCULPT_BAND;
#include "sculpting/dig.inc"
    assert_true(remeshed.min[0] <= 20 - 6 && remeshed.max[0] >= 20 + 6);
    assert_int_equal(karst_brush_tape_cursor(tape), 0);
    assert_int_equal(karst_brush_tape_length(tape), 1);
    karst_brush_tape_destroy(tape);
    karst_field_release(base);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_mesh_as_their_ball),
        cmocka_unit_test(a_cube_is_six_quads),
        cmocka_unit_test(a_liquid_stands_at_its_fill_level),
        cmocka_unit_test(the_shaders_rule_is_the_headers),
        cmocka_unit_test(specks_need_a_finer_level_and_a_ball_does_not),
        cmocka_unit_test(a_statue_is_read_with_its_colours),
        cmocka_unit_test(a_block_of_ten_voxels_is_exported_as_a_cubic_metre),
        cmocka_unit_test(the_mesh_cache_shows_a_room_until_it_is_filled),
        cmocka_unit_test(a_brush_dirties_its_box_and_is_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The GPU's Marching Cubes of a field and its brushes, read back and held against the CPU's.
#include "pictures.h"
#include "render/gpu_mesh.h"
#include "support/mesh_match.h"

#include <karst/format.h>

static karst_world *world;
static karst_renderer *renderer;

static karst_field *parse(const char *text) {
    karst_field *field;
    assert_ok(karst_field_parse(text, strlen(text), "test", NULL, &field));
    return field;
}

static karst_brush_tape *tape_over(const char *text) {
    karst_field *base = parse(text);
    karst_brush_tape *tape;
    assert_ok(karst_brush_tape_create(base, NULL, &tape));
    karst_field_release(base);
    return tape;
}

static karst_gpu_mesh *make_mesh(karst_int3 samples) {
    karst_gpu_mesh_desc desc = karst_gpu_mesh_defaults();
    desc.samples = samples;
    karst_gpu_mesh *mesh;
    assert_ok(karst_gpu_mesh_create(renderer, &desc, &mesh));
    return mesh;
}

static karst_field_cells centred(karst_field_cells cells, double x) {
    cells.corner[0] = x - 16.37 * cells.cell;
    cells.corner[1] = -13.21 * cells.cell;
    cells.corner[2] = -15.43 * cells.cell;
    return cells;
}

static karst_gpu_mesh_stats check(karst_gpu_mesh *mesh) {
    karst_gpu_mesh_stats stats = {.size = sizeof stats};
    assert_ok(karst_gpu_mesh_read_stats(mesh, &stats));
    return stats;
}

// Gives the number of triangles that were compared.
static size_t assert_as_on_the_cpu(karst_gpu_mesh *mesh, karst_field_cells cells) {
    cpu_mesh cpu;
    karst_mesh copy;
    assert_ok(make_cpu_mesh(cells, mesh->arguments.samples, &cpu));
    assert_ok(karst_gpu_mesh_update(mesh, &cells));
    assert_ok(read_gpu_mesh(mesh, &copy));
    mesh_match match = match_meshes(&cpu, &copy);
    assert_int_equal(match.unmatched, 0);
    assert_int_equal(match.wrong_materials, 0);
    assert_true(match.worst_position <= MATCH_POSITIONS);
    assert_true(match.worst_normal <= 0.02);
    assert_true(match.excused <= 20 + match.triangles / 20);
    free_cpu_mesh(&cpu);
    free_mesh(&copy);
    return match.triangles;
}

static const karst_int3 uneven = {35, 25, 32}; // A part of a block, one sample more, and one less.

TEST(every_operation_gives_the_triangles_of_the_cpu) {
    static const char *const texts[] = {
        "sphere(9.3)",
        "gyroid(17, 3)",
        "y - 7 * noise2(13, 2, 5)",
        "sphere(10) + 3 * noise(9, 2, 1)",
        "smooth_subtract(smooth_union(box(9, 3, 5), torus(10, 2), 3), sphere(4), 2)",
        "repeat(sphere(3.1), 9, 11, 10)",
        "sqrt(x^2 + 2 * y^2 + z^2) - 9 + x / (z - 40) + 30 / (abs(y) + 9)",
        "paint(select(x * y, sphere(8), capsule(-9, 0, 1, 8, 4, 2, 5)), z + x / 3, ore)",
        "(x + 2 * x) / 5 - 1 + (y - y / 2)",
    };
    karst_gpu_mesh *mesh = make_mesh(uneven);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        karst_field *field = parse(texts[i]);
        assert_true(assert_as_on_the_cpu(mesh, centred(karst_field_cells_of(field, 0.9), 0)) > 500);
        karst_field_release(field);
    }
    karst_gpu_mesh_destroy(mesh);
}

static karst_brush random_brush(uint64_t *random, double x, const karst_field *stamp) {
    static const char *const materials[] = {NULL, "ore", "sand"};
    karst_brush brush = karst_brush_defaults();
    brush.mode = (karst_brush_mode)(random_next(random) % 3);
    brush.shape = (karst_brush_shape)(random_next(random) % 4);
    for (int axis = 0; axis < 3; axis++) {
        brush.position[axis] = (axis == 0 ? x : 0) + random_between(random, -1900, 1900) / 97.0;
        brush.end[axis] = brush.position[axis] + random_between(random, -700, 700) / 97.0;
        brush.half_sizes[axis] = random_between(random, 100, 500) / 97.0;
    }
    brush.radius = brush.half_sizes[0];
    brush.field = stamp;
    brush.blend = (float)(random_next(random) % 3) * 1.7F;
    brush.material = materials[random_next(random) % COUNT_OF(materials)];
    return brush;
}

static karst_brush_tape *random_tape(uint64_t seed, double x, int brushes) {
    karst_field *stamp = parse("paint(paint(torus(4, 1.7), x, gold), z, sand)");
    karst_brush_tape *tape = tape_over("y + 0.1 * z");
    for (int i = 0; i < brushes; i++) {
        karst_brush brush = random_brush(&seed, x, stamp);
        assert_ok(karst_brush_tape_push(tape, &brush));
    }
    karst_field_release(stamp);
    return tape;
}

TEST(brushes_give_the_triangles_and_materials_of_the_cpu_however_far_out) {
    karst_gpu_mesh *mesh = make_mesh(uneven);
    for (uint64_t seed = 1; seed <= 4; seed++) {
        double x = seed % 2 ? 0 : 1e9;
        karst_brush_tape *tape = random_tape(seed, x, 70);
        karst_field_cells cells = centred(karst_brush_tape_cells(tape, 1), x);
        assert_true(assert_as_on_the_cpu(mesh, cells) > 1000);
        assert_ok(karst_brush_tape_seek(tape, 20));
        assert_true(assert_as_on_the_cpu(mesh, cells) > 1000);
        karst_brush_tape_destroy(tape);
    }
    karst_gpu_mesh_destroy(mesh);
}

TEST(the_tuning_does_not_change_the_mesh) {
    karst_gpu_mesh *mesh = make_mesh(uneven);
    karst_brush_tape *tape = random_tape(9, 0, 12);
    for (uint32_t quads = 1; quads <= 2; quads++) {
        mesh->tuning = (gpu_mesh_tuning){quads == 2, .shares_registers = true, .quads = quads};
        assert_true(assert_as_on_the_cpu(mesh, centred(karst_brush_tape_cells(tape, 1), 0)) > 1000);
    }
    karst_brush_tape_destroy(tape);
    karst_gpu_mesh_destroy(mesh);
}

TEST(all_air_all_solid_and_a_single_cell_are_meshed) {
    static const char *const texts[] = {"x + y + z - 2", "1", "-1"};
    karst_gpu_mesh *mesh = make_mesh((karst_int3){2, 2, 2});
    assert_int_equal(check(mesh).triangles, 0);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        karst_field *field = parse(texts[i]);
        assert_int_equal(assert_as_on_the_cpu(mesh, karst_field_cells_of(field, 1)), i == 0);
        karst_field_release(field);
    }
    karst_gpu_mesh_destroy(mesh);
}

TEST(the_comparison_finds_planted_faults) {
    karst_field *field = parse("sphere(5)");
    karst_field_cells cells = centred(karst_field_cells_of(field, 1), 0);
    cpu_mesh cpu;
    cpu_mesh other;
    assert_ok(make_cpu_mesh(cells, uneven, &cpu));
    assert_ok(make_cpu_mesh(cells, uneven, &other));
    uint32_t *indices = other.mesh.indices;
    uint32_t first = indices[0];
    indices[0] = indices[1];
    indices[1] = first;
    other.mesh.index_count -= 3;
    assert_int_equal(match_meshes(&cpu, &other.mesh).unmatched, 3);
    free_cpu_mesh(&other);
    cells.corner[0] += 0.02;
    assert_ok(make_cpu_mesh(cells, uneven, &other));
    assert_true(match_meshes(&cpu, &other.mesh).worst_position > MATCH_POSITIONS);
    free_cpu_mesh(&other);
    free_cpu_mesh(&cpu);
    karst_field_release(field);
}

TEST(an_update_sends_only_the_brushes_that_reach_the_samples) {
    karst_gpu_mesh *mesh = make_mesh(uneven);
    karst_brush_tape *tape = tape_over("gyroid(17, 3)");
    karst_field_cells cells = karst_brush_tape_cells(tape, 1);
    for (int i = 0; i < 2; i++) {
        karst_brush brush = karst_sphere_brush(KARST_BRUSH_ADD, 9 + 90 * i, 9, 9, 4);
        assert_ok(karst_brush_tape_push(tape, &brush));
    }
    assert_ok(karst_gpu_mesh_update(mesh, &cells));
    uint32_t with_base = check(mesh).uploaded_bytes;
    assert_as_on_the_cpu(mesh, cells);
    karst_gpu_mesh_stats stats = check(mesh);
    assert_int_equal(stats.brushes, 1);
    // A sphere is three ramps, a length and a difference.
    assert_int_equal(stats.uploaded_bytes, 2 * sizeof(field_layer) + 5 * sizeof(field_step));
    assert_true(with_base > stats.uploaded_bytes);
    karst_brush_tape_destroy(tape);
    karst_gpu_mesh_destroy(mesh);
}

TEST(a_full_mesh_says_what_it_needs) {
    karst_field *field = parse("sphere(9)");
    karst_field_cells cells = centred(karst_field_cells_of(field, 1), 0);
    karst_gpu_mesh *mesh = make_mesh(uneven);
    assert_ok(karst_gpu_mesh_update(mesh, &cells));
    karst_gpu_mesh_stats needed = check(mesh);
    karst_mesh no_room = karst_mesh_defaults();
    assert_fails(karst_gpu_mesh_read(mesh, &no_room), KARST_ERROR_LIMIT, "needs room");
    karst_gpu_mesh_destroy(mesh);
    for (uint32_t lack = 0; lack < 3; lack++) {
        karst_gpu_mesh_desc desc = {
            sizeof desc, uneven, needed.vertices - (lack == 1), needed.triangles - (lack == 2),
            false,       {0}};
        assert_ok(karst_gpu_mesh_create(renderer, &desc, &mesh));
        assert_ok(karst_gpu_mesh_update(mesh, &cells));
        karst_gpu_mesh_stats stats = {.size = sizeof stats};
        assert_fails(karst_gpu_mesh_read_stats(mesh, &stats), lack ? KARST_ERROR_LIMIT : KARST_OK,
                     lack ? "the GPU mesh is full" : "");
        assert_int_equal(stats.vertices, needed.vertices);
        assert_int_equal(stats.triangles, needed.triangles);
        karst_gpu_mesh_destroy(mesh);
    }
    karst_field_release(field);
}

TEST(what_is_refused_leaves_the_mesh_as_it_was) {
    karst_gpu_mesh_desc desc = karst_gpu_mesh_defaults();
    karst_gpu_mesh *mesh;
    desc.samples.y = KARST_MAX_GPU_MESH_SAMPLES + 1;
    assert_fails(karst_gpu_mesh_create(renderer, &desc, &mesh), KARST_ERROR_ARGUMENT, "samples.y");
    mesh = make_mesh(uneven);
    karst_brush_tape *tape = tape_over("y - 7.2");
    karst_field_cells cells = karst_brush_tape_cells(tape, 1);
    size_t triangles = assert_as_on_the_cpu(mesh, cells);
    karst_field_cells bad = karst_brush_tape_cells(NULL, 1);
    assert_fails(karst_gpu_mesh_update(mesh, &bad), KARST_ERROR_ARGUMENT, "needs a `field`");
    bad = karst_brush_tape_cells(tape, NAN);
    assert_fails(karst_gpu_mesh_update(mesh, &bad), KARST_ERROR_ARGUMENT, "step");
    karst_brush brush = karst_sphere_brush(KARST_BRUSH_ADD, 9, 9, 9, 4);
    for (int i = 0; i <= KARST_MAX_GPU_MESH_BRUSHES; i++) {
        assert_ok(karst_brush_tape_push(tape, &brush));
    }
    assert_fails(karst_gpu_mesh_update(mesh, &cells), KARST_ERROR_LIMIT, "8191 brushes");
    assert_int_equal(check(mesh).triangles, triangles);
    karst_brush_tape_destroy(tape);
    karst_gpu_mesh_destroy(mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_gives_the_triangles_of_the_cpu),
        cmocka_unit_test(brushes_give_the_triangles_and_materials_of_the_cpu_however_far_out),
        cmocka_unit_test(the_tuning_does_not_change_the_mesh),
        cmocka_unit_test(all_air_all_solid_and_a_single_cell_are_meshed),
        cmocka_unit_test(the_comparison_finds_planted_faults),
        cmocka_unit_test(an_update_sends_only_the_brushes_that_reach_the_samples),
        cmocka_unit_test(a_full_mesh_says_what_it_needs),
        cmocka_unit_test(what_is_refused_leaves_the_mesh_as_it_was),
    };
    world = make_world(&karst_empty_generator, around_zero(1));
    renderer = make_renderer_with(world, karst_renderer_defaults());
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    destroy_both(renderer, world);
    return failures;
}

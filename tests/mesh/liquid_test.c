// The mesher of liquids: level and closed surfaces, blocks that fit together, and shores.
#include "base/box.h"
#include "support/test.h"

#include <karst/mesh_check.h>
#include <karst/quads.h>

#include <math.h>

enum { ROCK = 1, GLASS, WATER, LAVA };
enum { INNER = 16, PADDING = KARST_SHORE_PADDING, SIDE = INNER + 2 * PADDING, ROOM = 1 << 17 };

static const uint8_t opacities[] = {0, KARST_OPAQUE, KARST_TRANSLUCENT,
                                    KARST_TRANSLUCENT | KARST_AS_LIQUID,
                                    KARST_OPAQUE | KARST_AS_LIQUID};
static const karst_box whole = {{-PADDING, -PADDING, -PADDING},
                                {INNER + PADDING, INNER + PADDING, INNER + PADDING}};
static const karst_box inner = {{0, 0, 0}, {INNER, INNER, INNER}};

static struct {
    uint8_t materials[SIDE * SIDE * SIDE], fills[SIDE * SIDE * SIDE];
    float distances[SIDE * SIDE * SIDE];
} cells;

static struct {
    float positions[3 * ROOM], normals[3 * ROOM], uvs[2 * ROOM];
    karst_material materials[ROOM];
    uint32_t indices[2 * ROOM];
    uint8_t scratch[1 << 16];
} memory;

static void put(karst_box box, uint8_t material, uint8_t fill) {
    FOR_EACH_IN_BOX (at, box) {
        cells.materials[box_index(whole, at)] = material;
        cells.fills[box_index(whole, at)] = fill;
        cells.distances[box_index(whole, at)] =
            material == ROCK || material == GLASS ? -0.5F : 0.5F;
    }
}

static karst_samples samples_of(karst_box box) {
    size_t first = box_index(whole, box_grow(box, PADDING).min);
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_add(int3_subtract(box.max, box.min), int3_splat(2 * PADDING));
    samples.padding = PADDING;
    samples.materials = (karst_sample_array){
        cells.materials + first, KARST_SAMPLE_UINT8, {1, SIDE, (ptrdiff_t)SIDE * SIDE}};
    samples.fills = samples.materials;
    samples.fills.data = cells.fills + first;
    samples.distances = (karst_sample_array){cells.distances + first,
                                             KARST_SAMPLE_FLOAT,
                                             {4, (ptrdiff_t)4 * SIDE, (ptrdiff_t)4 * SIDE * SIDE}};
    return samples;
}

static karst_blocky_desc table(void) {
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.material_count = COUNT_OF(opacities);
    desc.opacities = opacities;
    return desc;
}

// The free part of the memory, after some other mesh.
static karst_mesh room_after(karst_mesh used) {
    return (karst_mesh){.size = sizeof used,
                        .vertex_capacity = ROOM - used.vertex_count,
                        .positions = memory.positions + 3 * used.vertex_count,
                        .normals = memory.normals + 3 * used.vertex_count,
                        .uvs = memory.uvs + 2 * used.vertex_count,
                        .materials = memory.materials + used.vertex_count,
                        .index_capacity = COUNT_OF(memory.indices) - used.index_count,
                        .indices = memory.indices + used.index_count,
                        .scratch_size = sizeof memory.scratch,
                        .scratch = memory.scratch};
}

// Meshes the inner cells as cubic blocks of some size, into one mesh.
static karst_mesh mesh_in_blocks(karst_blocky_desc desc, uint32_t flags, int32_t size) {
    karst_mesh all = room_after((karst_mesh){0});
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), INNER / size)) {
        karst_samples samples = samples_of(box_cube(int3_scale(at, size), size));
        karst_mesh part = room_after(all);
        assert_ok(karst_mesh_liquids(&samples, &desc, flags, &part, NULL));
        for (size_t i = 0; i < 3 * part.vertex_count; i++) {
            part.positions[i] += (float)(size * (i % 3 == 0 ? at.x : i % 3 == 1 ? at.y : at.z));
        }
        for (size_t i = 0; i < part.index_count; i++) {
            memory.indices[all.index_count++] += (uint32_t)all.vertex_count;
        }
        all.vertex_count += part.vertex_count;
    }
    return all;
}

static karst_mesh_report report_of(karst_mesh mesh) {
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(karst_mesh_validate(&mesh, NULL, &report));
    return report;
}

static karst_mesh_report closed_report(uint32_t flags, int32_t size) {
    karst_blocky_desc desc = table();
    desc.without_t_junctions = true;
    return report_of(mesh_in_blocks(desc, flags | KARST_HIDDEN_FACES, size));
}

TEST(a_tank_at_rest_is_two_triangles_at_its_level_and_holds_its_volume) {
    put(whole, ROCK, 255);
    put((karst_box){{2, 2, 2}, {12, 14, 10}}, KARST_AIR, 0);
    put((karst_box){{2, 2, 2}, {12, 6, 10}}, WATER, 100); // Only the top layer's fill counts.
    karst_mesh mesh = mesh_in_blocks(table(), 0, INNER);
    assert_int_equal(mesh.index_count, 6);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        assert_float_equal(mesh.positions[3 * i + 1], (5 + 100.0 / 255), 1e-3);
        assert_true(mesh.normals[3 * i + 1] == 1 && mesh.materials[i] == WATER);
        assert_true(mesh.uvs[2 * i] == mesh.positions[3 * i] - 2);
    }
    assert_float_equal(closed_report(0, INNER).volume, (80 * (3 + 100.0 / 255)), 0.05);

    put((karst_box){{2, 6, 2}, {12, 7, 10}}, WATER, 4); // A film fills what is under it.
    karst_mesh_report filmed = report_of(mesh_in_blocks(table(), 0, INNER));
    assert_true(filmed.area == 80 && filmed.low[1] == 6 && filmed.high[1] == 6);
}

TEST(glass_shows_a_liquids_side_and_the_ground_under_any_liquid_has_its_faces) {
    put(whole, ROCK, 255);
    put((karst_box){{2, 2, 2}, {4, 4, 4}}, LAVA, 255);
    put((karst_box){{8, 2, 2}, {10, 4, 4}}, WATER, 255);
    put((karst_box){{10, 2, 2}, {11, 4, 4}}, GLASS, 255);
    karst_mesh_report side = report_of(mesh_in_blocks(table(), 0, INNER));
    assert_true(side.area == 4 && side.low[0] == 10 && side.high[0] == 10);

    karst_samples samples = samples_of(inner);
    karst_blocky_desc desc = table();
    karst_mesh mesh = room_after((karst_mesh){0});
    mesh.scratch = malloc(mesh.scratch_size = karst_blocky_scratch_size());
    assert_ok(karst_mesh_blocky(&samples, &desc, &mesh));
    assert_true(report_of(mesh).area == 24 + 32 + 4);
    free(mesh.scratch);
}

TEST(a_slope_through_several_layers_is_one_smooth_sheet) {
    const double slope = 0.2;
    FOR_EACH_IN_BOX (at, whole) {
        double fill = fmin(5.03 + slope * (at.x + 0.5) - at.y, 1) * 255;
        put(box_cube(at, 1), fill > 0 ? WATER : KARST_AIR, (uint8_t)fmax(fill + 0.5, 0));
    }
    karst_mesh mesh = mesh_in_blocks(table(), 0, INNER / 2);
    assert_float_equal(report_of(mesh).area, (INNER * INNER * hypot(1, slope)), 0.2);
    for (size_t i = 0; i < 3 * mesh.vertex_count; i += 3) {
        assert_float_equal(mesh.positions[i + 1], (5.03 + slope * mesh.positions[i]), 0.04);
        assert_float_equal(mesh.normals[i] / mesh.normals[i + 1], -slope, 0.01);
    }
}

static void scatter(uint64_t *random) {
    put(whole, KARST_AIR, 0);
    for (int i = 0; i < 150; i++) {
        karst_int3 at = {random_between(random, 1, 12), random_between(random, 1, 12), 0};
        at.z = random_between(random, 1, 12);
        karst_box box = box_cube(at, random_between(random, 1, 3));
        put(box, (uint8_t)random_between(random, KARST_AIR, LAVA),
            (uint8_t)(i % 3 == 0 ? 255 : random_between(random, 1, i % 3 == 1 ? 8 : 255)));
    }
    FOR_EACH_IN_BOX (at, whole) {
        cells.distances[box_index(whole, at)] *= (float)random_between(random, 1, 9);
    }
}

TEST(any_liquid_is_closed_and_the_same_however_it_is_cut_into_blocks) {
    uint64_t random = 1;
    for (uint32_t round = 0; round < 24; round++) {
        uint32_t flags = round % 2 ? KARST_SMOOTH_SHORES : 0;
        scatter(&random);
        karst_mesh_report one = closed_report(flags, INNER), many = closed_report(flags, 8);
        assert_true(one.fit_for_inside_tests && many.fit_for_inside_tests);
        assert_int_equal(one.degenerate_triangles + many.degenerate_triangles, 0);
        assert_float_equal(one.volume, many.volume, 1e-3);
        double seen = report_of(mesh_in_blocks(table(), flags, INNER)).area;
        assert_float_equal(report_of(mesh_in_blocks(table(), flags, 8)).area, seen, 1e-3);
    }
}

TEST(translucent_liquids_come_first) {
    scatter(&(uint64_t){2});
    karst_samples samples = samples_of(inner);
    karst_blocky_desc desc = table();
    karst_mesh mesh = room_after((karst_mesh){0});
    size_t translucent;
    assert_ok(karst_mesh_liquids(&samples, &desc, 0, &mesh, &translucent));
    assert_in_range(translucent, 1, mesh.index_count - 1);
    for (size_t i = 0; i < mesh.index_count; i++) {
        assert_int_equal(mesh.materials[memory.indices[i]], i < translucent ? WATER : LAVA);
    }
}

TEST(water_runs_up_a_smooth_beach_until_the_ground_rises_out_of_it) {
    FOR_EACH_IN_BOX (at, whole) {
        float over = (float)at.y + 0.5F - (4 + 0.1F * ((float)at.x + 0.5F));
        put(box_cube(at, 1), over <= 0 ? ROCK : at.y < 5 ? WATER : KARST_AIR, 255);
        cells.distances[box_index(whole, at)] = over;
    }
    karst_mesh_report cubic = report_of(mesh_in_blocks(table(), 0, INNER));
    karst_mesh_report smooth = report_of(mesh_in_blocks(table(), KARST_SMOOTH_SHORES, INNER));
    assert_true(cubic.high[0] == 5 && smooth.high[0] == 11); // The true shore is at 10.
    assert_true(smooth.low[1] == 5 && smooth.high[1] == 5);
}

TEST(a_skirt_hangs_one_cell_from_the_surface) {
    put(whole, KARST_AIR, 0);
    put((karst_box){whole.min, {whole.max.x, 6, whole.max.z}}, WATER, 255);
    karst_blocky_desc desc = table();
    desc.transition = KARST_FACE_POSITIVE_Z;
    karst_mesh_report skirt = report_of(mesh_in_blocks(desc, 0, INNER));
    assert_true(skirt.triangles == 2 && skirt.area == INNER);
    assert_true(skirt.low[1] == 5 && skirt.high[1] == 6 && skirt.low[2] == INNER);
}

TEST(bad_input_is_refused_with_its_cause) {
    scatter(&(uint64_t){3});
    karst_samples samples = samples_of(inner);
    karst_blocky_desc desc = table();
    karst_mesh mesh = room_after((karst_mesh){0});
    assert_fails(karst_mesh_liquids(&samples, &desc, 4, &mesh, NULL), KARST_ERROR_ARGUMENT,
                 "flags");
    mesh.vertex_capacity = 10;
    assert_fails(karst_mesh_liquids(&samples, &desc, 0, &mesh, NULL), KARST_ERROR_LIMIT, "room");
    assert_int_equal(mesh.index_count, mesh_in_blocks(desc, 0, INNER).index_count);
    cells.distances[0] = NAN;
    assert_fails(karst_mesh_liquids(&samples, &desc, KARST_SMOOTH_SHORES, &mesh, NULL),
                 KARST_ERROR_ARGUMENT, "not a number");
    mesh.scratch_size = 100;
    assert_fails(karst_mesh_liquids(&samples, &desc, 0, &mesh, NULL), KARST_ERROR_ARGUMENT,
                 "scratch");
    samples.fills.type = KARST_SAMPLE_FLOAT;
    assert_fails(karst_mesh_liquids(&samples, &desc, 0, &mesh, NULL), KARST_ERROR_ARGUMENT, "fill");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tank_at_rest_is_two_triangles_at_its_level_and_holds_its_volume),
        cmocka_unit_test(glass_shows_a_liquids_side_and_the_ground_under_any_liquid_has_its_faces),
        cmocka_unit_test(a_slope_through_several_layers_is_one_smooth_sheet),
        cmocka_unit_test(any_liquid_is_closed_and_the_same_however_it_is_cut_into_blocks),
        cmocka_unit_test(translucent_liquids_come_first),
        cmocka_unit_test(water_runs_up_a_smooth_beach_until_the_ground_rises_out_of_it),
        cmocka_unit_test(a_skirt_hangs_one_cell_from_the_surface),
        cmocka_unit_test(bad_input_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A world's liquids as meshes: their level, the ground under them, keeping them current, and
// exports.
#include "mesh/indexed.h"
#include "screen.h"
#include "support/basin.h"
#include "surface/cells.h"

#include <karst/export.h>
#include <karst/mesh_check.h>

#include <stdio.h>

static const karst_box REGION = {{-64, -64, -64}, {64, 64, 64}};
static const karst_mesher MESHERS[] = {KARST_MESHER_GREEDY, KARST_MESHER_MARCHING_CUBES};

typedef struct lake {
    double area, moment; // Of all faces; and their areas times a weight for their places.
    double lowest, highest;
    size_t triangles;
} lake;

static void add_triangle(lake *sums, const karst_surface_mesh *shown, size_t first) {
    const karst_mesh *mesh = shown->triangles;
    const float *corners[3];
    double middle[3] = {shown->origin.x, shown->origin.y, shown->origin.z}, cross[3];
    for (size_t k = 0; k < 3; k++) {
        corners[k] = mesh_position(mesh, mesh_index(mesh, first + k));
        sums->lowest = fmin(sums->lowest, corners[k][1] + (double)shown->origin.y);
        sums->highest = fmax(sums->highest, corners[k][1] + (double)shown->origin.y);
        for (size_t axis = 0; axis < 3; axis++) {
            middle[axis] += corners[k][axis] / 3.0;
        }
    }
    triangle_cross(corners[0], corners[1], corners[2], cross);
    double area = sqrt(dot_product(cross, cross)) / 2;
    sums->area += area;
    sums->moment += area * (middle[0] + 3 * middle[1] + 7 * middle[2]);
    sums->triangles++;
}

static lake lake_of(const screen *view) {
    lake sums = {.lowest = INFINITY, .highest = -INFINITY};
    for (size_t i = 0; i < view->count; i++) {
        const karst_surface_mesh *mesh = view->sprites[i].mesh;
        for (size_t k = 0; mesh->is_liquid && k < mesh->triangles->index_count; k += 3) {
            assert_int_equal(mesh->translucent_indices, mesh->triangles->index_count);
            add_triangle(&sums, mesh, k);
        }
    }
    return sums;
}

TEST(a_lake_is_level_and_its_bed_is_the_dry_ground) {
    basin wet = {6, 0.8, 0}, dry = {6, -9, 0};
    for (size_t i = 0; i < COUNT_OF(MESHERS); i++) {
        karst_world *flooded = make_basin(&wet, 64, i), *drained = make_basin(&dry, 64, i);
        screen view = screen_of_region(flooded, surface_desc(MESHERS[i]), REGION);
        screen bed = screen_of_region(drained, surface_desc(MESHERS[i]), REGION);
        assert_int_equal(view.sums.content, bed.sums.content);
        lake found = lake_of(&view);
        assert_float_equal(found.lowest, wet.level, 0.004);
        assert_float_equal(found.highest, wet.level, 0.004);
        // Cubes of rock reach the surface 0.3 sooner. A smooth lake ends just inside the ground.
        double radius = sqrt(found.area / 3.14159) - basin_radius(&wet);
        assert_float_equal(radius, (i == 0 ? -0.3 / BASIN_SLOPE : 1), (i == 0 ? 0.1 : 0.5));
        assert_true((double)found.triangles < found.area / 10);
        screen_close(&bed);

        karst_surface_desc desc = surface_desc(MESHERS[i]);
        desc.liquids = false;
        bed = screen_of_region(flooded, desc, REGION);
        assert_true(lake_of(&bed).triangles == 0 && bed.sums.content == view.sums.content);
        screen_close(&bed);
        screen_close(&view);
        karst_world_destroy(flooded);
        karst_world_destroy(drained);
    }
}

// The region as one block, by the plain-array mesher.
static lake lake_from_scratch(karst_world *world) {
    enum { SIDE = 128 + 2 * KARST_SHORE_PADDING, COUNT = SIDE * SIDE * SIDE, ROOM = 1 << 19 };
    static struct {
        karst_material materials[COUNT];
        int8_t distances[COUNT];
        uint8_t fills[COUNT], scratch[2 * ROOM];
        float positions[3 * ROOM];
        uint32_t indices[ROOM];
    } memory;
    karst_samples samples = samples_over(REGION, 0, KARST_SHORE_PADDING);
    karst_sampling sampling = karst_sampling_defaults();
    sampling.capacity = COUNT;
    sampling.materials = memory.materials;
    sampling.distances = memory.distances;
    sampling.fills = memory.fills;
    assert_ok(karst_world_sample(world, &sampling, &samples));
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.material_count = KARST_WATER + 1;
    desc.opacities = (const uint8_t[]){[KARST_WATER] = KARST_TRANSLUCENT | KARST_AS_LIQUID};
    karst_mesh mesh = {.size = sizeof mesh,
                       .vertex_capacity = ROOM,
                       .positions = memory.positions,
                       .index_capacity = ROOM,
                       .indices = memory.indices,
                       .scratch_size = sizeof memory.scratch,
                       .scratch = memory.scratch};
    uint32_t flags = karst_world_is_smooth(world) ? KARST_SMOOTH_SHORES : 0;
    assert_ok(karst_mesh_liquids(&samples, &desc, flags, &mesh, NULL));
    lake sums = {0};
    for (size_t k = 0; k < mesh.index_count; k += 3) {
        add_triangle(&sums, &(karst_surface_mesh){.origin = REGION.min, .triangles = &mesh}, k);
    }
    return sums;
}

TEST(liquids_equal_meshing_from_scratch_after_seeded_edits) {
    basin shape = {6, 0.8, 1.5};
    for (size_t i = 0; i < COUNT_OF(MESHERS); i++) {
        karst_world *world = make_basin(&shape, 64, i);
        screen view = screen_of_region(world, surface_desc(MESHERS[i]), REGION);
        uint64_t random = 1 + i;
        for (int round = 1; round <= 40; round++) {
            must_apply(world, random_op(&random, (karst_box){{-18, -16, -60}, {18, 12, -24}}, 5));
            screen_frame(&view, round % 3 == 0 ? AMPLE_MICROSECONDS : 0);
        }
        screen_settle(&view);
        lake found = lake_of(&view), expected = lake_from_scratch(world);
        assert_true(fabs(found.area - expected.area) < 1e-3 && found.area > 5000);
        assert_true(fabs(found.moment - expected.moment) < 0.1);
        screen_close(&view);
        karst_world_destroy(world);
    }
}

TEST(water_that_comes_or_goes_remeshes_no_ground) {
    basin shape = {6, -9, 0};
    karst_world *world = make_basin(&shape, 64, false);
    screen view = screen_of_region(world, surface_desc(KARST_MESHER_GREEDY), REGION);
    uint64_t cells = screen_stats(&view).meshed_cells;
    const karst_box puddle = {{2, -5, 2}, {6, 9, 6}};
    must_apply(world, op_on_box(puddle, KARST_FILL, KARST_WATER));
    assert_false(karst_world_is_ready(world, puddle));
    screen_settle(&view);
    assert_true(lake_of(&view).highest == 9);
    assert_int_equal(screen_stats(&view).meshed_cells, cells);

    karst_material_desc ice = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_WATER, &ice));
    ice.flags = KARST_MATERIAL_COLLIDES;
    assert_ok(karst_world_set_material(world, &ice, &(karst_material){0}));
    screen_settle(&view);
    assert_int_equal(lake_of(&view).triangles, 0);
    screen_close(&view);
    karst_world_destroy(world);
}

static karst_result sample_world(void *world, karst_box region, karst_samples *samples,
                                 karst_material *materials, void *distances, uint8_t *fills) {
    karst_sampling sampling = {.size = sizeof sampling, .capacity = SIZE_MAX, .region = region};
    sampling.materials = materials;
    sampling.distances = distances;
    sampling.fills = fills;
    return karst_world_sample(world, &sampling, samples);
}

static karst_mesh_report export_basin(basin shape, karst_mesher method) {
    karst_world *world = make_basin(&shape, 64, method == KARST_MESHER_MARCHING_CUBES);
    karst_material_desc materials[KARST_WATER + 1];
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        materials[i] = karst_material_defaults();
        assert_ok(karst_world_get_material(world, (karst_material)i, &materials[i]));
    }
    karst_block_source source = {.size = sizeof source, .user = world, .sample = sample_world};
    karst_export_desc desc = karst_export_defaults();
    desc.source = &source;
    desc.region = (karst_box){{-60, -8, -60}, {60, 4, 60}};
    desc.mesher = method;
    karst_mesh_writer_desc writer = karst_mesh_writer_defaults();
    writer.materials = materials;
    writer.material_count = COUNT_OF(materials);
    assert_ok(karst_export("liquids_test.ply", &desc, &writer, NULL));
    karst_mesh_file *file;
    assert_ok(karst_mesh_file_load("liquids_test.ply", NULL, &file));
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(karst_mesh_validate(karst_mesh_file_mesh(file), NULL, &report));
    assert_true(report.fit_for_inside_tests);
    karst_mesh_file_destroy(file);
    assert_int_equal(remove("liquids_test.ply"), 0);
    karst_world_destroy(world);
    return report;
}

TEST(an_export_is_closed_and_holds_what_the_fill_levels_say) {
    // The cubes of rock leave a disc of radius 52 open in the top layer.
    double more = export_basin((basin){6, 0.8, 0}, KARST_MESHER_GREEDY).volume -
                  export_basin((basin){6, 0.2, 0}, KARST_MESHER_GREEDY).volume;
    assert_float_equal((more / 0.6), (3.14159 * 52 * 52), 30);
    export_basin((basin){6, 0.8, 1.5}, KARST_MESHER_GREEDY);
    export_basin((basin){6, 0.8, 1.5}, KARST_MESHER_MARCHING_CUBES);
}

TEST(the_mips_keep_a_lake_at_its_level) {
    static karst_material materials[16];
    static uint8_t fills[16];
    for (int tenths = 1; tenths < 40; tenths += 13) {
        basin shape = {12, tenths / 10.0, 0};
        karst_world *world = make_basin(&shape, 64, tenths % 2);
        for (int32_t level = 1; level <= 2; level++) {
            karst_samples samples = samples_over((karst_box){{0, 0, 0}, {1, 4, 1}}, level, 0);
            karst_sampling sampling = karst_sampling_defaults();
            sampling.capacity = COUNT_OF(fills);
            sampling.materials = materials;
            sampling.fills = fills;
            sampling.load_first = true;
            assert_ok(karst_world_sample(world, &sampling, &samples));
            double height = 0;
            for (size_t y = 0; y < 4; y++) {
                height += materials[y] == KARST_WATER ? fills[y] * (1 << level) / 255.0 : 0;
            }
            assert_float_equal(height, shape.level, 0.02);
        }
        karst_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lake_is_level_and_its_bed_is_the_dry_ground),
        cmocka_unit_test(liquids_equal_meshing_from_scratch_after_seeded_edits),
        cmocka_unit_test(water_that_comes_or_goes_remeshes_no_ground),
        cmocka_unit_test(an_export_is_closed_and_holds_what_the_fill_levels_say),
        cmocka_unit_test(the_mips_keep_a_lake_at_its_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

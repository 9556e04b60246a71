// The mesh writers and the export of a region, from a source that is a formula.
#include "base/box.h"
#include "support/allocator.h"
#include "support/test.h"

#include <karst/export.h>
#include <karst/format.h>

#include <math.h>
#include <stdio.h>

static const char *const paths[] = {"export_test.glb", "export_test.obj", "export_test.ply",
                                    "export_test.stl"};

// Rolling ground in stripes of 300 materials, with nothing that touches only along an edge.
static karst_material ground(karst_int3 at) {
    int32_t height = 3 + abs((at.x & 15) - 8) / 3 + abs((at.z & 31) - 16) / 5;
    return (karst_material)(at.y < height ? 1 + (at.z / 2 & 511) % 300 : KARST_AIR);
}

static karst_result sample_ground(void *user, karst_box region, karst_samples *samples,
                                  karst_material *materials, void *distances,
                                  uint8_t *fills) { // NOLINT(readability-non-const-parameter)
    (void)user;
    (void)distances;
    (void)fills;
    karst_int3 first = int3_subtract(samples->origin, int3_splat(samples->padding));
    karst_box box = {first, int3_add(first, samples->dimensions)};
    samples->materials.data = materials;
    FOR_EACH_IN_BOX (at, box) {
        *materials++ = box_holds(region, at) ? ground(at) : KARST_AIR;
    }
    return KARST_OK;
}

static const karst_block_source source = {.size = sizeof source, .sample = sample_ground};

static karst_export_desc export_of(karst_box region, karst_mesher mesher) {
    karst_export_desc desc = karst_export_defaults();
    desc.source = &source;
    desc.region = region;
    desc.mesher = mesher;
    return desc;
}

// Reads a file back, and removes it.
static karst_mesh_report take_report(const char *path) {
    karst_mesh_file *file;
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(karst_mesh_file_load(path, NULL, &file));
    assert_ok(karst_mesh_validate(karst_mesh_file_mesh(file), NULL, &report));
    karst_mesh_file_destroy(file);
    assert_int_equal(remove(path), 0);
    return report;
}

TEST(blocks_on_any_number_of_threads_join_into_one_solid) {
    const karst_box region = {{-60, 0, -70}, {10, 12, 66}};
    double voxels = 0;
    FOR_EACH_IN_BOX (at, region) {
        voxels += ground(at) != KARST_AIR;
    }
    const karst_mesh_writer_desc file = karst_mesh_writer_defaults();
    for (karst_mesher mesher = KARST_MESHER_GREEDY; mesher <= KARST_MESHER_DUAL_CONTOURING;
         mesher++) {
        const char *path = paths["033121"[mesher] - '0'];
        karst_export_desc desc = export_of(region, mesher);
        desc.workers = (uint32_t)mesher;
        karst_export_report written = {.size = sizeof written};
        assert_ok(karst_export(path, &desc, &file, &written));
        karst_mesh_report report = take_report(path);
        assert_true(report.fit_for_inside_tests && report.manifold && report.euler_number == 2);
        assert_int_equal(report.triangles, written.triangles);
        assert_int_equal(report.vertices + report.split_vertices, written.vertices);
        assert_true(report.low[0] == -60 && report.high[2] == 66);
        if (mesher < KARST_MESHER_MARCHING_CUBES) {
            assert_true(report.volume == voxels);
        } else {
            assert_true(fabs(report.volume / voxels - 1) < 0.01);
            assert_int_equal(report.split_vertices, 0);
        }
    }
}

TEST(more_materials_than_one_gltf_mesh_takes_all_arrive) {
    karst_export_desc desc = export_of((karst_box){{0, 0, 0}, {1, 1, 600}}, KARST_MESHER_GREEDY);
    const karst_mesh_writer_desc file = karst_mesh_writer_defaults();
    assert_ok(karst_export(paths[0], &desc, &file, NULL));
    karst_mesh_report report = take_report(paths[0]);
    assert_true(report.closed && report.volume == 600);
}

typedef struct peak {
    size_t now, most;
} peak;

static void *allocate_counted(void *user, size_t size) {
    peak *bytes = user;
    bytes->now += size;
    bytes->most = MAX(bytes->most, bytes->now);
    return malloc(size);
}

static void release_counted(void *user, void *block, size_t size) {
    ((peak *)user)->now -= size;
    free(block);
}

static size_t bytes_to_export(int32_t length) {
    peak bytes = {0};
    const karst_allocator counted = {allocate_counted, release_counted, &bytes};
    karst_mesh_writer_desc file = karst_mesh_writer_defaults();
    file.allocator = &counted;
    karst_export_desc desc =
        export_of((karst_box){{0, 0, 0}, {20, 9, length}}, KARST_MESHER_CULLED);
    assert_ok(karst_export(paths[2], &desc, &file, NULL));
    assert_int_equal(remove(paths[2]), 0);
    return bytes.most;
}

// The longer file has 10 MB more.
TEST(memory_does_not_follow_the_length_of_a_region) {
    assert_in_range(bytes_to_export(8192), 1, bytes_to_export(1024) + (1 << 20));
}

TEST(each_allocation_may_fail_and_leaves_no_file) {
    test_allocator memory = {0};
    karst_allocator hooks = test_allocator_hooks(&memory);
    assert_ok(karst_png_save("export_test.png", (uint8_t[]){1, 2, 3, 4}, 1, 1));
    for (size_t format = 0; format < COUNT_OF(paths); format++) {
        karst_export_desc desc = export_of((karst_box){{0, 0, 0}, {3, 2, 4}}, KARST_MESHER_GREEDY);
        desc.simplify = format == 3 ? 0.5F : 1;
        karst_mesh_writer_desc file = karst_mesh_writer_defaults();
        file.allocator = &hooks;
        file.material_library = format == 1;
        file.atlas = format == 0 ? "export_test.png" : NULL;
        desc.atlas_columns = desc.atlas_rows = 1;
        for (int64_t turn = 1, failed = 1; failed; turn++) {
            test_allocator_fail_at(&memory, turn);
            karst_result result = karst_export(paths[format], &desc, &file, NULL);
            failed = test_allocator_disarm(&memory);
            assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
            assert_int_equal(remove(paths[format]) != 0, failed);
            assert_int_equal(remove("export_test.mtl") == 0, !failed && format == 1);
            assert_int_equal(counter_get(&memory.bytes), 0);
        }
    }
    assert_int_equal(remove("export_test.png"), 0);
}

TEST(a_writer_takes_any_mesh_and_is_spent_by_a_bad_one) {
    karst_mesh mesh = karst_mesh_defaults();
    mesh.positions = (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
    mesh.indices = (uint16_t[]){0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
    mesh.index_type = KARST_INDEX_UINT16;
    mesh.winding = KARST_CLOCKWISE;
    mesh.vertex_count = 4;
    mesh.index_count = 12;
    karst_mesh_writer_desc desc = karst_mesh_writer_defaults();
    desc.scale = 6;
    desc.offset[1] = -1;
    for (size_t format = 0; format < COUNT_OF(paths); format++) {
        karst_mesh_writer *writer;
        assert_ok(karst_mesh_writer_create(paths[format], &desc, &writer));
        assert_ok(karst_mesh_writer_add(writer, &mesh, (karst_int3){0, 2, 0}, NULL));
        assert_ok(karst_mesh_writer_finish(writer));
        assert_fails(karst_mesh_writer_finish(writer), KARST_ERROR_ARGUMENT, "finished");
        karst_mesh_writer_destroy(writer);
        karst_mesh_report report = take_report(paths[format]);
        assert_true(report.volume == 36 && report.low[1] == 11);
    }
    karst_mesh_writer *writer;
    assert_ok(karst_mesh_writer_create(paths[0], &desc, &writer));
    assert_fails(karst_mesh_writer_add(writer, &mesh, (karst_int3){1 << 29, 0, 0}, NULL),
                 KARST_ERROR_LIMIT, "too coarse");
    assert_fails(karst_mesh_writer_finish(writer), KARST_ERROR_ARGUMENT, "failed");
    karst_mesh_writer_destroy(writer);
    assert_int_not_equal(remove(paths[0]), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_on_any_number_of_threads_join_into_one_solid),
        cmocka_unit_test(more_materials_than_one_gltf_mesh_takes_all_arrive),
        cmocka_unit_test(memory_does_not_follow_the_length_of_a_region),
        cmocka_unit_test(each_allocation_may_fail_and_leaves_no_file),
        cmocka_unit_test(a_writer_takes_any_mesh_and_is_spent_by_a_bad_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

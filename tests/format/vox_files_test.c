// Real MagicaVoxel files against their known answers. They are not part of the project: the folder
// that KARST_VOX_FILES names holds them and EXPECTED.tsv, and without it this test is skipped.
#include "base/file.h"
#include "format/vox/scene.h"
#include "support/prefabs.h"

enum { SKIPPED = 77 };

typedef struct totals {
    const vox_scene *scene;
    long long voxels, colours;
} totals;

static karst_result add_instance(void *context, const vox_instance *instance) {
    totals *sums = context;
    for (size_t i = 0; i < instance->model->count && !instance->is_hidden; i++) {
        const uint8_t *colour = sums->scene->palette.colours[instance->model->voxels[4 * i + 3]];
        sums->voxels++;
        sums->colours += colour[0] + colour[1] + colour[2];
    }
    return KARST_OK;
}

// A prefab has each cell once, so the sums over all instances come from the scene.
static totals sum_instances(const char *path) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_bytes bytes = {0};
    vox_scene scene;
    totals sums = {.scene = &scene};
    assert_ok(karst_file_read(&heap, path, SIZE_MAX, &bytes));
    assert_ok(karst_vox_scene_parse(&scene, &heap, bytes.items, bytes.count, 0));
    assert_ok(karst_vox_walk(&scene, UINT64_MAX, add_instance, &sums));
    karst_vox_scene_release(&scene);
    ARRAY_RELEASE(&heap, &bytes);
    sums.scene = NULL;
    return sums;
}

// Counts the solid cells of a world made from the prefab, and sums them in the file's axes.
static long long sum_cells(const karst_prefab *prefab, long long sums[3]) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_prefab_generator;
    assert_ok(karst_prefab_bytes(prefab, &desc.parameters, &desc.parameter_bytes));
    karst_world *world;
    karst_box box;
    assert_ok(karst_world_create(&desc, &world));
    assert_ok(karst_world_extent(world, &box));
    assert_ok(karst_world_load(world, box, NULL));
    karst_material *voxels = read_voxels(world, box);
    const karst_material *next = voxels;
    long long count = 0;
    FOR_EACH_IN_BOX (at, box) {
        if (*next++ != KARST_AIR) {
            count++;
            sums[0] += at.x;
            sums[1] += -at.z - 1;
            sums[2] += at.y;
        }
    }
    free(voxels);
    karst_world_destroy(world);
    return count;
}

static void check_row(const char *folder, const char *row) {
    char path[1024], found[1024];
    int name_length = (int)strcspn(row, "\t");
    (void)snprintf(path, sizeof path, "%s/%.*s", folder, name_length, row);
    karst_prefab *prefab;
    karst_vox_info info = {.size = sizeof info};
    assert_ok(karst_vox_load(path, NULL, &prefab, &info));
    totals placed = sum_instances(path);
    long long sums[3] = {0};
    long long cells = sum_cells(prefab, sums);
    karst_box box = karst_prefab_bounds(prefab);
    karst_int3 size = int3_subtract(box.max, box.min);
    (void)snprintf(found, sizeof found,
                   "%.*s\t%u\t%u\t%u\t%u\t%lld\t%lld\t%d,%d,%d\t%d,%d,%d\t%lld,%lld,%lld\t%lld\n",
                   name_length, row, info.version, info.models, info.instances,
                   info.visible_instances, placed.voxels, cells, size.x, size.z, size.y, box.min.x,
                   -box.max.z, box.min.y, sums[0], sums[1], sums[2], placed.colours);
    assert_string_equal(found, row);
    karst_prefab_release(prefab);
}

TEST(every_file_gives_its_row_of_answers) {
    const char *folder = getenv("KARST_VOX_FILES");
    char row[1024];
    (void)snprintf(row, sizeof row, "%s/EXPECTED.tsv", folder);
    FILE *table = fopen(row, "r");
    assert_non_null(table);
    int lines = 0;
    while (fgets(row, sizeof row, table)) {
        if (lines++ != 0) {
            check_row(folder, row);
        }
    }
    (void)fclose(table);
    assert_true(lines > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_file_gives_its_row_of_answers)};
    return getenv("KARST_VOX_FILES") ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}

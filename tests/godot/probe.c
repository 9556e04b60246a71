// Digs through the C API what project/edits.gd digs from GDScript, saves, and prints the outcome
// as JSON. On Windows it first loads the library that it is given, as Godot would.
#include <karst/karst.h>

#include <inttypes.h>
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>

static bool loads(const char *path) {
    HMODULE library = LoadLibraryA(path);
    return library && GetProcAddress(library, "karst_godot_init") && FreeLibrary(library);
}
#else
static bool loads(const char *path) {
    (void)path;
    return false;
}
#endif

static void print_outcome(karst_world *world, const karst_report *report, uint64_t opened_hash) {
    printf("{\"opened_hash\": \"%" PRId64 "\", \"hash\": \"%" PRId64 "\", \"removed\": {",
           (int64_t)opened_hash, (int64_t)karst_world_hash(world));
    size_t count;
    const karst_material *materials = karst_report_materials(report, &count);
    for (size_t i = 0; i < count; i++) {
        karst_material_desc desc = karst_material_defaults();
        (void)karst_world_get_material(world, materials[i], &desc);
        printf("%s\"%s\": %" PRIu64, i ? ", " : "", desc.name,
               karst_report_removed(report, materials[i]));
    }
    printf("}}\n");
}

static bool dig(karst_world *world, karst_report *report) {
    uint64_t opened_hash = karst_world_hash(world);
    karst_op op = karst_carve_sphere(karst_voxel_centre(0, -5, 0), KARST_VOXELS(12));
    op.load_first = true;
    if (karst_world_apply(world, &op, report) != KARST_OK || karst_world_flush(world) != KARST_OK) {
        return false;
    }
    print_outcome(world, report, opened_hash);
    return true;
}

int main(int count, char **arguments) {
    if (count > 1 && !loads(arguments[1])) {
        (void)fprintf(stderr, "%s does not load\n", arguments[1]);
        return 1;
    }
    uint8_t heights[KARST_HEIGHTMAP_PARAMETER_BYTES];
    karst_heightmap_parameters(0.03F, 6, heights);
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_heightmap_generator;
    desc.parameters = heights;
    desc.parameter_bytes = sizeof heights;
    desc.seed = 1234;
    desc.voxel_size = 1;
    desc.workers = 2;
    karst_world *world = NULL;
    karst_report *report = NULL;
    bool has_dug =
        karst_world_open("café-мир-世界.karst", KARST_OPEN_OR_CREATE, &desc, &world) == KARST_OK &&
        karst_report_create(NULL, &report) == KARST_OK && dig(world, report);
    if (!has_dug) {
        (void)fprintf(stderr, "%s\n", karst_last_error());
    }
    karst_report_destroy(report);
    karst_world_destroy(world);
    return has_dug ? 0 : 1;
}

// Prints the release, and how many voxels a ball of radius 10 takes out of solid rock.
#include <karst/karst.h>

#include <inttypes.h>
#include <stdio.h>

#if KARST_VERSION_MAJOR < 1
#error "The version cannot be tested with #if."
#endif

int main(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    karst_op dig = karst_carve_sphere(karst_voxel_centre(0, 0, 0), KARST_VOXELS(10));
    dig.load_first = true;
    karst_world *world = NULL;
    karst_report *report = NULL;
    bool worked = karst_world_create(&desc, &world) == KARST_OK &&
                  karst_report_create(NULL, &report) == KARST_OK &&
                  karst_world_apply(world, &dig, report) == KARST_OK;
    if (worked) {
        printf("%s %" PRIu64 "\n", karst_version(), karst_report_removed(report, KARST_ROCK));
    }
    karst_report_destroy(report);
    karst_world_destroy(world);
    return worked ? 0 : 1;
}

// Digs a tunnel through the reference level, and says what came out.
#include <karst/karst.h>

#include <inttypes.h>
#include <stdio.h>

static karst_result dig(karst_world *world, karst_report *report) {
    karst_op tunnel = karst_carve_capsule(karst_voxel_centre(640, 256, 640),
                                          karst_voxel_centre(640, 256, 340), KARST_VOXELS(10));
    tunnel.load_first = true; // Generate what the op touches, in place of refusing it.
    karst_result result = karst_world_apply(world, &tunnel, report);
    if (result == KARST_OK) {
        printf("%" PRIu64 " rock, %" PRIu64 " ore, %" PRIu64 " crystal\n",
               karst_report_removed(report, KARST_ROCK), karst_report_removed(report, KARST_ORE),
               karst_report_removed(report, KARST_CRYSTAL));
    }
    return result;
}

int main(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_level_generator;
    desc.seed = 1;

    karst_world *world = NULL;
    karst_report *report = NULL;
    bool worked = karst_world_create(&desc, &world) == KARST_OK &&
                  karst_report_create(NULL, &report) == KARST_OK && dig(world, report) == KARST_OK;
    if (!worked) {
        (void)fprintf(stderr, "dig: %s\n", karst_last_error());
    }
    karst_report_destroy(report);
    karst_world_destroy(world);
    return worked ? 0 : 1;
}

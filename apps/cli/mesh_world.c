// A world as the source of `karst mesh`. Its chunks pass through memory as the blocks need them.
#include "cli/mesh.h"

status export_world(mesh_job *job, const source *opened, float unit, double cell) {
    STEP(job->region ? STATUS_OK : source_region(opened, &job->desc.region));
    return export_mesh(job, opened->world, unit, cell, (const double[3]){0});
}

status mesh_world(mesh_job *job) {
    if (job->region) {
        argument region = region_option("--region", &job->desc.region, "");
        STEP(region.parse(&region, job->region));
    }
    source opened = {0};
    status outcome = source_open(&opened, &job->source);
    if (outcome == STATUS_OK) {
        outcome = export_world(job, &opened, karst_world_voxel_size(opened.world), 1);
    }
    source_close(&opened);
    return outcome;
}

// A world as the source of `karst mesh`. Its chunks pass through memory as the blocks need them.
#include "cli/mesh.h"
#include "common/edits.h"

#include <karst/surface.h>

#include <stdlib.h>

static karst_result sample_world(void *world, karst_box region, karst_samples *samples,
                                 karst_material *materials, void *distances, uint8_t *fills) {
    karst_int3 sides = samples->dimensions;
    karst_sampling sampling = karst_sampling_defaults();
    sampling.capacity = (size_t)sides.x * (size_t)sides.y * (size_t)sides.z;
    sampling.materials = materials;
    sampling.distances = karst_world_is_smooth(world) ? distances : NULL;
    sampling.fills = fills;
    sampling.region = region;
    sampling.load_first = true;
    sampling.skip_uniform = true;
    return karst_world_sample(world, &sampling, samples);
}

static karst_result release_world(void *world, karst_box box) {
    return karst_world_unload(world, box);
}

status export_world(mesh_job *job, const source *opened, float unit, double cell) {
    karst_world *world = opened->world;
    STEP(job->region ? STATUS_OK : source_region(opened, &job->desc.region));
    uint32_t count = karst_world_material_count(world);
    karst_material_desc *materials = allocate(count, sizeof *materials);
    for (uint32_t id = 0; id < count; id++) {
        materials[id] = describe_material(world, (karst_material)id);
    }
    const karst_block_source blocks = {
        .size = sizeof blocks, .user = world, .sample = sample_world, .release = release_world};
    job->desc.source = &blocks;
    job->file.materials = materials;
    job->file.material_count = count;
    status outcome = export_mesh(job, unit, cell, (const double[3]){0});
    job->desc.source = NULL;
    free(materials);
    return outcome;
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

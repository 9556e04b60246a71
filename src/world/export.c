// A world as the source of karst_export().
#include "base/error.h"
#include "base/options.h"
#include "world/world.h"

#include <karst/export.h>
#include <karst/surface.h>

static karst_result sample(void *world, karst_box region, karst_samples *samples,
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

static karst_result release(void *world, karst_box box) {
    return karst_world_unload(world, box);
}

static karst_result export_with(karst_world *world, const char *path, karst_export_desc desc,
                                const karst_mesh_writer_desc *file, karst_export_report *report) {
    karst_block_source source = {.size = sizeof source, .user = world, .sample = sample};
    source.release = karst_world_is_loaded(world, desc.region) ? NULL : release;
    desc.source = &source;
    return karst_export(path, &desc, file, report);
}

karst_result karst_world_export(karst_world *world, const char *path, const karst_export_desc *desc,
                                const karst_mesh_writer_desc *file, karst_export_report *report) {
    REQUIRE(world);
    karst_export_desc whole = karst_export_defaults();
    if (desc) {
        TRY(karst_options_read(&whole, sizeof whole, desc, "karst_export_desc"));
    } else {
        whole.mesher = karst_world_is_smooth(world) ? KARST_MESHER_MARCHING_CUBES : whole.mesher;
        TRY(karst_world_extent(world, &whole.region));
    }
    karst_mesh_writer_desc output = karst_mesh_writer_defaults();
    if (file) {
        TRY(karst_options_read(&output, sizeof output, file, "karst_mesh_writer_desc"));
    } else {
        output.scale = karst_world_voxel_size(world);
    }

    const size_t count = karst_world_material_count(world);
    karst_material_desc *materials = karst_allocate(&world->heap, count * sizeof *materials);
    karst_result result = materials ? KARST_OK : FAIL_MEMORY();
    for (size_t id = 0; id < count && result == KARST_OK; id++) {
        materials[id].size = sizeof *materials;
        result = karst_world_get_material(world, (karst_material)id, &materials[id]);
    }
    output.materials = materials;
    output.material_count = count;
    result = result == KARST_OK ? export_with(world, path, whole, &output, report) : result;
    karst_release(&world->heap, materials, count * sizeof *materials);
    return result;
}

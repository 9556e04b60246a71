// karst convert: any source to a world file, a MagicaVoxel scene or a mesh, in the same place.
#include "cli/commands.h"
#include "cli/mesh.h"
#include "common/model_source.h"
#include "common/outputs.h"
#include "common/places.h"
#include "common/printing.h"

#include <karst/save.h>

#include <stdio.h>

typedef struct conversion {
    source_options options;
    const char *output;
    karst_box region;
    bool force, json;
    source opened;
} conversion;

static status copy_region(conversion *job, karst_prefab **prefab) {
    karst_world *world = job->opened.world;
    STEP(source_region(&job->opened, &job->region));
    karst_progress progress = progress_bar("loading");
    STEP(check(karst_world_load(world, job->region, &progress)));
    return check(karst_world_copy(world, job->region, (karst_int3){0, 0, 0}, prefab));
}

static void print_result(const conversion *job, size_t merged) {
    if (merged != 0) {
        note("a .vox file has 255 colours, so %zu materials took those of others", merged);
    }
    if (job->json) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "format", is_vox_file(job->output) ? "vox" : "karst");
        json_add_count(object, "merged_materials", merged);
        json_print(object);
    } else {
        printf("made %s\n", job->output);
    }
}

static status write_vox(conversion *job) {
    // A scene that is not changed on the way keeps the order of its palette.
    bool is_as_read = is_vox_file(job->options.name) && !has_voxels(job->region) &&
                      !job->options.edits && !job->options.materials;
    karst_prefab *prefab = is_as_read ? karst_prefab_retain(job->opened.prefab) : NULL;
    STEP(is_as_read ? STATUS_OK : copy_region(job, &prefab));
    size_t merged;
    status outcome = check(karst_vox_save(job->output, prefab, &merged));
    karst_prefab_release(prefab);
    STEP(outcome);
    print_result(job, merged);
    return STATUS_OK;
}

// Replaces the source's world with one of its region alone, in endless air.
static status crop(conversion *job) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_prefab_generator;
    desc.voxel_size = karst_world_voxel_size(job->opened.world);
    desc.smooth = karst_world_is_smooth(job->opened.world);
    desc.workers = job->opened.desc.workers;
    karst_prefab *prefab;
    STEP(copy_region(job, &prefab));
    source_close(&job->opened);
    job->opened.prefab = prefab;
    STEP(check(karst_prefab_bytes(prefab, &desc.parameters, &desc.parameter_bytes)));
    return check(karst_world_create(&desc, &job->opened.world));
}

static status write_world(conversion *job) {
    STEP(has_voxels(job->region) ? crop(job) : STATUS_OK);
    STEP(check(karst_world_save_as(job->opened.world, job->output,
                                   job->force ? KARST_OPEN_REPLACE : KARST_OPEN_NEW)));
    print_result(job, 0);
    return STATUS_OK;
}

static status write_mesh(conversion *job) {
    const source *opened = &job->opened;
    bool is_smooth = karst_world_is_smooth(opened->world);
    mesh_job mesh = {.source = job->options,
                     .output = job->output,
                     .json = job->json,
                     .desc = karst_export_defaults(),
                     .file = karst_mesh_writer_defaults()};
    mesh.desc.mesher = is_smooth ? KARST_MESHER_MARCHING_CUBES : KARST_MESHER_GREEDY;
    mesh.desc.region = job->region;
    // A field and a mesh have units of their own, which they keep.
    return opened->cell != 0
               ? export_world(&mesh, opened, 1, opened->cell)
               : export_world(&mesh, opened, karst_world_voxel_size(opened->world), 1);
}

static status convert(conversion *job) {
    const char *output = job->output;
    bool is_world = has_extension(output, ".karst");
    if (!is_world && !is_vox_file(output) && !is_mesh_file(output)) {
        return WRONG_USAGE("the name %s should end in .karst, .vox, .glb, .obj, .ply or .stl",
                           output);
    }
    const char *const inputs[] = {job->options.name, job->options.edits, job->options.materials};
    STEP(check_outputs_apart(&output, 1, inputs, LENGTH_OF(inputs)));
    STEP(is_world ? check_new_world(output, job->force) : check(karst_check_output(output)));
    STEP(is_world ? STATUS_OK : check_spares_worlds(output));
    job->options.smooth |= is_field_file(job->options.name) && is_mesh_file(output);
    STEP(source_open(&job->opened, &job->options));
    if (is_world) {
        return write_world(job);
    }
    return is_vox_file(output) ? write_vox(job) : write_mesh(job);
}

static status run_convert(const usage *about, int argc, char **argv) {
    conversion job = {0};
    source_options *options = &job.options;
    const argument arguments[] = {
        operand("IN", &options->name, "A SOURCE"),
        operand("OUT", &job.output, "The file to make: .karst, .vox, .glb, .obj, .ply or .stl"),
        region_option("--region", &job.region, "The half-open box to take (default: all)"),
        flag_option("--force", &job.force, "Replace a world file that exists"),
        frame_option(options),
        hidden_option(options),
        cell_option(options),
        count_option("--size", &options->longest, 1, 4096,
                     "For a mesh, its longest side in voxels"),
        number_option("--shell", "VOXELS", &options->shell, "Make a mesh hollow, and this thick"),
        count_option("--height", &options->height, 1, UINT16_MAX,
                     "For a height map, white's height in voxels (default: 255)"),
        count_option("--spacing", &options->spacing, 1, KARST_RELIEF_MAX_SPACING,
                     "For a height map, the voxels from a pixel to the next (default: 1)"),
        smooth_option(options),
        edits_option(options),
        materials_option(options),
        json_option(&job.json),
        threads_option(&options->threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    status outcome = convert(&job);
    source_close(&job.opened);
    return outcome;
}

const command convert_command = {
    {
        .name = "karst convert",
        .summary = "Turn a source into a world file, a MagicaVoxel scene or a mesh",
        .details = SOURCE_DETAILS,
        .example = "karst convert statue.obj statue.vox --size 200",
    },
    run_convert,
};

// An artist's file as the SOURCE of a command.
#include "common/model_source.h"

#include <karst/mesh_file.h>
#include <karst/voxelise.h>

#include <math.h>

#define METRES_A_VOXEL 0.1

bool is_vox_file(const char *name) {
    return has_extension(name, ".vox");
}

bool is_mesh_file(const char *name) {
    return karst_mesh_format_of(name) != KARST_MESH_UNKNOWN;
}

bool is_height_map(const char *name) {
    return has_extension(name, ".png");
}

status check_model_options(const source_options *options) {
    const char *name = options->name;
    if ((options->frame != 0 || options->shows_hidden) && !is_vox_file(name)) {
        return WRONG_USAGE("--frame and --hidden are for a .vox file");
    }
    if ((options->longest != 0 || options->shell != 0) && !is_mesh_file(name)) {
        return WRONG_USAGE("--size and --shell are for a mesh");
    }
    if ((options->height != 0 || options->spacing != 0) && !is_height_map(name)) {
        return WRONG_USAGE("--height and --spacing are for a .png height map");
    }
    if (options->cell != 0 && !is_field_file(name) && !is_mesh_file(name)) {
        return WRONG_USAGE("--cell is for a SOURCE that is a .field file or a mesh");
    }
    if (options->cell != 0 && options->longest != 0) {
        return WRONG_USAGE("--cell and --size both set the voxels' size, so give only one");
    }
    return STATUS_OK;
}

static status read_vox(source *opened, const source_options *options) {
    karst_vox_desc desc = karst_vox_defaults();
    desc.frame = options->frame;
    desc.shows_hidden = options->shows_hidden;
    opened->vox.size = sizeof opened->vox;
    STEP(check(karst_vox_load(options->name, &desc, &opened->prefab, &opened->vox)));
    if (options->frame >= opened->vox.frames) {
        return FAILED("%s has no frame %u: its last is %u", options->name, options->frame,
                      opened->vox.frames - 1);
    }
    return STATUS_OK;
}

static double longest_side(const karst_mesh *mesh) {
    double longest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t corner = 0; corner < mesh->index_count; corner++) {
            float at =
                mesh->positions[3 * (size_t)((const uint32_t *)mesh->indices)[corner] + axis];
            least = fmin(least, at);
            most = fmax(most, at);
        }
        longest = fmax(longest, most - least);
    }
    return longest;
}

static double choose_cell(const karst_mesh *mesh, const source_options *options) {
    enum { SHOWN_SIZE = 256 };
    uint32_t voxels =
        options->longest == 0 && options->is_only_shown ? SHOWN_SIZE : options->longest;
    double longest = longest_side(mesh);
    if (options->cell != 0) {
        return options->cell;
    }
    return voxels != 0 && longest > 0 ? longest / voxels : METRES_A_VOXEL;
}

static status voxelise(source *opened, const source_options *options, const karst_mesh_file *file) {
    const karst_mesh *mesh = karst_mesh_file_mesh(file);
    karst_voxelise_desc desc = karst_voxelise_defaults();
    desc.voxel_size = opened->cell = choose_cell(mesh, options);
    desc.shell = options->shell;
    desc.distances = options->smooth;
    desc.is_untrusted = options->cell == 0 && options->longest == 0; // The file sets its own size.
    desc.colours = karst_mesh_file_colours(file);
    karst_mesh_file_origin(file, desc.origin);
    karst_result result = karst_voxelise(mesh, &desc, &opened->prefab);
    if (result != KARST_OK) {
        return FAILED("%s: %s%s", options->name, karst_last_error(),
                      result == KARST_ERROR_LIMIT
                          ? "; choose the size with --cell, or karst convert --size"
                          : "");
    }
    double voxels = longest_side(mesh) / desc.voxel_size;
    if (voxels < 4 && options->cell == 0 && options->longest == 0) {
        note("%s is only %.2g voxels long; karst convert takes a --size or a --cell", options->name,
             voxels);
    }
    return STATUS_OK;
}

status read_model(source *opened, const source_options *options) {
    if (is_vox_file(options->name)) {
        return read_vox(opened, options);
    }
    karst_mesh_file *file;
    STEP(check(karst_mesh_file_load(options->name, NULL, &file)));
    status outcome = voxelise(opened, options, file);
    karst_mesh_file_destroy(file);
    return outcome;
}

status describe_model(source *opened, const source_options *options) {
    STEP(read_model(opened, options));
    karst_world_desc *desc = &opened->desc;
    desc->generator = &karst_prefab_generator;
    return check(karst_prefab_bytes(opened->prefab, &desc->parameters, &desc->parameter_bytes));
}

static status encode_relief(source *opened, const karst_relief_desc *map) {
    enum { DEPTH_SHOWN = 8 };
    karst_world_desc *desc = &opened->desc;
    STEP(check(karst_relief_parameters(map, NULL, &desc->parameter_bytes)));
    desc->generator = &karst_relief_generator;
    desc->parameters = opened->parameters = allocate(desc->parameter_bytes, 1);
    opened->mapped =
        (karst_box){{0, -DEPTH_SHOWN, 0},
                    {(int32_t)((map->width - 1) * map->spacing + 1), (int32_t)map->height,
                     (int32_t)((map->depth - 1) * map->spacing + 1)}};
    return check(karst_relief_parameters(map, opened->parameters, &desc->parameter_bytes));
}

status describe_height_map(source *opened, const source_options *options) {
    karst_relief *relief;
    STEP(check(karst_relief_load(options->name, NULL, &relief)));
    karst_relief_desc map = karst_relief_defaults();
    map.samples = karst_relief_samples(relief, &map.width, &map.depth);
    map.height = options->height != 0 ? options->height : map.height;
    map.spacing = options->spacing != 0 ? options->spacing : map.spacing;
    status outcome = encode_relief(opened, &map);
    karst_relief_destroy(relief);
    return outcome;
}

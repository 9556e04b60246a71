// Opening the SOURCE of a command line.
#ifndef KARST_APPS_SOURCE_H
#define KARST_APPS_SOURCE_H

#include "common/arguments.h"

#include <karst/format.h>
#include <karst/vox.h>
#include <karst/world.h>

// Zero it, and let the arguments fill it.
typedef struct source_options {
    const char *name;      // Such as "level:1".
    const char *edits;     // Optional. A script to apply in memory.
    const char *materials; // Optional. A JSON material table.
    uint32_t threads;      // 0 for every core.
    bool smooth;           // For a world that has no file yet.
    double cell;        // For a field or a mesh, a voxel's edge in its units. 0 to have it chosen.
    bool is_only_shown; // Nothing is given in voxels, so their size may be chosen.
    bool writable;      // Whether ops are to reach a world's file.
    size_t history_bytes; // As in karst_world_desc, or 0 for its default.

    // For a .vox file, a mesh, and a height map. 0 takes the default.
    uint32_t frame;
    bool shows_hidden;
    uint32_t longest; // In voxels.
    float shell;
    uint32_t height, spacing;
} source_options;

// For the `details` of a command's usage.
#define SOURCE_DETAILS                                                                             \
    "A SOURCE is a world file (.karst), a MagicaVoxel scene (.vox), a field (.field),\n"           \
    "a mesh (.glb, .obj, .ply, .stl), a height map (.png) or a built-in world:\n"                  \
    "level:SEED (bounded), cave:SEED, terrain:SEED, heightmap:SEED,\n"                             \
    "solid (endless rock) or empty."

// For a command that needs all of a world.
#define NEEDS_REGION "this world is endless, so give a --region, such as --region 0,0,0:256,256,256"

argument source_operand(source_options *options);
argument world_operand(source_options *options);
argument edits_option(source_options *options);
argument materials_option(source_options *options);
argument smooth_option(source_options *options);
argument cell_option(source_options *options);
argument frame_option(source_options *options);
argument hidden_option(source_options *options);

// Parses the command line of a command that takes a WORLD and only the common options.
status parse_world_arguments(const usage *about, int argc, char **argv, source_options *options,
                             bool *json);

// Zero it to start. Close it whether or not the calls below work.
typedef struct source {
    karst_world_desc desc;
    karst_material_table *materials; // For a built-in world, what `desc` points into.
    karst_field *field;              // The same for a field, in voxels.
    bool field_has_end;
    double cell;          // A voxel's edge in the units of a field or a mesh, or else 0.
    karst_prefab *prefab; // Of a .vox file or a mesh.
    karst_vox_info vox;   // Its `size` is 0 unless the source is a .vox file.
    void *parameters;     // A height map's, for free().
    karst_box mapped;     // What a height map covers.
    karst_world *world;
    // Around what `edits` changed: all ops, and the last that changed anything. Without
    // `edits`, both are around the newest shape in a file's log. Otherwise empty.
    karst_box edited, last_edited;
} source;

// The defaults, with the workers that --threads asks for. 0 stands for every core.
karst_world_desc world_with_threads(uint32_t threads);

// Puts the options' material table, if there is one, in a `desc` that has its generator.
status source_add_materials(source *opened, const source_options *options);

bool has_extension(const char *name, const char *extension);
bool is_field_file(const char *name);

// Whether a SOURCE is a world file: it ends in .karst, or is a file that nothing else explains.
bool is_world_file(const char *name);

// Fails for a name under which a new world file would be taken for something else.
status check_world_name(const char *name);

// Fails for the name of a built-in world.
status require_file(const char *name);

// Makes or opens the world, and applies the edits. It loads no more than they need.
status source_open(source *opened, const source_options *options);

// Gives an empty `region` the box around all that a source holds, or asks for one.
status source_region(const source *opened, karst_box *region);

// As source_open(), for a command that needs a world file.
status source_open_file(source *opened, const source_options *options);

// Opens a file that was open to read again, for writing, and drops what was done in memory. So a
// command can try its input out first, and leave the file untouched if it is bad.
status source_reopen_to_write(source *opened, const source_options *options);

void source_close(source *opened);

#endif

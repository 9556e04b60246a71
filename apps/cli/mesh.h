// What `karst mesh` shares with each kind of source.
#ifndef KARST_CLI_MESH_H
#define KARST_CLI_MESH_H

#include "common/source.h"

#include <karst/export.h>

// The command line. A kind of source adds `desc.source`, `desc.region` and what it knows of `file`.
typedef struct mesh_job {
    source_options source;
    const char *output;
    const char *region; // As it was typed, or NULL.
    float scale;
    bool has_scale;
    karst_point origin;
    bool json;
    karst_export_desc desc;
    karst_mesh_writer_desc file;
} mesh_job;

// Writes the file, of `world` or else of `desc.source`, and reports on it. `unit` is the default
// scale, `cell` is a cell's edge in the source's units, and `corner` is where cell (0, 0, 0) starts
// in them.
status export_mesh(mesh_job *job, karst_world *world, float unit, double cell,
                   const double corner[3]);

// The same for a world whose voxels are the cells, in `desc.region` unless that is empty.
status export_world(mesh_job *job, const source *opened, float unit, double cell);

status mesh_world(mesh_job *job);
status mesh_field(mesh_job *job);

#endif

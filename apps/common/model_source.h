// An artist's file as the SOURCE of a command: a MagicaVoxel scene, a mesh or a height map.
#ifndef KARST_APPS_MODEL_SOURCE_H
#define KARST_APPS_MODEL_SOURCE_H

#include "common/source.h"

bool is_vox_file(const char *name);
bool is_mesh_file(const char *name);
bool is_height_map(const char *name);

// Fails for an option that does not suit the kind of SOURCE.
status check_model_options(const source_options *options);

// Reads a scene, or voxelises a mesh, into a source's `prefab`, and sets its `vox` or `cell`.
status read_model(source *opened, const source_options *options);

// These set a source's generator too.
status describe_model(source *opened, const source_options *options);
status describe_height_map(source *opened, const source_options *options);

#endif

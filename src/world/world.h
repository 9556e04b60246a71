// What a world is made of, for this folder and for the libraries above it.
#ifndef KARST_WORLD_WORLD_H
#define KARST_WORLD_WORLD_H

#include "base/jobs.h"
#include "edit/editor.h"
#include "generate/source.h"
#include "voxel/store.h"

#include <karst/world.h>

struct karst_world {
    karst_heap heap;
    karst_store store;
    karst_source source;
    karst_editor *editor; // Used under the store's turn.
    karst_jobs *jobs;
    float voxel_size;
};

#endif

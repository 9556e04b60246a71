// The game's own meshes, and the places where a frame shows them.
#ifndef KARST_RENDER_RASTER_INSTANCES_H
#define KARST_RENDER_RASTER_INSTANCES_H

#include "gpu/draw.h"
#include "render/raster/mesh_pool.h"
#include "render/stage.h"

typedef struct own_mesh {
    pool_block block; // 0 if the id is free.
    uint32_t vertex_count, index_count;
    karst_mesh_id next_spare;
} own_mesh;

// Instances of one mesh that follow each other.
typedef struct instance_run {
    uint32_t first_index, index_count;
    uint32_t first, count;
    const karst_gpu_mesh *gpu_mesh; // If set, the run is of one instance, and has no indices.
} instance_run;

typedef struct raster_instances {
    uint64_t pool_bytes;
    mesh_pool pool;         // Made for the first mesh.
    ARRAY(own_mesh) meshes; // By id, less one.
    karst_mesh_id spare;
    ARRAY(instance_run) runs; // Of the newest frame.
    gpu_room records;
} raster_instances;

// Checks all of a frame's instances but their meshes' ids.
karst_result karst_instances_check(const karst_frame_desc *desc);

// Uploads the instances of the frame in `renderer->desc`.
karst_result karst_instances_upload(karst_renderer *renderer);

// In an open pass.
void karst_instances_draw(karst_renderer *renderer, const raster_lens *clip, gpu_sides sides,
                          bool lines);

// Takes a GPU mesh out of the newest frame, which reading its hits may draw again.
void karst_instances_forget(karst_renderer *renderer, const karst_gpu_mesh *mesh);

void karst_instances_release(karst_renderer *renderer);

#endif

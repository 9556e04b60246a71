// A world's surface: blocks of its samples for the meshers.
#ifndef KARST_SURFACE_H
#define KARST_SURFACE_H

#include <karst/quads.h>

typedef struct karst_world karst_world;

// Samples -----------------------------------------------------------------------------------------

// Where a world's samples go, and what was found among them.
typedef struct karst_sampling {
    uint32_t size;
    size_t capacity; // Of each buffer, in samples.
    karst_material *materials;
    // In 1/32 of a cell. NULL suits a blocky world: the smooth meshers then go by the materials.
    int8_t *distances;
    // In voxels. All outside it is air and need not be loaded, so that a mesh closes on its faces.
    // Everywhere, by default.
    karst_box region;
    bool load_first;   // Waits for the chunks that are not in memory, instead of failing. False.
    bool skip_uniform; // A uniform block is not written, and its arrays get no data. False.

    // Set by the call. A uniform block is all `material`, with no distances of its own.
    bool is_uniform;
    karst_material material;
    bool has_distances; // Some brick under the block carries KARST_CHANNEL_DISTANCE.
} karst_sampling;

KARST_API void karst_sampling_init(karst_sampling *sampling, size_t size);

static inline karst_sampling karst_sampling_defaults(void) {
    karst_sampling sampling;
    karst_sampling_init(&sampling, sizeof sampling);
    return sampling;
}

// Reads the block that the dimensions, padding, level and origin of `samples` describe, and points
// its arrays at the buffers. The origin is a multiple of 2^level. Above level 0 the samples are the
// cells of the streamer's coarse chunks. It sees no half of an op, and fails with
// KARST_ERROR_NOT_LOADED where it lacks a chunk. Any thread.
KARST_API karst_result karst_world_sample(karst_world *world, karst_sampling *sampling,
                                          karst_samples *samples);

#endif

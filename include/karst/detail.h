// Detail by content: how much of a surface is lost at a resolution, and the choice of levels of
// detail by that as well as by distance. Nothing here needs a world. Any thread.
#ifndef KARST_DETAIL_H
#define KARST_DETAIL_H

#include <karst/mesh.h>

// The measure -------------------------------------------------------------------------------------

// A sample's distance promises that the surface touches the sphere of that radius around it. Where
// the mesh stays more than 1/8 of a cell outside the sphere, it has lost something. Only radii
// below 7/8 of a cell count, and no speck is further than that from every sample.
// This struct will not grow.
typedef struct karst_detail {
    uint64_t promised, unreached; // Spheres.
    float loss;                   // The share that is unreached, or 0 if none is promised.
    // The most loss in any of the block's 4 x 4 x 4 sections. It notices a lone spire, which a
    // wide floor would outvote in `loss`. A section counts as promising at least 128 spheres.
    float local_loss;
} karst_detail;

// Measures the inner samples of a block that has distances; with no padding it leaves out the
// outermost. It allocates nothing, and does not need the mesh.
//
// `cell` is the step between samples in the distances' own unit. With 0, floats are in voxels of
// level 0, and bytes are as karst_world_sample() gives them. Distances that are only lower bounds
// are allowed for.
KARST_API karst_result karst_measure_detail(const karst_samples *samples, float cell,
                                            karst_detail *detail);

// The policy --------------------------------------------------------------------------------------

#define KARST_DETAIL_BAR 0.15F            // The `bar` that a policy starts with.
#define KARST_MAX_CHOSEN_CHUNKS (1 << 20) // In one choice.

// A chunk of level n holds the voxels from chunk * 64 * 2^n on. This struct will not grow.
typedef struct karst_chosen_chunk {
    karst_int3 chunk;
    int32_t level;
    uint32_t finer_faces; // Bit 1 << face for each face that needs a transition.
} karst_chosen_chunk;

// Starting from the coarsest level, a chunk gives way to its eight children if the eye is within
// `near_range` of it, or is within `content_range` and the chunk loses more than `bar`. Ranges are
// in the chunk's own widths, along the axis on which the eye is furthest.
typedef struct karst_level_policy {
    uint32_t size;
    karst_box region; // The voxels to cover.
    karst_int3 eye;
    int32_t coarsest_level; // Up to KARST_MAX_LEVEL. 4.
    float near_range;       // 0.5.
    float content_range;    // 8.
    float bar;              // KARST_DETAIL_BAR.
    // Gives a chunk's loss, once a chunk at most, and never for level 0. It depends on the content
    // alone, so keep it between calls. A failure ends the choice. NULL chooses by distance.
    karst_result (*measure)(void *user, karst_int3 chunk, int32_t level, float *loss);
    void *user;
    const karst_allocator *allocator; // For working memory. NULL for the C library's.
} karst_level_policy;

KARST_API void karst_level_policy_init(karst_level_policy *policy, size_t size);

static inline karst_level_policy karst_level_policy_defaults(void) {
    karst_level_policy policy;
    karst_level_policy_init(&policy, sizeof policy);
    return policy;
}

// Lists chunks that cover the region once. Those that touch, even at a corner, are at most one
// level apart. If they do not fit it fails with KARST_ERROR_LIMIT, and `count` is the room that
// they need; after any other failure it is 0.
KARST_API karst_result karst_choose_levels(const karst_level_policy *policy,
                                           karst_chosen_chunk *chunks, size_t capacity,
                                           size_t *count);

#endif

// The world's meshes on the GPU: a copy of what a mesh cache shows, with a record for each.
#ifndef KARST_RENDER_RASTER_GROUND_H
#define KARST_RENDER_RASTER_GROUND_H

#include "render/raster/mesh_pool.h"
#include "stream/consumer.h"

#include <karst/raster.h>

enum { MOST_CHANGES = 64 };

enum { FORM_QUADS, FORM_TRIANGLES, FORMS };

typedef enum slot_state { SLOT_FREE, SLOT_PREPARED, SLOT_SHOWN, SLOT_LEAVING } slot_state;

// A mesh's `user` is its slot plus one.
typedef struct ground_slot {
    const karst_surface_mesh *mesh; // NULL once the cache has removed it.
    pool_block block;               // 0 while the pool has no room for it.
    slot_state state;
    uint64_t shown_at, gone_at; // On the clock: when it began to fade in, and out.
    bool is_stirred;
    mesh_record record;
} ground_slot;

typedef struct slot_fade {
    uint64_t ends_at;
    uint32_t slot; // It may hold another mesh by then.
} slot_fade;

typedef struct raster_ground {
    karst_heap *heap;
    karst_gpu *gpu;
    karst_world *world;
    karst_surface *surface;  // NULL on the marching path.
    karst_consumer consumer; // Has the viewers' radii shrink as the pool fills.
    mesh_pool pool;
    gpu_room records; // One for each slot.
    gpu_room changed_records;
    bool is_sound; // False at first and after a failure: all is then uploaded afresh.

    ARRAY(ground_slot) slots;
    // These list slots, and have room for them all.
    ARRAY(uint32_t) spare;
    ARRAY(uint32_t) stirred;               // Their records are out of date.
    ARRAY(uint32_t) refused;               // They lack room.
    ARRAY(uint32_t) swapped;               // By the swap that is being handed over.
    uint32_t shown_levels, removed_levels; // A bit for each level of its meshes but transitions.

    // The shaders move the fades on by the clock, so a slot is touched only at their two ends.
    uint64_t clock;         // In steps of a fade. It starts at one fade's.
    ARRAY(slot_fade) fades; // Oldest first.
    size_t ended_fades;     // Those at its start.

    // The voxels where opaque meshes have come or gone, for the shadows to take. The last box grows
    // once the list is full.
    karst_box changes[MOST_CHANGES];
    size_t change_count;

    uint32_t meshes;
    uint32_t opaque_meshes[FORMS], clear_meshes[FORMS]; // Those that have any such face.
    uint64_t triangles, refused_bytes;
    bool was_short_of_room;
} raster_ground;

static inline uint32_t ground_fading(const raster_ground *ground) {
    return (uint32_t)(ground->fades.count - ground->ended_fades);
}

static inline bool ground_has_translucent(const raster_ground *ground) {
    return ground->clear_meshes[FORM_QUADS] + ground->clear_meshes[FORM_TRIANGLES] > 0;
}

// Release it whether or not this works.
karst_result karst_ground_init(raster_ground *ground, karst_heap *heap, karst_gpu *gpu,
                               karst_world *world, const karst_raster_desc *desc);
void karst_ground_release(raster_ground *ground);

// Takes in the cache's events for some time, and moves the fades on by some steps.
karst_result karst_ground_update(raster_ground *ground, uint32_t microseconds, uint32_t steps);

// Streams and meshes until all that the viewers and the regions want is shown, or cannot be.
karst_result karst_ground_catch_up(raster_ground *ground);

// slots.c -----------------------------------------------------------------------------------------

// Makes sure that the next karst_slot_open() has a slot to give.
karst_result karst_slots_reserve(raster_ground *ground);

// Gives a mesh a hidden slot, and uploads it if there is room. A failure leaves it without room.
karst_result karst_slot_open(raster_ground *ground, karst_surface_mesh *mesh);

// Shows the slots of a swap, or has them go, over a fade or at once.
void karst_slots_swap(raster_ground *ground, bool fades);

// Moves fades on, frees what has gone, retries what lacked room, and uploads the changed records.
karst_result karst_slots_tend(raster_ground *ground, uint32_t steps);

// Uploads all again. What is fading out goes at once.
karst_result karst_slots_restore(raster_ground *ground);

#endif

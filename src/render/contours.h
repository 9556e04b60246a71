// Contours: the lattices that the contour look draws, for the chunks near the eyes.
//
// The pool holds a second copy of the windows, the drawn entries. Whenever the mirror writes an
// entry it writes both, so the chunk shows as cubes and nothing is ever stale. The GPU then points
// the drawn entry at slots of its own, in which a lattice stands for each brick that needs one.
// The CPU only keeps the list of chunks, and sees that there is room.
#ifndef KARST_RENDER_CONTOURS_H
#define KARST_RENDER_CONTOURS_H

#include "gpu/gpu.h"
#include "render/pool.h"
#include "render/window.h"

#include <karst/render.h>

#define ALL_BRICKS ((karst_box){{0, 0, 0}, {8, 8, 8}})

struct karst_mirror;

typedef struct contour_chunk {
    pool_block slots;  // 0 while it has no surface, and before its first job.
    uint32_t lattices; // What it is expected to need.
    karst_box stale;   // The bricks whose lattices are out of date.
    bool waiting;      // Its drawn entry shows cubes.
    bool edited;       // That is due to an op.
} contour_chunk;

// Balls of chunks around the eyes, in one level.
typedef struct contour_reach {
    karst_int3 centres[KARST_MAX_VIEWS]; // Corners of chunks.
    uint32_t count;
    int32_t radius;
    karst_box box; // Around them and their neighbours.
} contour_reach;

typedef struct contour_turn {
    karst_chunk_key key;
    uint32_t rank;
} contour_turn;

typedef struct karst_contours {
    pool_block windows; // The drawn entries; 0 while no frame asks for contours.
    contour_reach reach[CONTOUR_LEVELS];
    karst_map chunks; // The mirrored ones in reach: karst_chunk_key to contour_chunk.
    uint32_t waiting;
    uint32_t lattices; // The sum over the chunks.
    ARRAY(pool_block) slabs;
    ARRAY(contour_turn) turns;
    ARRAY(contour_job) jobs;
    gpu_room job_room, tasks, spares;
} karst_contours;

// The place of the drawn entries in the pool, or 0.
static inline uint32_t drawn_entries(const karst_contours *contours, const karst_range_pool *pool) {
    return contours->windows ? pool_range_of(pool, contours->windows)->offset : 0;
}

// Turns contours on, if the pool has room for them, or off.
karst_result karst_contours_switch(struct karst_mirror *mirror, bool on);

// Forgets them all, as the pool is about to be emptied.
void karst_contours_drop(struct karst_mirror *mirror);

// Takes note that a chunk's entry is being written.
karst_result karst_contours_unlink(struct karst_mirror *mirror, karst_chunk_key key);

// Takes note that a box of a chunk's bricks has changed, which its neighbours may feel too.
karst_result karst_contours_touch(struct karst_mirror *mirror, karst_chunk_key key,
                                  karst_box bricks, bool edited);

// Moves the reach to the eyes, which are voxels.
karst_result karst_contours_follow(struct karst_mirror *mirror, const karst_int3 *eyes,
                                   uint32_t count, int32_t radius);

// Whether a chunk is mirrored, in reach, and not hidden by finer ones.
bool karst_contours_want(const struct karst_mirror *mirror, karst_chunk_key key);

// A wanted chunk that is uniform has none, unless a neighbour differs from it.
bool karst_contours_may_have_surface(const struct karst_mirror *mirror, karst_chunk_key key);

// Its distance from the nearest eye, squared, in halves of its own size.
uint32_t karst_contours_distance(const karst_contours *contours, karst_chunk_key key);

// contour_jobs.c ----------------------------------------------------------------------------------

// Records the work on the chunks that wait: edited ones first, and then the nearest. Unless it is
// `unhurried`, it leaves what exceeds a frame's share for later.
karst_result karst_contours_build(karst_renderer *renderer, bool unhurried);

// What they take of the pool.
uint64_t karst_contours_bytes(const struct karst_mirror *mirror);

#endif

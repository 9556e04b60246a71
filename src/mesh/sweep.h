// A sweep up through a block, a slice of z at a time. Each slice becomes a plane of solid bits, and
// all that follows visits only the spots that bit operations on those planes pick out. So the time
// goes with the surface, and the scratch memory with one slice.
#ifndef KARST_MESH_SWEEP_H
#define KARST_MESH_SWEEP_H

#include "mesh/smooth_kernels.h"

// A value for each edge of a layer of cells, by spot: along x and y in the slices with even and odd
// z, and along z between them.
enum { EDGE_MAPS = 5 };

static inline size_t edge_map(int axis, int32_t z) {
    return axis == 2 ? 4 : (size_t)(2 * axis + (z & 1));
}

// Slices are scanned this far ahead of the meshing, so that the samples which it picks out here and
// there are already in the cache.
enum { SCAN_AHEAD = 2, SLICES = SCAN_AHEAD + 2 };

typedef struct karst_sweep {
    karst_block block;
    karst_mesher mesher;
    const karst_smooth_kernels *kernels;
    struct karst_exact_surface *exact; // NULL if only the samples are known.
    karst_mesh output;

    int32_t low[3], high[3]; // The first and the last sample of the cells that may get triangles.
    uint32_t pitch;
    size_t plane_size; // In bytes, a multiple of 32. A row and a word of zeros follow each plane.

    uint32_t content[SLICES]; // HAS_* of the latest slices, by z modulo SLICES.
    uint8_t *solid[SLICES];   // Their planes.
    uint8_t *edges[3]; // The spots that start an edge between `low` and `high`, along each axis.
    uint8_t *owned[3]; // Those whose quads are this block's, for the dual meshers.
    uint8_t *quads[EDGE_MAPS]; // Those of them that are crossed.
    uint8_t *picked;           // The spots to visit next.
    uint32_t *spots;           // The same as a list.

    uint32_t *vertices[EDGE_MAPS]; // Of edges; the dual meshers use two, for layers of cells.
    karst_tangent *tangents[EDGE_MAPS];
} karst_sweep;

// Sets the ranges and the sizes from the block and the mesher, and returns the scratch bytes
// needed. With that much `scratch`, which may be NULL, it also prepares the planes.
size_t karst_sweep_lay_out(karst_sweep *sweep, void *scratch);

// Reads slice z, and fails if it holds a distance that is not finite.
karst_result karst_sweep_scan(karst_sweep *sweep, int32_t z);

// Sets `crossed` to those of `among` whose edge along an axis, from slice z, has ends that differ.
void karst_sweep_find_crossed(const karst_sweep *sweep, int axis, int32_t z, const uint8_t *among,
                              uint8_t *crossed);

// The spots of a plane in slice z, to be taken a batch at a time.
typedef struct spot_queue {
    karst_spots batch;
    size_t left;
} spot_queue;

static inline spot_queue sweep_queue(const karst_sweep *sweep, const uint8_t *plane, int32_t z) {
    size_t count = sweep->kernels->list(plane, sweep->plane_size, sweep->spots);
    return (spot_queue){{sweep->spots, 0, sweep->pitch, z}, count};
}

static inline bool queue_next(spot_queue *queue) {
    queue->batch.list += queue->batch.count;
    queue->batch.count = MIN(queue->left, BATCH);
    queue->left -= queue->batch.count;
    return queue->batch.count > 0;
}

static inline const uint8_t *sweep_solid(const karst_sweep *sweep, int32_t z) {
    return sweep->solid[z % SLICES];
}

// Whether the surface passes through slices `first` and `last`, or between them.
static inline bool sweep_is_crossed(const karst_sweep *sweep, int32_t first, int32_t last) {
    return (sweep->content[first % SLICES] | sweep->content[last % SLICES]) == HAS_BOTH;
}

// For an edge of the cells above slice z: its map, and how far its spot is from its cell's.
static inline size_t cell_edge_map(uint32_t edge, int32_t z) {
    return edge_map((int)edge / 4, z + (int32_t)(edge_start(edge) >> 2));
}

static inline size_t cell_edge_offset(const karst_sweep *sweep, uint32_t edge) {
    return (edge_start(edge) & 1) + (edge_start(edge) >> 1 & 1) * sweep->pitch;
}

// Starts fetching the memory that about this many more vertices and indices will go to, so that the
// wait for it overlaps the work of finding them.
void karst_sweep_expect(const karst_sweep *sweep, size_t vertices, size_t indices);

// Appends a batch to the mesh, and notes each vertex's index at its spot in `map`. Returns whether
// the mesh still fits its buffers.
bool karst_sweep_add_vertices(karst_sweep *sweep, const karst_spots *spots,
                              const karst_vertices *vertices, uint32_t *map);

// Does all of karst_mesh_smooth(). `exact` may be NULL.
karst_result karst_sweep_block(const karst_samples *samples, karst_mesher mesher,
                               struct karst_exact_surface *exact, karst_mesh *mesh);

// Each mesher's work once slice z, from `low` to `high`, has been read.
void karst_cubes_step(karst_sweep *sweep, int32_t z);
void karst_dual_step(karst_sweep *sweep, int32_t z);

#endif

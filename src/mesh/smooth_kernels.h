// The inner loops of the smooth meshers, for each instruction set. All give the same bits.
#ifndef KARST_MESH_SMOOTH_KERNELS_H
#define KARST_MESH_SMOOTH_KERNELS_H

#include "mesh/cell.h"
#include "mesh/vertices.h"

// A crossing, kept at its edge's spot until the cells around it have their vertices.
typedef struct karst_tangent {
    float share; // Of the way along the edge.
    float normal[3];
} karst_tangent;

// What a slice holds.
enum { HAS_SOLID = 1, HAS_AIR = 2, HAS_BOTH = 3, HAS_NOT_FINITE = 4 };

// A layer of cells, between two slices.
typedef struct karst_cell_layer {
    const uint8_t *below, *above; // Planes of solid samples.
    // For each edge of a cell, its vertex by the cell's spot. Any of them may be read.
    const uint32_t *vertices[CELL_EDGES];
} karst_cell_layer;

// The edges of one direction that get a quad.
typedef struct karst_quad_edges {
    const uint8_t *solid; // The plane of their lower ends.
    // The vertices of the four cells around an edge, by its spot: counter-clockwise as seen from
    // its upper end.
    const uint32_t *vertices[4];
    const float *positions;
} karst_quad_edges;

typedef struct karst_smooth_kernels {
    // Fills a plane with the solid samples of a slice, and returns HAS_*.
    uint32_t (*scan)(const karst_block *block, int32_t z, uint8_t *plane, uint32_t pitch);
    // Picks the cells that have corners of both kinds, and an edge in both edges[0] and edges[1].
    void (*crossed_cells)(const karst_cell_layer *layer, uint8_t *const edges[2], uint32_t pitch,
                          size_t size, uint8_t *picked);
    // Lists the spots in a plane of `size` bytes, and may write up to eight more.
    size_t (*list)(const uint8_t *plane, size_t size, uint32_t *spots);

    void (*crossings)(const karst_block *block, const karst_spots *spots, int axis,
                      karst_vertices *found);
    void (*sharp_crossings)(const karst_block *block, const karst_spots *spots, int axis,
                            karst_vertices *found);
    void (*net_vertices)(const karst_block *block, const karst_spots *spots, karst_vertices *found);
    void (*contour_vertices)(const karst_block *block, const karst_spots *spots,
                             const karst_tangent *const tangents[CELL_EDGES],
                             karst_vertices *found);
    void (*store)(const karst_vertices *vertices, size_t count, int32_t level,
                  const karst_mesh *mesh, size_t first);

    // Writes the indices of some cells, with room for 16 each, and returns their number.
    size_t (*cell_triangles)(const karst_cell_layer *layer, const karst_spots *spots,
                             uint32_t *indices);
    // Writes six indices for each edge, with room for eight. Quads are cut on the shorter diagonal.
    void (*quads)(const karst_quad_edges *edges, const karst_spots *spots, uint32_t *indices);
} karst_smooth_kernels;

extern const karst_smooth_kernels karst_smooth_reference;
extern const karst_smooth_kernels karst_smooth_avx2;

#endif

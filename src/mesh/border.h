// Secondary positions: where the vertices near a block's faces go to make room for transitions.
#ifndef KARST_MESH_BORDER_H
#define KARST_MESH_BORDER_H

#include "mesh/vertices.h"

// The share of a cell by which a block draws back from a face.
#define TRANSITION_WIDTH 0.5F

// Gives the way that a point, in cells from the first inner sample, moves when the block draws back
// from every face near it. Returns its `borders`.
uint16_t karst_border_shift(const karst_block *block, const float point[3], float shift[3]);

// Writes a stored vertex's `borders` and its secondary position, `shift` cells from its position,
// if the mesh has those buffers.
void karst_border_set(const karst_mesh *mesh, size_t vertex, int32_t level, uint16_t borders,
                      const float shift[3]);

// Does both for a batch of crossings, which slide along the surface, so that it keeps its shape.
void karst_border_store(const karst_block *block, const karst_vertices *vertices, size_t count,
                        const karst_mesh *mesh, size_t first);

#endif

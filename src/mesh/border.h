// Secondary positions: where the vertices near a block's faces go to make room for transitions.
// Both calls amend vertices that have been stored in a mesh, if it has the buffers for them.
#ifndef KARST_MESH_BORDER_H
#define KARST_MESH_BORDER_H

#include "mesh/vertices.h"

// For crossings. They slide along the surface, so that it keeps its shape.
void karst_border_store(const karst_block *block, const karst_vertices *vertices, size_t count,
                        const karst_mesh *mesh, size_t first);

// For one vertex on a face, which goes to the middle of the transition.
void karst_border_store_halfway(const karst_block *block, const karst_vertices *vertex,
                                const karst_mesh *mesh, size_t index);

#endif

// Blocky meshing straight from the store's bricks.
#ifndef KARST_MESH_CHUNK_QUADS_H
#define KARST_MESH_CHUNK_QUADS_H

#include "voxel/chunk.h"

#include <karst/quads.h>

enum { NEIGHBOURHOOD_CHUNKS = 27, NEIGHBOURHOOD_CENTRE = 13 };

// As karst_mesh_quads(), for a box of a chunk's cells, from 0 to 64. Positions are from the chunk's
// corner, and the time follows the box's size. The neighbour at (x, y, z), each from -1 to 1, is
// chunks[13 + x + 3y + 9z], and NULL is air. Only ambient occlusion depends on more than the six
// that share a face.
karst_result karst_mesh_chunk_quads(const karst_chunk *const chunks[NEIGHBOURHOOD_CHUNKS],
                                    karst_box box, const karst_blocky_desc *desc,
                                    karst_quads *quads);

#endif

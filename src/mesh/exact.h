// Vertices from a field itself, where a mesher would otherwise estimate them from samples.
// Call these from within karst_with_standard_floats().
#ifndef KARST_MESH_EXACT_H
#define KARST_MESH_EXACT_H

#include "field/tape.h"
#include "mesh/vertices.h"

typedef struct karst_exact_surface {
    // Gives values and gradients as karst_field_tape_run() does, anywhere in the block.
    karst_result (*run)(const void *user, const double *const positions[3], size_t count,
                        const karst_field_outputs *outputs);
    const void *user;
    const karst_field_grid *grid; // Its offset and step place the sample of cell (0, 0, 0).
    karst_result result;          // The first failure of `run`, which is then not called again.
} karst_exact_surface;

// Moves crossings to where the field is zero on their edges, and gives them its normals there.
// It reads only the samples at the ends of the edges.
void karst_exact_crossings(karst_exact_surface *surface, const karst_block *block,
                           const karst_spots *spots, int axis, karst_vertices *vertices);

// Gives vertices the field's normals. Where it has no gradient they keep their own.
void karst_exact_normals(karst_exact_surface *surface, const karst_block *block, size_t count,
                         karst_vertices *vertices);

#endif

// Fills a caller's karst_mesh. What does not fit is still counted, so that the failure at the end
// can say how much room the mesh needs.
#ifndef KARST_MESH_OUTPUT_H
#define KARST_MESH_OUTPUT_H

#include <karst/mesh.h>

// Checks the caller's mesh, sets its counts to 0, and copies it to `output` to be worked on.
karst_result karst_mesh_open(karst_mesh *output, karst_mesh *theirs);

// Checks that there are `size` bytes of scratch memory.
karst_result karst_mesh_require_scratch(const karst_mesh *output, size_t size);

// Counts `count` more vertices, and says whether the buffers hold them. They start at the old
// `vertex_count`.
static inline bool mesh_add_vertices(karst_mesh *output, size_t count) {
    output->vertex_count += count;
    return output->vertex_count <= output->vertex_capacity;
}

// Appends counter-clockwise triangles, in the winding and the index type that the caller chose.
void karst_mesh_add_indices(karst_mesh *output, const uint32_t *indices, size_t count);

// Gives the caller the counts, and fails if the mesh did not fit.
karst_result karst_mesh_close(const karst_mesh *output, karst_mesh *theirs);

#endif
